"""Candidates for the population, from a Student t fitted to its posterior.

A Crank-Nicolson step leaves that t invariant, and ranges from a short random walk to an independent draw. It
moves a random few of the population's numbers, and the rest only as far as they go with those.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from cogassay.inference.hierarchy.population import Population
from cogassay.inference.sampling.weighing import blended, possible

FREEDOM = 5
MOVE_RATE = 0.33  # the share of jumps to accept


@dataclass(frozen=True, eq=False)
class Jumps:
    """The t lives where the posterior is more nearly normal: on the SDs' roots, and on Fisher's z."""

    population: Population
    mean: np.ndarray
    covariance: np.ndarray
    needs: np.ndarray  # of each of the population's numbers to be moved; the greatest is 1
    reach: float  # below 1 it shortens the step; above, it brings in numbers of less need

    @classmethod
    def around(cls, population: Population, vector: np.ndarray, covariance: np.ndarray) -> "Jumps":
        mean = _straightened(population, vector)
        slopes = (_straightened(population, vector + 1e-6) - mean) / 1e-6
        reach = min(1, 4 / np.sqrt(len(vector)))
        return cls(population, mean, covariance * np.outer(slopes, slopes), np.ones(len(mean)), reach)

    def refitted(self, vectors: np.ndarray, worth: float, rate: float, needs: np.ndarray) -> "Jumps":
        """Moved toward draws (..., count) that are worth so many independent ones."""
        points = _straightened(self.population, vectors).reshape(-1, len(self.mean))
        mean = self.mean + worth / (worth + 10) * (points.mean(axis=0) - self.mean)
        covariance = blended(self.covariance, (points - mean).T @ (points - mean) / len(points), worth)
        reach = float(np.clip(self.reach * np.exp(2 * (rate - MOVE_RATE)), 0.05, 5))
        return replace(self, mean=mean, covariance=covariance, needs=needs, reach=reach)

    @cached_property
    def _factors(self) -> tuple[np.ndarray, np.ndarray]:
        factor = np.linalg.cholesky(self.covariance)
        return factor.T, np.linalg.inv(factor).T

    def propose(self, vectors: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        """The present vectors (chains, size) stacked on their candidates, with log(prior / t) of each."""
        population, (colour, whiten) = self.population, self._factors
        boldness, chances = min(self.reach, 1), (max(self.reach, 1) * self.needs) ** 2
        axes = np.linalg.qr(colour[:, rng.random(len(colour)) < chances])[0]
        straight, size = _straightened(population, vectors), axes.shape[1]
        present = (straight - self.mean) @ whiten @ axes
        scale = np.sqrt((FREEDOM + (present**2).sum(axis=-1)) / rng.chisquare(FREEDOM + size, len(present)))
        noise = scale[:, None] * rng.standard_normal(present.shape)
        white = np.stack([present, np.sqrt(1 - boldness**2) * present + boldness * noise])

        candidates = straight + (white - present) @ axes.T @ colour
        roots, fisher = candidates[..., population.sds], candidates[..., population.correlations]
        roots[:] = roots.clip(1e-9)
        log_ratio = np.log(np.cosh(fisher)).sum(axis=-1) - np.log(roots).sum(axis=-1)
        roots[:], fisher[:] = 2 * np.log(roots), np.sinh(fisher)
        lost = ~possible(population, candidates[1])
        candidates[1, lost], log_ratio[1, lost] = vectors[lost], -np.inf
        log_ratio += population.log_prior(candidates, for_sampling=True)
        return candidates, log_ratio + (FREEDOM + size) / 2 * np.log1p((white**2).sum(axis=-1) / FREEDOM)


def _straightened(population: Population, vectors: np.ndarray) -> np.ndarray:
    parts = (
        vectors[..., population.coefficients],
        vectors[..., population.sds],
        vectors[..., population.correlations],
    )
    return np.concatenate([parts[0], np.exp(parts[1] / 2), np.arcsinh(parts[2])], axis=-1)
