"""The short report of a single fit."""

import os

from cogassay.inference.result import Fit, load
from cogassay.report.behaviour import with_flags
from cogassay.report.document import Report
from cogassay.report.findings import of_formula
from cogassay.report.hypotheses import Examined, hypothesis
from cogassay.report.models import DEFAULT, Compared, comparison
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
        parameters("", task, model, rows_of(fit, "population", model), estimates, None, label),
    ]
    if "tests" in fit.tables:
        tests, effects = (rows_of(fit, name, model) for name in ("tests", "effects"))
        if tests["session"].nunique() > 1:
            tests, effects = (
                t.assign(parameter=t["parameter"] + "_session" + t["session"]) for t in (tests, effects)
            )
        findings = of_formula(tests, effects).assign(route=DEFAULT, population="")
        method = (
            f"The formula {options['formula']} set the population's means, and its terms were tested there."
        )
        question = f"Do the parameters of {model.name} depend on {options['formula'].lstrip('~ ')}?"
        parts.append(hypothesis(1, question, None, Examined(findings, [method]), label))
    return Report(f"A fit of the {task} task", parts, fits={task: fit})
