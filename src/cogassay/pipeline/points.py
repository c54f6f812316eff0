"""The individual data behind a hypothesis, laid out for its figure."""

from itertools import product

import pandas as pd

from cogassay.pipeline.asking import Asked
from cogassay.pipeline.classical import EVERYBODY, in_long_form
from cogassay.report.behaviour import NO_GROUP
from cogassay.report.hypotheses import Examined
from cogassay.report.words import session_label
from cogassay.study.hypotheses import Change, Correlation, Groups, Mediation, Regression, Repeated


def add_points(result: Examined, asked: Asked, values: pd.DataFrame, group: str | None) -> None:
    """`values` has every variable of the hypothesis, with estimates for the fitted ones."""
    question, centres = asked.question, result.centres
    by = getattr(question, "by", group)
    values = values.sort_values(by, kind="stable") if by else values
    values = values.dropna(subset=by) if by in asked.others else values  # as the test does
    series = values[by].astype(object).fillna(NO_GROUP) if by else pd.Series(EVERYBODY, values.index)
    result.estimated, result.centres = bool(asked.fitted), None
    match question:
        case Groups() | Change():
            panels = [
                {"panel": name, "x": series, "series": series, "value": values[name]}
                for name in asked.outcomes
            ]
            result.groups = pd.concat(map(pd.DataFrame, panels)).dropna()
            if centres is not None:
                result.centres = centres.assign(
                    panel=centres["parameter"], x=centres["group"], series=centres["group"]
                )
        case Repeated():
            long = in_long_form(values, question, asked.cells)
            condition, session = (long[name].astype(str) for name in (question.factor, "session"))
            panel, x = (condition, session.map(session_label)) if session.nunique() > 1 else ("", condition)
            lines = long[by].astype(str) if by else EVERYBODY
            result.groups = pd.DataFrame(
                {"panel": panel, "x": x, "series": lines, "value": long[question.outcome]}
            )
            result.measure = question.outcome
        case Correlation() | Regression():
            named = question.predictors if isinstance(question, Correlation) else asked.others
            numeric = [name for name in named if pd.api.types.is_numeric_dtype(values[name])]
            pairs = [
                pd.DataFrame({"outcome": y, "predictor": x, "x": values[x], "y": values[y], "series": series})
                for y, x in product(
                    asked.outcomes, [name for name in numeric if name in asked.fitted] or numeric
                )
            ]
            result.pairs = pd.concat(pairs).dropna() if pairs else None
        case Mediation():
            result.paths = question.treatment, question.mediator, question.outcome
