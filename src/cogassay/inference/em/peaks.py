"""Where to put proposals, from the peaks of each participant's posterior."""

import numpy as np

from cogassay.inference.em.modes import Modes, climb, stencil
from cogassay.inference.em.proposal import Peaks, widened
from cogassay.inference.em.warp import Affine
from cogassay.inference.hierarchy.cohort import Cohort
from cogassay.inference.hierarchy.population import Normal, Population
from cogassay.modelling.kernel import LANES


def first_peaks(cohort: Cohort, population: Population, normal: Normal, rng: np.random.Generator) -> Affine:
    """Each participant's peak, roughly, from as many starts as the kernel's lanes take at no extra cost.

    It is widened: draws soon narrow a proposal that is too wide, but seldom find what a narrow one misses.
    """
    size = population.size
    starts = 0.4 * rng.standard_normal((len(normal.mean), max(LANES // len(stencil(size)), 1), size))
    starts[:, 0] = 0
    mean, covariance = climb(cohort, population, normal, starts, steps=6, tolerance=0.5).heaviest()
    return widened(Affine.of(mean, np.linalg.cholesky(covariance)), population, normal, 0.25)


def far_peaks(
    cohort: Cohort,
    population: Population,
    normal: Normal,
    known: Affine,
    log_marginal: np.ndarray,
    draws: float,
    rng: np.random.Generator,
) -> Peaks | None:
    """Each participant's heaviest peak that `known` misses, looked for with up to `draws` likelihoods each.

    A posterior can have a second peak too narrow for random draws to hit, yet as heavy as the first. If
    anybody has one, others are likely to, so the search goes on for twice as long again.
    """
    everyone, size, steps = np.arange(len(log_marginal)), population.size, 12
    if (starts := min(int(draws / steps / len(stencil(size))), 48)) < 2:
        return None

    def search(starts: int) -> Modes:
        scattered = 1.5 * rng.standard_normal((len(everyone), starts, size))
        modes = climb(cohort, population, normal, scattered, steps, tolerance=0.05, known=known)
        distance = (known.backward(modes.point.mT, everyone)[0] ** 2).sum(axis=1)
        # The threshold is low because a peak gains weight if the population moves its way.
        missed = (distance > 2 * size + 6) & (modes.log_mass > log_marginal[:, None] - 8)
        return modes._replace(log_mass=np.where(missed, modes.log_mass, -np.inf))

    if np.isneginf((first := search(starts)).log_mass).all():
        return None
    modes = Modes(*(np.concatenate(pair, axis=1) for pair in zip(first, search(2 * starts), strict=True)))
    mean, covariance = modes.heaviest()
    return Peaks(np.isfinite(modes.log_mass).any(axis=1), Affine.of(mean, np.linalg.cholesky(covariance)))
