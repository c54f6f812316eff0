"""The short report of a single fit."""

import os

from cogassay.inference.result import Fit, load
from cogassay.modelling.model import Model
from cogassay.report.behaviour import with_flags
from cogassay.report.compared import DEFAULT, Compared
from cogassay.report.document import Report
from cogassay.report.findings import of_formula
from cogassay.report.hypotheses import Examined, hypothesis
from cogassay.report.models import comparison
from cogassay.report.parameters import parameters
from cogassay.report.parts import PARTICIPANTS, Part
from cogassay.report.words import Labels
from cogassay.tasks.description import describe_trials
from cogassay.validation.origin import rows_of


def report_of(fit: Fit | str | os.PathLike[str]) -> Report:
    """A fit's comparison, its best model's parameters, and the tests of any formula."""
    fit = fit if isinstance(fit, Fit) else load(fit)
    model, options, label = fit.model(), fit.provenance["options"], Labels()
    task, quality = model.task.name, fit.tables["quality"]
    people = Part(PARTICIPANTS, "The data", [describe_trials(task, fit.provenance["settings"], quality)])
    compared = Compared(DEFAULT, fit.tables["comparison"], options, fit.notes)
    estimates = {model.name: rows_of(fit, "participants", model)}
    parts = [
        with_flags(people, "quality", quality, task),
        comparison("", task, "Which model explains the choices best?", [compared]),
        parameters(
            "", task, model, rows_of(fit, "population", model), estimates, None, options["baseline"], label
        ),
    ]
    if "tests" in fit.tables:
        parts.append(_tests(fit, model, label))
    return Report(f"A fit of the {task} task", parts, fits={task: fit})


def _tests(fit: Fit, model: Model, label: Labels) -> Part:
    formula = fit.provenance["options"]["formula"]
    tests, effects = (rows_of(fit, name, model) for name in ("tests", "effects"))
    families = "; ".join(filter(None, tests["fdr_family"].unique()))
    if tests["session"].nunique() > 1:
        tests, effects = (
            t.assign(parameter=t["parameter"] + ", session " + t["session"]) for t in (tests, effects)
        )
    findings = of_formula(tests, effects, fit.tables.get("group_means")).assign(route=DEFAULT, population="")
    findings.loc[findings["p_fdr"].isna(), "role"] = "detail"  # outside the family that was asked for
    methods = [
        f"The formula {formula} set the population's means, and its terms were tested there.",
        f"The false discovery rate was controlled within each session and family: {families}.",
    ]
    question = f"Do the parameters of {model.name} depend on {formula.lstrip('~ ')}?"
    return hypothesis(1, question, None, Examined(findings, methods), label)
