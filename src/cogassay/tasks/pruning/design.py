"""The pruning task's design: trials of 2 to 8 moves from random states, one step a move."""

from collections.abc import Generator

import numpy as np

from cogassay.errors import InputError
from cogassay.modelling.settings import Settings
from cogassay.modelling.task import Step
from cogassay.tasks.pruning.maze import LARGE_LOSS, NEXT_STATE, OUTCOME, points

DEPTHS = (5, 2, 8, 3, 7, 4, 6)  # in this order, an incomplete last round still averages about five moves
PLANNED_MOVES = (2, 3, 4)


def design(settings: Settings, n: int, rng: np.random.Generator, session: int) -> Generator[Step, np.ndarray]:
    training = settings.training_trials
    if training >= settings.trials:
        raise InputError(
            f"The setting training_trials ({training}) must be below trials ({settings.trials}), "
            "which includes them."
        )
    rewards = points(settings.large_loss)[OUTCOME]
    trials = np.vstack([schedule(training, rng), schedule(settings.trials - training, rng)])
    for trial, (depth, planned) in enumerate(trials.tolist(), start=1):
        state = rng.integers(len(NEXT_STATE), size=n)
        large_losses = np.zeros(n, dtype=int)
        for moves_left in range(depth, 0, -1):
            shown = {
                "trial": trial,
                "training": trial <= training,
                "state": state + 1,
                "moves_left": moves_left,
                "moves_made": depth - moves_left,
                "large_losses": large_losses,
                "plan_ahead": int(moves_left <= planned),
            }
            action = np.asarray(
                (yield Step(shown, {"reward": rewards[state]}, {"planned": min(planned, depth)}))
            )
            state, large_losses = moved(state, large_losses, action)


def moved(state: np.ndarray, large_losses: np.ndarray, action: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The state and the count of large losses after a move. A missed one is used up where it stands."""
    made = action >= 0
    lost = made & (OUTCOME[state, action] == LARGE_LOSS)
    return np.where(made, NEXT_STATE[state, action], state), large_losses + lost


def schedule(trials: int, rng: np.random.Generator) -> np.ndarray:
    """Shuffled rows of a trial's depth, and how many of its last moves are entered before any is shown."""
    planned = rng.choice(PLANNED_MOVES, trials) * (np.arange(trials) % 2)
    return rng.permutation(np.column_stack([np.resize(DEPTHS, trials), planned]))
