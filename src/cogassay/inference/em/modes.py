"""Participants' posterior modes, by Newton's method from many starts at once.

Derivatives come from differences, since the likelihood is quickest for many points of one participant.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from cogassay.inference.em.proposal import Gaussians
from cogassay.inference.em.rows import Rows
from cogassay.inference.em.warp import Affine
from cogassay.inference.hierarchy.cohort import Cohort, with_shifts
from cogassay.inference.hierarchy.population import Normal, Population
from cogassay.modelling.kernel import LANES
from cogassay.modelling.workers import cores, in_parallel

SPACING = 0.1  # of the differences, in posterior SDs


class Modes(NamedTuple):
    """Each array is (participants, starts, ...)."""

    point: np.ndarray
    covariance: np.ndarray
    log_mass: np.ndarray  # Laplace's approximation to the marginal likelihood

    def heaviest(self) -> Gaussians:
        pick = np.arange(len(self.point)), self.log_mass.argmax(axis=1)
        return Gaussians(self.point[pick], self.covariance[pick])


@lru_cache
def stencil(size: int, central: bool = False) -> np.ndarray:
    """(points, size): the centre, a step up and down each axis, and a step up each pair of axes.

    `central` adds a step down each pair. Without that, the curvature along a bent ridge is only rough.
    """
    axes, (a, b) = np.eye(size), np.triu_indices(size, 1)
    return SPACING * np.vstack(
        [np.zeros(size), axes, -axes, axes[a] + axes[b], *[-axes[a] - axes[b]] * central]
    )


def climb(
    cohort: Cohort,
    population: Population,
    normal: Normal,
    starts: np.ndarray,
    steps: int,
    tolerance: float = 1e-3,
    known: Affine | None = None,
    central: bool = False,
) -> Modes:
    """The modes above `starts` (participants, starts, individual), which are in the population's SDs.

    A start stops once it expects to gain less than `tolerance` in log density. One that heads into the bulk
    of `known` is given up, and has no mass.
    """
    count, each, size = starts.shape
    owner = np.repeat(np.arange(count), each)
    mean, factor = normal.mean[owner, :, None], normal.factor[population.group[owner]]
    best, gradient = starts.reshape(-1, size, 1).copy(), np.zeros((len(owner), size, 1))
    height, reach = np.full(len(owner), -np.inf), np.full(len(owner), 1.5)
    # The Hessian's eigenvectors, and the sizes of its eigenvalues
    directions = np.tile(np.eye(size), (len(owner), 1, 1))
    curvatures = np.full((len(owner), 1, size), 0.3**-2)

    def axes(which: np.ndarray | slice) -> np.ndarray:
        return directions[which] / np.sqrt(curvatures[which])

    def advance(live: np.ndarray) -> None:
        point = best[live]
        for _ in range(steps):
            nearby = point + axes(live) @ stencil(size, central).T
            found = _log_likelihood(cohort, normal, mean[live] + factor[live] @ nearby, owner[live])
            values = np.maximum(found, -1e9) - (nearby**2).sum(axis=1) / 2
            better = values[:, 0] > height[live]
            raised = live[better]
            best[raised], height[raised] = point[better], values[better, 0]
            slope, bend = _differences(values[better], size, central)
            inverse = directions[raised] * np.sqrt(curvatures[raised])
            gradient[raised] = inverse @ slope
            sizes, directions[raised] = np.linalg.eigh(inverse @ bend @ inverse.mT)
            curvatures[raised, 0] = np.clip(np.abs(sizes), 0.25, 1e8)

            step = axes(live) @ (axes(live).mT @ gradient[live])
            length = np.linalg.norm(step, axis=(1, 2)) + 1e-12
            reach[live] = np.where(
                better, np.minimum(2 * reach[live], 1.5), np.minimum(reach[live], length) / 4
            )
            step *= np.minimum(1, reach[live] / length)[:, None, None]
            point, moving = best[live] + step, (step * gradient[live]).sum(axis=(1, 2)) >= tolerance
            if known:
                white, _ = known.backward(mean[live] + factor[live] @ point, owner[live])
                arrived = (white**2).sum(axis=(1, 2)) < size
                height[live[arrived]], moving = -np.inf, moving & ~arrived
            if not moving.any():
                break
            live, point = live[moving], point[moving]

    groups = np.array_split(np.arange(len(owner)).reshape(count, each), min(cores(), count))
    in_parallel(advance, [group.ravel() for group in groups])
    spread = (factor @ axes(slice(None))).reshape(count, each, size, size)
    log_mass = height - np.log(curvatures).sum(axis=(1, 2)) / 2
    return Modes(
        (mean + factor @ best).reshape(starts.shape), spread @ spread.mT, log_mass.reshape(count, each)
    )


def _log_likelihood(cohort: Cohort, normal: Normal, points: np.ndarray, owner: np.ndarray) -> np.ndarray:
    """(starts, points), from (starts, individual, points). One person's starts share the kernel's lanes."""
    _, size, each = points.shape
    starts = np.bincount(owner)
    rows = Rows(-(-starts * each // LANES))
    spare = rows.counts * LANES - starts * each
    places = np.arange(len(owner) * each).reshape(-1, each) + (np.cumsum(spare) - spare)[owner, None]
    packed = np.zeros((len(rows.owner) * LANES, size), np.float32)
    packed[places] = points.mT
    draws = with_shifts(packed.reshape(-1, LANES, size).mT, normal.shift[rows.owner])
    return cohort.log_likelihood(draws, rows.owner).ravel()[places]


def _differences(values: np.ndarray, size: int, central: bool) -> tuple[np.ndarray, np.ndarray]:
    """The gradient (..., size, 1) and the Hessian along a stencil's axes."""
    a, b = np.triu_indices(size, 1)
    here, up, down, across = np.split(values, [1, 1 + size, 1 + 2 * size], axis=-1)
    bend = (up + down - 2 * here)[..., None] * np.eye(size)
    sides = zip(np.split(across, 1 + central, axis=-1), (up, down), strict=False)
    mixed = np.mean([both - one[..., a] - one[..., b] for both, one in sides], axis=0)
    bend[..., a, b] = bend[..., b, a] = mixed + here
    return (up - down)[..., None] / (2 * SPACING), bend / SPACING**2
