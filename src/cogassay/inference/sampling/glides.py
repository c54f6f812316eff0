"""Hamiltonian moves of the population on a held pool.

A pool's noise ties the population to where it was. So the path runs for well over a quarter turn, and ends on
the far side of the pool's density, which undoes most of that tie.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from cogassay.inference.hierarchy.population import Population
from cogassay.inference.sampling.pool import Pool
from cogassay.inference.sampling.weighing import blended, possible

ANGLE, MOST_LEAPS = 2.3, 4  # radians
MOVE_RATE = 0.8


class Glide(NamedTuple):
    """Where each chain ends, with the pool's weights there, and what tuning learns from."""

    vectors: np.ndarray
    weights: np.ndarray
    log_marginal: np.ndarray
    first_slope: np.ndarray
    accepted: np.ndarray


@dataclass(frozen=True, eq=False)
class Glides:
    moved: np.ndarray  # indices into a population's vector: all but the shifts
    information: np.ndarray  # of a pool's density along those, on average
    stride: float = 0.8

    @classmethod
    def around(cls, population: Population, covariance: np.ndarray) -> "Glides":
        shifts = np.flatnonzero(np.nonzero(population.free)[1] >= population.size)
        moved = np.delete(np.arange(population.count), shifts)
        return cls(moved, 2 * np.linalg.inv(covariance)[np.ix_(moved, moved)])

    def refitted(self, slopes: np.ndarray, rate: float) -> "Glides":
        """The information is the slopes' covariance. Huge ones, from where an SD is near 0, are cut down."""
        radius = ((slopes @ self._colour.T) ** 2).sum(axis=1) + 1e-30
        slopes = slopes * np.sqrt(np.minimum(1, 3 * np.median(radius) / radius))[:, None]
        information = blended(self.information, slopes.T @ slopes / len(slopes), len(slopes) / 3)
        stride = float(np.clip(self.stride * np.exp(rate - MOVE_RATE), 0.4, 0.9))
        return replace(self, information=information, stride=stride)

    @cached_property
    def _colour(self) -> np.ndarray:
        return np.linalg.inv(np.linalg.cholesky(self.information))

    def move(self, pool: Pool, vectors: np.ndarray, rng: np.random.Generator) -> Glide:
        moved, colour, leaps = self.moved, self._colour, min(int(np.ceil(ANGLE / self.stride)), MOST_LEAPS)
        stride = min(ANGLE / leaps, self.stride) * rng.uniform(0.8, 1.2, (len(vectors), 1))
        before = after = pool.weigh(vectors)
        momentum = rng.standard_normal((len(vectors), len(moved)))
        odds, ends = (momentum**2).sum(axis=1) / 2 - before.log_density, vectors.copy()
        with np.errstate(all="ignore"):  # a path that flies off is refused
            for _ in range(leaps):
                momentum += stride / 2 * after.slope[:, moved] @ colour.T
                ends[:, moved] += stride * momentum @ colour
                lost = ~possible(pool.population, ends)
                ends[lost], odds[lost] = vectors[lost], -np.inf
                after = pool.weigh(ends)
                momentum += stride / 2 * after.slope[:, moved] @ colour.T
            odds += after.log_density - (momentum**2).sum(axis=1) / 2
        accepted = odds > -rng.exponential(size=len(odds))
        pairs = (ends, vectors), (after.weights, before.weights), (after.log_marginal, before.log_marginal)
        ends, weights, log_marginal = (np.where(accepted[:, None], *pair) for pair in pairs)
        return Glide(ends, weights, log_marginal, before.slope[:, moved], accepted)
