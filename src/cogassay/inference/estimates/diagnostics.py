"""Summaries and convergence diagnostics of MCMC draws (Vehtari et al. 2021).

They agree with ArviZ's, but take all quantities at once: a study reports a thousand, at every check.
"""

import numpy as np
import pandas as pd
import scipy  # which loads its FFT only when there are chains to judge
from scipy import special

from cogassay.modelling.workers import in_parallel


def describe(draws: np.ndarray) -> pd.DataFrame:
    """A row for each quantity of `draws` (chains, draws, quantities)."""
    parts = in_parallel(
        _describe, [draws[..., first : first + 32] for first in range(0, draws.shape[-1], 32)]
    )
    return pd.DataFrame(
        np.hstack(parts).T, columns=["estimate", "lower", "upper", "se", "ess", "ess_tail", "rhat"]
    )


def _describe(draws: np.ndarray) -> np.ndarray:
    chains, length, count = draws.shape
    halves = (count, 2 * chains, length // 2)
    values = np.ascontiguousarray(draws[:, length % 2 :].transpose(2, 0, 1), np.float32).reshape(count, -1)
    # Values tie where a transform saturates. Ranked in the order of the chains, they would look like a drift.
    shuffle = np.random.default_rng(0).permutation(values.shape[1])
    shuffled = values.take(shuffle, axis=1)
    order = shuffle[np.argsort(shuffled, axis=1)]
    places = np.round(np.array([0.025, 0.5, 0.975]) * (order.shape[1] - 1)).astype(int)
    lower, median, upper = np.take_along_axis(values, order[:, places], axis=1).T
    scores = _normal_scores(order).reshape(halves)
    folded = _normal_scores(shuffle[np.argsort(np.abs(shuffled - median[:, None]), axis=1)]).reshape(halves)
    tails = [_effective_size(np.float32(scores <= edge)) for edge in special.ndtri([0.05, 0.95])]
    return np.array(
        [
            draws.mean(axis=(0, 1), dtype=float),
            lower,
            upper,
            values.std(axis=1, dtype=float),
            _effective_size(scores),
            np.minimum(*tails),
            np.maximum(_r_hat(scores), _r_hat(folded)),
        ]
    )


def _normal_scores(order: np.ndarray) -> np.ndarray:
    scores, size = np.empty(order.shape, np.float32), order.shape[1]
    np.put_along_axis(scores, order, special.ndtri((np.arange(size) + 5 / 8) / (size + 1 / 4)), axis=1)
    return scores


def _r_hat(halves: np.ndarray) -> np.ndarray:
    between, within = halves.mean(axis=2).var(axis=1, ddof=1), halves.var(axis=2, ddof=1).mean(axis=1)
    return np.sqrt(1 - 1 / halves.shape[2] + between / within)


def _effective_size(halves: np.ndarray) -> np.ndarray:
    """By Geyer's initial monotone sequence."""
    _, chains, length = halves.shape
    means, padded = halves.mean(axis=2, keepdims=True), scipy.fft.next_fast_len(2 * length, real=True)
    power = (np.abs(scipy.fft.rfft(halves - means, padded)) ** 2).mean(axis=1)
    autocovariance = scipy.fft.irfft(power, padded)[:, : length - length % 2] / length
    total = autocovariance[:, :1] + means.var(axis=1, ddof=1) + 1e-30
    correlation = 1 - (autocovariance[:, :1] * length / (length - 1) - autocovariance) / total
    correlation[:, 0] = 1
    pairs = np.minimum.accumulate(correlation[:, ::2] + correlation[:, 1::2], axis=1).clip(0)
    # The first lag past the sequence still counts if it is positive, which steadies estimates near 1 a draw.
    past = 2 * np.minimum((pairs > 0).sum(axis=1), pairs.shape[1] - 1)
    memory = 2 * pairs.sum(axis=1) - 1 + correlation[np.arange(len(past)), past].clip(0)
    return chains * length / np.maximum(memory, 1 / np.log10(chains * length))
