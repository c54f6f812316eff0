"""The participants of one fit, and each one's likelihood over their sessions on the unconstrained scale."""

from copy import copy

import numpy as np
import pandas as pd

from cogassay.modelling.likelihood import Likelihood
from cogassay.modelling.sessions import SessionMap


class Cohort:
    """Draws come in rows, (rows, coordinates, draws), and `owner` (rows,) says whose each row is."""

    def __init__(self, likelihood: Likelihood, layout: SessionMap, participants: list[str]) -> None:
        self.likelihood, self.layout, self.participants = likelihood, layout, participants
        self.size = len(layout.individual)
        wanted = pd.MultiIndex.from_product([participants, layout.sessions])
        # (participants, sessions); -1 where someone missed a session
        self.records = pd.MultiIndex.from_frame(likelihood.records).get_indexer(wanted)
        self.records = self.records.reshape(len(participants), -1)
        self.choices = np.where(self.records >= 0, likelihood.choices[self.records], 0).sum(axis=1)
        self.transforms = [parameter.transform for parameter in layout.parameters.values()]
        self._loadings = layout.loadings.astype(np.float32)

    def ignoring(self, index: int) -> Cohort:
        """The same participants, as if one of them had done no session."""
        other = copy(self)
        other.records = np.where(np.arange(len(self.records))[:, None] == index, -1, self.records)
        return other

    def log_likelihood(self, draws: np.ndarray, owner: np.ndarray) -> np.ndarray:
        """(rows, draws), from the individual coordinates followed by any shifts."""
        if len(self.layout.sessions) == 1:
            return self.in_session(0, draws, owner)
        return np.sum([self.in_session(s, a @ draws, owner) for s, a in enumerate(self._loadings)], axis=0)

    def in_session(self, session: int, unconstrained: np.ndarray, owner: np.ndarray) -> np.ndarray:
        """(rows, draws), from the model's own parameters; 0 for those who missed the session."""
        records = self.records[owner, session]
        attended = slice(None) if records.min() >= 0 else records >= 0
        result = np.zeros(unconstrained[:, 0].shape, np.float32)
        if records.max() >= 0:
            natural = [t.natural(unconstrained[attended, index]) for index, t in enumerate(self.transforms)]
            result[attended] = self.likelihood(natural, records[attended])
        return result


def with_shifts(draws: np.ndarray, shift: np.ndarray) -> np.ndarray:
    """Rows of individual coordinates, followed by each row's shifts."""
    spread = np.broadcast_to(shift[..., None], (*shift.shape, draws.shape[-1]))
    return np.concatenate([draws, spread], axis=-2, dtype=np.float32)
