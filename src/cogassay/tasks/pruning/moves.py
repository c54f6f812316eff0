"""A pruning table's rows as arrays that index the maze."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from cogassay.tasks.pruning.maze import LARGE_LOSS, OUTCOME
from cogassay.tasks.rows import numbers, starts


@dataclass(frozen=True)
class Moves:
    state: np.ndarray  # counted from 0
    action: np.ndarray  # counted from 0; 0 where the move was missed
    left: np.ndarray
    made: np.ndarray  # not missed
    first: np.ndarray  # the first row of its trial

    @classmethod
    def of(cls, table: pd.DataFrame) -> Moves:
        action = numbers(table, "action")
        return cls(
            state=numbers(table, "state").astype(int) - 1,
            action=(action == 2).astype(int),
            left=numbers(table, "moves_left").astype(int),
            made=~np.isnan(action),
            first=starts(table, ["run", "block", "trial"]),
        )

    @property
    def outcome(self) -> np.ndarray:
        return OUTCOME[self.state, self.action]

    @property
    def large_loss(self) -> np.ndarray:
        return self.made & (self.outcome == LARGE_LOSS)
