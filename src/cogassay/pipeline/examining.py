"""One hypothesis, by the default route and by any published ones, in each of its populations."""

from collections.abc import Sequence

import pandas as pd

from cogassay import stats
from cogassay.errors import InputError
from cogassay.pipeline.asking import asked_of
from cogassay.pipeline.classical import Way, crossed_in, findings_of
from cogassay.pipeline.fits import Fits
from cogassay.pipeline.in_model import in_the_model
from cogassay.pipeline.points import add_points
from cogassay.pipeline.values import MARKERS, Values
from cogassay.pipeline.variables import informative, require
from cogassay.report import methods
from cogassay.report.compared import DEFAULT
from cogassay.report.findings import COLUMNS, WAY
from cogassay.report.hypotheses import Examined
from cogassay.report.words import Labels
from cogassay.study.hypotheses import Hypothesis

WORDING = {"question", "expected"}  # which no result depends on


def examine(question: Hypothesis, fits: Fits) -> Examined:
    return _Examination(question, fits).run()


class _Examination:
    def __init__(self, question: Hypothesis, fits: Fits) -> None:
        self.fits, self.study, self.asked = fits, fits.data.study, asked_of(question, fits)
        self.question, self.values = self.asked.question, Values(self.asked, fits)
        self.result = Examined(pd.DataFrame(), [], list(self.asked.notes))
        self.parts: list[pd.DataFrame] = []
        self.formulas: list[str] = []

    def run(self) -> Examined:
        asked, values, result = self.asked, self.values, self.result
        populations = self.question.populations or ("",)
        for population in populations:
            if values.explained:
                self._in_the_model(population)
            if outcomes := [name for name in asked.outcomes if name not in values.explained]:
                tables, notes, converged = values.tables
                self._remark(notes, converged)
                self._classical(DEFAULT, population, outcomes, tables, equal_variance=False)
        published = {}
        for route in values.source.routes if asked.fitted else ():
            if recipe := route.published:
                published[route.name], table = recipe, values.with_estimates(route, asked.fitted)
                for population in populations:
                    self._classical(route.name, population, asked.outcomes, [table], recipe.equal_variance)
        if not self.parts:  # a rehearsal fits nothing
            return result

        findings = pd.concat([part.dropna(axis=1, how="all") for part in self.parts], ignore_index=True)
        result.findings = findings = findings.reindex(columns=COLUMNS)
        tested = findings[findings["role"] != "detail"]
        findings["p_fdr"] = tested.groupby([*WAY, "role"])["p"].transform(stats.fdr)
        roles, source, label = self.study.participants, self._source(), Labels(self.study.labels)
        result.methods = methods.of_hypothesis(self.question, findings, roles, source, published, label)
        add_points(result, asked, values.with_estimates(None, asked.fitted), roles.group)
        if source and not self.question.model and source.model != self.fits.model(str(asked.task)).name:
            result.cautions.append(f"it rests on {source.model}, as the best model lacks its parameters.")
        return result

    def _source(self) -> methods.Source | None:
        if not self.asked.fitted:
            return None
        values, source = self.values, self.values.source
        sessions = source.sessions if len(self.fits.data.sessions(str(self.asked.task))) > 1 else []
        recipe = source.routes[0].recipe
        return methods.Source(
            source.model.name, recipe, self.formulas, values.drawn, values.derived, sessions
        )

    def _in_the_model(self, population: str) -> None:
        source, centres = self.values.source, []
        for tested in in_the_model(self.asked, self.values.explained, source, self.fits, population):
            self.parts.append(tested.findings.assign(route=DEFAULT, population=population))
            self._remark(tested.notes, tested.converged)
            self.formulas += [tested.formula] if tested.formula else []
            centres.append(tested.centres)
        if centres and self.result.centres is None:
            self.result.centres = pd.concat(centres)

    def _classical(
        self,
        route: str,
        population: str,
        outcomes: Sequence[str],
        tables: Sequence[pd.DataFrame],
        equal_variance: bool,
    ) -> None:
        asked, used = self.asked, list(dict.fromkeys([*outcomes, *self.asked.others]))
        helpers = []
        if population in ("mitt", "itt"):
            require(tables[0], self.study.participants.helpers)
            helpers = informative(tables[0], used, self.study.participants.helpers)
        if population == "mitt":
            if not (stages := list(self.study.participants.stages.values())):
                raise InputError(
                    "The modified ITT population needs a baseline: the first of participants.stages."
                )
            tables = [table.dropna(subset=list(stages[0])) for table in tables]
        tables = [table.filter([*used, *helpers, *MARKERS]) for table in tables]
        seed, count = self.study.seed, self.fits.imputations

        def compute() -> tuple[pd.DataFrame, list[str], list[str]]:
            self.fits.report(f"testing: {self.question.question}")
            completed = list(tables)
            if population:
                who = "itt" if population == "mitt" else population  # of those who are left
                crossed = crossed_in(self.question, tables[0])
                completed = stats.trial_population(
                    tables, who, used, auxiliary=helpers, crossed=crossed, imputations=count, seed=seed
                )
            way = Way(len(completed), equal_variance, seed, asked.fitted, asked.cells)
            return findings_of(self.question, outcomes, completed, way)

        inputs = [self.question.model_dump(exclude=WORDING), outcomes, asked.fitted, [*asked.cells.items()]]
        findings, notes, warnings = self.fits.remembered(
            [*inputs, population, tables, equal_variance, seed, count], compute
        )
        self.parts.append(findings.assign(route=route, population=population))
        self.result.notes += notes
        (self.result.cautions if route == DEFAULT else self.result.notes).extend(warnings)

    def _remark(self, notes: Sequence[str], converged: bool) -> None:
        self.result.notes += notes
        if not converged:
            self.result.cautions.append("a fit behind it did not converge. Do not rely on its answer.")
