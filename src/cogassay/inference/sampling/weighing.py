"""What the moves share. Importance weights are (lanes, ..., rows)."""

import numpy as np

from cogassay.inference.em.rows import Rows
from cogassay.inference.hierarchy.population import Population

CHAINS = 4
LEAST_LOG_SD = -13


def possible(population: Population, vectors: np.ndarray) -> np.ndarray:
    """Whether each population lies where single precision can follow it."""
    log_sds, raw = vectors[..., population.sds], vectors[..., population.correlations]
    return ((log_sds > LEAST_LOG_SD) & (log_sds < 30)).all(axis=-1) & (np.abs(raw) < 200).all(axis=-1)


def log_mean(log_parts: np.ndarray, axis: int) -> np.ndarray:
    """A mixture's log-density from its parts'. The floor, here and below, avoids slow denormal numbers."""
    largest = log_parts.max(axis=axis, keepdims=True)
    return largest.squeeze(axis) + np.log(np.exp(np.maximum(log_parts - largest, -60)).mean(axis=axis))


def normalised(log_weights: np.ndarray, rows: Rows) -> tuple[np.ndarray, np.ndarray]:
    """Weights that sum to 1 for each participant, and the log of what their mean was."""
    largest = rows.max(log_weights.max(axis=0), axis=-1)
    weights = np.exp(np.maximum(log_weights - largest.take(rows.owner, axis=-1), -60))
    total = rows.sum(weights.sum(axis=0), axis=-1)
    weights /= total.astype(np.float32).take(rows.owner, axis=-1)
    return weights, largest + np.log(total / (len(weights) * rows.counts))


def moved_round(spots: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """(count, ...): copies of spots from 0 to 1, spread round that circle. The last is the furthest.

    Lay weights end to end round it. If one was picked by weight, a spot anywhere within it is uniform
    overall, and stays so when moved. So the copies pick by weight too, but avoid it and one another.
    """
    turns = sorted(range(1, count + 1), key=lambda turn: -abs(2 * turn - count - 1))
    return (spots + np.add.outer(turns, rng.uniform(-0.5, 0.5, spots.shape)) / (count + 1)) % 1


def picked(weights: np.ndarray, rows: Rows, spots: np.ndarray) -> tuple[np.ndarray, ...]:
    """Indices into `weights` (lanes, chains, rows), each (chains * count, participants).

    Each participant's weights lie end to end from 0 to 1, and `spots` (chains, participants, count) on them.
    """
    lanes, chains, _ = weights.shape
    cumulative = np.cumsum(weights.transpose(1, 2, 0), dtype=float)
    ends = cumulative.reshape(chains, -1)[:, np.cumsum(rows.counts) * lanes - 1].reshape(-1, 1)
    left = (1 - spots.reshape(len(ends), -1)).clip(1e-7, 1 - 1e-7)
    found = np.searchsorted(cumulative, ends - np.diff(ends, axis=0, prepend=0) * left)
    found = np.concatenate(found.reshape(spots.shape).mT)
    chain, row, lane = np.unravel_index(found, (chains, len(rows.owner), lanes))
    return lane, chain, row
