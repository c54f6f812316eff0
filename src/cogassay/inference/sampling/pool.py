"""Pools: each participant's present draw, joined by fresh ones from a mixture that is near their posterior.

A pool's mean importance weight stands in for the participant's marginal likelihood. Moving the population on
that density, then picking a draw by weight, leaves the exact posterior invariant. The mixture affects only
the speed.
"""

from itertools import pairwise, starmap
from typing import NamedTuple

import numpy as np

from cogassay.inference.em.rows import Rows
from cogassay.inference.hierarchy.cohort import Cohort
from cogassay.inference.hierarchy.population import Population
from cogassay.inference.sampling.mixture import Mixture, standard_t
from cogassay.inference.sampling.sites import SITES, Sites, in_use
from cogassay.inference.sampling.weighing import moved_round, normalised, picked
from cogassay.modelling.workers import cores, in_parallel

CASES_A_PART = 1024  # with fewer, threads wait on each other for longer than they save


class Pool(NamedTuple):
    """Under several populations: one for each chain, or for each candidate and chain."""

    rows: Rows
    draws: np.ndarray  # (individual, lanes, populations, rows)
    log_likelihood: np.ndarray  # (lanes, populations, rows)
    log_ratio: np.ndarray  # likewise, less the mixture's log-density
    weights: np.ndarray  # likewise, summing to 1 for each participant
    log_marginal: np.ndarray  # (populations, participants)
    homes: np.ndarray  # (participants,): the rows that hold the present draws
    places: np.ndarray  # (chains, participants): where in those rows

    def pick(self, among: np.ndarray, spots: np.ndarray) -> tuple[np.ndarray, ...]:
        """Draws (among * count, participants, individual) and their log-likelihoods.

        Where `spots` (among, participants, count) are uniform from 0 to 1, they are drawn by weight.
        """
        lane, population, row = picked(self.weights.take(among, axis=1), self.rows, spots)
        at = lane, among[population], row
        return np.moveaxis(self.draws, 0, -1)[at], self.log_likelihood[at]

    def spots(self, count: int, rng: np.random.Generator) -> np.ndarray:
        """(count, chains, participants, 1), for picks that avoid the present draw and one another."""
        (chains, _), rows = self.places.shape, self.rows
        weights, earlier = self.weights[:, :chains], np.arange(len(rows.owner)) < self.homes[rows.owner]
        before = rows.sum(weights.sum(axis=0) * earlier, axis=-1)
        before += weights[..., self.homes].sum(
            axis=0, where=np.arange(len(weights))[:, None, None] < self.places
        )
        return moved_round(before + rng.random(before.shape) * self.keeps(), count, rng)[..., None]

    def keeps(self) -> np.ndarray:
        """(chains, participants): the chance of keeping each present draw."""
        return self.weights[self.places, np.arange(len(self.places))[:, None], self.homes]


class Pools:
    def __init__(
        self,
        cohort: Cohort,
        population: Population,
        sites: Sites,
        counts: np.ndarray,
        who: np.ndarray,
        each: int = 2,
    ) -> None:
        """`counts` gives the rows of the participants in `who`. A row has `each` draws from every site."""
        self.cohort, self.population, self.rows, self._who = cohort, population, Rows(counts), who
        self._terms, self._each = sites.terms(), each

    def around(self, individual: np.ndarray | None, vectors: np.ndarray, rng: np.random.Generator) -> Pool:
        """Pools under `vectors` (candidates, chains, count). A chain's candidates share their random numbers.

        Under the first, they hold any present draws `individual` (chains, participants, individual).
        """
        (candidates, chains, _), size, rows = vectors.shape, self.population.size, self.rows
        each, width = self._each, self._each * SITES
        normal, count = self.population.at(np.concatenate(vectors)), len(rows.owner)
        point = np.concatenate([normal.mean, normal.shift, np.ones_like(normal.mean[..., :1])], axis=-1)
        point, precisions = point.T.mT.astype(np.float32), normal.precision.T.mT.astype(np.float32)
        terms = self._terms.take(in_use(size, rng), axis=2)
        standard = standard_t((size, each, SITES, 1, chains, count), rng)
        luck = rng.gumbel(size=(SITES, chains, len(self._who)))
        # A present draw must be as likely in any set of any row, or its spot would not be uniform.
        homes, sets = np.divmod(rng.integers(rows.counts * each) + rows.first * each, each)
        is_home, places = np.arange(count) == homes[rows.owner], np.zeros(luck.shape[1:], int)
        found = np.empty((size + 3, width, candidates * chains, count), np.float32)

        def fill(part: slice) -> None:
            who = self._who[rows.owner[part]]
            here, precision = point.take(who, axis=-1), precisions.take(self.population.group[who], axis=-1)
            mixture = Mixture.of(terms.take(who, axis=-1), precision, here)
            own = np.repeat(standard[..., part], candidates, axis=3)
            if individual is not None:
                # The present draw replaces a site's, by the chance that the site would have drawn it.
                home, chain = np.flatnonzero(is_home[part]), np.arange(chains)[:, None]
                people, cases = rows.owner[part][home], chain * len(who) + home
                gap = individual[:, people].T.mT - here[:size, :chains, home]
                white, chances = mixture.standardised(gap.reshape(size, -1), cases.ravel())
                site = (chances + luck[..., people].reshape(SITES, -1)).argmax(axis=0)
                places[:, people] = site.reshape(chains, -1)
                held = white.T[np.arange(len(site)), site].reshape(chains, -1, size, 1)
                own[:, sets[people], places[:, people], :, chain, home] = held
            gap = mixture.draws(own.reshape(*own.shape[:3], -1)).reshape(size, width, -1)
            log_density = mixture.log_density(gap).reshape(width, -1, len(who))
            gap = gap.reshape(size, *log_density.shape)
            found[:size, ..., part] = draws = gap + here[:size, None]
            found[size, ..., part] = values = self._log_likelihood(draws, here[size:-1], who)
            found[size + 1, ..., part] = values = values - log_density
            found[size + 2, ..., part] = values - self._squares(gap, precision) / 2

        parts = min(cores() * (found[0, 0].size // (cores() * CASES_A_PART)) or 1, count)
        edges = np.arange(parts + 1) * count // parts
        in_parallel(fill, list(starmap(slice, pairwise(edges))))
        weights, log_marginal = normalised(found[-1], rows)
        log_marginal -= normal.log_scale[:, self.population.group[self._who]]
        places += sets * SITES
        return Pool(rows, found[:size], found[size], found[size + 1], weights, log_marginal, homes, places)

    def _log_likelihood(self, draws: np.ndarray, shift: np.ndarray, who: np.ndarray) -> np.ndarray:
        if len(shift):
            draws = np.concatenate([draws, np.broadcast_to(shift[:, None], (len(shift), *draws.shape[1:]))])
        by_row = draws.reshape(len(draws), -1, len(who)).transpose(0, 2, 1).copy().transpose(1, 0, 2)
        return np.maximum(self.cohort.log_likelihood(by_row, who), -1e30).T.reshape(draws.shape[1:])

    def _squares(self, gap: np.ndarray, precision: np.ndarray) -> np.ndarray:
        if self.population.layout.correlated:
            return np.einsum("akpr,akpr->kpr", gap, np.einsum("abpr,bkpr->akpr", precision, gap))
        return np.einsum("akpr,aapr->kpr", gap * gap, precision)
