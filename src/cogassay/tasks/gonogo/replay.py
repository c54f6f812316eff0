"""A study's own cues, with outcomes drawn from those that the study gave for the same response."""

from collections.abc import Generator

import numpy as np
import pandas as pd

from cogassay.errors import InputError
from cogassay.modelling.settings import Settings
from cogassay.modelling.task import Step
from cogassay.tasks.gonogo.conditions import CONDITIONS, conditions_of, cues_of
from cogassay.tasks.rows import numbers, place
from cogassay.tasks.sessions import Sessions


def replay(
    table: pd.DataFrame, settings: Settings, rows: np.ndarray, rng: np.random.Generator
) -> Generator[Step, np.ndarray]:
    answered, condition = ~table["missed"].to_numpy(), conditions_of(table)
    # A label may mean something else to the next participant, so without a condition a cue stands alone.
    alike = pd.factorize(table["session"])[0] * len(CONDITIONS) + condition
    kind = pd.factorize(np.where(condition >= 0, alike, -1 - cues_of(table, Sessions(table).of_row)))[0]
    cell = (2 * kind + (numbers(table, "go") == 1))[answered]
    seen = numbers(table, "outcome")[answered][np.argsort(cell, kind="stable")]
    counts = np.bincount(cell, minlength=2 * (kind.max() + 1)).reshape(-1, 2)
    if (lacking := answered & (counts[kind] == 0).any(axis=1)).any():
        row = int(lacking.argmax())
        raise InputError(
            f"Only one response was ever made to the cue '{table['cue'].iloc[row]}' of "
            f"{place(table, row)}, so "
            "what the other gives is unknown."
            + " Name the cues' conditions with --column condition=HEADER."
            * bool(condition[row] < 0)
        )
    first = np.cumsum(counts).reshape(counts.shape) - counts
    for own in kind[rows]:
        drawn = first[own] + (rng.random((len(own), 2)) * counts[own]).astype(int)
        yield Step({}, {"outcome": seen.take(drawn, mode="clip")})
