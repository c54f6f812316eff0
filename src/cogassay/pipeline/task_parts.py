"""What a report says of each task: behaviour, the models' comparison and checks, and the parameters."""

from collections.abc import Callable, Iterator
from dataclasses import asdict
from functools import partial
from typing import Any

import pandas as pd

from cogassay.errors import InputError
from cogassay.modelling.changes import changed_by
from cogassay.modelling.model import Model
from cogassay.pipeline.fits import Fits
from cogassay.progress import prefixed
from cogassay.report import checks
from cogassay.report.behaviour import behaviour
from cogassay.report.models import comparison
from cogassay.report.parameters import parameters
from cogassay.report.parts import Part
from cogassay.report.words import Labels
from cogassay.validation.origin import on_its_design, rows_of
from cogassay.validation.predictive import predict
from cogassay.validation.recovery import recover
from cogassay.validation.retest import reliability
from cogassay.validation.sweeps import sweep

SIMULATIONS = 40  # the fewest with a simulation beyond each end of the 95% range


class TaskParts:
    def __init__(self, name: str, fits: Fits) -> None:
        self.name, self.fits, self.data = name, fits, fits.data
        self.entry, self.label = fits.data.study.tasks[name], Labels(fits.data.study.labels)
        self.report, self.seed = prefixed(fits.report, name), fits.data.study.seed
        self.baseline = fits.data.sessions(name)[0]

    def __iter__(self) -> Iterator[Callable[[], Part | None]]:
        """Each makes one part, and they may run side by side."""
        yield from (self._comparison, self._behaviour)
        yield from [self._changes] * bool(self.entry.changes)
        yield from (self._prediction, *[self._recovery] * bool(self.entry.recovery), self._parameters)
        yield from [self._reliability] * self.entry.reliability + [self._sweeps] * bool(self.entry.sweeps)

    @property
    def model(self) -> Model:
        return self.fits.model(self.name)

    def _behaviour(self) -> Part:
        trials, scores = self.data.trials[self.name], self.data.scores[self.name]
        flags = self.fits.main(self.name).tables["quality"]
        return behaviour(self.name, trials, scores, flags, self.data.groups, self.baseline, self.label)

    def _comparison(self) -> Part:
        routes = [self.fits.compared(route).compared(route) for route in self.fits.routes(self.name)]
        question = f"Which model explains the choices best ({self.label(self.name)})?"
        part = comparison(f"{self.name}_", self.label(self.name), question, routes, self.entry.expected)
        if self.model.name != (best := self.fits.main(self.name).best):
            part.cautions.append(
                f"{part.heading}: the results rest on {self.model.name}, as asked, though {best} fits better."
            )
        return part

    def _changes(self) -> Part | None:
        model, routes = self.fits.model(self.name, changed_by(self.entry.changes)), []
        with self.data.once_there_are_data(f"The changes in {self.label(self.name)}"):
            routes = [
                self.fits.changes(route, model).compared(route) for route in self.fits.routes(self.name)
            ]
        if not routes:
            return None
        question = f"What changes between sessions ({self.label(self.name)})?"
        return comparison(
            f"{self.name}_change_", f"{self.label(self.name)}, change between sessions", question, routes
        )

    def _prediction(self) -> Part:
        fit, groups = self.fits.main(self.name), self.data.groups
        people, levels = None, []
        if groups is not None:
            known = groups[groups.index.isin(fit.trials.participants)].cat.remove_unused_categories()
            if known.nunique() > 1 and known.value_counts().min() > 1:
                people, levels = known.rename("group").reset_index(), list(known.cat.categories)

        def compute() -> tuple[dict[str, pd.DataFrame], list[str], int]:
            by = None if people is None else "group"
            check = predict(
                fit, by=by, participants=people, simulations=SIMULATIONS, seed=self.seed, progress=self.report
            )
            return dict(check.tables), list(check.notes), check.provenance["simulations"]

        tables, notes, simulations = self._remembered(["predict", people], compute)
        order = [model.name for model in self.fits.routes(self.name)[0].models] + levels
        places = {name: position for position, name in enumerate(order)}
        for name, table in tables.items():
            keys = [key for key in ("model", "group") if key in table]
            table = table.sort_values(keys, key=lambda column: column.map(places), kind="stable")
            tables[name] = table.sort_values(
                "session", key=lambda s: s.map(self.data.sessions(self.name).index), kind="stable"
            )
        part = checks.prediction(self.name, self.model, tables, simulations, self.label)
        part.notes += notes
        return part

    def _recovery(self) -> Part:
        fit, model = self.fits.main(self.name), self.model
        names = list(dict.fromkeys([model.name, *self.entry.recovery_models]))
        asked: dict[str, Any] = {"repeats": self.entry.recovery, "seed": self.seed, "session": self.baseline}
        lengths = fit.table.loc[fit.table["session"] == self.baseline, "participant"].value_counts()
        by_design = on_its_design(model.task)

        def compute() -> tuple[dict[str, pd.DataFrame], list[str], int]:
            report = prefixed(self.report, "recovery")
            check = recover(fit, names, n=len(lengths) if by_design else None, progress=report, **asked)
            return dict(check.tables), list(check.notes), check.provenance["choices"]

        try:
            tables, notes, choices = self._remembered(["recover", names, asked], compute)
        except InputError as error:
            return checks.no_recovery(self.name, str(error), self.label)
        design = checks.Lengths(choices, round(lengths.median())) if by_design else None
        part = checks.recovery(self.name, model, tables, design, self.label)
        part.notes += notes
        return part

    def _parameters(self) -> Part:
        fit, model, sources = self.fits.main(self.name), self.model, {}
        for route in self.fits.routes(self.name):
            estimates = self.fits.estimates(route, model).melt(
                var_name="parameter", value_name="estimate", ignore_index=False
            )
            sources[route.name] = estimates.reset_index()
            if not route.published and "averaged" in fit.tables:
                averaged = fit.tables["averaged"].loc[lambda t: t["parameter"].isin(list(model.parameters))]
                own = averaged.drop_duplicates(["participant", "session", "parameter"])
                sources[f"{route.name}, averaged over models"] = own[list(sources[route.name])]
        population = rows_of(fit, "population", model)
        return parameters(
            f"{self.name}_",
            self.label(self.name),
            model,
            population,
            sources,
            self.data.groups,
            self.baseline,
            self.label,
        )

    def _reliability(self) -> Part:
        route, model = self.fits.routes(self.name)[0], self.model
        options: dict[str, Any] = asdict(route.options([model])) | {"method": "em"}
        options |= {"tolerance": route.tolerance} if route.tolerance > 1 else {}

        def compute() -> tuple[dict[str, pd.DataFrame], list[str]]:
            found = reliability(route.trials, model, progress=prefixed(self.report, "reliability"), **options)
            return dict(found.tables), list(found.notes)

        tables, notes = dict[str, pd.DataFrame](), list[str]()
        with self.data.once_there_are_data(f"The reliability of {self.label(self.name)}"):
            tables, notes = self.fits.remembered(["reliability", route.trials, model, options], compute)
        part = checks.reliability(self.name, tables, self.label)
        part.notes += notes
        return part

    def _sweeps(self) -> Part:
        fit, names = self.fits.main(self.name), self.entry.sweeps
        model, session = self.fits.model(self.name, names), self.baseline
        run = partial(sweep, fit, model.name, names, seed=self.seed, session=session, progress=self.report)
        table = self._remembered(["sweep", model, names, session], lambda: run().tables["sweep"])
        return checks.sweeps(self.name, model, table, self.label)

    def _remembered(self, inputs: list[Any], compute: Callable[[], Any]) -> Any:
        """For a step that follows from the task's main fit."""
        return self.fits.remembered([self.fits.main_folder(self.name).name, *inputs], compute)
