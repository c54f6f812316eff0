"""A bank of parameter draws with their likelihoods.

Likelihoods are the costly part, and they do not depend on the population. So one bank gives every
participant's marginal likelihood and posterior under any population near the one it was drawn for.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from cogassay.inference.em.points import GRID
from cogassay.inference.em.proposal import Gaussians, Peaks, Proposal, proposals
from cogassay.inference.em.rows import Rows
from cogassay.inference.em.warp import Warp
from cogassay.inference.hierarchy.cohort import Cohort, with_shifts
from cogassay.inference.hierarchy.population import Normal, Population
from cogassay.modelling.workers import in_parallel

DRAWS_A_PART = 2**15  # small enough to stay in a core's cache


class Weights(NamedTuple):
    of_draws: np.ndarray  # (rows, draws), summing to 1 for each participant
    log_marginal: np.ndarray  # (participants,)


@dataclass(frozen=True, eq=False)
class Bank:
    population: Population
    rows: Rows
    centre: np.ndarray  # (participants, individual); draws are held less this, to keep single precision exact
    shift: np.ndarray  # (participants, shifts) at which the likelihoods were taken
    # (rows, statistics, draws): the draws, their products that the population's density involves, and the
    # likelihood's slopes along the shifts. A log-weight is linear in these.
    statistics: np.ndarray
    log_ratio: np.ndarray  # (rows, draws): log-likelihood less log proposal density
    curvature: np.ndarray  # (participants, shifts, shifts)

    @property
    def draws(self) -> np.ndarray:
        return self.statistics[:, : self.population.size]

    def coefficients(self, normal: Normal) -> np.ndarray:
        """What each statistic is multiplied by in a log-weight: (..., participants, statistics)."""
        (a, b), group = self.population.products, self.population.group
        linear = ((normal.mean - self.centre)[..., None, :] @ normal.precision[..., group, :, :])[..., 0, :]
        quadratic = (normal.precision[..., a, b] * np.where(a == b, -0.5, -1.0))[..., group, :]
        return np.concatenate([linear, quadratic, normal.shift - self.shift], axis=-1)

    def weigh(self, normal: Normal) -> Weights:
        coefficients, owner = self.coefficients(normal), self.rows.owner
        weights = (coefficients.astype(np.float32)[owner, None] @ self.statistics)[:, 0]
        weights += self.log_ratio
        largest = self.rows.max(weights.max(axis=1))
        weights -= largest[owner, None]
        np.exp(np.maximum(weights, -60, out=weights), out=weights)  # the floor avoids slow denormal numbers
        total = self.rows.sum(weights.sum(axis=1))
        weights /= total.astype(np.float32)[owner, None]

        moved = normal.shift - self.shift
        constant = np.einsum("nd,nd->n", coefficients[:, : self.population.size], normal.mean - self.centre)
        constant += np.einsum("na,nab,nb->n", moved, self.curvature, moved)
        constant = constant / 2 + normal.log_scale[self.population.group]
        return Weights(weights, largest + np.log(total / (self.rows.counts * weights.shape[1])) - constant)

    def moments(self, weights: np.ndarray, count: int | None = None) -> Gaussians:
        """Each participant's posterior mean and covariance of the first `count` statistics."""

        def of_part(who: slice) -> tuple[np.ndarray, np.ndarray]:
            rows, own = self.rows.of(who)
            return rows.moments(self.statistics[own, :count], weights[own])

        return Gaussians(*self.gathered(of_part))

    def gathered(self, function: Callable[[slice], tuple[np.ndarray, ...]]) -> list[np.ndarray]:
        """Arrays over all participants, which `function` makes for runs of them, in parallel."""
        count = len(self.centre)
        found = in_parallel(function, _parts(count, self.log_ratio.size // count))
        return [np.concatenate(arrays) for arrays in zip(*found, strict=True)]

    def posteriors(self, weights: np.ndarray) -> Gaussians:
        mean, covariance = self.moments(weights, self.population.size)
        return Gaussians(mean + self.centre, covariance)

    def effective_draws(self, weights: np.ndarray) -> np.ndarray:
        return self.rows.effective_draws(weights)

    def variance(self, weights: np.ndarray) -> np.ndarray:
        """The Monte Carlo variance of each log marginal likelihood, from the spread of independent rows."""
        counts = self.rows.counts
        deviations = weights.sum(axis=1, dtype=float) - 1 / counts[self.rows.owner]
        return self.rows.sum(deviations**2) * counts / (counts - 1)

    def resample(self, weights: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
        """Equally weighted draws (participants, individual, count), by systematic resampling."""
        cumulative = np.cumsum((weights * 2**30).astype(np.int32), dtype=np.int64)  # integers add faster
        ends = cumulative[np.cumsum(self.rows.counts) * weights.shape[1] - 1][:, None]
        totals = np.diff(ends, axis=0, prepend=0)
        levels = ends - totals + (totals * np.arange(count) + rng.integers(totals)) // count
        picked = rng.permuted(np.searchsorted(cumulative, levels, side="right"), axis=1)
        row, lane = np.divmod(picked, weights.shape[1])
        return (self.draws[row, :, lane] + self.centre[:, None]).astype(np.float32).mT


def statistics_of(population: Population, draws: np.ndarray) -> np.ndarray:
    a, b = population.products
    return np.concatenate([draws, draws[:, a] * draws[:, b]], axis=1, dtype=np.float32)


def fill(
    cohort: Cohort,
    population: Population,
    normal: Normal,
    fitted: Warp,
    peaks: Peaks | None,
    counts: np.ndarray,
    width: int,
    rng: np.random.Generator,
) -> Bank:
    """A new bank with `counts` rows of `width` draws for each participant. Its slopes are left at 0."""
    rows, size, shifts = Rows(counts), population.size, normal.shift.shape[1]
    held = size + len(population.products[0])
    statistics = np.zeros((len(rows.owner), held + shifts, width), np.float32)
    log_ratio = np.empty((len(rows.owner), width), np.float32)
    offsets = rng.integers(GRID, size=(len(rows.owner), size), dtype=np.uint16)

    def fill_part(work: tuple[Proposal, np.ndarray]) -> None:
        proposal, part = work
        owner = rows.owner[part]
        draws, log_density = proposal.draw(owner, offsets[part])
        statistics[part, :held] = statistics_of(population, draws - fitted.affine.centre[owner])
        log_likelihood = cohort.log_likelihood(with_shifts(draws, normal.shift[owner]), owner)
        log_ratio[part] = np.maximum(log_likelihood, -1e30) - log_density

    mixtures = proposals(population, normal, fitted, peaks, width)
    served = [(proposal, np.flatnonzero(proposal.who[rows.owner])) for proposal in mixtures]
    in_parallel(
        fill_part, [(proposal, own[part]) for proposal, own in served for part in _parts(len(own), width)]
    )
    centre = fitted.affine.centre[..., 0].astype(float)
    curvature = np.zeros((len(counts), shifts, shifts))
    return Bank(population, rows, centre, normal.shift, statistics, log_ratio, curvature)


def _parts(count: int, draws_each: int) -> list[slice]:
    """Runs of equal length, in a number that two cores can share evenly."""
    number = min(2 * -(-count * draws_each // (2 * DRAWS_A_PART)), count)
    return [slice(count * index // number, count * (index + 1) // number) for index in range(number)]
