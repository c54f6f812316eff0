"""The studies that `power` simulates: what each plants, and how it is tested."""

from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from scipy import stats

from cogassay.errors import InputError
from cogassay.inference.effects.contrasts import terms_of
from cogassay.inference.effects.omnibus import omnibus
from cogassay.inference.estimates.individuals import participants_table
from cogassay.modelling.sessions import SessionMap, changing
from cogassay.stats.power import analytic_power
from cogassay.validation.studies import Draw, Experiment, Outcome, Study
from cogassay.validation.truths import Truth

ANALYSES = ("default", "one_prior", "separate_priors")
FEWEST_A_GROUP = 3


@dataclass(frozen=True)
class GroupDifference(Experiment):
    """The second group's mean is higher by `effect` SDs, on the unconstrained scale."""

    parameter: str
    effect: float
    analyses: tuple[str, ...]
    share: float  # of the participants, in the second group
    change_sd: float
    dropout: float

    about: ClassVar[str] = "a group difference in"
    symbol: ClassVar[str] = "d"
    usual_effect: ClassVar[float] = 0.5
    sessions: ClassVar[int] = 1

    @property
    def label(self) -> str:
        return f"{super().label} {self.origin.choices} {self.about} {self.parameter} {self.effect}"

    @property
    def truth(self) -> Truth:
        return self.origin.truths[self.model]

    @property
    def second(self) -> np.ndarray:
        return np.arange(self.n) >= self.n - round(self.share * self.n)

    @property
    def tested(self) -> str:
        """The parameter's name in the tables of a fit."""
        return list(self.truth.priors)[self.truth.position(self.parameter)]

    @property
    def asked(self) -> dict[str, Any]:
        """What every fit needs besides the formula."""
        return {}

    @property
    def measured(self) -> np.ndarray:
        """Each group's participants with all the sessions."""
        return np.bincount(self.second, minlength=2)

    def check(self) -> None:
        self.origin.check_size(self.n, self.sessions)
        if self.tested and self.measured.min() < FEWEST_A_GROUP:
            raise InputError(
                f"With {self.n} participants, a group would have fewer than {FEWEST_A_GROUP} to test."
            )
        if not abs(self.effect) <= 10:
            raise InputError(f"--effect is Cohen's d, and must lie between -10 and 10, not {self.effect:g}.")

    def naive_power(self, alpha: float) -> float:
        """If everybody's true parameter could be read off."""
        return analytic_power("t", self.effect, self.measured.tolist(), alpha=alpha)

    def draw(self, rng: np.random.Generator) -> Draw:
        values, at = self.truth.draw(rng, self.n), self.truth.position(self.parameter)
        values[:, at] += self.effect * self.truth.sd[at] * (self.second - self.second.mean())
        return Draw(self.truth.natural(values)[None], self.second.astype(float))

    def analyse(self, study: Study) -> Outcome:
        x = pd.Series(study.hidden, pd.Index(study.trials.participants, name="participant"), name="x")
        return {
            analysis: self._in_the_model(study, x)
            if analysis == "default"
            else self._two_step(study, x, analysis)
            for analysis in self.analyses
        }

    def _in_the_model(self, study: Study, x: pd.Series) -> Outcome:
        posterior = study.fit(self.truth.model, x.reset_index(), formula="~ x", **self.asked)
        (term,), names = (
            terms_of(posterior.population.design),
            [c.name for c in posterior.cohort.layout.coordinates],
        )
        return _tested(
            omnibus(posterior, term.hypothesis, names.index(self.tested)).p, posterior.estimate.converged
        )

    def _two_step(self, study: Study, x: pd.Series, analysis: str) -> Outcome:
        """With two groups, the test of a correlation is Student's t test."""
        estimates, converged = [], True
        for _, sample in x.groupby(x * (analysis == "separate_priors")):
            trials = study.trials.where(study.trials.table["participant"].isin(sample.index))
            posterior = replace(study, trials=trials).fit(self.truth.model, **self.asked)
            estimates.append(participants_table(posterior).loc[lambda t: t["parameter"] == self.tested])
            converged &= posterior.estimate.converged
        found = pd.concat(estimates)
        return _tested(stats.pearsonr(x[found["participant"]], found["estimate"]).pvalue, converged)


@dataclass(frozen=True)
class SymptomCorrelation(GroupDifference):
    """A normal score correlates `effect` with the parameter, on the unconstrained scale."""

    about = "a symptom's correlation with"
    symbol = "r"
    usual_effect = 0.3

    def check(self) -> None:
        if not abs(self.effect) < 1:
            raise InputError(
                f"--effect is a correlation, and must lie between -1 and 1, not {self.effect:g}."
            )
        if "separate_priors" in self.analyses:
            raise InputError("A correlation has no groups, so it cannot have separate priors.")
        super().check()

    def naive_power(self, alpha: float) -> float:
        return analytic_power("correlation", self.effect, self.n, alpha=alpha)

    def draw(self, rng: np.random.Generator) -> Draw:
        values, at = self.truth.draw(rng, self.n), self.truth.position(self.parameter)
        standard = (values - self.truth.mean)[:, at] / self.truth.sd[at]
        symptom = self.effect * standard + np.sqrt(1 - self.effect**2) * rng.standard_normal(self.n)
        return Draw(self.truth.natural(values)[None], symptom)


@dataclass(frozen=True)
class TreatmentChange(GroupDifference):
    """Between two sessions, the second arm changes by `effect` SDs of the change, and the first by none."""

    about = "a treatment's change in"
    sessions = 2

    @property
    def layout(self) -> SessionMap:
        return changing(self.truth.priors, ["1", "2"], [self.parameter], published=True)

    @property
    def tested(self) -> str:
        return self.layout.individual[-1].name

    @property
    def asked(self) -> dict[str, Any]:
        return {"change": self.parameter}

    @property
    def measured(self) -> np.ndarray:
        return np.round(super().measured * (1 - self.dropout)).astype(int)

    def draw(self, rng: np.random.Generator) -> Draw:
        loadings = self.layout.loadings
        spread = self.change_sd * self.truth.sd[loadings[1, :, -1] != 0].mean()
        own = np.column_stack([self.truth.draw(rng, self.n), spread * rng.normal(self.effect * self.second)])
        parameters = self.truth.natural(own @ loadings.mT)
        for arm, staying in enumerate(self.measured):
            parameters[1, np.flatnonzero(self.second == arm)[staying:]] = np.nan
        return Draw(parameters, self.second.astype(float))


QUESTIONS = {"group": GroupDifference, "correlation": SymptomCorrelation, "change": TreatmentChange}


def _tested(p: float, converged: bool) -> Outcome:
    if not 0 <= p <= 1:
        raise ArithmeticError("the test gave no p value")
    return {"p": float(p), "converged": bool(converged)}
