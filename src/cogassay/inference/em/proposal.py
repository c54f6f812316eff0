"""Importance proposals: for each participant a mixture of maps of Student t draws."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from cogassay.inference.em.points import lattice, student, student_log_density
from cogassay.inference.em.warp import Affine, Warp
from cogassay.inference.hierarchy.population import Normal, Population

FROM_WIDE, FROM_PEAK = 64, 96  # draws in each row


class Gaussians(NamedTuple):
    """One for each participant."""

    mean: np.ndarray  # (participants, coordinates)
    covariance: np.ndarray  # (participants, coordinates, coordinates)


class Peaks(NamedTuple):
    """Second peaks, for the participants in the mask `who`."""

    who: np.ndarray
    shape: Affine


class Component(NamedTuple):
    shape: Affine | Warp
    scale: float  # of its standard draws
    width: int  # its draws in each row, which have a lattice of their own


class Proposal(NamedTuple):
    """A mixture for the participants in the mask `who`."""

    who: np.ndarray
    components: Sequence[Component]

    def draw(self, owner: np.ndarray, offsets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Draws (rows, size, draws) and their log-densities. `offsets` (rows, size) move the lattices."""
        size = offsets.shape[1]
        runs = [
            shape.forward(scale * student(lattice(size, width) + offsets[..., None]), owner)
            for shape, scale, width in self.components
        ]
        draws, parts = np.concatenate(runs, axis=-1), []
        for shape, scale, width in self.components:
            standard, log_volume = shape.backward(draws, owner)
            log_share = math.log(width / draws.shape[-1] / scale**size)
            parts.append(student_log_density(standard / scale) + (log_share - log_volume))
        largest = np.max(parts, axis=0)
        return draws, largest + np.log(sum(np.exp(np.maximum(part - largest, -60)) for part in parts))


def widened(shape: Affine, population: Population, normal: Normal, share: float) -> Affine:
    """Roughly the posteriors that a `share` of the data would give. Long tails lie toward the population."""
    whiten = shape.whiten.astype(float)
    own, common = share * whiten.mT @ whiten, (1 - share) * normal.precision[population.group]
    covariance = np.linalg.inv(own + common)
    mean = covariance @ (own @ shape.centre + common @ normal.mean[..., None])
    return Affine.of(mean[..., 0], np.linalg.cholesky(covariance))


def proposals(
    population: Population, normal: Normal, fitted: Warp, peaks: Peaks | None, width: int
) -> list[Proposal]:
    """Mixtures for rows of `width` draws. A wide part and any second peak guard against what `fitted` misses.

    A proposal wider than the posterior has fewer effective draws, but smoother weights, which a lattice
    integrates far better. The more coordinates there are, the more that width costs.
    """
    scale = math.sqrt(0.9 + 2.6 / population.size)
    wide = Component(widened(fitted.affine, population, normal, 0.15), 1.0, FROM_WIDE)

    def mixture(who: np.ndarray, *guards: Component) -> Proposal:
        return Proposal(
            who, [Component(fitted, scale, width - sum(guard.width for guard in guards)), *guards]
        )

    if peaks is None:
        return [mixture(np.ones(len(normal.mean), bool), wide)]
    return [mixture(~peaks.who, wide), mixture(peaks.who, wide, Component(peaks.shape, 1.2, FROM_PEAK))]
