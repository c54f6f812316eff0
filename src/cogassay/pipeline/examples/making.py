"""Simulated trials and questionnaire responses with given properties."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from cogassay.modelling.model import Model
from cogassay.modelling.simulation import natural, typical_population
from cogassay.stats import read_keys
from cogassay.tasks.simulate import simulate, simulate_from


def identifiers(n: int) -> list[str]:
    return [f"sim{number:03}" for number in range(1, n + 1)]


def standard_scores(model: Model, n: int, rng: np.random.Generator) -> pd.DataFrame:
    """Each participant's parameters, in SDs from the typical mean."""
    return pd.DataFrame(rng.standard_normal((n, len(model.parameters))), columns=list(model.parameters))


def played(model: Model, sessions: Mapping[str, pd.DataFrame], rng: np.random.Generator) -> pd.DataFrame:
    """The task's trials, from each session's standard scores. Whoever has none misses that session."""
    mean, sd = typical_population(model)
    parameters = natural(model, mean + sd * np.array(list(sessions.values())))
    settings = simulate(model.task, model, 20).trials.settings  # for the unit that a fit will work out
    table = simulate_from(model, parameters, rng, settings).table
    return table.assign(session=table["session"].map({str(at): name for at, name in enumerate(sessions, 1)}))


def responses(name: str, key_name: str, rng: np.random.Generator, **scales: np.ndarray) -> pd.DataFrame:
    """Item responses whose `total`, or subscales, come as near the given scores as the key allows."""
    key = read_keys()[key_name]
    low, falling = key.range[0], list(key.points) != sorted(key.points)
    items = pd.DataFrame(low, range(len(next(iter(scales.values())))), key.numbers)
    for scale, scores in scales.items():
        numbers = key.scales[scale]
        # Each step up an item's responses is a slot, and a score fills that many of them at random.
        owners = np.repeat(numbers, [key.top(item) - low for item in numbers])
        ranks = rng.random((len(scores), len(owners))).argsort(axis=1)
        filled = ranks < np.round(scores - low * len(numbers))[:, None]
        for item in numbers:
            steps = filled[:, owners == item].sum(axis=1)
            items[item] = key.top(item) - steps if (item in key.reversed) != falling else low + steps
    return items.add_prefix(f"{name}_")
