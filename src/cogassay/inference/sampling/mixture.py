"""Mixtures of t distributions that approximate participants' posteriors under given populations.

The matrices are tiny and many, so the algebra runs across them: arrays end with cases, each being one
participant under one population. Draws are gaps from that population's mean.
"""

from math import lgamma, log, pi
from typing import NamedTuple

import numpy as np

from cogassay.inference.sampling.weighing import log_mean

FREEDOM = 15  # a chain sticks wherever the mixture's tails are thinner than the posterior's


class Mixture(NamedTuple):
    # (individual + 1, individual, sites, cases): the Cholesky factor L of the precision, above -centre' L
    whiten: np.ndarray
    log_scale: np.ndarray  # (sites, cases)

    @classmethod
    def of(cls, terms: np.ndarray, precision: np.ndarray, point: np.ndarray) -> Mixture:
        """Each site times each population. One elimination gives both the factor and the centre.

        `terms` are the sites' (see `Sites.terms`), and end with rows. The populations' `precision` and
        `point` (mean, shifts and 1) end with (populations, rows).
        """
        size = len(precision)
        system = np.empty((size + 1, size, terms.shape[2], *point.shape[1:]), np.float32)
        np.add(terms[:size, :, :, None], precision[:, :, None], out=system[:size])
        np.einsum("basr,bpr->aspr", terms, point, out=system[size])
        system = system.reshape(*system.shape[:3], -1)
        for a in range(size):
            system[:a, a] = 0
            system[a:, a] -= np.einsum("bcsn,csn->bsn", system[a:, :a], system[a, :a])
            system[a:, a] /= np.sqrt(system[a, a])
        return cls(system, np.log(np.einsum("aa...->a...", system[:size])).sum(axis=0))

    def draws(self, standard: np.ndarray) -> np.ndarray:
        """(individual, each, sites, cases): each site's own standard draws, scaled and moved."""
        gap = standard - self.whiten[-1, :, None]
        for a in reversed(range(len(gap))):
            gap[a] -= np.einsum("bsn,besn->esn", self.whiten[a + 1 : -1, a], gap[a + 1 :])
            gap[a] /= self.whiten[a, a]
        return gap

    def standardised(self, gap: np.ndarray, cases: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """A draw (individual, cases) as each site would standardise it, and that site's log-density of it."""
        whiten, log_scale = (part.take(cases, axis=-1) for part in self)
        white = np.einsum("basn,bn->asn", whiten[:-1], gap) + whiten[-1]
        return white, log_scale + _log_t(np.einsum("asn,asn->sn", white, white), len(gap))

    def log_density(self, gap: np.ndarray) -> np.ndarray:
        """(draws, cases), for draws (individual, draws, cases)."""
        size, draws, cases = gap.shape
        padded = np.ones((cases, size + 1, draws), np.float32)
        padded[:, :size] = gap.transpose(2, 0, 1)
        white = (self.whiten.reshape(size + 1, -1, cases).T.copy() @ padded).reshape(cases, size, -1)
        radius = np.einsum("nak,nak->nk", white, white).T.copy().reshape(-1, draws, cases)
        return log_mean(self.log_scale[:, None] + _log_t(radius, size), axis=0)


def standard_t(shape: tuple[int, ...], rng: np.random.Generator) -> np.ndarray:
    """Multivariate t draws, whose coordinates run along the first axis."""
    squares = rng.standard_gamma(FREEDOM / 2, shape[1:], np.float32)
    return rng.standard_normal(shape, np.float32) / np.sqrt(squares * (2 / FREEDOM))


def _log_t(squared_radius: np.ndarray, size: int) -> np.ndarray:
    power = (FREEDOM + size) / 2
    constant = lgamma(power) - lgamma(FREEDOM / 2) + FREEDOM / 2 * log(FREEDOM) - size / 2 * log(pi)
    return constant - power * np.log(FREEDOM + squared_radius)
