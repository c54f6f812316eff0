"""Gaussian stand-ins for each participant's likelihood, from which proposals follow under any population."""

from typing import NamedTuple

import numpy as np

from cogassay.inference.hierarchy.population import Population
from cogassay.inference.sampling.clusters import clusters

PARTS = 6
SITES = PARTS + 2  # in use at a time


class Sites(NamedTuple):
    """Several for each participant, each being exp(linear . z - z' precision z / 2)."""

    precision: np.ndarray  # (participants, sites, individual, individual)
    linear: np.ndarray  # (participants, sites, individual), where the shifts are 0
    response: np.ndarray  # (participants, sites, individual, shifts): how `linear` follows the shifts

    def ignoring(self, index: int) -> Sites:
        """With one participant's likelihood flat."""
        others = np.arange(len(self.linear)) != index
        return Sites(*((part.T * others).T for part in self))

    def terms(self) -> np.ndarray:
        """(individual + shifts + 1, individual, sites, participants): z, shifts and 1 -> minus the slope."""
        terms = np.concatenate([self.precision, -self.response, -self.linear[..., None]], axis=-1)
        return terms.T.astype(np.float32, order="C")


def in_use(size: int, rng: np.random.Generator) -> np.ndarray:
    """One pool's sites: the parts, a guard that frees a coordinate, and one that loosens all."""
    return np.array([*range(PARTS), PARTS + rng.integers(size), PARTS + size + rng.integers(2)])


def sites_of(
    sample: np.ndarray,
    population: Population,
    vector: np.ndarray,
    with_slopes: np.ndarray,
    rng: np.random.Generator,
) -> Sites:
    """The parts of each posterior with the population divided out, then guards made from its whole.

    `sample` is (draws, participants, individual), under the population `vector`. `with_slopes` is each
    posterior's covariance with the likelihood's slopes along the shifts.
    """
    fitted, normal, size = clusters(sample, PARTS, rng), population.at(vector), population.size
    whiten, prior = (
        part[population.group, None] for part in (np.linalg.inv(normal.factor), normal.precision)
    )
    mean, shift = normal.mean[:, None, :, None], normal.shift[:, None, :, None]
    variances, axes = np.linalg.eigh(whiten @ fitted.covariance @ whiten.mT)
    axes = whiten.mT @ axes
    precision = axes * (1 / variances.clip(1e-6, 1) - 1)[..., None, :] @ axes.mT
    response = (precision + prior) @ with_slopes[:, None]
    linear = (precision + prior) @ fitted.mean[..., None] - prior @ mean - response @ shift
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
