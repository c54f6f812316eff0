"""A pool of draws for each participant, from a t mixture that does not depend on the present population.

The present draw takes one place in the pool. With the pool held, its mean importance weight stands in for the
participant's marginal likelihood under any population, at no cost in likelihoods. Moving the population on
that density, then picking a draw by weight, leaves the exact posterior invariant. The mixture affects only
the speed.
"""

from typing import NamedTuple

import numpy as np

from cogassay.inference.em.rows import Rows
from cogassay.inference.hierarchy.cohort import Cohort
from cogassay.inference.hierarchy.population import Population
from cogassay.inference.sampling.sites import Average, Sites, in_use
from cogassay.inference.sampling.weighing import CHAINS, log_mean, log_student, normalised, picked, standard_t
from cogassay.modelling.workers import cores, in_parallel

WIDTH = 16  # draws in a row, for each chain: one from each site
FREEDOM = 4  # a chain sticks wherever the mixture's tails are thinner than the posterior's
ROWS_A_PART = 128


class Weighed(NamedTuple):
    """A pool under one population for each chain."""

    log_density: np.ndarray  # (chains,)
    slope: np.ndarray  # (chains, count); it means nothing along the shifts, which the pool holds still
    weights: np.ndarray  # (WIDTH, chains, rows), summing to 1 for each participant
    log_marginal: np.ndarray  # (chains, participants)


class Pool(NamedTuple):
    population: Population
    rows: Rows
    draws: np.ndarray  # (individual, WIDTH, chains, rows)
    log_likelihood: np.ndarray  # (WIDTH, chains, rows)
    log_ratio: np.ndarray  # likewise, less the mixture's log-density
    present: tuple[np.ndarray, ...]  # the present draws' indices into those

    def weigh(self, vectors: np.ndarray) -> Weighed:
        population, rows = self.population, self.rows
        normal, (a, b), group = population.at(vectors), population.products, population.group[rows.owner]
        mean = normal.mean.astype(np.float32).transpose(2, 0, 1).take(rows.owner, axis=-1)
        gap = self.draws - mean[:, None]
        products = gap[a] * gap[b] if population.layout.correlated else gap * gap
        form = normal.precision[..., a, b] * np.where(a == b, -0.5, -1)
        form = form.astype(np.float32).transpose(2, 0, 1).take(group, axis=-1)
        log_weights = self.log_ratio + np.einsum("pcr,pkcr->kcr", form, products)
        weights, log_marginal = normalised(log_weights, rows)
        log_marginal -= normal.log_scale[:, population.group]

        residual = rows.sum(np.einsum("akcr,kcr->acr", gap, weights), axis=-1).transpose(1, 2, 0)
        sums = population.members[:, rows.owner] @ np.einsum("pkcr,kcr->cpr", products, weights).mT
        scatter = np.zeros(normal.precision.shape)
        scatter[..., a, b] = scatter[..., b, a] = sums
        slope = population.score(vectors, normal, residual, scatter, np.zeros_like(normal.shift))
        if population.layout.correlated:  # the score leaves out the correlations' Jacobian
            (later, earlier), factor = population.pairs, population.correlation_factor(vectors)
            pull = (population.linked.sum(axis=1)[later] + 1) * factor[:, later, earlier]
            slope[:, population.correlations] -= pull * factor[:, later, later]
        log_density = log_marginal.sum(axis=-1) + population.log_prior(vectors, for_sampling=True)
        return Weighed(log_density, slope, weights, log_marginal)

    def pick(self, weights: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        """One draw for each chain and participant, and its log-likelihood."""
        at = picked(weights, self.rows, rng)
        return np.moveaxis(self.draws, 0, -1)[at][:, 0], self.log_likelihood[at][:, 0]

    def tempered(self, vectors: np.ndarray, power: float, count: int, rng: np.random.Generator) -> np.ndarray:
        """Rough draws (chains * count, participants, individual) from each posterior raised to `power`."""
        wider = vectors.copy()
        wider[:, self.population.sds] -= np.log(power) / 2
        weighed = self._replace(log_ratio=self.log_ratio - (1 - power) * self.log_likelihood).weigh(wider)
        return np.concatenate(np.moveaxis(self.draws, 0, -1)[picked(weighed.weights, self.rows, rng, count)])


class Mixture(NamedTuple):
    """t components. Arrays start with (participants or rows, sites)."""

    colour: np.ndarray  # (..., individual, individual)
    centre: np.ndarray  # (..., individual, 1)
    whiten: np.ndarray  # (..., individual, individual + 1): standardises a draw that ends with a 1
    log_scale: np.ndarray  # (..., 1)

    @classmethod
    def of(cls, sites: Sites, average: Average) -> "Mixture":
        """Each site times the average population."""
        precision = sites.precision + average.precision
        linear = sites.linear[..., None] + sites.response @ average.shift + average.precision @ average.mean
        factor, centre = np.linalg.cholesky(precision).mT, np.linalg.solve(precision, linear)
        whiten = np.concatenate([factor, -factor @ centre], axis=-1)
        log_scale = np.log(np.einsum("nsaa->nsa", factor)).sum(axis=-1, keepdims=True)
        return cls(*(part.astype(np.float32) for part in (np.linalg.inv(factor), centre, whiten, log_scale)))

    def log_parts(self, points: np.ndarray, who: np.ndarray | slice) -> np.ndarray:
        """Each component's log-density (rows, sites, draws) of `points` (rows, individual, draws)."""
        count, size, draws = points.shape
        padded = np.concatenate([points, np.ones_like(points[:, :1])], axis=1)
        white = (self.whiten[who].reshape(count, -1, size + 1) @ padded).reshape(count, -1, size, draws)
        return log_student(np.einsum("rsak,rsak->rsk", white, white), size, FREEDOM) + self.log_scale[who]


class Pools(NamedTuple):
    cohort: Cohort
    population: Population
    mixture: Mixture
    rows: Rows

    def around(self, individual: np.ndarray, vectors: np.ndarray, rng: np.random.Generator) -> Pool:
        """Pools that hold the present draws `individual` (chains, participants, individual)."""
        rows, size, count = self.rows, self.population.size, len(self.rows.owner)
        used = in_use(size, WIDTH, rng)
        mixture = Mixture(*(part.take(used, axis=1) for part in self.mixture))
        standard = standard_t((count, WIDTH, size, CHAINS), 2, FREEDOM, rng)
        fresh = mixture.colour[rows.owner] @ standard + mixture.centre[rows.owner]
        # The present draw takes the place of one site's, by the chance that the site would have drawn it.
        chances = mixture.log_parts(individual.transpose(1, 2, 0), slice(None))
        site, chain = (chances + rng.gumbel(size=chances.shape)).argmax(axis=1).T, np.arange(CHAINS)[:, None]
        fresh[rows.first, site, :, chain] = individual
        shift = self.population.at(vectors).shift.transpose(1, 2, 0).astype(np.float32)

        def evaluated(part: np.ndarray) -> np.ndarray:
            who, points = rows.owner[part], fresh[part].transpose(0, 2, 1, 3).reshape(len(part), size, -1)
            with_shifts = np.concatenate([points, np.tile(shift[who], WIDTH)], axis=1)
            values = np.maximum(self.cohort.log_likelihood(with_shifts, who), -1e30)
            ratio = values - log_mean(mixture.log_parts(points, who), axis=1)
            return np.concatenate([points, values[:, None], ratio[:, None]], axis=1).transpose(1, 2, 0).copy()

        parts = np.array_split(np.arange(count), min(cores() * -(-count // (cores() * ROWS_A_PART)), count))
        found = np.concatenate(in_parallel(evaluated, parts), axis=-1).reshape(-1, WIDTH, CHAINS, count)
        return Pool(self.population, rows, found[:size], found[-2], found[-1], (site, chain, rows.first))
