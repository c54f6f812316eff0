"""Where simulated participants come from: a task's typical values and design, or a saved fit."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from cogassay.errors import InputError, listed, unknown
from cogassay.inference.fitting import chosen_models
from cogassay.inference.hierarchy.priors import priors_of
from cogassay.inference.result import Fit, load
from cogassay.modelling.model import Model
from cogassay.modelling.replay import why_not_replayable
from cogassay.modelling.settings import Settings
from cogassay.modelling.simulation import typical_population
from cogassay.modelling.task import Task
from cogassay.modelling.trials import Trials
from cogassay.tables import natural_key
from cogassay.tasks.catalogue import get_task, task_names
from cogassay.tasks.simulate import simulate
from cogassay.validation.truths import PILOT, Origin, Truth

type TaskOrFit = str | os.PathLike[str] | Task | Fit
type Models = str | Model | Sequence[str | Model] | None
KEPT_OPTIONS = ("priors", "prior", "correlated")
ORDER = ("run", "block", "trial", "training", "missed", "scored")


def origin_of(
    source: TaskOrFit,
    models: Models,
    settings: Mapping[str, Any] | None,
    session: str | None,
    *,
    one_model: bool = False,
    own_schedule: bool = True,
) -> Origin:
    """With `one_model`, a fit's best is the default. Without `own_schedule`, only its population is used."""
    if isinstance(source, os.PathLike) or (
        isinstance(source, str) and source not in task_names() and Path(source).is_dir()
    ):
        source = load(source)
    if isinstance(source, Fit):
        chosen = fitted_models(source, models or (source.best if one_model else None))
        return _of_fit(source, chosen, settings or {}, session, own_schedule)
    if session is not None:
        raise InputError("--session picks a session of a saved fit, so give the fit's folder, not a task.")
    if isinstance(source, str) and ".py" not in source and source not in task_names():
        raise InputError(f"{unknown('task', source, task_names())} Or give the folder of a saved fit.")
    task = get_task(source)
    given = Settings.resolve(task.all_settings, settings)
    chosen = chosen_models(Trials(task, pd.DataFrame(), given), models)
    if one_model and len(chosen) > 1:
        raise InputError(f"Name one model with --model: {', '.join(model.name for model in chosen)}.")
    truths = {}
    for model in chosen:
        model.check_suits(task, given)
        mean, sd = typical_population(model)
        truths[model.name] = Truth(model, model.parameters, mean, np.diag(sd**2))
    if len(truths) < len(chosen):
        raise InputError("Two of the models have the same name. Give each its own.")
    return Origin(truths, _with_unit(chosen[0], given), "typical values, on the task's design")


def on_its_design(task: Task) -> bool:
    """Whether the design stands in for a study's schedule, as a researcher's task may lack a `replay`."""
    return task.replay is None and task.design is not None


def fitted_models(fit: Fit, models: Models) -> list[Model]:
    named = [models] if isinstance(models, str | Model) else models or fit.provenance["models"]
    return [fit.model(name) for name in dict.fromkeys(m if isinstance(m, str) else m.name for m in named)]


def rows_of(fit: Fit, table: str, model: Model) -> pd.DataFrame:
    """A model's rows of one of a fit's tables. Of several changes between sessions, the best one's."""
    rows, compared = (
        fit.tables[name].loc[lambda t: t["model"] == model.name] for name in (table, "comparison")
    )
    return (
        rows[rows["change"] == compared.at[compared["ibic"].idxmin(), "change"]] if "change" in rows else rows
    )


def _with_unit(model: Model, settings: Settings) -> Settings:
    """One unit serves every simulated study, so that truths and estimates share a scale."""
    if not model.task.amounts or settings.unit:
        return settings
    return simulate(model.task, model, PILOT, settings=settings).trials.settings


def _of_fit(
    fit: Fit, models: Sequence[Model], settings: Mapping[str, Any], session: str | None, own_schedule: bool
) -> Origin:
    trials, options = fit.trials, {name: fit.provenance["options"][name] for name in KEPT_OPTIONS}
    population = rows_of(fit, "population", models[0])
    levels = population[population["parameter"].isin(list(models[0].parameters))]
    sessions = sorted(levels["session"].unique(), key=natural_key)
    session = sessions[0] if session is None else str(session)
    if session not in sessions:
        raise InputError(
            f"This fit has a population for session {listed(sessions)}, and none for '{session}'."
        )
    truths = {model.name: _fitted_truth(fit, model, session, options) for model in models}
    options["prior"] = {n: p for n, p in options["prior"].items() if any(n in m.parameters for m in models)}
    about = "the fitted population" + f" of session {session}" * (trials.table["session"].nunique() > 1)
    if not own_schedule or on_its_design(trials.task):
        kept = {name: value for name, value in trials.settings.items() if name != "unit"}
        given = Settings.resolve(trials.task.all_settings, {**kept, **settings})
        return Origin(truths, _with_unit(models[0], given), f"{about}, on the task's design", None, options)
    if settings:
        raise InputError("A saved fit brings its own settings, so leave out --set.")
    fitted = rows_of(fit, "participants", models[0]).loc[lambda t: t["session"] == session, "participant"]
    schedule = trials.where((trials.table["session"] == session) & trials.table["participant"].isin(fitted))
    if reason := why_not_replayable(schedule):
        either = " A `design` would do instead." * (trials.task.replay is None)
        raise InputError(f"This study's own schedule cannot be simulated. {reason}{either}")
    return Origin(
        truths, trials.settings, f"{about}, on the study's own schedule", _unnamed(schedule), options
    )


def _fitted_truth(fit: Fit, model: Model, session: str, options: Mapping[str, Any]) -> Truth:
    rows, names = rows_of(fit, "population", model), list(model.parameters)
    value = rows[rows["session"] == session].set_index(["term", "parameter"])["estimate"].to_dict()
    mean, sd = (np.array([value[term, name] for name in names]) for term in ("mean", "sd"))
    lower = np.array(
        [
            [
                value.get((f"correlation[{b}]", a), value.get((f"correlation[{b}, session {session}]", a), 0))
                for b in names
            ]
            for a in names
        ]
    )
    covariance = (np.eye(len(names)) + lower + lower.T) * np.outer(sd, sd)
    return Truth(model, priors_of(model, options["priors"], options["prior"]), mean, covariance)


def _unnamed(trials: Trials) -> Trials:
    """Only what simulation needs, with numbers in place of identifiers, as this may travel to a cluster."""
    needed = {*ORDER, *(column.name for column in trials.task.columns)}
    table = trials.table[[name for name in trials.table if name in needed]]
    numbers = pd.Series(pd.factorize(trials.table["participant"])[0] + 1, table.index)
    return replace(trials, table=table.assign(participant=numbers.astype(str), session="1"))
