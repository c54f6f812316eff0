"""A task's signature in numbers: each participant's point at each level of each curve."""

import numpy as np
import pandas as pd

from cogassay.modelling.settings import Settings
from cogassay.modelling.task import Curve, Signature, Task
from cogassay.modelling.trials import Trials
from cogassay.tasks.sessions import Sessions

PARTS = 10


def signature_of(task: Task) -> Signature:
    """The task's own signature or, if it has none, each response's share as the session goes on."""

    def over_time(table: pd.DataFrame, settings: Settings) -> list[Curve]:
        position, options = Sessions(table).position, np.array(task.response.values)
        tenths = "Tenth of the session", range(1, PARTS + 1), position * PARTS // (position.max() + 1)
        everywhere = np.ones(len(table), bool)
        return [Curve(f"{task.response.name} {one}", *tenths, everywhere, options == one) for one in options]

    return task.signature or Signature("Share of choices", over_time)


class Curves:
    """The points of a study's signature. Arrays have a row for each session and a column for each point."""

    def __init__(self, trials: Trials) -> None:
        task, table = trials.task, trials.table
        self._curves = signature_of(task).curves(table, trials.settings)
        self._sessions, self._scored = Sessions(table), table["scored"].to_numpy(bool)
        self.chosen = table[task.response.name].to_numpy()[:, None] == np.array(task.response.values)

    @property
    def records(self) -> pd.DataFrame:
        return self._sessions.index.to_frame(index=False)

    @property
    def points(self) -> pd.DataFrame:
        rows = [(curve.name, curve.along, level) for curve in self._curves for level in curve.levels]
        return pd.DataFrame(rows, columns=["curve", "along", "level"], dtype=object)

    def shares(self, probabilities: np.ndarray | None = None) -> np.ndarray:
        """The shares that the curves count: of the choices made, or expected from (rows, options)."""
        weights, ones = self.chosen if probabilities is None else probabilities, np.ones(self.chosen.shape[1])
        return self._means([(weights * curve.counted) @ ones for curve in self._curves])  # quicker than sum

    def means(self, values: np.ndarray) -> np.ndarray:
        """The mean of any value of the rows."""
        return self._means([values] * len(self._curves))

    def _means(self, values: list[np.ndarray]) -> np.ndarray:
        parts = [
            self._sessions.means_by(
                own, curve.among & self._scored, curve.level * curve.among, len(curve.levels)
            )
            for own, curve in zip(values, self._curves, strict=True)
        ]
        return np.hstack(parts)


def curves(trials: Trials) -> pd.DataFrame:
    """`participant, session, curve, along, level, share`, wherever a participant has scored choices."""
    found = Curves(trials)
    table = found.records.merge(found.points, how="cross").assign(share=found.shares().ravel())
    return table.dropna(subset="share", ignore_index=True)
