"""What simulated studies are drawn from: each model's true population, and the trials that it plays."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from cogassay.errors import InputError
from cogassay.modelling.model import Model
from cogassay.modelling.parameters import Parameter
from cogassay.modelling.prediction import program
from cogassay.modelling.replay import replayed
from cogassay.modelling.settings import Settings
from cogassay.modelling.simulation import natural
from cogassay.modelling.trials import Trials
from cogassay.tables import MOST_ROWS
from cogassay.tasks.catalogue import reference
from cogassay.tasks.simulate import simulate_together

PILOT = 60  # participants, simulated once to try the design


@dataclass(frozen=True, eq=False)
class Truth:
    """A model's population, on the unconstrained scale of `priors`."""

    model: Model
    priors: Mapping[str, Parameter]
    mean: np.ndarray
    covariance: np.ndarray

    @property
    def sd(self) -> np.ndarray:
        return np.sqrt(np.diag(self.covariance))

    def draw(self, rng: np.random.Generator, n: int) -> np.ndarray:
        correlation = self.covariance / np.maximum(np.outer(self.sd, self.sd), 1e-300)
        np.fill_diagonal(correlation, 1)  # also where a parameter does not vary
        return self.mean + self.sd * (
            rng.standard_normal((n, len(self.mean))) @ np.linalg.cholesky(correlation).T
        )

    def natural(self, unconstrained: np.ndarray) -> np.ndarray:
        return natural(replace(self.model, parameters=self.priors), unconstrained)

    def position(self, parameter: str) -> int:
        self.model.parameter(parameter)
        return list(self.priors).index(parameter)


@dataclass(frozen=True, eq=False)
class Origin:
    truths: Mapping[str, Truth]  # by the model's name
    settings: Settings
    about: str
    schedule: Trials | None = None  # a real study's, in place of the task's design
    options: Mapping[str, Any] = field(default_factory=dict)  # for the fits

    @property
    def first(self) -> Truth:
        return next(iter(self.truths.values()))

    def simulate(
        self, model: Model, parameters: Sequence[np.ndarray], rngs: Sequence[np.random.Generator]
    ) -> list[Trials]:
        """A study for each array of natural-scale parameters (sessions, participants, parameters)."""
        if self.schedule is None:
            return [study.trials for study in simulate_together(model, parameters, rngs, self.settings)]
        pairs = zip(parameters, rngs, strict=True)
        return [next(replayed(model, self.schedule, own[0], 1, rng)) for own, rng in pairs]

    @cached_property
    def pilot(self) -> Trials:
        rng, n = np.random.default_rng(0), len(self.schedule.participants) if self.schedule else PILOT
        return self.simulate(self.first.model, [self.first.natural(self.first.draw(rng, n))[None]], [rng])[0]

    @cached_property
    def choices(self) -> int:
        """The rows of one participant's session."""
        return round(len(self.pilot.table) / len(self.pilot.participants))

    @cached_property
    def fingerprint(self) -> str:
        """It changes with the populations, the schedule, and the code of the design and the models."""
        tables = [trials.table for trials in (self.pilot, self.schedule) if trials]
        parts = [pd.util.hash_pandas_object(table).sum() for table in tables] + [self.settings, self.options]
        for name, truth in self.truths.items():
            numbers = truth.mean.tolist(), truth.covariance.tolist()
            parts += [name, truth.priors, numbers, program(truth.model, self.pilot)]
        return hashlib.sha256(repr(parts).encode()).hexdigest()

    def check_size(self, n: int, sessions: int = 1) -> None:
        if n * sessions * self.choices > MOST_ROWS:
            raise InputError(f"A study of {n:,} would have more than {MOST_ROWS:,} trials. Simulate fewer.")

    def provenance(self, **asked: Any) -> dict[str, Any]:
        return {
            "task": reference(self.first.model.task),
            "models": {name: reference(truth.model) for name, truth in self.truths.items()},
            "simulated_from": self.about,
            "settings": dict(self.settings),
            "options": dict(self.options),
            **asked,
        }
