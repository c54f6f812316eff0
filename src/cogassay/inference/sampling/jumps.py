"""Jumps: a move that is as free where an SD is near 0, and that can move a change model's shifts.

Candidates for the population come from a distribution fitted to its posterior. Each gets pools of its own
from the same random numbers, so that the errors of their marginal likelihoods largely cancel (correlated
pseudo-marginal MCMC). In a small study all of the population's numbers jump at once. In a large one, a few
do, and the rest follow only as far as they go with those.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import special

from cogassay.inference.hierarchy.population import Population
from cogassay.inference.sampling.outline import Outline
from cogassay.inference.sampling.weighing import moved_round, possible

FREEDOM = 20
CANDIDATES = 9  # with the present population, their pools just fill the likelihood's lanes
MOVE_RATE = 0.18  # fewer numbers jump at once if a Metropolis step would take fewer candidates than this


@dataclass(frozen=True, eq=False)
class Jumps:
    """The candidates' scores follow a Student t."""

    population: Population
    outline: Outline
    needs: np.ndarray  # of each number to be among those that jump
    breadth: float = 16  # how many do
    rate: float = 0.3  # the share of candidates that it would have taken

    def refitted(self, outline: Outline, needs: np.ndarray, rate: float) -> Jumps:
        breadth = float(np.clip(self.breadth * np.clip(rate / MOVE_RATE, 0.7, 1.5), 1, len(needs)))
        return Jumps(self.population, outline, needs, breadth, rate)

    @cached_property
    def _factors(self) -> tuple[np.ndarray, np.ndarray]:
        factor = np.linalg.cholesky(self.outline.correlation)
        return factor.T, np.linalg.inv(factor).T

    def propose(self, vectors: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        """The present vectors (chains, count) stacked on their candidates, and each one's log(prior / t)."""
        (colour, whiten), scores = self._factors, self.outline.scores(vectors)
        jumping = np.argsort(rng.exponential(size=len(colour)) / self.needs)[: round(self.breadth)]
        axes, freedom = np.linalg.qr(colour[:, jumping])[0], FREEDOM + len(jumping)
        present = scores @ whiten @ axes
        # The candidates share a scale drawn for the present vector, which makes them exchangeable with it.
        scale = np.sqrt((FREEDOM + (present**2).sum(axis=-1)) / rng.chisquare(freedom, len(present)))
        white = np.concatenate(
            [[present], scale[:, None] * rng.standard_normal((CANDIDATES, *present.shape))]
        )

        candidates, log_ratio = self.outline.vectors(scores + (white - present) @ axes.T @ colour)
        lost = ~possible(self.population, candidates)
        candidates[lost], log_ratio[lost] = vectors[0], -np.inf
        log_ratio += self.population.log_prior(candidates, for_sampling=True)
        return candidates, log_ratio + freedom / 2 * np.log1p((white**2).sum(axis=-1) / FREEDOM)


def visits(log_weights: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """(count, chains): candidates picked by weight, for chains that are now at their first."""
    ends = special.softmax(log_weights, axis=0).cumsum(axis=0)
    spots = moved_round(rng.random(ends.shape[1]) * ends[0], count, rng)
    return (ends[:-1, None] < spots * ends[-1]).sum(axis=0)
