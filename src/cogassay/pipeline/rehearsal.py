"""Checking a study before any fitting: every fit is planned, and every test run on made-up estimates."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from cogassay.errors import InputError, unknown
from cogassay.inference.analyses.plausible import Terms
from cogassay.inference.hierarchy.formula import formula_of
from cogassay.inference.hierarchy.priors import check_priors
from cogassay.inference.plan import plan
from cogassay.modelling.changes import CHANGE, change_of, changed_by
from cogassay.modelling.model import Model
from cogassay.modelling.replay import why_not_replayable
from cogassay.modelling.trials import WHO
from cogassay.pipeline.examining import examine
from cogassay.pipeline.fits import Fits, Fitted, Tables
from cogassay.pipeline.routes import Route
from cogassay.pipeline.variables import computed, require
from cogassay.study.file import at_key
from cogassay.validation.agreement import FEWEST
from cogassay.validation.origin import on_its_design


class Rehearsal(Fits):
    """It stands in for the real fits."""

    imputations = 2

    def check_once(self) -> None:
        """A study that passed before, with the same data and code, passes again."""
        routes = []
        for task in self.data.trials:
            with at_key(f"tasks.{task}"):
                routes += [[route.trials, route.models] for route in self.routes(task)]
        read: Any = {"collect": True, "tables": True, "questionnaires": True, "tasks": {"__all__": {"files"}}}
        study = self.data.study.model_dump_json(exclude=read)  # what was read counts, and not where it lay
        self.steps.remembered(["checked", study, self.data.people, self.data.under_way, routes], self.check)

    def check(self) -> None:
        study = self.data.study
        for task in self.data.trials:
            with at_key(f"tasks.{task}"):
                self._check_task(task)
        if self.data.under_way:
            return
        with at_key("participants"):
            require(self.data.people, study.participants.impute_from)
        for number, question in enumerate(study.hypotheses, start=1):
            with at_key(f"hypotheses[{number}]"):
                examine(question, self)

    def _check_task(self, task: str) -> None:
        entry, routes = self.data.study.tasks[task], self.routes(task)
        models = {model.name: model for model in routes[0].models}
        self.candidates(task, entry.sweeps)
        model = self.model(task, changed_by(entry.changes))
        computed(
            self._made_up(routes[0], {name for one in models.values() for name in one.parameters}),
            entry.derived,
        )
        for name in entry.recovery_models:
            if name not in models:
                raise unknown("fitted model", name, models)
        if entry.sweeps and not on_its_design(model.task):
            trials = routes[0].in_sessions([routes[0].baseline]).trials
            if reason := why_not_replayable(trials):
                raise InputError(f"sweeps need the study's own schedule, which cannot be simulated. {reason}")
        if entry.reliability and len(routes[0].trials.participants) < FEWEST and not self.data.under_way:
            raise InputError(f"Reliability needs at least {FEWEST} participants.")
        for route in routes:
            check_priors(route.models, route.recipe.priors, route.recipe.prior)
            self.fitted(route, route.models)
            if entry.changes and not self.data.under_way:
                self.changes(route, model)
            if route.published and route.published.average and len(route.models) < 2:
                raise InputError("average = true needs several models.")

    def model(self, task: str, parameters: Sequence[str] = (), named: str | None = None) -> Model:
        return self.candidates(task, parameters, named)[0]

    def fitted(self, route: Route, models: Sequence[Model], change: Sequence[str] = ()) -> Fitted:
        for own in route.samples(self.data.groups).values():
            plan(own.trials, models, own.options(models, change), None)
        return Fitted({}, {}, [])

    def estimates(self, route: Route, model: Model) -> pd.DataFrame:
        return self.with_derived(route.task, self._made_up(route, list(model.parameters)))

    def individual_change(self, route: Route, model: Model, name: str, session: str) -> pd.Series:
        self.fitted(route, [model], [change_of(name)])
        return self._made_up(route, [name])[name].xs(session, level="session")

    def effects(
        self, route: Route, model: Model, people: pd.DataFrame, formula: str | None, change: Sequence[str]
    ) -> tuple[Tables, list[str], bool]:
        if route.trials.table.empty:
            raise InputError("Nobody has both the task's sessions and the variables that this needs.")
        plan(route.trials, [model], route.options([model], change, formula=formula), people.reset_index())
        return {}, [], True

    def draws(
        self, route: Route, model: Model, people: pd.DataFrame, wanted: Sequence[str], terms: Terms
    ) -> tuple[list[pd.DataFrame], list[str], bool]:
        self.effects(
            route, model, people, formula_of(terms), [change_of(n) for n in wanted if n.startswith(CHANGE)]
        )
        return [self._made_up(route, wanted).groupby("participant").last()], [], True

    def remembered(self, inputs: Any, compute: Callable[[], Any]) -> Any:
        return compute()

    def _made_up(self, route: Route, names: Any) -> pd.DataFrame:
        index = pd.MultiIndex.from_frame(route.trials.table[WHO].drop_duplicates())
        rng = np.random.default_rng(list(" ".join([route.task, *sorted(names)]).encode()))
        return pd.DataFrame(rng.random((len(index), len(names))), index, list(names))
