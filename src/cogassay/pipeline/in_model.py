"""Hypotheses on a parameter as the outcome, tested inside the hierarchical model."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from cogassay.inference.hierarchy.formula import formula_of
from cogassay.modelling.model import Model
from cogassay.pipeline.classical import EVERYBODY
from cogassay.pipeline.fits import CHANGE, Fits, Route, Tables, change_of
from cogassay.report.findings import COLUMNS, IN_MODEL, of_formula
from cogassay.stats.formula import parse
from cogassay.study.hypotheses import Change, Correlation, Groups, Hypothesis, Regression

SIZES = ["effect_size", "effect_lower", "effect_upper"]


class Tested(NamedTuple):
    findings: pd.DataFrame
    centres: pd.DataFrame  # each group's `estimate`, `lower` and `upper` of each `parameter`
    formula: str | None
    notes: list[str]
    converged: bool


def in_the_model(
    question: Hypothesis,
    outcomes: Sequence[str],
    people: pd.DataFrame,
    fits: Fits,
    route: Route,
    model: Model,
    session: str,
    population: str,
) -> Iterator[Tested]:
    """One fit for each formula and each change. The levels of parameters share one."""
    by_change = dict[str, list[str]]()
    for outcome in outcomes:
        by_change.setdefault(change_of(outcome) if outcome.startswith(CHANGE) else "", []).append(outcome)
    for change, names in by_change.items():
        own = route.in_sessions([route.baseline, session] if change else [session]).of(people.index)
        if change and population == "complete-case":
            own = own.of(
                own.trials.table.groupby("participant")["session"].nunique().loc[lambda n: n == 2].index
            )
        for formula, variables, term in _formulas(question, people, outcomes):
            known = people.loc[people.index.isin(own.trials.participants), variables].dropna()
            tables, notes, converged = fits.effects(
                own.of(known.index), model, known, formula, [change] * bool(change)
            )
            if tables:
                tables = {name: table[table["parameter"].isin(names)] for name, table in tables.items()}
                findings = _findings(question, tables, term, len(known))
                yield Tested(findings, _centres(question, tables), formula, notes, converged)


def _formulas(
    question: Hypothesis, people: pd.DataFrame, outcomes: Sequence[str]
) -> Iterator[tuple[str | None, list[str], str | None]]:
    """Each formula, with its variables and the one term that is asked about, if it is not all of them."""
    match question:
        case Groups(by=str(by), covariates=covariates):
            yield formula_of([by, *covariates]), [by, *covariates], by
        case Change(by=by):
            yield formula_of([by]) if by else None, [by] if by else [], by
        case Correlation(covariates=covariates):
            for predictor in question.predictors:
                yield formula_of([predictor, *covariates]), [predictor, *covariates], predictor
        case Regression():
            parsed = parse(question.formula, people.assign(**dict.fromkeys(outcomes, 0)))
            yield "~" + question.formula.partition("~")[2], [*parsed.factors, *parsed.others], None


def _findings(question: Hypothesis, tables: Tables, term: str | None, n: int) -> pd.DataFrame:
    if isinstance(question, Change):
        rows = _centres(question, tables).rename(columns={"parameter": "outcome", "group": "term"})
        about = {"role": "main", "kind": "change", "measure": "M", "analysis": IN_MODEL}
        return rows.assign(**about).reindex(columns=COLUMNS)
    tests = tables["tests"]
    asked = tests if term is None else tests[tests["term"].str.strip("`") == term]
    rows = of_formula(asked, tables["effects"]).assign(n=n)
    if isinstance(
        question, Correlation
    ):  # d is per SD of the predictor, in SDs of what it leaves unexplained
        slopes = rows["kind"] == "slope"
        rows.loc[slopes, SIZES] /= np.hypot(1, rows.loc[slopes, SIZES])
        rows.loc[slopes, "effect"] = "r"
    return rows


def _centres(question: Hypothesis, tables: Tables) -> pd.DataFrame:
    columns = ["parameter", "group", "n", "estimate", "lower", "upper", "p"]
    if by := getattr(question, "by", None):
        means = tables["group_means"].loc[lambda t: t["group"].str.startswith(f"{by}=")]
        return means.assign(group=means["group"].str.removeprefix(f"{by}="))[columns]
    return tables["population"].loc[lambda t: t["term"] == "mean"].assign(group=EVERYBODY)[columns]
