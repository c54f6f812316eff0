"""A hypothesis with its names looked up: who is in it, and which of its variables come from a model."""

import re
from dataclasses import dataclass, field

import pandas as pd

from cogassay import stats
from cogassay.errors import InputError, listed, unknown
from cogassay.modelling.changes import CHANGE, parameters_in
from cogassay.modelling.model import Model
from cogassay.pipeline.classical import Cells
from cogassay.pipeline.fits import Fits
from cogassay.pipeline.routes import Route
from cogassay.pipeline.variables import among, as_groups, of_session, require
from cogassay.stats.formula import parse
from cogassay.study.hypotheses import Change, Correlation, Groups, Hypothesis, Mediation, Regression, Repeated


@dataclass
class Asked:
    question: Hypothesis
    people: pd.DataFrame  # with the task's summaries
    outcomes: list[str]
    others: list[str]  # every other variable that it uses
    fitted: list[str]  # those of either that are parameters, changes, or derived from them
    cells: Cells
    notes: list[str] = field(default_factory=list)
    task: str | None = None

    @property
    def measured(self) -> list[str]:
        return [name for name in dict.fromkeys([*self.outcomes, *self.others]) if name not in self.fitted]


@dataclass
class Modelled:
    """Where a hypothesis's parameters come from."""

    model: Model
    routes: list[Route]
    sessions: list[str]  # that of the parameters' levels, then any that changes run to from there


def asked_of(question: Hypothesis, fits: Fits) -> Asked:
    data = fits.data
    task = question.task or (next(iter(data.study.tasks)) if len(data.study.tasks) == 1 else None)
    if question.task and task not in data.trials:
        raise unknown("task with trials", task, data.trials)
    task = task if task in data.trials else None
    people = data.with_scores[task] if task else data.people
    sessions, parameters = data.sessions(task) if task else [], _parameters(fits, task)
    if "by" in type(question).model_fields:
        question = _with_groups(question, people, data.study.participants.group)
    cells = _cells(question, people, sessions)
    outcomes, others = _names(question, people, parameters, cells)
    if not outcomes:
        if not task:
            raise InputError("Name the outcomes, or the task whose parameters are meant.")
        outcomes = list(fits.model(task, named=question.model).parameters)
    fitted = _fitted([*outcomes, *others], people, parameters, unnamed=not task and bool(data.trials))

    notes = []
    # A change runs from the baseline, so what adjusts or explains it is not taken from its end.
    if question.session and not any(name.startswith(CHANGE) for name in fitted):
        own = _of_session(people, question.session)
        if moved := [name for name in [*outcomes, *others] if name in own]:
            notes.append(f"The values of session {question.session} were used for {listed(moved, 30)}.")
        elif not fitted and not any(of_session(n, question.session) in people for n in [*outcomes, *others]):
            raise InputError(f"There is no session '{question.session}' of {listed([*outcomes, *others])}.")
        people = people.assign(**own)
    people = among(people, question.where)
    if by := getattr(question, "by", None):
        people = people.assign(**{by: as_groups(people[by])})
    asked = Asked(question, people, outcomes, others, fitted, cells, notes, task)
    _check_places(asked)
    for name in outcomes if isinstance(question, Change) else ():
        by_session = people.filter(regex=rf"^{re.escape(name)}_session\d+$")
        if name in data.study.questionnaires or (by_session.nunique(axis=1) > 1).any():
            raise InputError(
                f"{name} is a level, not a change. Make one under [variables], as in "
                f'{name}_change = "{name}_session2 - {name}_session1", and name that.'
            )
    if question.outliers:
        _remove_outliers(asked, question.outliers)
    return asked


def modelled(asked: Asked, fits: Fits) -> Modelled:
    question, task = asked.question, str(asked.task)
    derived, sessions = fits.data.study.tasks[task].derived, fits.data.sessions(task)
    needed = [
        one for name in asked.fitted for one in (fits.needed_by(task, name) if name in derived else [name])
    ]
    default, *published = fits.routes(task)
    own = {key: value for key in ("method", "tolerance") if (value := getattr(question, key))}
    routes = [default._replace(recipe=default.recipe.model_copy(update=own)), *published]
    model = fits.model(task, needed, question.model)
    if question.session not in (None, *sessions):
        raise unknown("session", question.session, sessions)
    if not any(name.startswith(CHANGE) for name in asked.fitted):
        return Modelled(model, routes, [question.session or sessions[0]])
    later = [session for session in sessions[1:] if question.session in (None, session)]
    if len(later) != 1:
        choice = (
            f"Choose it with the key session: {listed(sessions[1:])}."
            if sessions[1:]
            else "The task has none."
        )
        raise InputError(f"A change runs from session {sessions[0]} to one later session. {choice}")
    return Modelled(model, routes, [sessions[0], *later])


def _parameters(fits: Fits, task: str | None) -> list[str]:
    if not task:
        return []
    own = (name for model in fits.routes(task)[0].models for name in model.parameters)
    return list(dict.fromkeys([*own, *fits.data.study.tasks[task].derived]))


def _with_groups(question: Hypothesis, people: pd.DataFrame, default: str | None) -> Hypothesis:
    if by := getattr(question, "by", None) or default:
        require(people, [by])
    elif isinstance(question, Groups):
        raise InputError('Name the variable that forms the groups, as in by = "group".')
    return question.model_copy(update={"by": by})


def _fitted(names: list[str], people: pd.DataFrame, parameters: list[str], unnamed: bool) -> list[str]:
    """The names that come from a model. `unnamed` says that the study has tasks, but none was chosen."""
    fitted = [name for name in dict.fromkeys(names) if name in parameters or name not in people]
    for name in fitted:
        if name in people:
            raise InputError(f"{name} is both a variable and a parameter. Rename the variable.")
        is_change = name.startswith(CHANGE) and set() < parameters_in(name) <= {*parameters}
        if name not in parameters and not is_change:
            hint = " To use a task's parameters or scores, name it with the key task." * unnamed
            raise InputError(f"{unknown('variable or parameter', name, [*parameters, *people])}{hint}")
    return fitted


def _of_session(people: pd.DataFrame, session: str) -> dict[str, pd.Series]:
    """The variables with values of their own in a session. One such as age may be given only once."""
    there = {name: people[own] for name in people if (own := of_session(name, session)) in people}
    return {
        name: values
        for name, values in there.items()
        if people[name].dtype != "category" and (values.notna() & (values != people[name])).any()
    }


def _remove_outliers(asked: Asked, sds: float) -> None:
    people = asked.people
    numeric = [
        n for n in asked.measured if pd.api.types.is_numeric_dtype(people[n]) and people[n].nunique() > 2
    ]
    if not numeric:
        raise InputError("Outliers are found in measured variables, and this hypothesis has none.")
    found = stats.remove_outliers(people, numeric, sds=sds, side=asked.question.outliers_side)
    asked.people = among(found.kept, [])
    asked.notes.append(found.sentence.replace(" rows ", " participants "))


def _cells(question: Hypothesis, people: pd.DataFrame, of_task: list[str]) -> Cells:
    if not isinstance(question, Repeated):
        return {}
    sessions = [] if question.session else question.sessions or of_task
    cells = {(level, s): of_session(name, s) for s in sessions for level, name in question.measures.items()}
    if question.sessions or (cells and all(name in people for name in cells.values())):
        return cells
    return {(level, question.session or ""): name for level, name in question.measures.items()}


def _names(
    question: Hypothesis, people: pd.DataFrame, parameters: list[str], cells: Cells
) -> tuple[list[str], list[str]]:
    """The outcomes, and the other variables."""
    by = [name] if (name := getattr(question, "by", None)) else []
    match question:
        case Groups():
            return list(question.outcomes), [*by, *question.covariates]
        case Change():
            return list(question.outcomes), by
        case Correlation():
            return list(question.outcomes), [*question.predictors, *question.covariates]
        case Mediation():
            return [question.outcome], [question.treatment, question.mediator, *question.covariates]
        case Regression():
            coupled = [f"{CHANGE}{a}{sign}{b}" for a in parameters for b in parameters for sign in "+-"]
            formula = parse(question.formula, pd.DataFrame(columns=list(dict.fromkeys([*people, *coupled]))))
            return [formula.outcome], [*formula.factors, *formula.others]
    return list(cells.values()), by


def _check_places(asked: Asked) -> None:
    """A fitted parameter is either explained by measured variables, or explains one."""
    question, explained = asked.question, [name for name in asked.outcomes if name in asked.fitted]
    explaining = [name for name in asked.others if name in asked.fitted]
    allowed = {
        "regression": [] if explained else explaining,
        "mediation": [getattr(question, "mediator", "")],
    }
    if misplaced := [name for name in explaining if name not in allowed.get(question.test, [])]:
        raise InputError(
            f"{listed(misplaced)} is fitted, so it cannot stand there. A parameter can be an outcome, a "
            "mediator, or a predictor in the regression of a measured variable."
        )
    if explained and isinstance(question, Mediation | Repeated):
        raise InputError(f"{listed(explained)} is fitted. This test needs a measured outcome.")
    if isinstance(question, Change) and (levels := [n for n in explained if not n.startswith(CHANGE)]):
        raise InputError(f"{levels[0]} is a level, not a change. Write {CHANGE}{levels[0]}.")
