"""The M-step, taken by Newton's method on a bank's marginal likelihood.

Plain EM steps crawl when a parameter is weakly informed. With the posterior covariance of the bank's
statistics, Louis's identity gives the observed information, for the step and for standard errors.
"""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from cogassay.inference.em.bank import Bank, Weights
from cogassay.inference.em.proposal import Gaussians
from cogassay.inference.hierarchy.population import Population


class Optimum(NamedTuple):
    vector: np.ndarray
    information: np.ndarray
    weights: Weights
    gain: float  # in log posterior, over the starting vector
    remaining: float  # the gain that the last step taken or tried promised


def derivatives(bank: Bank, vector: np.ndarray, moments: Gaussians) -> tuple[np.ndarray, np.ndarray]:
    """The log posterior's gradient and observed information, from the statistics' moments at `vector`.

    With a covariance of zero, the information is that of the complete data.
    """
    population, step = bank.population, 1e-6
    size, (a, b) = population.size, population.products
    vectors = vector + step * np.eye(len(vector) + 1, len(vector), k=-1)
    normal = population.at(vectors)
    coefficients = bank.coefficients(normal)
    response = moments.covariance @ (coefficients - coefficients[0]).transpose(1, 2, 0)
    first, products, slopes = np.split(
        moments.mean + response.transpose(2, 0, 1), [size, size + len(a)], axis=-1
    )

    gap = normal.mean - bank.centre
    residual = first - gap
    scatter = np.zeros_like(normal.precision)
    centred = products - gap[..., a] * residual[..., b] - first[..., a] * gap[..., b]
    scatter[..., a, b] = scatter[..., b, a] = population.members @ centred
    slopes = slopes - (bank.curvature @ (normal.shift - bank.shift).transpose(1, 2, 0)).transpose(2, 0, 1)

    gradient, *nearby = population.score(vectors, normal, residual, scatter, slopes)
    information = (gradient - np.array(nearby)) / step
    return gradient, (information + information.T) / 2


def positive(information: np.ndarray, bank: Bank) -> np.ndarray:
    """The information with every direction informed at least as a weak prior would inform it."""
    scale = np.ones(len(information))
    scale[bank.population.coefficients] = bank.population.coefficient_scale
    values, vectors = np.linalg.eigh(information * np.outer(scale, scale))
    return (vectors * np.maximum(np.abs(values), 0.25)) @ vectors.T / np.outer(scale, scale)


def maximise(bank: Bank, vector: np.ndarray, steps: int, weights: Weights | None = None) -> Optimum:
    """At most `steps` Newton steps, stopping short of where the bank is no longer a fair sample."""
    population = bank.population

    def evaluate(vector: np.ndarray, weights: Weights | None = None) -> tuple[Weights, float, float]:
        weights = weights or bank.weigh(population.at(vector))
        height = weights.log_marginal.sum() + population.log_prior(vector)
        return weights, height, 1 / np.mean(1 / bank.effective_draws(weights.of_draws))

    weights, start, effective = evaluate(vector, weights)
    height, fewest = start, 0.5 * effective - 1
    for _ in range(steps):
        gradient, information = derivatives(bank, vector, bank.moments(weights.of_draws))
        information = positive(information, bank)
        if (remaining := gradient @ np.linalg.solve(information, gradient) / 2) < 2e-5:
            break
        for step in islice(damped_steps(population, vector, gradient, information), 4):
            new_weights, new_height, effective = evaluate(vector + step)
            if new_height > height and effective > fewest:
                vector, weights, height = vector + step, new_weights, new_height
                break
        else:
            break
    return Optimum(vector, information, weights, height - start, remaining)


def damped_steps(
    population: Population, vector: np.ndarray, gradient: np.ndarray, information: np.ndarray
) -> Iterator[np.ndarray]:
    """Ever shorter Levenberg-Marquardt steps. None moves a mean past an SD, or anything else past 0.5."""
    reach = np.full(len(vector), 0.5)
    sds = np.append(population.sd(vector).min(axis=0), [0.5] * len(population.layout.shifts))
    reach[population.coefficients] = np.broadcast_to(sds, population.free.shape)[population.free]
    reach[population.correlations] *= np.hypot(1, vector[population.correlations])
    limit = 1.0
    for damping in [0, *2.0 ** np.arange(-3, 40)]:
        step = np.linalg.solve(information + np.diag(damping / reach**2), gradient)
        if (length := np.abs(step / reach).max()) <= limit:
            limit = length / 2
            yield step
