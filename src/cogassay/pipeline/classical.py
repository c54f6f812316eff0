"""Hypotheses on variables that every participant has a value of: measured ones, estimates, or draws."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from itertools import product
from typing import Any, NamedTuple

import pandas as pd

from cogassay import stats
from cogassay.errors import InputError
from cogassay.inference.hierarchy.formula import formula_of
from cogassay.report.findings import COLUMNS, differences
from cogassay.report.words import group_label, joined
from cogassay.stats.columns import is_factor, select
from cogassay.stats.formula import parse
from cogassay.stats.linear import build_design
from cogassay.study.hypotheses import Change, Correlation, Groups, Hypothesis, Mediation, Regression, Repeated

RESAMPLES, EVERYBODY = 10_000, "everybody"
ROUTINE = re.compile("left out|Lilliefors|bootstrap")  # notes that the table or the methods cover
Cells = Mapping[tuple[str, str], str]  # (condition, session) -> the variable that holds it


class Test(NamedTuple):
    outcome: str
    run: Callable[[pd.DataFrame], stats.Result]
    read: Callable[[str], dict[str, str]]  # a finding's term -> its `role` and `kind`, and any better `term`


class Way(NamedTuple):
    """How the tests are run."""

    tables: int  # how many will be pooled
    equal_variance: bool
    seed: int
    fitted: Sequence[str]  # the variables that come from a model
    cells: Cells


def findings_of(
    question: Hypothesis, outcomes: Sequence[str], tables: Sequence[pd.DataFrame], way: Way
) -> tuple[pd.DataFrame, list[str], list[str]]:
    """The findings, pooled over the tables, with notes and warnings."""
    rows, notes, warnings = [], list[str](), list[str]()
    for test in _tests(question, outcomes, tables[0], way):
        result = stats.pool(test.run, tables)
        about = {"outcome": test.outcome, "analysis": result.analysis}
        rows += [found.cells() | about | test.read(found.term) for found in result.findings]
        notes += [note for note in result.notes if not ROUTINE.search(note)]
        warnings += result.warnings
    return pd.DataFrame(rows).reindex(columns=COLUMNS), notes, warnings


def crossed_in(question: Hypothesis, table: pd.DataFrame) -> list[str]:
    """The variables of any interactions, with their outcome, so that imputation does not weaken them."""
    if not isinstance(question, Regression):
        return []
    formula = parse(question.formula, table)
    crossed = [name for term in formula.terms if len(term) > 1 for name in term]
    return [formula.outcome, *crossed] if crossed else []


def in_long_form(table: pd.DataFrame, question: Repeated, cells: Cells) -> pd.DataFrame:
    """A row for each participant, condition and session."""
    kept = table[[question.by] if question.by else []].reset_index()
    parts = [
        kept.assign(
            **{question.factor: condition, "session": session, question.outcome: table[name].to_numpy()}
        )
        for (condition, session), name in cells.items()
    ]
    long = pd.concat(parts, ignore_index=True).dropna(subset=question.outcome)
    return long.assign(**{n: pd.Categorical(long[n], long[n].unique()) for n in (question.factor, "session")})


def _tests(question: Hypothesis, outcomes: Sequence[str], table: pd.DataFrame, way: Way) -> Iterator[Test]:
    match question:
        case Groups():
            for outcome in outcomes:
                yield from _between(question, outcome, table, way)
        case Change(by=by):
            test = _two_sided(question.distribution, way)
            for outcome, level in product(outcomes, table[by].cat.categories if by else [EVERYBODY]):

                def within(t: pd.DataFrame, outcome: str = outcome, level: str = level) -> stats.Result:
                    return test(t[t[by] == level] if by else t, outcome, against=0)

                yield Test(
                    outcome,
                    within,
                    _always(role="main", kind="change", term=level, group=group_label(by or "", level)),
                )
        case Correlation():
            for outcome, predictor in product(outcomes, question.predictors):
                run = partial(stats.correlation, x=predictor, y=outcome, covariates=question.covariates)
                yield Test(outcome, run, _always(role="main", kind="slope", term=predictor))
        case Regression():
            yield _regression(question, table, way)
        case Mediation():
            yield _mediation(question, way)
        case Repeated():
            yield _repeated(question, way)


def _always(**reading: str) -> Callable[[str], dict[str, str]]:
    return lambda term: reading


def _two_sided(distribution: str, way: Way) -> Callable[..., stats.Result]:
    """Rank tests cannot be pooled, so imputed tables get t tests."""
    if distribution == "ranks" and way.tables == 1:
        return stats.rank_test
    test = stats.compare if distribution == "check" and way.tables == 1 else stats.t_test
    return partial(test, equal_variance=way.equal_variance)


def _between(question: Groups, outcome: str, table: pd.DataFrame, way: Way) -> Iterator[Test]:
    by, covariates = str(question.by), question.covariates
    levels = table.loc[table[outcome].notna(), by].dropna().drop_duplicates().sort_values().tolist()
    pairs, role = differences(by, levels), "main" if len(levels) == 2 else "pair"

    def read(term: str) -> dict[str, str]:
        named = {"analysis": "ANCOVA" + " with robust errors" * (not way.equal_variance)}
        return {"role": role, **pairs[term]} | (named if covariates and role == "main" else {})

    if len(levels) == 2 and not covariates:
        yield Test(outcome, partial(_two_sided(question.distribution, way), outcome=outcome, group=by), read)
        return
    if question.distribution != "normal":
        raise InputError("Rank tests compare two groups, without covariates. Leave out `distribution`.")
    how: dict[str, Any] = {"outcome": outcome, "covariates": covariates, "equal_variance": way.equal_variance}
    if len(levels) != 2:
        run = partial(stats.anova, between=by, **how)
        yield Test(outcome, run, lambda term: {"role": "main" if term == by else "detail"})
    yield Test(outcome, partial(stats.post_hoc, group=by, adjust="none", **how), read)


def _regression(question: Regression, table: pd.DataFrame, way: Way) -> Test:
    """Where parameters are among the predictors, the question is about their terms, and the rest adjust."""
    formula = parse(question.formula, table)
    asked = {name for name in way.fitted if name != formula.outcome}
    rows = select(
        table, numbers=formula.outcome, factors=formula.factors, either=formula.others, published=False
    ).rows
    design, readings = build_design(rows, formula.terms), dict[str, dict[str, str]]()
    levels = {name: list(rows[name].cat.categories) for name in rows if is_factor(rows[name])}
    for term in formula.terms:
        # A term holds only at the first level of what it is crossed with, or at its 0, which is no answer.
        held = sorted({name for other in formula.terms if set(term) < set(other) for name in other} - {*term})
        answers = set(held) <= set(levels) and (not asked or asked & set(term))
        among = (group_label(name, levels[name][0]) if name in levels else f"{name} = 0" for name in held)
        shared = {"role": "main" if answers else "detail"} | ({"among": joined(among)} if held else {})
        names = design.names[design.spans[term]]
        kinds = [{"kind": "slope" if len(term) == 1 else ""}] * len(names)
        if len(term) == 1 and (own := levels.get(term[0])):
            kinds = [differences(term[0], own)[f"{level} - {own[0]}"] for level in own[1:]]
        readings |= {name: kind | shared for name, kind in zip(names, kinds, strict=True)}
    run = partial(stats.regression, formula=question.formula, robust=not way.equal_variance)
    return Test(formula.outcome, run, lambda term: readings.get(term, {"role": "detail"}))


def _mediation(question: Mediation, way: Way) -> Test:
    seeds, names = (
        iter(range(way.seed, way.seed + way.tables)),
        (question.treatment, question.mediator, question.outcome),
    )
    how: dict[str, Any] = {"resamples": max(RESAMPLES // way.tables, 100), "robust": not way.equal_variance}

    def read(term: str) -> dict[str, str]:
        if term == "indirect":
            return {"role": "main", "kind": "indirect", "term": question.mediator}
        return {"role": "detail", "term": f"path {term}"}

    return Test(
        question.outcome,
        lambda table: stats.mediation(table, *names, covariates=question.covariates, seed=next(seeds), **how),
        read,
    )


def _repeated(question: Repeated, way: Way) -> Test:
    varied = [len(set(levels)) > 1 for levels in zip(*way.cells, strict=True)]
    within = [name for name, varies in zip((question.factor, "session"), varied, strict=True) if varies][::-1]
    between = [question.by] if question.by else []
    if len({question.outcome, question.factor, "session", "participant", *between}) < 4 + len(between):
        raise InputError(
            "`outcome` and `factor` need names of their own: not session, or that of the groups."
        )
    if not within:
        raise InputError("Repeated measures need two conditions in `measures`, or two sessions.")

    def run(table: pd.DataFrame) -> stats.Result:
        long = in_long_form(table, question, way.cells)
        if question.analysis == "anova":
            return stats.anova(long, question.outcome, between, within=within)
        outcome, *factors = (formula_of([name])[2:] for name in (question.outcome, *between, *within))
        return stats.mixed_model(long, f"{outcome} ~ {' * '.join(factors)}")

    return Test(question.outcome, run, _always(role="main"))
