"""Fitting sites to draws that reach further than the chains usually do, so that they serve in the tails."""

import numpy as np

from cogassay.inference.estimates.posterior import Draws, Posterior, spaced
from cogassay.inference.hierarchy.population import Population
from cogassay.inference.sampling.pool import Pools
from cogassay.inference.sampling.sites import Sites, sites_of

FIRST_SAMPLE = 512
POOLS, AT_ONCE, PICKS = 64, 8, 24  # the last from each pool
WIDENING, WANDERING = 1.4, 2  # of the population's SDs; and beyond that, of the uncertainty of its means
BANKS, COPIES = 8, 3  # snags kept for each chain, and how many draws each counts as


def slope_covariance(start: Posterior) -> np.ndarray:
    """Each posterior's covariance with the likelihood's slopes: (participants, individual, shifts)."""
    population, bank = start.population, start.estimate.bank
    if not population.layout.shifts:
        return np.zeros((*bank.centre.shape, 0))
    covariance = bank.moments(bank.weigh(population.at(start.estimate.vector)).of_draws).covariance
    return covariance[:, : population.size, population.size + len(population.products[0]) :]


def first_sites(start: Posterior, with_slopes: np.ndarray) -> Sites:
    """Rough ones, from an EM fit's draws."""
    population, (vectors, individual) = start.population, start.draws
    average = _enveloping(population, vectors, 1)
    return sites_of(spaced(individual, FIRST_SAMPLE), population, average, with_slopes, start.rng)


def scouted_sites(
    pools: Pools, draws: Draws, snags: np.ndarray, with_slopes: np.ndarray, rng: np.random.Generator
) -> Sites:
    """From draws under a wide population. The pools hold the chains' draws, which keeps any lesser peak."""
    wide = _enveloping(pools.population, draws.vectors, WIDENING)
    held = np.concatenate([spaced(draws.individual, POOLS - len(snags)), snags])
    under, each = np.tile(wide, (1, AT_ONCE, 1)), np.arange(AT_ONCE)
    spots = (np.arange(PICKS) + rng.random((*held.shape[:2], 1))) / PICKS
    picks = [
        pools.around(held[first + each], under, rng).pick(each, spots[first + each])[0]
        for first in range(0, POOLS, AT_ONCE)
    ]
    sample = np.concatenate([*picks, np.repeat(snags, COPIES, axis=0)])
    return sites_of(sample, pools.population, wide, with_slopes, rng)


def _enveloping(population: Population, vectors: np.ndarray, widening: float) -> np.ndarray:
    """One population that spans `vectors` (chains, draws, count), whose own uncertainty counts as spread."""
    vectors, covers = spaced(vectors, POOLS), population.covers
    wandering = population.at(vectors).mean.var(axis=0).ravel() @ covers / covers.sum(axis=0)
    variances = np.exp(2 * vectors[:, population.sds]).mean(axis=0) + WANDERING**2 * wandering
    vector = vectors.mean(axis=0)
    vector[population.sds] = np.log(widening * np.sqrt(variances))
    return vector


class Snags:
    """The draws that each participant was likeliest to keep, and so where their sites reach least."""

    def __init__(self, individual: np.ndarray) -> None:
        self._draws = np.repeat([individual], BANKS, axis=0)
        self._keeps, self._noted = np.zeros(self._draws.shape[:-1]), 0

    def note(self, individual: np.ndarray, keeps: np.ndarray) -> None:
        bank, self._noted = self._noted % BANKS, self._noted + 1
        np.copyto(self._draws[bank], individual, where=(keeps > self._keeps[bank])[..., None])
        np.maximum(self._keeps[bank], keeps, out=self._keeps[bank])

    def draws(self) -> np.ndarray:
        return np.concatenate(self._draws)
