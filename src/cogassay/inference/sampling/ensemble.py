"""A move that is as free where an SD is near 0: the population jumps, and carries ensembles of draws along.

Each participant's present draw is joined by fresh ones from a t mixture that approximates their posterior
given the population. Holding the standardised draws fixed, the ensemble's mean importance weight is an
unbiased marginal likelihood under any population, with errors that largely cancel between populations.
Choosing a population by those estimates, then a draw by its weight, leaves the exact posterior invariant
(correlated pseudo-marginal MCMC with a retained particle). The approximation affects only the speed.
"""

from typing import NamedTuple

import numpy as np

from cogassay.inference.em.rows import Rows
from cogassay.inference.hierarchy.cohort import Cohort
from cogassay.inference.hierarchy.population import Population
from cogassay.inference.sampling.sites import Sites, in_use
from cogassay.inference.sampling.weighing import log_mean, log_student, normalised, picked, standard_t

FREEDOM = 15
WIDTH = 8  # draws in a row, for each chain and candidate population: one from each site


class Ensemble(NamedTuple):
    """Every array ends with (candidates, chains, rows or participants)."""

    draws: np.ndarray  # (individual, WIDTH, ...)
    log_likelihood: np.ndarray  # (WIDTH, ...)
    weights: np.ndarray  # likewise, summing to 1 for each participant
    log_marginal: np.ndarray


class Mixture(NamedTuple):
    """t components around the population's mean. Arrays end with (sites, candidates, chains, rows)."""

    factor: np.ndarray  # (individual, individual, ...): the Cholesky factor L of the precision
    offset: np.ndarray  # (individual, ...): L' times the centre
    log_determinant: np.ndarray

    def draws(self, standard: np.ndarray) -> np.ndarray:
        """(individual, sites, ...): each site's own standard draw, scaled and moved."""
        gap = standard + self.offset
        for a in reversed(range(len(gap))):
            gap[a] /= self.factor[a, a]
            gap[:a] -= self.factor[a, :a] * gap[a]
        return gap

    def parts(self, gap: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Draws (individual, draws, ...) as each site would standardise them, and its log-density of them."""
        white = np.einsum("bas...,bk...->ask...", self.factor, gap) - self.offset[:, :, None]
        radius = np.einsum("a...,a...->...", white, white)
        return white, log_student(radius, len(gap), FREEDOM) + self.log_determinant[:, None]


class Ensembles:
    """Arrays keep the rows last: matrices are tiny and many, so algebra is quickest written across them."""

    def __init__(
        self, cohort: Cohort, population: Population, sites: Sites, counts: np.ndarray, who: np.ndarray
    ) -> None:
        """`counts` gives the rows of each participant in `who`."""
        self.cohort, self.population, self.rows = cohort, population, Rows(counts)
        self._owner, self._group = who[self.rows.owner], population.group[who]
        # (..., sites, 1, 1, rows)
        by_row = (np.moveaxis(part[self._owner], (1, 0), (-2, -1)) for part in sites)
        self._sites = Sites(*(part[..., None, None, :].astype(np.float32, order="C") for part in by_row))

    def around(
        self, individual: np.ndarray | None, vectors: np.ndarray, rng: np.random.Generator
    ) -> Ensemble:
        """Ensembles under `vectors` (candidates, chains, count), the first candidate being the present one.

        They hold the present draws `individual` (chains, participants, individual), if there are any.
        """
        size, rows = self.population.size, self.rows
        normal, group = self.population.at(vectors), self._group[rows.owner]
        mean, shift = (_by_row(part, self._owner, 1) for part in (normal.mean, normal.shift))
        prior = _by_row(normal.precision, group, 2)
        mixture = self._mixture(mean, shift, prior, rng)

        standard = standard_t((size, WIDTH, 1, *mean.shape[2:]), 0, FREEDOM, rng)
        if individual is not None:
            # The present draw takes the place of one site's, by the chance that the site would have drawn it.
            here = Mixture(*(part[..., :1, :, :].take(rows.first, axis=-1) for part in mixture))
            present = individual.transpose(2, 0, 1) - mean[:, 0].take(rows.first, axis=-1)
            white, log_parts = here.parts(present[:, None, None])
            site = (log_parts[:, 0, 0] + rng.gumbel(size=(WIDTH, *individual.shape[:2]))).argmax(axis=0)
            chain, person = np.indices(site.shape, sparse=True)
            standard[:, site, 0, chain, rows.first] = white[:, site, 0, 0, chain, person]
        gap = mixture.draws(standard)

        draws = gap + mean[:, None]
        log_likelihood = self._log_likelihood(draws, shift)
        log_weights = (
            log_likelihood
            - np.einsum("aktcr,aktcr->ktcr", gap, np.einsum("abtcr,bktcr->aktcr", prior, gap)) / 2
        )
        weights, log_marginal = normalised(log_weights - log_mean(mixture.parts(gap)[1], axis=0), rows)
        return Ensemble(draws, log_likelihood, weights, log_marginal - normal.log_scale[..., self._group])

    def _mixture(
        self, mean: np.ndarray, shift: np.ndarray, prior: np.ndarray, rng: np.random.Generator
    ) -> Mixture:
        """Each site times the population. One elimination gives both the factor and the offset."""
        size, used = len(mean), in_use(len(mean), WIDTH, rng)
        sites = Sites(*(part.take(used, axis=-4) for part in self._sites))
        linear = (
            sites.linear
            - (sites.precision * mean[:, None]).sum(axis=1)
            + (sites.response * shift[:, None]).sum(axis=1)
        )
        system = np.concatenate([sites.precision + prior[:, :, None], linear[None]])
        for a in range(size):
            system[:a, a] = 0
            system[a:, a] /= np.sqrt(system[a, a])
            system[a + 1 :, a + 1 :] -= system[a + 1 :, a, None] * system[a + 1 : size, a]
        return Mixture(
            system[:size], system[size], np.log(np.einsum("aa...->a...", system[:size])).sum(axis=0)
        )

    def pick(
        self, ensemble: Ensemble, chosen: np.ndarray, rng: np.random.Generator
    ) -> tuple[np.ndarray, np.ndarray]:
        """One draw for each chain and participant under the `chosen` candidates, and its log-likelihood."""
        lane, chain, row = picked(ensemble.weights[:, chosen, np.arange(len(chosen))], self.rows, rng)
        at = lane, chosen[chain], chain, row
        return np.moveaxis(ensemble.draws, 0, -1)[at][:, 0], ensemble.log_likelihood[at][:, 0]

    def _log_likelihood(self, draws: np.ndarray, shift: np.ndarray) -> np.ndarray:
        if len(shift):
            draws = np.concatenate([draws, np.broadcast_to(shift[:, None], (len(shift), *draws.shape[1:]))])
        by_row = draws.reshape(len(draws), -1, draws.shape[-1]).transpose(2, 0, 1)
        return np.maximum(self.cohort.log_likelihood(by_row, self._owner), -1e30).T.reshape(draws.shape[1:])


def _by_row(values: np.ndarray, index: np.ndarray, trailing: int) -> np.ndarray:
    """(candidates, chains, units, ...) -> (..., candidates, chains, rows)."""
    return values.astype(np.float32).transpose(*range(3, 3 + trailing), 0, 1, 2).take(index, axis=-1)
