"""Gaussian stand-ins for each participant's likelihood, from which proposals follow under any population."""

from typing import NamedTuple

import numpy as np

from cogassay.inference.em.proposal import Gaussians
from cogassay.inference.estimates.posterior import spaced
from cogassay.inference.hierarchy.population import Population


class Average(NamedTuple):
    """The population as each participant meets it. Its own uncertainty counts as spread."""

    mean: np.ndarray  # (participants, 1, individual, 1)
    shift: np.ndarray  # (participants, 1, shifts, 1)
    whiten: np.ndarray  # (participants, 1, individual, individual)

    @classmethod
    def of(cls, population: Population, vectors: np.ndarray) -> "Average":
        normal = population.at(spaced(vectors, 64))
        mean, shift = normal.mean.mean(axis=0), normal.shift.mean(axis=0)
        gaps = (normal.mean - mean).transpose(1, 2, 0)
        spread = (normal.factor @ normal.factor.mT).mean(axis=0)[population.group] + gaps @ gaps.mT / 64
        whiten = np.linalg.inv(np.linalg.cholesky(spread))
        return cls(mean[:, None, :, None], shift[:, None, :, None], whiten[:, None])

    @property
    def precision(self) -> np.ndarray:
        return self.whiten.mT @ self.whiten


class Sites(NamedTuple):
    """Several for each participant, each being exp(linear . z - z' precision z / 2)."""

    precision: np.ndarray  # (participants, sites, individual, individual)
    linear: np.ndarray  # (participants, sites, individual), where the shifts are 0
    response: np.ndarray  # (participants, sites, individual, shifts): how `linear` follows the shifts

    def ignoring(self, index: int) -> "Sites":
        """With one participant's likelihood flat."""
        others = np.arange(len(self.linear)) != index
        return Sites(*((part.T * others).T for part in self))


def parts_in(width: int) -> int:
    """How many of a step's `width` sites are parts of the posterior. The rest are guards."""
    return 3 * width // 4


def in_use(size: int, width: int, rng: np.random.Generator) -> np.ndarray:
    """One step's sites: the parts, then as many guards that free a coordinate as that loosen all."""
    parts, each = parts_in(width), width // 8
    return np.concatenate(
        [np.arange(parts), parts + rng.integers(size, size=each), parts + size + rng.permutation(2)[:each]]
    )


def sites_of(fitted: Gaussians, average: Average, with_slopes: np.ndarray) -> Sites:
    """The parts of each posterior with the population divided out, then guards made from its whole.

    `with_slopes` is each posterior's covariance with the likelihood's slopes along the shifts.
    """
    whiten, prior, size = average.whiten, average.precision, fitted.mean.shape[-1]
    variances, axes = np.linalg.eigh(whiten @ fitted.covariance @ whiten.mT)
    axes = whiten.mT @ axes
    precision = axes * (1 / variances.clip(1e-6, 1) - 1)[..., None, :] @ axes.mT
    response = (precision + prior) @ with_slopes[:, None]
    linear = (precision + prior) @ fitted.mean[..., None] - prior @ average.mean - response @ average.shift
    terms = np.concatenate([precision, linear, response], axis=-1)
    terms = np.concatenate([terms[:, :-1], _guards(terms[:, -1])], axis=1)
    return Sites(terms[..., :size], terms[..., size], terms[..., size + 1 :])


def _guards(terms: np.ndarray) -> np.ndarray:
    """Looser copies of a site, which free a chain from where the parts do not reach.

    Likelihoods often level off, as when a bias is too small to matter, so each copy leaves one coordinate to
    the population. Two more loosen all coordinates at once.
    """
    size = terms.shape[1]
    columns, pivots = terms[..., :size].mT[..., None], np.diagonal(terms, axis1=1, axis2=2) + 1e-9
    freed = terms[:, None] - columns * terms[:, :, None] / pivots[..., None, None]
    return np.concatenate([0.8 * freed, 0.25 * terms[:, None], 0.02 * terms[:, None]], axis=1)
