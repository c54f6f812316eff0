"""What is known of the population's posterior: each number's quantiles, and their correlation.

Each number follows from a normal score by a parabola on each side of its median, which follows skew and makes
every tail exponential. SDs count by their roots, on which scale one near 0 is not far from the rest.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import special

KNOTS = np.array([[0], [-1], [1], [-2], [2]])  # the scores at which quantiles are kept
KNOT_ERRORS = np.array([[1.25], [1.5], [1.5], [2.8], [2.8]])  # of those quantiles, from one normal draw
BENDS = (0.05, 0.6)  # the least and the most
DOUBT = 2  # standard errors: draws that differ by less than this from what is known teach little


@dataclass(frozen=True, eq=False)
class Outline:
    sds: slice  # of a population's vector
    quantiles: np.ndarray  # (KNOTS, count)
    correlation: np.ndarray  # of the scores

    @classmethod
    def normal(cls, sds: slice, vector: np.ndarray, covariance: np.ndarray) -> Outline:
        centre, spread = _rooted(vector, sds), np.sqrt(np.diag(covariance))
        correlation = covariance / np.outer(spread, spread)
        spread[sds] = np.minimum(spread[sds] / 2, 0.45) * centre[sds]
        return cls(sds, centre + KNOTS * spread, correlation)

    def refitted(self, vectors: np.ndarray) -> Outline:
        """Moved toward draws (chains, draws, count), as far as they are worth."""
        scores = self.scores(vectors)
        travel = (np.diff(scores, axis=1) ** 2).mean(axis=(0, 1)) / (2 * scores.var(axis=(0, 1)) + 1e-30)
        worth = 1 + scores[..., 0].size * travel.clip(0, 1) / 2.5
        found = np.quantile(_rooted(vectors, self.sds), special.ndtr(KNOTS[:, 0]), axis=(0, 1))
        spread = (self.quantiles[2] - self.quantiles[1]) / 2
        quantiles = _learned(self.quantiles, found, spread * KNOT_ERRORS / np.sqrt(worth))
        # Learning at different speeds must not bring neighbouring quantiles together.
        near = np.maximum(KNOTS[1:3] * (quantiles[1:3] - quantiles[0]), spread / 3)
        far = np.maximum(KNOTS[1:3] * (quantiles[3:] - quantiles[0]), near)
        fitted = replace(self, quantiles=quantiles[0] + np.sign(KNOTS) * np.vstack([near[:1], near, far]))

        found = np.corrcoef(np.concatenate(fitted.scores(vectors)).T)
        error = (1.05 - self.correlation**2) / np.sqrt(np.sqrt(np.outer(worth, worth)))
        sizes, axes = np.linalg.eigh(_learned(self.correlation, found, error))
        return replace(
            fitted, correlation=axes * sizes.clip(np.linalg.eigvalsh(self.correlation)[0] / 2) @ axes.T
        )

    def scores(self, vectors: np.ndarray) -> np.ndarray:
        gap = _rooted(vectors, self.sds) - self.quantiles[0]
        slope, bend = self._parabolas(gap > 0)
        return 2 * gap / (slope + np.sqrt(slope**2 + 4 * bend * np.abs(gap)))

    def vectors(self, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The inverse of `scores`, and its log Jacobian. A negative root gives no `possible` SD."""
        slope, bend = self._parabolas(scores > 0)
        bend *= np.abs(scores)
        vectors = self.quantiles[0] + (slope + bend) * scores
        vectors[..., self.sds] = log_sds = 2 * np.log(vectors[..., self.sds].clip(1e-9))
        return vectors, np.log(slope + 2 * bend).sum(axis=-1) - log_sds.sum(axis=-1) / 2

    def moments(self) -> tuple[np.ndarray, np.ndarray]:
        """Roughly the mean and covariance of the vectors themselves."""
        median, lower, upper = self.quantiles[:3].copy()
        spread = (upper - lower) / 2
        spread[self.sds] *= 2 / median[self.sds]
        median[self.sds] = 2 * np.log(median[self.sds])
        return median, self.correlation * np.outer(spread, spread)

    def _parabolas(self, above: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        slopes, bends = self._sides
        return np.where(above, slopes[1], slopes[0]), np.where(above, bends[1], bends[0])

    @cached_property
    def _sides(self) -> tuple[np.ndarray, np.ndarray]:
        near, far = np.abs(self.quantiles[1:] - self.quantiles[0]).reshape(2, 2, -1)
        least = np.full_like(near, BENDS[0])
        # The less sure an SD is, the likelier that its posterior has a shelf that reaches down to 0.
        least[0, self.sds] = (20 * (near[0, self.sds] / self.quantiles[0, self.sds]) ** 2).clip(BENDS[0], 0.3)
        bend = near * np.clip(far / near / 2 - 1, least, BENDS[1])
        return near - bend, bend


def _rooted(vectors: np.ndarray, sds: slice) -> np.ndarray:
    rooted = vectors.copy()
    rooted[..., sds] = np.exp(vectors[..., sds] / 2)
    return rooted


def _learned(known: np.ndarray, found: np.ndarray, error: np.ndarray) -> np.ndarray:
    gap = np.nan_to_num(found - known)
    return known + gap**3 / (gap**2 + (DOUBT * error) ** 2)
