"""Evenly spread draws: randomly shifted lattice points, taken through Student's t in each coordinate."""

from functools import lru_cache

import numpy as np
from scipy import special

FREEDOM = 12
GRID = 2**16  # points are 16-bit integers, so that a shift wraps around by itself


@lru_cache(maxsize=64)
def lattice(dimensions: int, count: int) -> np.ndarray:
    """A rank-1 lattice (dimensions, count), built one dimension at a time for the least worst-case error.

    Lattices suit periodic functions, and an importance weight is one: it falls to 0 in both tails.
    """
    steps = np.arange(count)
    candidates = np.outer(steps[(np.gcd(steps, count) == 1) & (2 * steps <= count)], steps) % count / count
    errors = 1 + 2 * (candidates**2 - candidates + 1 / 6)
    so_far, chosen = np.ones(count), []
    for _ in range(dimensions):
        chosen.append(np.argmin((errors @ so_far).round(8)))  # rounded, so that ties fall alike everywhere
        so_far = so_far * errors[chosen[-1]]
    return (candidates[chosen] * GRID).astype(np.uint16)


def student(points: np.ndarray) -> np.ndarray:
    """Standard t draws, from points of the grid."""
    return _quantiles().take(points)


def student_log_density(standard: np.ndarray) -> np.ndarray:
    """(rows, draws), for independent t coordinates (rows, size, draws)."""
    constant = float(np.log(FREEDOM) / 2 + special.betaln(0.5, FREEDOM / 2))
    with np.errstate(over="ignore"):
        spread = np.log((1 + standard**2 / FREEDOM).prod(axis=1))
    return -(FREEDOM + 1) / 2 * spread - standard.shape[1] * constant


@lru_cache(maxsize=1)
def _quantiles() -> np.ndarray:
    """A table: a look-up is far quicker than the function itself."""
    normal = special.ndtri((np.arange(GRID) + 0.5) / GRID)
    knots = np.linspace(normal[0], normal[-1], 2048)
    return np.interp(normal, knots, special.stdtrit(FREEDOM, special.ndtr(knots))).astype(np.float32)
