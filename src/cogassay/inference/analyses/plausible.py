"""Plausible values: posterior draws of participants' parameters, as data for another analysis.

The fit's formula holds every other variable of the analysis, the outcome too. Posterior draws are then proper
imputations of the participants' true values, and Rubin's rules carry their uncertainty into the result.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from cogassay import stats
from cogassay.errors import InputError, listed, unknown
from cogassay.inference.analyses.analysis import Analysis, Fitter, prose, provenance
from cogassay.inference.em.importance import TOLERANCE
from cogassay.inference.estimates.individuals import Reported, reported
from cogassay.inference.estimates.posterior import Posterior
from cogassay.inference.hierarchy.formula import formula_of, with_factors
from cogassay.inference.plan import Options
from cogassay.modelling.model import Model
from cogassay.modelling.trials import Trials
from cogassay.progress import Report, showing
from cogassay.stats.formula import Formula
from cogassay.tables import Source, read_table
from cogassay.tasks.catalogue import get_model

IMPUTATIONS = 50
FEWEST_IMPUTATIONS, MOST_IMPUTATIONS = 10, 1000
Terms = Sequence[str | Sequence[str]]


class Drawn(NamedTuple):
    tables: list[pd.DataFrame]
    keys: list[tuple[str, str]]  # each parameter, with its session
    options: Options
    converged: bool
    notes: list[str]


def terms_to_draw_with(formula: Formula, wanted: Sequence[str]) -> list[tuple[str, ...]]:
    """The outcome takes the parameters' place in each term, so that their link can differ alike."""
    stand_in = dict.fromkeys(wanted, formula.outcome) | {name: f"C({name})" for name in formula.factors}
    return list(dict.fromkeys(tuple(dict.fromkeys(stand_in.get(n, n) for n in t)) for t in formula.terms))


class PlausibleValues:
    """Posterior draws of participants' parameters. `fitted` names those that can be asked for."""

    def __init__(
        self,
        trials: Trials,
        model: str | Model,
        *,
        participants: Source | None = None,
        session: str | int | None = None,
        imputations: int = IMPUTATIONS,
        tolerance: float = TOLERANCE,
        progress: bool | Report = True,
        **options: Any,
    ) -> None:
        self.options, self.model = Options.of(options), get_model(trials.task, model)
        self.imputations, self.tolerance, self.progress = imputations, tolerance, progress
        self.rng = np.random.default_rng(self.options.seed)
        self.people = None if participants is None else read_table(participants)
        self.session = None if session is None else str(session)
        if self.options.formula:
            raise InputError("The fit's formula follows from the analysis, so it cannot be given.")
        if not FEWEST_IMPUTATIONS <= imputations <= MOST_IMPUTATIONS:
            raise InputError(f"--imputations must lie between {FEWEST_IMPUTATIONS} and {MOST_IMPUTATIONS:,}.")
        sessions = list(trials.table["session"].unique())
        if self.session not in (None, *sessions):
            raise unknown("session", session, sessions)
        if len(sessions) > 1 and not self.options.change:
            if self.session is None:
                raise InputError(
                    f"Choose one of the sessions {listed(sessions)} with --session, or use --change."
                )
            trials = trials.where(trials.table["session"] == self.session)
        self.trials = trials
        ((job, _),) = Fitter(self.model).planned(trials, self.options)
        layout = job.population.layout
        self.fitted = dict.fromkeys(layout.parameters, layout.sessions)  # the sessions that have each
        self.fitted |= {c.name: layout.sessions[1:] for c in layout.individual if c.name not in self.fitted}

    def drawn(
        self,
        wanted: Sequence[str],
        terms: Terms,
        report: Report,
        rehearse: Callable[[pd.DataFrame], object] = lambda table: None,
    ) -> Drawn:
        """A table for each draw, with the variables of `terms`. `rehearse` first gets a made-up one."""
        keys = [(parameter, self._session_of(parameter)) for parameter in wanted]
        # Without their correlation, the draws of two parameters would be less alike than the true values.
        options = replace(
            self.options, formula=formula_of(terms), correlated=self.options.correlated or len(keys) > 1
        )
        fitter = Fitter(self.model, report, self.tolerance)
        ((job, trials),) = fitter.planned(self.trials, options, self.people)
        people = with_factors(job.population.design)
        rehearse(people.assign(**{name: self.rng.normal(size=len(people)) for name in wanted}))
        posterior = fitter.fit(job, trials, options, self.model.name)
        items = [item for item in reported(posterior) if (item.parameter, item.session) in keys]
        tables = _completed(people, posterior, items, self.imputations)
        return Drawn(tables, keys, options, posterior.estimate.converged, fitter.notes)

    def run(
        self,
        name: str,
        table: str,
        analysis: Callable[[pd.DataFrame, int], stats.Result],
        wanted: Sequence[str],
        terms: Terms,
    ) -> Analysis:
        with showing(self.progress) as report:
            tables, keys, options, converged, notes = self.drawn(
                wanted, terms, report, lambda made_up: analysis(made_up, 0)
            )
            report("pooling the draws")
            result = stats.pool(lambda completed: analysis(completed, int(self.rng.integers(2**32))), tables)

        what = listed(f"{p} (session {s})" if self.options.change else p for p, s in keys)
        heading = (
            f"{name.capitalize()} on {self.imputations} posterior draws of {what}, "
            "on the unconstrained scale, "
            f'from a fit of {self.model.name} with "{options.formula}".'
        )
        findings = result.table.assign(converged=converged)
        return Analysis(
            name,
            {table: findings},
            [prose(text) for text in (heading, *findings["sentence"])],
            [*notes, *result.notes, *result.warnings],
            provenance(self.trials, self.model, options, parameters=keys, imputations=self.imputations),
        )

    def _session_of(self, parameter: str) -> str:
        """A parameter is taken at baseline, unless a session was chosen."""
        sessions = self.fitted[parameter]
        if self.session in sessions:
            return str(self.session)
        if self.session is None and (len(sessions) == 1 or parameter in self.model.parameters):
            return sessions[0]
        raise InputError(f"Say with --session which {parameter} is meant: that of {listed(sessions)}.")


def _completed(
    people: pd.DataFrame, posterior: Posterior, items: Sequence[Reported], count: int
) -> list[pd.DataFrame]:
    """A table for each draw. Whoever missed the session has no value, and so is left out of the analysis."""
    draws = posterior.independent_draws(count)
    values = {item.parameter: np.full((count, len(people)), np.nan) for item in items}
    for item in items:
        values[item.parameter][:, item.who] = item.unconstrained(posterior, *draws)[0]
    return [
        people.assign(**{name: drawn[number] for name, drawn in values.items()}) for number in range(count)
    ]
