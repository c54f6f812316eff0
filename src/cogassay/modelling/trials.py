"""A study's checked trials."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from cogassay.modelling.settings import Settings
from cogassay.modelling.task import Task

WHO = ["participant", "session"]


@dataclass(frozen=True, eq=False)
class Trials:
    """What `read_trials` returns.

    `table` is ordered by participant, session and time. It holds `participant` and `session` as text, the
    task's columns in their original units, and two booleans: `missed` (no response) and `scored`.
    `settings` are final: `unit` has been worked out, and stays the same in any subset.
    """

    task: Task
    table: pd.DataFrame
    settings: Settings

    @property
    def participants(self) -> list[str]:
        return list(self.table["participant"].unique())

    def where(self, keep: pd.Series | np.ndarray) -> Trials:
        """The rows for which `keep` is true."""
        return replace(self, table=self.table[np.asarray(keep)].reset_index(drop=True))
