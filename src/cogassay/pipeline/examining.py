"""One hypothesis, by the default route and by any published ones, in each of its populations."""

from collections.abc import Sequence
from functools import cached_property

import pandas as pd

from cogassay import stats
from cogassay.errors import InputError
from cogassay.inference.analyses.plausible import Terms, terms_to_draw_with
from cogassay.pipeline.asking import Modelled, asked_of, modelled
from cogassay.pipeline.classical import Way, findings_of
from cogassay.pipeline.fits import CHANGE, Fits, Route
from cogassay.pipeline.in_model import in_the_model
from cogassay.pipeline.points import add_points
from cogassay.pipeline.variables import informative, require
from cogassay.report import methods
from cogassay.report.findings import WAY
from cogassay.report.hypotheses import Examined
from cogassay.report.models import DEFAULT
from cogassay.report.words import Labels
from cogassay.stats.formula import parse
from cogassay.study.hypotheses import Hypothesis, Regression

MARKERS = (
    "shrunk_toward",
    "estimated",
)  # by which the statistics refuse to test exported, shrunken estimates
WORDING = {"question", "expected"}  # which no result depends on


def examine(question: Hypothesis, fits: Fits) -> Examined:
    return _Examination(question, fits).run()


class _Examination:
    def __init__(self, question: Hypothesis, fits: Fits) -> None:
        self.fits, self.study, self.asked = fits, fits.data.study, asked_of(question, fits)
        self.question, self.label = self.asked.question, Labels(self.study.labels)
        self.result = Examined(pd.DataFrame(), [], list(self.asked.notes))
        self.parts: list[pd.DataFrame] = []
        derived = self.study.tasks[self.asked.task].derived if self.asked.task else {}
        own = [name for name in self.asked.fitted if name not in derived]
        self.explained = [name for name in own if name in self.asked.outcomes]
        self.drawn = [name for name in own if name not in self.explained]
        self.derived = [name for name in self.asked.fitted if name in derived]

    @cached_property
    def source(self) -> Modelled:
        return modelled(self.asked, self.fits)

    def run(self) -> Examined:
        asked, result = self.asked, self.result
        populations, formulas = self.question.populations or ("",), list[str]()
        for population in populations:
            if self.explained:
                formulas += self._in_the_model(population)
            if outcomes := [name for name in asked.outcomes if name not in self.explained]:
                self._classical(DEFAULT, population, outcomes, self._default_tables, equal_variance=False)
        published = [(route, route.published) for route in self.source.routes] if asked.fitted else []
        for route, recipe in published:
            for population in populations if recipe else ():
                table = asked.people.join(self._estimates(route, asked.fitted))
                self._classical(
                    route.name, population, asked.outcomes, [table], bool(recipe and recipe.equal_variance)
                )
        if not self.parts:  # a rehearsal fits nothing
            return result

        findings = pd.concat([part.dropna(axis=1, how="all") for part in self.parts], ignore_index=True)
        findings = findings.reindex(columns=self.parts[0].columns)
        tested = findings[findings["role"] != "detail"]
        findings["p_fdr"] = tested.groupby([*WAY, "role"])["p"].transform(stats.fdr)
        result.findings = findings
        source = self.source if asked.fitted else None
        result.methods = methods.of_hypothesis(
            self.question,
            findings,
            self.study.participants,
            methods.Source(source.model.name, source.routes[0].recipe, formulas, self.drawn, self.derived)
            if source
            else None,
            {route.name: recipe for route, recipe in published if recipe},
            self.label,
        )
        plain = self.fits.routes(str(asked.task))[0] if source else None
        values = asked.people.join(self._estimates(plain, asked.fitted)) if plain else asked.people
        add_points(result, asked, values, self.study.participants.group)
        if source and not self.question.model and source.model is not self.fits.model(str(asked.task)):
            result.cautions.append(
                f"it rests on {source.model.name}, as the best model lacks its parameters."
            )
        return result

    def _in_the_model(self, population: str) -> list[str]:
        source, formulas, centres = self.source, [], []
        session = source.change_session or source.level_session
        for names, at in [
            ([name for name in self.explained if name.startswith(CHANGE)], session),
            ([name for name in self.explained if not name.startswith(CHANGE)], source.level_session),
        ]:
            route, people = source.routes[0], self.asked.people
            for tested in in_the_model(
                self.question, names, people, self.fits, route, source.model, at, population
            ):
                self.parts.append(tested.findings.assign(route=DEFAULT, population=population))
                self._remark(tested.notes, tested.converged)
                formulas += [tested.formula] if tested.formula else []
                centres.append(tested.centres)
        if centres and self.result.centres is None:
            self.result.centres = pd.concat(centres)
        return formulas

    @cached_property
    def _default_tables(self) -> list[pd.DataFrame]:
        """One table; or with a parameter among the predictors, one for each posterior draw."""
        asked, people = self.asked, self.asked.people
        if self.derived:
            people = people.join(self._estimates(self.fits.routes(str(asked.task))[0], self.derived))
        if not self.drawn:
            return [people]
        source, known = self.source, people[[*asked.measured, *self.derived]].dropna()
        sessions = [source.level_session, *filter(None, [source.change_session])]
        route = source.routes[0].in_sessions(sessions).of(known.index)
        known = known[known.index.isin(route.trials.participants)]
        draws, notes, converged = self.fits.draws(route, source.model, known, self.drawn, self._terms(known))
        self._remark(notes, converged)
        needed = people.filter(list(dict.fromkeys([*known, *self._helpers, *MARKERS])))
        return [needed.join(draw) for draw in draws]

    @cached_property
    def _helpers(self) -> list[str]:
        """The variables that imputation draws on, besides the analysis's own."""
        roles = self.study.participants
        baseline = next(iter(roles.stages.values()), ())
        return [*filter(None, [roles.group]), *(roles.impute_from or roles.describe), *baseline]

    def _terms(self, known: pd.DataFrame) -> Terms:
        if isinstance(self.question, Regression):
            return terms_to_draw_with(
                parse(self.question.formula, known.assign(**dict.fromkeys(self.drawn, 0))), self.drawn
            )
        numbered = [
            n for n in known.select_dtypes("category") if known[n].astype(str).str.fullmatch(r"[-\d.]+").all()
        ]
        return [f"C({name})" if name in numbered else name for name in known]

    def _estimates(self, route: Route, names: Sequence[str]) -> pd.DataFrame:
        """Each participant's own value, from a fit without a formula."""
        source, columns = self.source, {}
        for name in names:
            if name.startswith(CHANGE) and name not in self.derived:
                columns[name] = self.fits.individual_change(route, source.model, name, source.change_session)
            else:
                columns[name] = self.fits.estimates(route, source.model)[name].xs(
                    source.level_session, level="session"
                )
        return pd.DataFrame(columns)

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
            require(tables[0], self._helpers)
            helpers = informative(tables[0], used, self._helpers)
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
                completed = stats.trial_population(
                    tables, who, used, auxiliary=helpers, imputations=count, seed=seed
                )
            way = Way(len(completed), equal_variance, seed, asked.fitted, asked.cells)
            return findings_of(self.question, outcomes, completed, way)

        inputs = [
            self.question.model_dump(exclude=WORDING),
            outcomes,
            population,
            tables,
            equal_variance,
            seed,
            count,
        ]
        findings, notes, warnings = self.fits.remembered([*inputs, asked.fitted], compute)
        self.parts.append(findings.assign(route=route, population=population))
        self.result.notes += notes
        (self.result.cautions if route == DEFAULT else self.result.notes).extend(warnings)

    def _remark(self, notes: Sequence[str], converged: bool) -> None:
        self.result.notes += notes
        if not converged:
            self.result.cautions.append("a fit behind it did not converge. Do not rely on its answer.")
