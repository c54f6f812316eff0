"""An even mixture of Gaussians for each participant's draws. It follows skew, ridges and second peaks."""

import numpy as np

from cogassay.inference.em.proposal import Gaussians
from cogassay.modelling.workers import in_parallel

ROUNDS = 10
AT_ONCE = 16  # participants, whose arrays then stay in the cache


def clusters(sample: np.ndarray, count: int, rng: np.random.Generator) -> Gaussians:
    """(participants, count + 1, ...): parts of `sample` (draws, participants, individual), then all of it."""

    def of_some(part: tuple[int, np.random.Generator]) -> Gaussians:
        first, own_rng = part
        gap = sample[:, first : first + AT_ONCE].transpose(1, 2, 0).astype(float, order="C")
        centre = gap.mean(axis=-1, keepdims=True)
        gap -= centre
        whole = gap @ gap.mT / len(sample) + 1e-6 * np.eye(gap.shape[1])
        colour = np.linalg.cholesky(whole)
        white = (np.linalg.inv(colour) @ gap).astype(np.float32)
        mean, covariance = _fitted(white, _first_split(white, count, own_rng))
        return Gaussians(
            np.concatenate([centre.mT + mean @ colour.mT, centre.mT], axis=1),
            np.concatenate([colour[:, None] @ covariance @ colour[:, None].mT, whole[:, None]], axis=1),
        )

    firsts = range(0, sample.shape[1], AT_ONCE)
    found = in_parallel(of_some, list(zip(firsts, rng.spawn(len(firsts)), strict=True)))
    return Gaussians(*map(np.concatenate, zip(*found, strict=True)))


def _first_split(white: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """Each draw joins the nearest seed. Seeds favour draws far from earlier ones, as in k-means++."""
    people, distances, nearest = np.arange(len(white)), [], np.full_like(white[:, 0], 1e6)
    for level in rng.random((count, len(white), 1)):
        cumulative = nearest.cumsum(axis=1)
        seeds = white[people, :, (cumulative >= level * cumulative[:, -1:]).argmax(axis=1), None]
        distances.append(((white - seeds) ** 2).sum(axis=1))
        nearest = np.minimum(nearest, distances[-1])
    return (np.stack(distances, axis=1) == nearest[:, None]).astype(np.float32)


def _fitted(white: np.ndarray, belonging: np.ndarray) -> Gaussians:
    """By EM. Both of its steps are linear in the products of a draw's coordinates and 1."""
    people, size, draws = white.shape
    padded = np.concatenate([white, np.ones_like(white[:, :1])], axis=1)
    products = (padded[:, :, None] * padded[:, None]).reshape(people, -1, draws)
    is_new = (np.diff(white[:, 0], prepend=0)[..., None] != 0).astype(np.float32)
    for _ in range(ROUNDS):
        sums = (belonging @ products.mT).reshape(people, -1, size + 1, size + 1).astype(float)
        held, distinct = sums[..., size:, size:] + 1e-3, (belonging @ is_new)[..., None]
        mean = sums[..., :size, size:] / held
        scatter = sums[..., :size, :size] - held * mean * mean.mT
        # A part with few distinct draws, as where a chain stuck, borrows the others' shape.
        typical = scatter.sum(axis=1, keepdims=True) / draws + 0.01 * np.eye(size)
        covariance = (distinct * scatter / held + size * typical) / (distinct + size)

        whiten = np.linalg.inv(np.linalg.cholesky(covariance))
        affine = np.concatenate([whiten, -whiten @ mean], axis=-1)
        form = -affine.mT @ affine / 2
        form[..., size, size] += np.log(np.einsum("ncaa->nca", whiten)).sum(axis=-1)
        closeness = form.reshape(people, -1, products.shape[1]).astype(np.float32) @ products
        belonging = np.exp(np.maximum(closeness - closeness.max(axis=1, keepdims=True), -30))
        belonging /= belonging.sum(axis=1, keepdims=True)
    return Gaussians(mean[..., 0], covariance)
