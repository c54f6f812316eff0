"""Hypotheses on a parameter as the outcome, tested inside the hierarchical model."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from cogassay.inference.hierarchy.formula import formula_of
from cogassay.modelling.changes import CHANGE, change_of
from cogassay.pipeline.asking import Asked, Modelled
from cogassay.pipeline.classical import EVERYBODY
from cogassay.pipeline.fits import Fits, Tables
from cogassay.report.findings import COLUMNS, IN_MODEL, SIZES, of_formula
from cogassay.report.words import group_label
from cogassay.stats.formula import parse
from cogassay.study.hypotheses import Change, Correlation, Groups, Hypothesis, Regression


class Tested(NamedTuple):
    findings: pd.DataFrame
    centres: pd.DataFrame  # each group's `estimate`, `lower` and `upper` of each `parameter`
    formula: str | None
    notes: list[str]
    converged: bool


def in_the_model(
    asked: Asked, outcomes: Sequence[str], source: Modelled, fits: Fits, population: str
) -> Iterator[Tested]:
    """One fit for each formula and each change. The levels of parameters share one."""
    question, people, model = asked.question, asked.people, source.model
    by_change = dict[str, list[str]]()
    for outcome in outcomes:
        by_change.setdefault(change_of(outcome) if outcome.startswith(CHANGE) else "", []).append(outcome)
    for change, names in by_change.items():
        own = (
            source.routes[0].in_sessions(source.sessions if change else source.sessions[:1]).of(people.index)
        )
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
                findings = _findings(question, tables, term, known)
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


def _findings(question: Hypothesis, tables: Tables, term: str | None, known: pd.DataFrame) -> pd.DataFrame:
    if isinstance(question, Change):
        rows = _centres(question, tables).rename(columns={"parameter": "outcome", "group": "term"})
        about = {"role": "main", "kind": "change", "measure": "M", "analysis": IN_MODEL}
        groups = [group_label(question.by or "", level) for level in rows["term"]]
        return rows.assign(group=groups, **about).reindex(columns=COLUMNS)
    tests = tables["tests"]
    asked = tests if term is None else tests[tests["term"].str.strip("`") == term]
    rows = of_formula(asked, tables["effects"], tables.get("group_means")).assign(n=len(known))
    if isinstance(question, Correlation) and (slopes := rows["kind"] == "slope").any():
        sizes = list(SIZES.values())
        rows.loc[slopes, sizes] = partial_r(rows.loc[slopes, sizes], known, str(term))
        rows.loc[slopes, "effect"] = "r"
    return rows


def partial_r(d: pd.DataFrame, known: pd.DataFrame, predictor: str) -> pd.DataFrame:
    """d is per SD of the whole predictor, and r concerns only what the other variables leave of it."""
    values = known[predictor].to_numpy(float)
    others = pd.get_dummies(known.assign(**{predictor: 1})).to_numpy(float)  # with an intercept in its place
    left = values - others @ np.linalg.lstsq(others, values)[0]
    slope = d * left.std() / values.std()
    return slope / np.hypot(1, slope)


def _centres(question: Hypothesis, tables: Tables) -> pd.DataFrame:
    columns = ["parameter", "group", "n", "estimate", "lower", "upper", "p"]
    if by := getattr(question, "by", None):
        means = tables["group_means"].loc[lambda t: t["group"].str.startswith(f"{by}=")]
        return means.assign(group=means["group"].str.removeprefix(f"{by}="))[columns]
    return tables["population"].loc[lambda t: t["term"] == "mean"].assign(group=EVERYBODY)[columns]
