"""A smooth map from independent draws to the shape of each participant's posterior.

Posteriors are skewed and bent, as when a learning rate trades off against a sensitivity. One smooth map
follows that better than a mixture does, and keeps the evenness of lattice points. Coordinates are drawn in
turn, each around a curve through those before it.
"""

from typing import NamedTuple

import numpy as np

from cogassay.inference.em.rows import Rows

MEAN_BEND = 1.35  # of a standard normal


class Affine(NamedTuple):
    """centre + colour @ white. Each array starts with participants."""

    centre: np.ndarray  # (..., size, 1)
    colour: np.ndarray  # (..., size, size)
    whiten: np.ndarray  # its inverse
    log_volume: np.ndarray  # (..., 1): its log determinant

    @classmethod
    def of(cls, centre: np.ndarray, colour: np.ndarray) -> Affine:
        parts = centre[..., None], colour, np.linalg.inv(colour), np.linalg.slogdet(colour)[1][:, None]
        return cls(*(part.astype(np.float32) for part in parts))

    def forward(self, white: np.ndarray, owner: np.ndarray) -> np.ndarray:
        """Draws (rows, size, draws) for each row's owner."""
        return self.colour[owner] @ white + self.centre[owner]

    def backward(self, draws: np.ndarray, owner: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """What `forward` makes these draws from, and the log of the factor by which it spreads them."""
        return self.whiten[owner] @ (draws - self.centre[owner]), self.log_volume[owner]


class Warp(NamedTuple):
    """Skews standard draws, bends them, and then takes them through `affine`."""

    affine: Affine
    # (participants, size, terms): each coordinate's standard residual, from its own term and earlier ones
    straighten: np.ndarray
    skew: np.ndarray  # (participants, size, 1)

    @classmethod
    def straight(cls, affine: Affine) -> Warp:
        count, size, _ = affine.centre.shape
        straighten = np.tile(np.eye(1 + 2 * size, dtype=np.float32)[1::2], (count, 1, 1))
        return cls(affine, straighten, np.zeros_like(affine.centre))

    def forward(self, standard: np.ndarray, owner: np.ndarray) -> np.ndarray:
        rest, straighten = standard + self.skew[owner] * _bend(standard), self.straighten[owner]
        terms = np.ones((len(owner), straighten.shape[-1], standard.shape[-1]), np.float32)
        for index, own in enumerate(range(1, terms.shape[1], 2)):
            curve = (straighten[:, index, None, :own] @ terms[:, :own])[:, 0]
            terms[:, own] = (rest[:, index] - curve) / straighten[:, index, own, None]
            terms[:, own + 1] = _bend(terms[:, own])
        return self.affine.forward(terms[:, 1::2], owner)

    def backward(self, draws: np.ndarray, owner: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        white, log_volume = self.affine.backward(draws, owner)
        skew, straighten = self.skew[owner], self.straighten[owner]
        rest = straighten @ _terms(white) + skew * MEAN_BEND
        root = np.sqrt(rest**2 + (1 - skew**2))
        standard = (rest - skew * root) / (1 - skew**2)
        narrowing = np.einsum("raa->ra", straighten[..., 1::2]).prod(axis=1, keepdims=True)
        slopes = root / (root - skew * standard)
        return standard, log_volume + np.log(slopes.prod(axis=1) / narrowing)


def bends(
    rows: Rows, white: np.ndarray, weights: np.ndarray, kept: np.ndarray, before: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """A warp's `straighten` and `skew`, from weighted draws (rows, size, draws) in its white coordinates.

    The share `kept` (participants, 1, 1) goes to a straight normal with the covariance `before`.
    """
    size, terms = white.shape[1], _terms(white)
    products = (1 - kept) * rows.sum((terms * weights[:, None]) @ terms.mT) + 1e-4 * np.eye(1 + 2 * size)
    products += kept * np.diag([1, *[0, 0.6] * size])
    products[:, 1::2, 1::2] += kept * before
    # The inverse of a Cholesky factor regresses each term on those before it.
    straighten = np.linalg.inv(np.linalg.cholesky(products))[:, 1::2].astype(np.float32)
    rest = straighten[rows.owner] @ terms
    skew = 0.3 * (1 - kept) ** 4 * rows.sum(rest * rest * rest @ weights[..., None])
    return straighten, skew.clip(-0.5, 0.5).astype(np.float32)


def _bend(values: np.ndarray) -> np.ndarray:
    """A parabola near 0 that straightens out, so that nothing explodes in the tails."""
    return np.sqrt(1 + values**2) - MEAN_BEND


def _terms(white: np.ndarray) -> np.ndarray:
    """A constant, then each coordinate followed by its bend."""
    terms = np.ones((len(white), 1 + 2 * white.shape[1], white.shape[2]), np.float32)
    terms[:, 1::2], terms[:, 2::2] = white, _bend(white)
    return terms
