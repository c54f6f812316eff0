"""The published EM (Huys et al. 2011), for replications.

Each participant's posterior is taken to be a Gaussian at its mode, and the marginal likelihood is the
average likelihood of 2,000 draws from the fitted population.
"""

import numpy as np
from scipy import special

from cogassay.inference.em.bank import Bank, statistics_of
from cogassay.inference.em.importance import Estimate
from cogassay.inference.em.modes import climb
from cogassay.inference.em.newton import damped_steps, derivatives, positive
from cogassay.inference.em.points import GRID, lattice
from cogassay.inference.em.proposal import Gaussians
from cogassay.inference.em.rows import Rows
from cogassay.inference.hierarchy.cohort import Cohort
from cogassay.inference.hierarchy.population import Population
from cogassay.progress import Report

PRIOR_DRAWS = 2000
MOST_ROUNDS = 500


def fit_laplace(cohort: Cohort, population: Population, rng: np.random.Generator, report: Report) -> Estimate:
    count, vector = len(cohort.participants), population.start()
    everyone = np.arange(count)
    starts = rng.standard_normal((count, 8, population.size))
    step, reversals = np.zeros_like(vector), 0
    for number in range(MOST_ROUNDS):
        report(f"Laplace EM, round {number + 1}")
        modes = climb(cohort, population, population.at(vector), starts, 3 if number else 20, central=True)
        fitted = modes.heaviest()
        last, step = step, _maximised(population, vector, fitted) - vector
        # A mode on a kink has no true curvature, and would keep the population jittering for ever.
        reversals += number > 10 and step @ last < 0
        step /= 1 + reversals
        vector = vector + step
        if converged := bool(np.abs(step).max() < 2e-3):
            break
        normal = population.at(vector)
        starts = np.linalg.solve(normal.factor[population.group], (fitted.mean - normal.mean)[..., None]).mT

    normal = population.at(vector)
    draws = normal.mean[..., None] + normal.factor[population.group] @ rng.standard_normal(
        (count, population.size, PRIOR_DRAWS)
    )
    log_likelihood = cohort.log_likelihood(draws.astype(np.float32), everyone)
    total = special.logsumexp(log_likelihood.astype(float), axis=1)
    variance = np.exp(special.logsumexp(2.0 * log_likelihood, axis=1) - 2 * total) - 1 / PRIOR_DRAWS

    bank = _gaussian_bank(population, vector, fitted, 1024)
    _, information = derivatives(bank, vector, bank.moments(bank.weigh(normal).of_draws))
    covariance = np.linalg.inv(positive(information, bank))
    return Estimate(
        vector, covariance, bank, total - np.log(PRIOR_DRAWS), variance.clip(0), converged, fitted
    )


def _maximised(population: Population, vector: np.ndarray, fitted: Gaussians) -> np.ndarray:
    """The M-step: the population that best fits fixed Gaussian posteriors."""
    bank = _gaussian_bank(population, vector, fitted, 2)
    a, b = population.products
    mean = np.hstack([0 * fitted.mean, fitted.covariance[:, a, b]])
    fixed = Gaussians(mean, np.zeros((*mean.shape, mean.shape[1])))
    for _ in range(20):
        gradient, information = derivatives(bank, vector, fixed)
        step = next(damped_steps(population, vector, gradient, positive(information, bank)))
        vector = vector + step
        if np.abs(step).max() < 0.02:  # Newton's error is then about the square of this
            break
    return vector


def _gaussian_bank(population: Population, vector: np.ndarray, fitted: Gaussians, width: int) -> Bank:
    """A bank whose draws are equally weighted under `vector`, and follow the Gaussians."""
    count, normal = len(fitted.mean), population.at(vector)
    standard = special.ndtri(lattice(population.size, width) / GRID + 0.5 / width)
    draws = np.linalg.cholesky(fitted.covariance) @ standard
    gap = draws + (fitted.mean - normal.mean)[..., None]
    log_ratio = (gap * (normal.precision[population.group] @ gap)).sum(axis=1).astype(np.float32) / 2
    statistics, rows = statistics_of(population, draws), Rows(np.ones(count, int))
    return Bank(population, rows, fitted.mean, normal.shift, statistics, log_ratio, np.zeros((count, 0, 0)))
