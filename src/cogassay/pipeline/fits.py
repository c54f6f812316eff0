"""Every fit that a study needs, each made once."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from cogassay.errors import listed, unknown
from cogassay.inference.analyses.plausible import PlausibleValues, Terms
from cogassay.inference.fitting import fit
from cogassay.inference.jobs import examine_job
from cogassay.inference.plan import having, plan
from cogassay.inference.result import Fit
from cogassay.modelling.changes import CHANGE, NONE, OR, change_of, parameters_in, rivals
from cogassay.modelling.model import Model
from cogassay.pipeline.data import Data
from cogassay.pipeline.routes import Route, routes_of
from cogassay.pipeline.steps import Steps
from cogassay.pipeline.variables import computed
from cogassay.progress import Report, prefixed
from cogassay.report.compared import Compared

Tables = dict[str, pd.DataFrame]


class Fitted(NamedTuple):
    tables: Tables
    options: Mapping[str, Any]
    notes: list[str]

    def compared(self, route: Route) -> Compared:
        return Compared(route.name, self.tables["comparison"], self.options, self.notes)


class Fits:
    def __init__(self, data: Data, steps: Steps, report: Report) -> None:
        self.data, self.steps, self.report = data, steps, report
        self.routes = cache(partial(routes_of, data))

    @property
    def imputations(self) -> int:
        return self.data.study.participants.imputations

    def main(self, task: str) -> Fit:
        """All of a task's models by the default route, with one population."""
        route = self.routes(task)[0]
        return self.steps.fit(self._main_inputs(task), lambda: self._fit(route, route.models, ()))

    def main_folder(self, task: str) -> Path:
        return self.steps.place(self._main_inputs(task))

    def candidates(self, task: str, parameters: Sequence[str] = (), named: str | None = None) -> list[Model]:
        """The models that have these parameters and changes; or the named one, which must."""
        models = {model.name: model for model in self.routes(task)[0].models}
        if (named := named or self.data.study.tasks[task].model) is not None:
            if named not in models:
                raise unknown("fitted model", named, models)
            models = {named: models[named]}
        return having([*models.values()], (name for one in parameters for name in parameters_in(one)))

    def model(self, task: str, parameters: Sequence[str] = (), named: str | None = None) -> Model:
        """The best of the candidates."""
        able = self.candidates(task, parameters, named)
        if len(able) == 1:
            return able[0]
        ibic = self.main(task).tables["comparison"].groupby("model")["ibic"].sum()
        return min(able, key=lambda model: ibic[model.name])

    def compared(self, route: Route) -> Fitted:
        if route.published:
            return self.fitted(route, route.models)
        main = self.main(route.task)
        return Fitted(dict(main.tables), main.provenance["options"], main.notes)

    def changes(self, route: Route, model: Model) -> Fitted:
        """The task's rival accounts of what changes between sessions."""
        return self.fitted(route, [model], [OR.join([*self.data.study.tasks[route.task].changes, NONE])])

    def fitted(self, route: Route, models: Sequence[Model], change: Sequence[str] = ()) -> Fitted:
        """The tables of one fit; or with a prior for each group, of each group's fit, marked by `group`."""
        parts, notes = dict[str, list[pd.DataFrame]](), []
        for group, own in route.samples(self.data.groups).items():
            tables, remarks = self.together(own, models, change)
            notes += [f"{group}: " * bool(group) + note for note in remarks]
            for name, table in tables.items():
                parts.setdefault(name, []).append(table.assign(group=group) if group else table)
        whole = {name: pd.concat(own, ignore_index=True) for name, own in parts.items()}
        return Fitted(whole, asdict(route.options(models, change)), notes)

    def together(
        self, route: Route, models: Sequence[Model], change: Sequence[str] = ()
    ) -> tuple[Tables, list[str]]:
        """The tables and notes of all the route's participants in one population."""

        def compute() -> tuple[Tables, list[str]]:
            result = self._fit(route, models, change)
            return dict(result.tables), result.notes

        options = asdict(route.options(models, change))
        return self.steps.remembered([route.trials, models, options, route.tolerance], compute)

    def estimates(self, route: Route, model: Model) -> pd.DataFrame:
        """Each participant's parameters in each session, with the task's derived quantities."""
        known = model.name in [one.name for one in route.models]
        tables = (self.compared(route) if known else self.fitted(route, [model])).tables
        rows = tables["participants"].loc[lambda t: t["model"] == model.name]
        if route.published and route.published.average and "averaged" in tables:
            averaged = tables["averaged"].loc[lambda t: t["parameter"].isin(list(model.parameters))]
            rows = pd.concat([averaged, rows])
        rows = rows.drop_duplicates(["participant", "session", "parameter"])
        wide = rows.pivot(index=["participant", "session"], columns="parameter", values="estimate")
        return self.with_derived(route.task, wide[list(model.parameters)])

    def with_derived(self, task: str, estimates: pd.DataFrame) -> pd.DataFrame:
        formulas = self.data.study.tasks[task].derived
        return computed(
            estimates, {n: f for n, f in formulas.items() if self.needed_by(task, n) <= set(estimates)}
        )

    def needed_by(self, task: str, derived: str) -> set[str]:
        known = {name for model in self.routes(task)[0].models for name in model.parameters}
        return known & set(re.findall(r"\w+", self.data.study.tasks[task].derived[derived]))

    def individual_change(self, route: Route, model: Model, name: str, session: str) -> pd.Series:
        change = change_of(name)
        rival = change in rivals(self.data.study.tasks[route.task].changes, model.parameters)
        fitted = self.changes(route, model) if rival else self.fitted(route, [model], [change])
        rows = fitted.tables["participants"]
        own = (rows["change"] == change) & (rows["parameter"] == name) & (rows["session"] == session)
        return rows[own].set_index("participant")["estimate"]

    def effects(
        self, route: Route, model: Model, people: pd.DataFrame, formula: str | None, change: Sequence[str]
    ) -> tuple[Tables, list[str], bool]:
        """A fit with a formula: its tables, its notes, and whether it converged."""
        options, people = route.options([model], change, formula=formula), people.reset_index()

        def compute() -> tuple[Tables, list[str], bool]:
            (contest,), notes = plan(route.trials, [model], options, people)
            report = prefixed(self.report, " ".join([route.task, *change, formula or ""]))
            posterior, tables, caveats, _ = examine_job(
                contest.jobs[0], contest.trials, options, report, route.tolerance
            )
            kept = {name: table for name, table in tables.items() if name != "participants"}
            return kept, notes + caveats, posterior.estimate.converged

        return self.steps.remembered([route.trials, model, people, asdict(options), route.tolerance], compute)

    def draws(
        self, route: Route, model: Model, people: pd.DataFrame, wanted: Sequence[str], terms: Terms
    ) -> tuple[list[pd.DataFrame], list[str], bool]:
        """Plausible values of some parameters or changes, by participant; with notes, and convergence."""
        options = route.options([model], [change_of(name) for name in wanted if name.startswith(CHANGE)])
        count = self.imputations

        def compute() -> tuple[list[pd.DataFrame], list[str], bool]:
            keywords = {
                "participants": people.reset_index(),
                "imputations": count,
                "tolerance": route.tolerance,
            }
            values = PlausibleValues(route.trials, model, **keywords, **asdict(options))
            drawn = values.drawn(
                wanted, terms, prefixed(self.report, f"{route.task}, draws of {listed(wanted)}")
            )
            return [table[list(wanted)].reset_index() for table in drawn.tables], drawn.notes, drawn.converged

        inputs = [route.trials, model, people, wanted, terms, asdict(options), route.tolerance, count]
        tables, notes, converged = self.steps.remembered(inputs, compute)
        return [table.set_index("participant") for table in tables], notes, converged

    def remembered(self, inputs: Any, compute: Callable[[], Any]) -> Any:
        return self.steps.remembered(inputs, compute)

    def _main_inputs(self, task: str) -> list[Any]:
        route = self.routes(task)[0]
        return ["fit", route.trials, route.models, asdict(route.options(route.models)), route.tolerance]

    def _fit(self, route: Route, models: Sequence[Model], change: Sequence[str]) -> Fit:
        report = prefixed(self.report, f"{route.task}, {route.name.lower()}")
        options = asdict(route.options(models, change))
        return fit(route.trials, models, tolerance=route.tolerance, progress=report, **options)
