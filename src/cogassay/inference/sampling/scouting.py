"""Finding the draws that sites are fitted to: they must reach further than the chains usually do."""

import numpy as np

from cogassay.inference.hierarchy.population import Population
from cogassay.inference.sampling.pool import Pools

POOLS, AT_ONCE, PICKS = 64, 8, 24
BANKS, COPIES = 8, 3


def enveloping(population: Population, vectors: np.ndarray, widening: float) -> np.ndarray:
    """One population that spans `vectors` (draws, count), whose own uncertainty counts as spread."""
    vector, covers = vectors.mean(axis=0), population.covers
    wandering = population.at(vectors).mean.var(axis=0).ravel() @ covers / covers.sum(axis=0)
    variances = np.exp(2 * vectors[:, population.sds]).mean(axis=0) + wandering
    vector[population.sds] = np.log(widening * np.sqrt(variances))
    return vector


def scouted(pools: Pools, held: np.ndarray, vector: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Draws (many, participants, individual) under one population, from pools that each hold one of `held`.

    Holding the chains' draws keeps any lesser peak that they have found.
    """
    under, each = np.tile(vector, (1, AT_ONCE, 1)), np.arange(AT_ONCE)
    parts = np.split(held, len(held) // AT_ONCE)
    return np.concatenate([pools.around(part, under, rng).pick(each, rng, PICKS)[0] for part in parts])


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
