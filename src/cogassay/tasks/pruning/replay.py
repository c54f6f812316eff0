"""A study's own starting states and depths, played through the maze."""

from collections.abc import Generator

import numpy as np
import pandas as pd

from cogassay.modelling.settings import Settings
from cogassay.modelling.task import Step
from cogassay.tasks.pruning.design import moved
from cogassay.tasks.pruning.maze import OUTCOME, points
from cogassay.tasks.pruning.moves import Moves


def replay(
    table: pd.DataFrame, settings: Settings, rows: np.ndarray, rng: np.random.Generator
) -> Generator[Step, np.ndarray]:
    moves, rewards = Moves.of(table), points(settings.large_loss)[OUTCOME]
    state, large_losses = np.zeros((2, rows.shape[1]), int)
    for row in rows:
        state = np.where(moves.first[row], moves.state[row], state)
        large_losses = np.where(moves.first[row], 0, large_losses)
        action = yield Step({"state": state + 1, "large_losses": large_losses}, {"reward": rewards[state]})
        state, large_losses = moved(state, large_losses, action)
