"""Reduce an ordered table's rows to one number for each participant and session."""

from collections.abc import Mapping
from functools import cached_property

import numpy as np
import pandas as pd

from cogassay.modelling.trials import WHO
from cogassay.tasks.rows import starts


class Sessions:
    """The participants' sessions in a table. Methods take arrays with a value for each of its rows."""

    def __init__(self, table: pd.DataFrame) -> None:
        self.first = starts(table)
        self.of_row = np.cumsum(self.first) - 1
        self.position = np.arange(len(table)) - np.flatnonzero(self.first)[self.of_row]
        self._table, self._count = table, int(self.first.sum())

    @cached_property
    def index(self) -> pd.MultiIndex:
        return pd.MultiIndex.from_frame(self._table.loc[self.first, WHO])

    def total(self, values: np.ndarray) -> np.ndarray:
        return np.bincount(self.of_row, values, self._count)

    def largest(self, values: np.ndarray) -> np.ndarray:
        return np.maximum.reduceat(values, np.flatnonzero(self.first))

    def mean(self, values: np.ndarray, among: np.ndarray) -> np.ndarray:
        """The mean over the rows where `among` is true; NaN for a session with none."""
        return ratio(self.total(np.where(among, values, 0)), self.total(among))

    def totals_by(self, values: np.ndarray, level: np.ndarray, levels: int) -> np.ndarray:
        """Totals (sessions, levels), for a `level` that counts from 0."""
        cells = self.of_row * levels + level
        return np.bincount(cells, values, self._count * levels).reshape(-1, levels)

    def means_by(self, values: np.ndarray, among: np.ndarray, level: np.ndarray, levels: int) -> np.ndarray:
        totals = self.totals_by(np.where(among, values, 0), level, levels)
        return ratio(totals, self.totals_by(among, level, levels))

    def frame(self, columns: Mapping[str, np.ndarray], why_empty: Mapping[str, str] = {}) -> pd.DataFrame:
        """A row a session. `attrs["notes"]` explains the gaps in the columns that `why_empty` names."""
        frame = pd.DataFrame(columns, index=self.index)
        gaps = {name: int(np.isnan(columns[name]).sum()) for name in why_empty}
        frame.attrs["notes"] = [
            f"{name} is empty in {gaps[name]} of {len(frame)} rows: {reason}."
            for name, reason in why_empty.items()
            if gaps[name]
        ]
        return frame


def ratio(top: np.ndarray, bottom: np.ndarray) -> np.ndarray:
    """top / bottom, and NaN where the bottom is 0."""
    return np.divide(top, bottom, out=np.full(np.broadcast(top, bottom).shape, np.nan), where=bottom != 0)
