"""The bandit's design: every arm's chances of a gain and of a loss drift on their own."""

from collections.abc import Generator

import numpy as np

from cogassay.errors import InputError
from cogassay.modelling.settings import Settings
from cogassay.modelling.task import Step

ARMS = (1, 2, 3, 4)
SCHEDULE = tuple(f"{outcome}_probability_{arm}" for outcome in ("gain", "loss") for arm in ARMS)


def design(settings: Settings, n: int, rng: np.random.Generator, session: int) -> Generator[Step, np.ndarray]:
    low, high = settings.lowest_probability, settings.highest_probability
    if low >= high:
        raise InputError(
            f"The setting lowest_probability ({low:g}) must be below highest_probability ({high:g})."
        )
    chances = rng.uniform(low, high, (len(SCHEDULE), n))
    for trial in range(1, settings.trials + 1):
        gain, loss = (rng.random(chances.shape) < chances).astype(int).reshape(2, len(ARMS), n)
        shown = {"trial": trial, **dict(zip(SCHEDULE, chances.round(3), strict=True))}
        yield Step(shown, {"gain": gain.T, "loss": -loss.T})
        chances = reflect(rng.normal(chances, settings.walk_step), low, high)


def reflect(values: np.ndarray, low: float, high: float) -> np.ndarray:
    """Fold values back between the bounds, however far they overshoot."""
    width = high - low
    return high - np.abs((values - low) % (2 * width) - width)
