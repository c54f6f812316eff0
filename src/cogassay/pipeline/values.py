"""Each participant's values of a hypothesis's parameters: estimates, or posterior draws."""

from collections.abc import Sequence
from functools import cached_property

import pandas as pd

from cogassay.inference.analyses.plausible import Terms, terms_to_draw_with
from cogassay.modelling.changes import CHANGE
from cogassay.pipeline.asking import Asked, Modelled, modelled
from cogassay.pipeline.fits import Fits
from cogassay.pipeline.routes import Route
from cogassay.stats.formula import parse
from cogassay.study.hypotheses import Regression

MARKERS = ("shrunk_toward", "estimated")  # by which the statistics refuse exported, shrunken estimates


class Values:
    """By default, a fitted name is `explained` inside the model, `drawn` from it, or `derived`."""

    def __init__(self, asked: Asked, fits: Fits) -> None:
        self.asked, self.fits = asked, fits
        formulas = fits.data.study.tasks[asked.task].derived if asked.task else {}
        self.derived = [name for name in asked.fitted if name in formulas]
        self.explained = [name for name in asked.fitted if name not in formulas and name in asked.outcomes]
        self.drawn = [name for name in asked.fitted if name not in [*formulas, *self.explained]]

    @cached_property
    def source(self) -> Modelled:
        return modelled(self.asked, self.fits)

    @cached_property
    def tables(self) -> tuple[list[pd.DataFrame], list[str], bool]:
        """One table, or one for each posterior draw; with the notes of that fit, and whether it converged."""
        people = self.with_estimates(None, self.derived)
        if not self.drawn:
            return [people], [], True
        known = people[[*self.asked.measured, *self.derived]].dropna()
        route = self.source.routes[0].in_sessions(self.source.sessions).of(known.index)
        known = known[known.index.isin(route.trials.participants)]
        draws, notes, converged = self.fits.draws(
            route, self.source.model, known, self.drawn, self._terms(known)
        )
        needed = people.filter(
            list(dict.fromkeys([*known, *self.fits.data.study.participants.helpers, *MARKERS]))
        )
        return [needed.join(draw) for draw in draws], notes, converged

    def with_estimates(self, route: Route | None, names: Sequence[str]) -> pd.DataFrame:
        """Everybody's variables and own estimates, from a route's fit without a formula, or the task's."""
        if not names:
            return self.asked.people
        route = route or self.fits.routes(str(self.asked.task))[0]
        model, sessions = self.source.model, self.source.sessions
        columns = {
            name: self.fits.individual_change(route, model, name, sessions[-1])
            for name in names
            if name.startswith(CHANGE) and name not in self.derived
        }
        if levels := [name for name in names if name not in columns]:
            estimates = self.fits.estimates(route, model).xs(sessions[0], level="session")
            columns |= {name: estimates[name] for name in levels}
        return self.asked.people.assign(**columns)

    def _terms(self, known: pd.DataFrame) -> Terms:
        if isinstance(question := self.asked.question, Regression):
            formula = parse(question.formula, known.assign(**dict.fromkeys(self.drawn, 0)))
            return terms_to_draw_with(formula, self.drawn)
        numbered = [
            n for n in known.select_dtypes("category") if known[n].astype(str).str.fullmatch(r"[-\d.]+").all()
        ]
        return [f"C({name})" if name in numbered else name for name in known]
