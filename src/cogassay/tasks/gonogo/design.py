"""The go/no-go design: one fixed sequence of cues and feedback for everybody."""

from collections.abc import Generator

import numpy as np

from cogassay.errors import InputError
from cogassay.modelling.settings import Settings
from cogassay.modelling.task import Step
from cogassay.tasks.gonogo.conditions import CONDITIONS, NEEDS_GO, TO_WIN


def design(settings: Settings, n: int, rng: np.random.Generator, session: int) -> Generator[Step, np.ndarray]:
    trial = 0
    for block in range(1, settings.blocks + 1):
        for cue, condition, misleading in sequence(settings, session, block):
            trial += 1
            better = (np.array([False, True]) == NEEDS_GO[condition]) != misleading
            outcomes = better.astype(int) - (not TO_WIN[condition])
            shown = {
                "block": block,
                "trial": trial,
                "cue": f"block{block}_cue{cue + 1}",
                "condition": CONDITIONS[condition],
            }
            yield Step(shown, {"outcome": np.broadcast_to(outcomes, (n, 2))})


def with_trials(settings: Settings, trials: int) -> dict[str, int]:
    """A longer session has more blocks."""
    blocks, spare = divmod(trials, block := settings.cues * settings.showings)
    if spare or not blocks:
        raise InputError(
            f"A block has {block} trials, so a session cannot have {trials}. Use a multiple of {block}, or "
            "change the settings cues and showings."
        )
    return {"blocks": blocks}


def sequence(settings: Settings, session: int, block: int) -> np.ndarray:
    """A block's trials as rows of cue, condition, and whether the feedback misleads."""
    # Unlike Generator, RandomState gives the same numbers in every NumPy release, as a running study needs.
    fixed = np.random.RandomState([settings.sequence, session, block])
    conditions = fixed.permutation(settings.cues) % len(CONDITIONS)
    dealt = np.arange(settings.cues * settings.showings)
    cues = dealt % settings.cues
    misleading = dealt < round((1 - settings.validity) * len(dealt))  # dealt evenly among the cues
    return fixed.permutation(np.column_stack([cues, conditions[cues], misleading]))
