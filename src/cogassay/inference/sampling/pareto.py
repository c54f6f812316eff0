"""Pareto-smoothed importance sampling (Vehtari et al. 2024), for many participants at once.

It agrees with ArviZ's, which takes a fifth of a small fit's time just to import.
"""

import numpy as np
from scipy import special

from cogassay.modelling.workers import in_parallel

AT_ONCE = 64  # participants
GRID = 30  # and the root of the tail's length: the shapes that are tried
PRIOR_K, PRIOR_DRAWS = 0.5, 10


def smoothed(log_likelihood: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each participant's log predictive density when left out, and Pareto k, from (chains, draws, people)."""
    values = log_likelihood.reshape(-1, log_likelihood.shape[-1]).T
    elpd, k = np.hstack(in_parallel(_smoothed, np.split(values, range(AT_ONCE, len(values), AT_ONCE))))
    return elpd, k


def _smoothed(log_likelihood: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    values = np.sort(log_likelihood.astype(float, order="C"))[:, ::-1]
    count = values.shape[1]
    # A tiny ramp parts tied values, which would stop the tail's fit.
    log_weights = values[:, -1:] - values + 1e-9 * np.linspace(-1, 0, count)
    length = int(min(count / 5, 3 * np.sqrt(count)))
    floor = np.exp(log_weights[:, -length - 1, None].clip(-600))
    k, scale = _generalised_pareto(np.maximum(np.exp(log_weights[:, -length:]) - floor, 1e-290))
    beyond = 1 - (np.arange(length) + 0.5) / length
    log_weights[:, -length:] = np.log(np.minimum(floor + scale * special.boxcox(1 / beyond, k), 1))
    return special.logsumexp(log_weights + values, axis=1) - special.logsumexp(log_weights, axis=1), k[:, 0]


def _generalised_pareto(excess: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The shape and scale (people, 1) of sorted samples, as Zhang and Stephens (2009) estimate them."""
    length = excess.shape[1]
    points = GRID + int(np.sqrt(length))
    reaches = np.sqrt(points / (np.arange(points) + 0.5)) - 1
    ratios = reaches / (3 * excess[:, [(length + 2) // 4 - 1]]) - 1 / excess[:, -1:]  # of shape to scale
    shapes = np.column_stack([np.log1p(ratio[:, None] * excess).mean(axis=1) for ratio in ratios.T])
    support = special.softmax(length * (np.log(ratios / shapes) - shapes), axis=1)
    ratio = (support * ratios).sum(axis=1, keepdims=True)
    shape = np.log1p(ratio * excess).mean(axis=1, keepdims=True)
    return (length * shape + PRIOR_DRAWS * PRIOR_K) / (length + PRIOR_DRAWS), shape / ratio
