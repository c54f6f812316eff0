"""The population given the participants' draws. It needs no likelihood, and suits sharp posteriors."""

import numpy as np

from cogassay.inference.hierarchy.population import Population
from cogassay.inference.sampling.weighing import LEAST_LOG_SD


class Centred:
    def __init__(self, population: Population) -> None:
        self.population, size = population, population.size
        column, coordinate = np.nonzero(population.free)
        self._moved = np.flatnonzero(coordinate < size)  # a shift is part of the likelihood
        self._column, self._coordinate = column[self._moved], coordinate[self._moved]
        self._grams = (population.group_basis @ population.design.basis)[
            :, self._column[:, None], self._column
        ]
        self._prior_precision = population.coefficient_scale[self._moved] ** -2.0
        self._prior_pull = self._prior_precision * population.coefficient_location[self._moved]
        self._counts = population.covers.sum(axis=0)
        self._uncorrelated = population.linked.sum(axis=1)[population.sd_coordinate] == 1

    def move(self, vectors: np.ndarray, individual: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """An exact draw of the coefficients, then a Metropolis step for each SD that has no correlations."""
        population, vectors, coordinate = self.population, vectors.copy(), self._coordinate
        precision = population.at(vectors).precision
        pull = (population.group_basis @ individual[:, None] @ precision).sum(axis=1)[
            :, self._column, coordinate
        ]
        information = (self._grams * precision[..., coordinate[:, None], coordinate]).sum(axis=1)
        information += np.diag(self._prior_precision)
        noise = np.linalg.cholesky(information) @ rng.standard_normal((*pull.shape, 1))
        vectors[:, self._moved] = np.linalg.solve(information, (pull + self._prior_pull)[..., None] + noise)[
            ..., 0
        ]

        means = population.design.basis @ population.coefficient_matrix(vectors)[..., : population.size]
        squares = ((individual - means) ** 2).reshape(len(vectors), -1) @ population.covers
        old, new = (
            vectors[:, population.sds],
            np.log(squares / rng.chisquare(self._counts, squares.shape) + 1e-30) / 2,
        )
        # The proposal is exact under a flat prior on the log, which leaves the prior's ratio.
        odds = population.sd_log_prior(new) - population.sd_log_prior(old)
        accept = self._uncorrelated & (odds > -rng.exponential(size=odds.shape)) & (new > LEAST_LOG_SD)
        vectors[:, population.sds] = np.where(accept, new, old)
        return vectors
