"""Hamiltonian moves of the population on a held pool, which can be reweighted without any new likelihood.

A pool's noise ties the population to where it was. So the path aims for well over a quarter turn, and ends on
the far side of the pool's density, which undoes most of that tie.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from cogassay.inference.hierarchy.population import Population
from cogassay.inference.sampling.anchors import Anchor, Anchors
from cogassay.inference.sampling.pool import Pool
from cogassay.inference.sampling.weighing import normalised, possible

ANGLE, MOST_LEAPS = 2.2, 3  # radians
MOVE_RATE = 0.8


class Place(NamedTuple):
    """Where each chain's population is, with a pool weighed there."""

    pool: Pool
    vectors: np.ndarray
    height: np.ndarray  # the log-density, by the pool
    slope: np.ndarray  # along all but the shifts

    def where(self, mask: np.ndarray, other: Place) -> Place:
        """This place for the chains in `mask`, and the other for the rest."""
        ours, theirs = ((p.pool.weights, p.pool.log_marginal, p.vectors, p.slope) for p in (self, other))
        pairs = zip(ours, theirs, strict=True)
        weights, log_marginal, vectors, slope = (np.where(mask[:, None], *pair) for pair in pairs)
        pool = self.pool._replace(weights=weights, log_marginal=log_marginal)
        return Place(pool, vectors, np.where(mask, self.height, other.height), slope)


@dataclass(frozen=True, eq=False)
class Glides:
    anchors: Anchors
    keeps: float = 0.15  # the average chance that a participant keeps their draw
    stride: float = 0.8

    def refitted(self, anchors: Anchors, keeps: float, rate: float) -> Glides:
        stride = float(np.clip(self.stride * np.exp(1.5 * (rate - MOVE_RATE)), 0.3, ANGLE / 2))
        return replace(self, anchors=anchors, keeps=keeps, stride=stride)

    @cached_property
    def _free(self) -> tuple[np.ndarray, np.ndarray]:
        """All numbers but the shifts, which a pool holds still, and their posterior's precision."""
        moved = np.delete(np.arange(len(self.anchors.mean)), self.anchors.shifts)
        return moved, np.linalg.inv(self.anchors.covariance)[np.ix_(moved, moved)]

    def moves(self, start: Place, anchor: Anchor, count: int, rng: np.random.Generator) -> Iterator[Place]:
        """Where the chains are after each of `count` glides."""
        population, (moved, precision) = self.anchors.population, self._free
        _, peg, tie, complete = (part[:, moved] for part in anchor)
        stiffening = tie + self.keeps * np.maximum(complete - np.diag(precision), 0)
        colour = np.linalg.inv(np.linalg.cholesky(precision + stiffening[..., None] * np.eye(len(moved))))

        def tied(place: Place) -> tuple[np.ndarray, np.ndarray]:
            gap = peg - place.vectors[:, moved]
            force = (colour @ (place.slope[:, moved] + tie * gap)[..., None])[..., 0]
            return place.height - (tie * gap**2).sum(axis=1) / 2, force

        for stride in self.stride * rng.uniform(0.85, 1.15, (count, len(peg), 1)):
            kick, drift = np.tan(stride / 2), np.sin(stride)  # these make a leap exact on a standard normal
            (height, force), momentum = tied(start), rng.standard_normal(peg.shape)
            odds, vectors = (momentum**2).sum(axis=1) / 2 - height, start.vectors.copy()
            with np.errstate(all="ignore"):  # a path that flies off is refused
                for _ in range(min(round(ANGLE / self.stride), MOST_LEAPS)):
                    momentum += kick * force
                    vectors[:, moved] += drift * (momentum[:, None] @ colour)[:, 0]
                    lost = ~possible(population, vectors)
                    vectors[lost], odds[lost] = start.vectors[lost], -np.inf
                    height, force = tied(end := reweighted(start.pool, population, vectors))
                    momentum += kick * force
                odds += height - (momentum**2).sum(axis=1) / 2
            start = end.where(odds > -rng.exponential(size=len(odds)), start)
            yield start


def reweighted(pool: Pool, population: Population, vectors: np.ndarray) -> Place:
    """The pool under other populations."""
    rows, normal, (a, b) = pool.rows, population.at(vectors), population.products
    gap = pool.draws - normal.mean.T.mT.astype(np.float32).take(rows.owner, axis=-1)[:, None]
    products = gap[a] * gap[b] if population.layout.correlated else gap * gap
    form = normal.precision[..., a, b] * np.where(a == b, -0.5, -1)
    form = form.T.mT.astype(np.float32).take(population.group[rows.owner], axis=-1)
    weights, log_marginal = normalised(pool.log_ratio + np.einsum("pcr,pkcr->kcr", form, products), rows)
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
    return Place(pool._replace(weights=weights, log_marginal=log_marginal), vectors, log_density, slope)
