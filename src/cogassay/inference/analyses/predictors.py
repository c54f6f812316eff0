"""A fitted parameter as a predictor or mediator, by plausible values."""

from typing import Any

import pandas as pd

from cogassay import stats
from cogassay.errors import InputError, listed, unknown
from cogassay.inference.analyses.analysis import Analysis
from cogassay.inference.analyses.plausible import PlausibleValues, terms_to_draw_with
from cogassay.inference.hierarchy.formula import column_of
from cogassay.modelling.model import Model
from cogassay.modelling.trials import Trials
from cogassay.stats.columns import Names, names
from cogassay.stats.formula import parse

RESAMPLES = 10_000


def mediate(
    trials: Trials,
    model: str | Model,
    treatment: str,
    mediator: str,
    outcome: str,
    *,
    covariates: Names = (),
    resamples: int = RESAMPLES,
    **keywords: Any,
) -> Analysis:
    """Does the treatment reach the outcome through `mediator`, a parameter or a change? See `paths`.

    The other keywords are those of `regress`.
    """
    study, covariates = PlausibleValues(trials, model, **keywords), names(covariates)
    if mediator not in study.fitted:
        raise unknown("parameter", mediator, study.fitted)
    if both := study.fitted.keys() & {treatment, outcome, *covariates}:
        raise InputError(f"Only the mediator can be a fitted parameter, not {listed(both)}.")
    variables = [column_of(treatment), mediator, outcome]
    each = max(resamples // study.imputations, 100)

    def analysis(table: pd.DataFrame, seed: int) -> stats.Result:
        return stats.mediation(
            table,
            *variables,
            covariates=list(map(column_of, covariates)),
            resamples=each,
            seed=seed,
            robust=True,
        )

    return study.run("mediation", "paths", analysis, [mediator], [treatment, outcome, *covariates])


def regress(trials: Trials, model: str | Model, formula: str, **keywords: Any) -> Analysis:
    """Regress on parameters or changes, as in "phq9 ~ loss_aversion + age". See `coefficients`.

    Keywords: `participants`, `session` (where there are several), `imputations`, and the options of `fit`.
    """
    study = PlausibleValues(trials, model, **keywords)
    known = dict.fromkeys([*study.fitted, *([] if study.people is None else study.people), *trials.table])
    parsed = parse(formula, pd.DataFrame(columns=list(known)))
    for name in (parsed.outcome, *parsed.factors, *parsed.others):
        if name not in known:
            raise unknown("column or parameter", name, known)
    if parsed.outcome in study.fitted:
        raise InputError(f"To explain {parsed.outcome} itself, use fit with --formula.")
    if not (wanted := [name for name in parsed.others if name in study.fitted]):
        raise InputError(f"The formula's predictors name no fitted parameter: {listed(study.fitted, 30)}.")

    return study.run(
        "regression",
        "coefficients",
        lambda table, _: stats.regression(table, formula, robust=True),
        wanted,
        terms_to_draw_with(parsed, wanted),
    )
