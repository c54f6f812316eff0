"""Fitting each participant's proposal to a bank's weighted draws."""

import numpy as np

from cogassay.inference.em.bank import Bank
from cogassay.inference.em.rows import Rows
from cogassay.inference.em.warp import Affine, Warp, bends
from cogassay.inference.hierarchy.population import Normal


def adapted(bank: Bank, weights: np.ndarray, before: Warp, normal: Normal) -> Warp:
    """Proposals moved toward the posteriors, as far as the bank's effective size justifies."""
    size, widest = bank.population.size, (normal.factor**2).sum(axis=-1)[bank.population.group]

    def of_part(who: slice) -> tuple[np.ndarray, ...]:
        (rows, own), old = bank.rows.of(who), before.affine.colour[who].astype(float)
        draws, flattened = bank.draws[own], _flattened(rows, weights[own], size + 2)
        mean, covariance = rows.moments(draws, flattened)
        kept = (size / (size + rows.effective_draws(flattened)))[:, None, None]
        covariance = (1 - kept) * covariance + kept * old @ old.mT
        # The coordinates of which the data say least go first, as they have the longest tails.
        order = np.eye(size)[np.argsort(-np.einsum("naa->na", covariance) / widest[who])]
        affine = Affine.of(mean, order.mT @ np.linalg.cholesky(order @ covariance @ order.mT))
        white, old = affine.backward(draws, rows.owner)[0], affine.whiten @ old
        return *affine, *bends(rows, white, flattened, kept, old @ old.mT)

    centre, *linear, straighten, skew = bank.gathered(of_part)
    centre += bank.centre[..., None]
    return Warp(Affine(centre, *linear), straighten, skew)


def _flattened(rows: Rows, weights: np.ndarray, fewest: int) -> np.ndarray:
    """A few draws that dominate would collapse the covariance."""
    for _ in range(6):
        sparse = (rows.effective_draws(weights) < fewest)[rows.owner]
        if not sparse.any():
            break
        weights = np.where(sparse[:, None], weights**0.6, weights)
        weights /= rows.sum(weights.sum(axis=1)).astype(np.float32)[rows.owner, None]
    return weights
