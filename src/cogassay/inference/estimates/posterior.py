"""One fitted model, and estimates of any quantity that follows from its population."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import special

from cogassay.inference.em.importance import Estimate
from cogassay.inference.estimates.diagnostics import describe
from cogassay.inference.estimates.sandwich import Sandwich, sandwich
from cogassay.inference.hierarchy.cohort import Cohort
from cogassay.inference.hierarchy.population import Population
from cogassay.modelling.model import Model
from cogassay.modelling.workers import in_parallel

# Population vectors (..., count) -> (..., quantities), on a scale where they are roughly normal.
Quantities = Callable[[np.ndarray], np.ndarray]
POPULATION_DRAWS, DRAWS_EACH = 32, 32


class Draws(NamedTuple):
    """Joint draws. Every array starts with (chains, draws); under EM there is one chain."""

    vectors: np.ndarray  # (..., count)
    individual: np.ndarray  # (..., participants, individual)


def spaced(values: np.ndarray, count: int) -> np.ndarray:
    """So many evenly spaced draws, from (chains, draws, ...)."""
    positions = np.linspace(0, values.shape[0] * values.shape[1] - 1, count).astype(int)
    return values[np.unravel_index(positions, values.shape[:2])]


class Chains(NamedTuple):
    draws: Draws
    log_likelihood: np.ndarray  # (chains, draws, participants), given the individual draws
    log_marginal: np.ndarray  # likewise, with the participant's parameters integrated out by Monte Carlo


@dataclass(eq=False)
class Posterior:
    cohort: Cohort
    population: Population
    estimate: Estimate
    rng: np.random.Generator
    change: str = ""  # what changes between sessions, as it was asked for
    chains: Chains | None = None
    unidentified: list[str] = field(default_factory=list)

    @property
    def model(self) -> Model:
        return self.cohort.likelihood.model

    @property
    def session(self) -> str:
        sessions = self.cohort.layout.sessions
        return sessions[0] if len(sessions) == 1 else "joint"

    @property
    def label(self) -> str:
        return f"{self.model.name} (change {self.change})" if self.change else self.model.name

    @cached_property
    def draws(self) -> Draws:
        """Under EM, populations come from the normal approximation, and reweight the bank."""
        if self.chains:
            return self.chains.draws
        normal = self.rng.standard_normal((POPULATION_DRAWS // 2, self.population.count))
        return self._reweighted(np.vstack([normal, -normal]), DRAWS_EACH)

    def independent_draws(self, count: int) -> Draws:
        """One chain of draws that each have their own population, as multiple imputation needs."""
        if not self.chains:
            return self._reweighted(self.rng.standard_normal((count, self.population.count)), 1)
        return Draws(*(spaced(part, count)[None] for part in self.chains.draws))

    def _reweighted(self, normal: np.ndarray, each: int) -> Draws:
        estimate, bank = self.estimate, self.estimate.bank
        vectors = estimate.vector + normal @ np.linalg.cholesky(estimate.covariance).T
        rngs = self.rng.spawn(len(vectors))

        def under(index: int) -> np.ndarray:
            return bank.resample(bank.weigh(self.population.at(vectors[index])).of_draws, each, rngs[index])

        individual = in_parallel(under, range(len(vectors)))
        # Ordered so that consecutive draws have different populations.
        stacked = np.stack(individual).transpose(3, 0, 1, 2).reshape(1, -1, *bank.centre.shape)
        return Draws(np.tile(vectors, (each, 1))[None], stacked)

    @cached_property
    def vectors(self) -> np.ndarray:
        """The draws of the population, with those of any shifts widened as their errors are under EM."""
        vectors = self.draws.vectors
        if not self.cohort.layout.shifts:
            return vectors
        centre = vectors.mean(axis=(0, 1))
        return centre + (vectors - centre) @ self._sandwich.widening.T

    def summarise(
        self, quantities: Quantities, shown: Callable[[np.ndarray], np.ndarray] = lambda values: values
    ) -> pd.DataFrame:
        """A row for each quantity: `estimate`, a 95% interval, and `p` against 0.

        The estimate and interval pass through the increasing function `shown`.
        """
        if self.chains:
            values = quantities(self.vectors)
            tail = np.minimum((values > 0).sum(axis=(0, 1)), (values < 0).sum(axis=(0, 1)))
            p = np.minimum(1, 2 * (tail + 1) / (values[..., 0].size + 1))
            return describe(shown(values)).assign(p=p)
        value, slopes = self.linearised(quantities)
        error = np.sqrt(np.diag(self.covariance(slopes)))
        freedom = self.freedom(slopes)
        reach = special.stdtrit(freedom, 0.975) * error
        p = 2 * special.stdtr(freedom, -np.abs(value) / np.maximum(error, 1e-300))
        columns = {"estimate": shown(value), "lower": shown(value - reach), "upper": shown(value + reach)}
        spread = (shown(value + 1e-4 * error) - shown(value - 1e-4 * error)) / 2e-4
        return pd.DataFrame(columns | {"se": spread, "df": freedom, "p": p})

    def linearised(self, quantities: Quantities) -> tuple[np.ndarray, np.ndarray]:
        """The quantities at the mode, and their slopes (quantities, count)."""
        vector = self.estimate.vector
        nudges = 1e-5 * np.eye(len(vector))
        return quantities(vector), (quantities(vector + nudges) - quantities(vector - nudges)).T / 2e-5

    def covariance(self, slopes: np.ndarray) -> np.ndarray:
        """The quantities' covariance under EM."""
        widened = slopes @ self._sandwich.widening
        return widened @ self.estimate.covariance @ widened.T

    def freedom(self, slopes: np.ndarray) -> np.ndarray:
        """Welch's degrees of freedom, from the participants who inform each quantity."""
        weights = self.population.design.basis @ self.population.coefficient_matrix(slopes)
        shares = self.population.members @ weights**2 * self.group_variances
        # An SD or a correlation draws on everybody.
        everybody = self.spare / self.spare.shape[1]
        shares = np.where(shares.any(axis=(1, 2), keepdims=True), shares, everybody)
        by_group = (shares / np.sqrt(self.spare)).sum(axis=2)
        return np.maximum(shares.sum(axis=(1, 2)) ** 2 / (by_group**2).sum(axis=1), 3)

    @cached_property
    def group_variances(self) -> np.ndarray:
        """(SD groups, coordinates): the variance between participants, the task's noise included."""
        population, members = self.population, self.population.members
        sizes = members.sum(axis=1, keepdims=True)
        spread = population.coefficient_matrix(
            (self._sandwich.widening @ np.linalg.cholesky(self.estimate.covariance)).T
        )
        return ((members / sizes @ population.design.basis @ spread) ** 2).sum(axis=0) * sizes

    @cached_property
    def informing(self) -> np.ndarray:
        """(participants, coordinates): whether they did the coordinate's session."""
        layout = self.cohort.layout
        return self.cohort.records[:, [layout.sessions.index(c.session) for c in layout.coordinates]] >= 0

    @cached_property
    def spare(self) -> np.ndarray:
        """(SD groups, coordinates): the degrees of freedom for a variance."""
        basis, free = self.population.design.basis, self.population.free
        spans = (basis[:, own] * who[:, None] for who, own in zip(self.informing.T, free.T, strict=True))
        leverage = np.column_stack([(np.linalg.qr(span)[0] ** 2).sum(axis=1) for span in spans])
        return np.maximum(
            self.population.members @ (self.informing - leverage) * self._sandwich.evenness, 0.5
        )

    @cached_property
    def _sandwich(self) -> Sandwich:
        """For whatever is tested. MCMC keeps its posterior as it is, except for shifts."""
        population, layout = self.population, self.cohort.layout
        changes = np.array([coordinate.name not in layout.parameters for coordinate in layout.coordinates])
        tested = changes | population.free[1:].any(axis=0)
        tested[: population.size] &= not self.chains
        return sandwich(self.estimate, tested, self.informing)
