"""Rows of draws, grouped by participant."""

import numpy as np


class Rows:
    """Rows grouped by participant. A participant whose posterior is awkward gets more of them."""

    def __init__(self, counts: np.ndarray) -> None:
        self.counts = counts
        self.first = np.cumsum(counts) - counts
        self.owner = np.repeat(np.arange(len(counts)), counts)

    def sum(self, values: np.ndarray, axis: int = 0) -> np.ndarray:
        return np.add.reduceat(values, self.first, axis=axis, dtype=float)

    def max(self, values: np.ndarray, axis: int = 0) -> np.ndarray:
        return np.maximum.reduceat(values, self.first, axis=axis)

    def of(self, who: slice) -> tuple[Rows, slice]:
        """A run of participants on their own, and where their rows are."""
        counts, first = self.counts[who], self.first[who.start]
        return Rows(counts), slice(first, first + counts.sum())

    def effective_draws(self, weights: np.ndarray) -> np.ndarray:
        """How many equally weighted draws each participant's weights (rows, draws) are worth."""
        return 1 / self.sum(np.einsum("rk,rk->r", weights, weights))

    def moments(self, values: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each participant's weighted mean and covariance of `values` (rows, quantities, draws)."""
        weighted = values * weights[:, None]
        mean = self.sum(values @ weights[..., None])
        return mean[..., 0], self.sum(weighted @ values.mT) - mean * mean.mT
