"""A batch of simulated studies, from their seeds to their outcomes. Any worker gives the same ones."""

import zlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from cogassay.inference.estimates.posterior import Posterior
from cogassay.inference.jobs import fit_job
from cogassay.inference.plan import Options, plan
from cogassay.modelling.kernel import on_cpu
from cogassay.modelling.likelihood import Likelihood
from cogassay.modelling.mistakes import in_brief
from cogassay.modelling.model import Model
from cogassay.modelling.trials import Trials
from cogassay.modelling.workers import one_core, small_algebra
from cogassay.validation.joining import Meeting
from cogassay.validation.truths import Origin

QUICK = 2.0  # the Monte Carlo SD of a fit's deviance
Outcome = dict[str, Any]  # plain numbers, text and lists; only `error`, for a study that failed


@dataclass(frozen=True)
class Study:
    trials: Trials
    hidden: np.ndarray  # what the simulation knows of each participant
    options: Options
    likelihood: Callable[[Model], Likelihood | None] = lambda model: None

    def fit(
        self, model: Model, covariates: pd.DataFrame | None = None, tolerance: float = QUICK, **asked: Any
    ) -> Posterior:
        options = replace(self.options, **asked)
        (contest,), _ = plan(self.trials, [model], options, covariates)
        return fit_job(
            contest.jobs[0], contest.trials, options, tolerance=tolerance, likelihood=self.likelihood(model)
        )


class Draw(NamedTuple):
    parameters: np.ndarray  # (sessions, participants, parameters), on the natural scale
    hidden: np.ndarray


@dataclass(frozen=True)
class Experiment(ABC):
    """A kind of study, to be simulated and analysed many times. Its `repr` must hold all that matters."""

    origin: Origin = field(repr=False)
    model: str  # which makes the data
    n: int
    seed: int
    method: str

    @property
    def label(self) -> str:
        """What sets its random numbers apart from those of other experiments."""
        return f"{self.model} {self.n}"

    @abstractmethod
    def draw(self, rng: np.random.Generator) -> Draw: ...

    @abstractmethod
    def analyse(self, study: Study) -> Outcome: ...


def run_batch(experiment: Experiment, repeats: Sequence[int]) -> list[Outcome]:
    try:
        studies = _simulated(experiment, repeats)
    except Exception as error:
        if len(repeats) == 1:
            return [{"error": in_brief(error)}]
        # One study's failure must not depend on, or spread to, those that share its batch.
        return [outcome for repeat in repeats for outcome in run_batch(experiment, [repeat])]
    return [_analysed(experiment, study) for study in studies] if on_cpu() else _together(experiment, studies)


def _simulated(experiment: Experiment, repeats: Sequence[int]) -> list[Study]:
    origin, key = experiment.origin, zlib.crc32(experiment.label.encode())
    rngs = [np.random.default_rng([experiment.seed, key, repeat]) for repeat in repeats]
    draws = [experiment.draw(rng) for rng in rngs]
    tables = origin.simulate(origin.truths[experiment.model].model, [d.parameters for d in draws], rngs)
    return [
        Study(trials, draw.hidden, Options(experiment.method, int(rng.integers(2**31)), **origin.options))
        for trials, draw, rng in zip(tables, draws, rngs, strict=True)
    ]


def _analysed(experiment: Experiment, study: Study) -> Outcome:
    try:
        with one_core():
            return experiment.analyse(study)
    except Exception as error:
        return {"error": in_brief(error)}


def _together(experiment: Experiment, studies: Sequence[Study]) -> list[Outcome]:
    """An accelerator pays only for large calls, so the fits run side by side and make theirs as one."""
    meeting = Meeting([study.trials for study in studies])

    def attend(study: Study, trials: Trials) -> Outcome:
        try:
            return _analysed(experiment, replace(study, trials=trials, likelihood=meeting.likelihood))
        finally:
            meeting.leave()

    # BLAS has one limit for all threads, so the fits' own would not restore it.
    with small_algebra(), ThreadPoolExecutor(len(studies)) as threads:
        return list(threads.map(attend, studies, meeting.studies))
