"""The population model: z_i ~ Normal(X_i B, S), on the unconstrained scale.

Its free numbers form one unconstrained vector: the coefficients B, then log SDs by SD group, then the
entries of a triangular matrix whose normalised rows are the Cholesky factor of the correlations.
Every method accepts a stack of such vectors.
"""

from itertools import pairwise, starmap
from typing import NamedTuple

import numpy as np

from cogassay.inference.hierarchy.design import Design
from cogassay.modelling.sessions import SessionMap

LKJ = 1.5  # nearly flat over correlations, but 0 at +-1


class Normal(NamedTuple):
    """What a population vector says of each participant."""

    mean: np.ndarray  # (..., participants, individual)
    shift: np.ndarray  # (..., participants, shifts)
    factor: np.ndarray  # (..., SD groups, individual, individual): the covariance's Cholesky factor
    precision: np.ndarray  # likewise
    log_scale: np.ndarray  # (..., SD groups): the log of the density's normalising constant


class Population:
    def __init__(self, layout: SessionMap, design: Design, formula_applies: np.ndarray | None = None) -> None:
        self.layout, self.design = layout, design
        self.size, self.group = len(layout.individual), design.sd_group
        self.members = np.equal.outer(np.arange(len(design.sd_groups)), self.group).astype(float)
        self.group_basis = self.members[:, None] * design.basis.T  # (SD groups, columns, participants)
        priors = [coordinate.prior for coordinate in layout.coordinates]

        self.free = np.ones((design.basis.shape[1], len(priors)), bool)
        if formula_applies is not None:
            self.free[1:] = formula_applies
        locations = np.zeros(self.free.shape)
        locations[0] = [prior.location for prior in priors]
        scales = np.tile([prior.sd_scale for prior in priors], (len(self.free), 1)).astype(float)
        scales[0] = [prior.mean_scale for prior in priors]
        self.coefficient_location, self.coefficient_scale = locations[self.free], scales[self.free]

        # A coordinate that the formula leaves alone has one SD for everybody.
        own = self.free[1:, : self.size].any(axis=0)
        numbers = np.arange(len(self.members))[:, None] * own * self.size + np.arange(self.size)
        used, self.sd_index = np.unique(numbers, return_inverse=True)  # (SD groups, individual)
        self.sd_coordinate = used % self.size
        self.sd_scale = np.array([priors[index].sd_scale for index in self.sd_coordinate], dtype=float)
        self._of_groups = np.eye(len(used))[self.sd_index.ravel()]
        # (participants * individual, SDs): which residuals each SD covers
        self.covers = np.eye(len(used))[self.sd_index[self.group].ravel()]

        self.linked = np.eye(self.size, dtype=bool)
        for block in layout.correlated:
            self.linked[np.ix_(block, block)] = True
        self.pairs, self.products = np.nonzero(np.tril(self.linked, -1)), np.nonzero(np.tril(self.linked))

        ends = np.cumsum([self.free.sum(), len(used), len(self.pairs[0])]).tolist()
        self.coefficients, self.sds, self.correlations = starmap(slice, pairwise([0, *ends]))
        self.count = ends[-1]

    def start(self) -> np.ndarray:
        return np.concatenate(
            [self.coefficient_location, np.log(self.sd_scale), np.zeros(len(self.pairs[0]))]
        )

    def coefficient_matrix(self, vector: np.ndarray) -> np.ndarray:
        """(..., columns of the design's basis, coordinates)."""
        matrix = np.zeros(vector.shape[:-1] + self.free.shape)
        matrix[..., self.free] = vector[..., self.coefficients]
        return matrix

    def sd(self, vector: np.ndarray) -> np.ndarray:
        """(..., SD groups, individual)."""
        return np.exp(vector[..., self.sds])[..., self.sd_index]

    def correlation_factor(self, vector: np.ndarray) -> np.ndarray:
        rows = np.zeros(vector.shape[:-1] + self.linked.shape) + np.eye(self.size)
        rows[..., self.pairs[0], self.pairs[1]] = vector[..., self.correlations]
        return rows / np.sqrt((rows**2).sum(axis=-1, keepdims=True))

    def at(self, vector: np.ndarray) -> Normal:
        means, sd = self.design.basis @ self.coefficient_matrix(vector), self.sd(vector)
        correlated = self.layout.correlated
        correlation = self.correlation_factor(vector)[..., None, :, :] if correlated else np.eye(self.size)
        inverse = (np.linalg.inv(correlation) if correlated else correlation) / sd[..., None, :]
        factor = sd[..., None] * correlation
        log_scale = np.log(_diagonal(factor)).sum(axis=-1) + self.size * np.log(2 * np.pi) / 2
        return Normal(
            means[..., : self.size], means[..., self.size :], factor, inverse.mT @ inverse, log_scale
        )

    def sd_log_prior(self, log_sd: np.ndarray) -> np.ndarray:
        return log_sd - (np.exp(log_sd) / self.sd_scale) ** 2 / 2

    def log_prior(self, vector: np.ndarray, for_sampling: bool = False) -> np.ndarray:
        """Up to a constant. SDs count as densities of their logs, so that no mode has an SD of 0.

        Sampling also needs the correlations' Jacobian, which would pull their mode toward 0.
        """
        standard = (vector[..., self.coefficients] - self.coefficient_location) / self.coefficient_scale
        total = self.sd_log_prior(vector[..., self.sds]).sum(axis=-1) - (standard**2).sum(axis=-1) / 2
        if self.layout.correlated:
            power = 2 * LKJ - 2 + for_sampling * (self.linked.sum(axis=1) + 1)
            total += (power * np.log(_diagonal(self.correlation_factor(vector)))).sum(axis=-1)
        return total

    def score(
        self, vector: np.ndarray, normal: Normal, residual: np.ndarray, scatter: np.ndarray, shift: np.ndarray
    ) -> np.ndarray:
        """The gradient of the log posterior, by Fisher's identity, from posterior expectations.

        With r = z - mean, `residual` is each participant's E[r], `scatter` each SD group's sum of E[r r'],
        and `shift` each participant's expected slope along the shifts.
        """
        pull = (self.group_basis @ residual[..., None, :, :] @ normal.precision).sum(axis=-3)
        coefficients = np.concatenate([pull, self.design.basis.T @ shift], axis=-1)[..., self.free]
        coefficients -= (
            vector[..., self.coefficients] - self.coefficient_location
        ) / self.coefficient_scale**2

        excess = normal.precision @ scatter - self.members.sum(axis=1)[:, None, None] * np.eye(self.size)
        by_factor = excess @ normal.precision @ normal.factor
        by_group = (by_factor * normal.factor).sum(axis=-1).reshape(*vector.shape[:-1], -1)
        sds = by_group @ self._of_groups
        sds += 1 - (np.exp(vector[..., self.sds]) / self.sd_scale) ** 2
        if not self.layout.correlated:
            return np.concatenate([coefficients, sds], axis=-1)

        rows = self.correlation_factor(vector)
        by_rows = (self.sd(vector)[..., None] * by_factor).sum(axis=-3)
        along = (by_rows * rows).sum(axis=-1, keepdims=True) + 2 * LKJ - 2
        correlations = ((by_rows - along * rows) * _diagonal(rows)[..., None])[(..., *self.pairs)]
        return np.concatenate([coefficients, sds, correlations], axis=-1)


def _diagonal(matrices: np.ndarray) -> np.ndarray:
    return np.diagonal(matrices, axis1=-2, axis2=-1)
