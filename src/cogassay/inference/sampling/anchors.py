"""The population that a glide's pools are drawn under: its anchor.

Pools are best when drawn under the present population, but then they could not be held while it moves. So a
peg is dropped at random near it, and the anchor follows from the peg alone. While the population moves, the
peg's density ties it there. Numbers that are known well enough need no tie: their average is anchor enough.
"""

from typing import NamedTuple

import numpy as np

from cogassay.inference.hierarchy.population import Population

MEAN_SLACK, SLACK = 0.35, 0.25  # how far an anchor may be off: a mean in SDs, and a log SD or a correlation


class Anchor(NamedTuple):
    """Each array is (chains, count)."""

    vectors: np.ndarray
    peg: np.ndarray
    tie: np.ndarray  # the peg's precision
    complete: np.ndarray  # the precision that each number would have, given the participants' parameters


class Anchors:
    def __init__(self, population: Population, mean: np.ndarray, covariance: np.ndarray) -> None:
        self.population, self.mean, self.covariance = population, mean, covariance
        self._known = 1 / np.diag(covariance)
        column, coordinate = np.nonzero(population.free)
        self.shifts = np.flatnonzero(coordinate >= population.size)
        # (SDs, coefficients): the sum of the basis's squares, over those whose spread each SD gives
        covers = population.covers.reshape(len(population.group), population.size, -1).sum(axis=1)
        same = population.sd_coordinate[:, None] == coordinate
        self._squares = covers.T @ population.design.basis[:, column] ** 2 * same
        self._rest = np.r_[2 * covers.sum(axis=0), np.full(len(population.pairs[0]), len(covers))]

    def drop(self, vectors: np.ndarray, rng: np.random.Generator) -> Anchor:
        """SDs come first, as they say how tight the coefficients' ties must be."""
        population, known = self.population, self._known
        anchor, noise = Anchor(*np.empty((4, *vectors.shape))), rng.standard_normal(vectors.shape)

        def tied(part: slice, complete: np.ndarray, wanted: np.ndarray | float) -> None:
            tie = np.maximum(wanted - known[part], 1e-6)
            peg = vectors[:, part] + noise[:, part] / np.sqrt(tie)
            likeliest = (tie * peg + known[part] * self.mean[part]) / (tie + known[part])
            for whole, values in zip(anchor, (likeliest, peg, tie, complete), strict=True):
                whole[:, part] = values

        tied(slice(population.sds.start, None), self._rest, SLACK**-2)
        complete = np.exp(-2 * anchor.vectors[:, population.sds]) @ self._squares
        tied(population.coefficients, complete, complete / len(population.group) / MEAN_SLACK**2)
        anchor.vectors[:, self.shifts] = vectors[:, self.shifts]  # they are part of the likelihood
        anchor.vectors[:, population.sds] += 2 / (anchor.tie + known)[:, population.sds]  # better too wide
        return anchor
