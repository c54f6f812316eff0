"""How a hypothesis was tested, written from the findings that it really gave."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import pandas as pd

from cogassay.report.compared import DEFAULT
from cogassay.report.findings import IN_MODEL
from cogassay.report.words import Labels, capital, joined
from cogassay.study.hypotheses import Hypothesis, Mediation, Regression
from cogassay.study.people import Participants
from cogassay.study.tasks import Published, Recipe

SHORT = {"em": "EM", "laplace": "Laplace EM", "mcmc": "MCMC"}
POPULATIONS = {
    "complete-case": "complete cases",
    "mitt": "everybody with a baseline (modified ITT)",
    "itt": "everybody (ITT)",
}


class Source(NamedTuple):
    """How the default route got its parameters."""

    model: str
    recipe: Recipe
    formulas: Sequence[str]
    drawn: Sequence[str]
    derived: Sequence[str]
    sessions: Sequence[str]  # of the levels, then any that changes run to; none if the task has only one


def of_hypothesis(
    question: Hypothesis,
    findings: pd.DataFrame,
    roles: Participants,
    source: Source | None,
    published: Mapping[str, Published],
    label: Labels,
) -> list[str]:
    default = findings[findings["route"] == DEFAULT]
    sentences = list(_default(question, default, roles, source, label))
    for name, recipe in published.items():
        priors = "a prior for each group" if recipe.group_priors == "each" else "one prior"
        sentences.append(
            f"On the published two-step route{name.removeprefix('Published').replace(':', ',')}, "
            "individual estimates "
            f"({SHORT[recipe.method]}, {priors}{', averaged over models' * recipe.average}) were tested by "
            f"{_analyses(findings[findings['route'] == name])}."
        )
    if question.where:
        sentences.append(f"Only those with {joined(question.where)} were included.")
    if question.outliers:
        side = "from" if question.outliers_side == "both" else question.outliers_side
        sentences.append(
            f"People more than {question.outliers:g} SD {side} a measured variable's mean were removed."
        )
    if question.populations:
        sentences.append(
            f"The populations were {joined(POPULATIONS[name] for name in question.populations)}."
        )
    if {"mitt", "itt"} & set(question.populations):
        helpers, crossed = roles.helpers, bool(findings["among"].notna().any())
        if (findings["analysis"] != IN_MODEL).any():
            sentences.append(
                f"Missing values were imputed {roles.imputations} times by chained equations, "
                "from the analysis's "
                f"variables{' and ' * bool(helpers)}{', '.join(map(label, helpers))}"
                f"{', with products for its interactions' * crossed}."
            )
        if (findings["analysis"] == IN_MODEL).any():
            sentences.append("In the model, everybody with any trials counted, and nothing was imputed.")
    if (count := default[default["role"] == "main"].groupby("population").size().max()) > 1:
        sentences.append(f"The false discovery rate was controlled over its {count} tests.")
    if (default["role"] == "pair").any():
        sentences.append("The contrasts between groups formed a family of their own for the FDR.")
    return sentences


def _default(
    question: Hypothesis, rows: pd.DataFrame, roles: Participants, source: Source | None, label: Labels
) -> Iterator[str]:
    inside, outside = rows[rows["analysis"] == IN_MODEL], rows[rows["analysis"] != IN_MODEL]
    fitted = ""
    if source:
        tolerance = source.recipe.tolerance if source.recipe.method == "em" else None
        precision = f", to a Monte Carlo SD of {tolerance:g}" if tolerance else ""
        fitted = f"{source.model} ({SHORT[source.recipe.method]}{precision})"
        if len(inside):
            formulas = f", with the formula {joined(dict.fromkeys(source.formulas)).replace('`', '')}" * bool(
                source.formulas
            )
            yield f"{_outcomes(inside, label)} tested inside the hierarchical model {fitted}{formulas}."
        if len(source.sessions) == 1:
            yield f"Parameters are those of session {source.sessions[0]}."
        elif source.sessions:
            yield "Changes run from session {} to session {}.".format(*source.sessions)
    if len(outside):
        terms = joined(map(label, getattr(question, "covariates", ())))
        what = (
            f" ({label(question.formula)})"
            if isinstance(question, Regression)
            else f", adjusted for {terms}" * bool(terms)
        )
        yield f"{_outcomes(outside, label)} analysed by {_analyses(outside)}{what}."
    if len(outside) and getattr(question, "distribution", "") == "check":
        yield "A rank test was used where Lilliefors' test rejected normality, except on imputed data."
    if getattr(question, "distribution", "") == "ranks" and outside["analysis"].str.contains("pooled").any():
        yield "Imputed data got t tests, as rank tests cannot be pooled."
    if isinstance(question, Mediation):
        yield "The indirect effect has a percentile bootstrap interval, and a p from joint significance."
    if source and source.drawn:
        yield (
            f"{capital(joined(map(label, source.drawn)))} entered on the unconstrained scale, "
            f"as {roles.imputations} "
            f"posterior draws from a fit of {fitted} that held the other variables, pooled by Rubin's rules."
        )
    if source and source.derived:
        yield f"{capital(joined(map(label, source.derived)))} came from individual estimates under one prior."


def _outcomes(rows: pd.DataFrame, label: Labels) -> str:
    names = rows["outcome"].unique()
    return f"{capital(joined(map(label, names), 30))} {'were' if len(names) > 1 else 'was'}"


def _analyses(rows: pd.DataFrame) -> str:
    return joined(dict.fromkeys(re.sub(r", pooled over .*", "", name) for name in rows["analysis"]))
