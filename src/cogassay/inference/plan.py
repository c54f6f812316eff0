"""What a fit is asked to do, checked in full and laid out as jobs before any work starts."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from cogassay.errors import InputError, listed, unknown
from cogassay.inference.averaging import RECIPES
from cogassay.inference.hierarchy.design import Design
from cogassay.inference.hierarchy.formula import check_rank, design_of
from cogassay.inference.hierarchy.population import Population
from cogassay.inference.hierarchy.priors import check_priors, priors_of
from cogassay.modelling.changes import AND, EACH, NONE, OR, changed_by, rivals
from cogassay.modelling.model import Model
from cogassay.modelling.sessions import SessionMap, apart, changing
from cogassay.modelling.trials import WHO, Trials
from cogassay.tables import natural_key

METHODS = ("em", "laplace", "mcmc")


@dataclass(frozen=True)
class Options:
    """The options of `fit`. They are plain data, so that a saved fit can carry them."""

    method: str = "em"
    seed: int = 1
    priors: str = "default"
    prior: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    correlated: bool = False
    formula: str | None = None
    formula_for: Sequence[str] = ()
    fdr_over: Sequence[str] = ()
    change: Sequence[str] = ()
    change_form: str = "default"
    baseline: str | None = None
    averaging: str = "default"
    draws: int | None = None
    min_ess: int = 400

    @classmethod
    def of(cls, given: Mapping[str, Any]) -> Options:
        known = [field.name for field in fields(cls)]
        for name in given:
            if name not in known:
                raise unknown("option", name, known)
        return cls(**given)

    def __post_init__(self) -> None:
        for name in ("formula_for", "fdr_over", "change"):
            given = getattr(self, name)
            object.__setattr__(self, name, (given,) if isinstance(given, str) else tuple(given))
        for kind, value, known in [
            ("method", self.method, METHODS),
            ("form of change", self.change_form, RECIPES),
            ("averaging recipe", self.averaging, RECIPES),
        ]:
            if value not in known:
                raise unknown(kind, value, known)
        if self.seed < 0:
            raise InputError(f"The seed must be 0 or more, not {self.seed}.")
        if not 100 <= (self.draws or 100) <= 100_000 or self.draws == 0 or not 10 <= self.min_ess <= 100_000:
            raise InputError(
                "--draws must lie between 100 and 100,000, and --min-ess between 10 and 100,000."
            )
        for given, needs, message in [
            (
                self.draws or self.min_ess != 400,
                self.method == "mcmc",
                "--draws and --min-ess need --method mcmc.",
            ),
            (
                self.formula_for or self.fdr_over,
                self.formula,
                "--formula-for and --fdr-over need a --formula.",
            ),
            (
                self.baseline or self.change_form != "default",
                self.change,
                "--baseline and --change-form need a --change.",
            ),
            (
                self.compares_changes or NONE in self.change,
                len(self.change) == 1,
                f"--change {EACH}, {NONE}, or one with alternatives, "
                "cannot be combined with another --change.",
            ),
        ]:
            if given and not needs:
                raise InputError(message)

    @property
    def compares_changes(self) -> bool:
        return any(change == EACH or OR in change for change in self.change)


class Job(NamedTuple):
    model: Model
    population: Population
    change: str


class Contest(NamedTuple):
    """Jobs on the same choices, whose results can be compared."""

    trials: Trials
    design: Design
    jobs: list[Job]


def plan(
    trials: Trials, models: Sequence[Model], options: Options, participants: pd.DataFrame | None
) -> tuple[list[Contest], list[str]]:
    """The contests, and notes on anyone or anything left out."""
    names = [model.name for model in models]
    if repeated := {name for name in names if names.count(name) > 1}:
        raise InputError(f"Two of the models are called {listed(repeated)}. Give each its own name.")
    for model in models:
        model.check_suits(trials.task, trials.settings)
    check_priors(models, options.priors, options.prior)
    trials, notes = _with_choices(trials)
    sessions = sorted(trials.table["session"].unique(), key=natural_key)
    if options.change:
        scopes = [ordered(sessions, options.baseline)]
        wanted = changed_by(options.change)
        able = having(models, wanted)
        if others := [model.name for model in models if model not in able]:
            notes.append(f"Not fitted, as they lack {listed(sorted(set(wanted)))}: {listed(others)}.")
        models = able
    else:
        scopes = [[session] for session in sessions]

    contests = []
    for scope in scopes:
        within = trials.where(trials.table["session"].isin(scope)) if len(scopes) > 1 else trials
        design, left_out = design_of(options.formula, within, participants)
        if left_out:
            within = within.where(within.table["participant"].isin(design.participants))
        notes += [f"Session {scope[0]}: {note}" if len(scopes) > 1 else note for note in left_out]
        if options.change:
            _check_sessions(within, design, scope)
        jobs = [
            Job(model, Population(layout, design, _applies(layout, options.formula_for)), change)
            for model in models
            for change, layout in _layouts(model, scope, options)
        ]
        contests.append(Contest(within, design, jobs))
    known = dict.fromkeys(c.name for job in contests[0].jobs for c in job.population.layout.coordinates)
    for name in (*options.formula_for, *options.fdr_over):
        if name not in known:
            raise unknown("parameter", name, known)
    return contests, notes


def ordered(sessions: Sequence[str], baseline: str | None) -> list[str]:
    """The sessions with the baseline first. Only numbered ones have an order of their own."""
    if len(sessions) < 2:
        raise InputError(
            "This needs at least two sessions, and the trials have one. "
            "Name the column that holds the visit or "
            "condition with --column session=HEADER, or use --file-column session."
        )
    if baseline is None:
        if len({session.rstrip("0123456789.") for session in sessions}) > 1:
            raise InputError(f"Say which session comes first, with --baseline: one of {listed(sessions)}.")
        return list(sessions)
    if str(baseline) not in sessions:
        raise unknown("session", baseline, sessions)
    return sorted(sessions, key=lambda session: session != str(baseline))


def having(models: Sequence[Model], parameters: Iterable[str]) -> list[Model]:
    """The models that have all these parameters. There must be one."""
    wanted, names = set(parameters), [model.name for model in models]
    known = dict.fromkeys(name for model in models for name in model.parameters)
    if missing := sorted(wanted - set(known)):
        raise unknown(f"parameter of {listed(names, 3)} called", missing[0], known)
    if able := [model for model in models if wanted <= set(model.parameters)]:
        return able
    raise InputError(f"None of the models {listed(names)} has all of {listed(sorted(wanted))}.")


def _with_choices(trials: Trials) -> tuple[Trials, list[str]]:
    """Without the sessions that hold no scored choice, as nothing can be estimated from them."""
    some = trials.table.groupby(WHO, sort=False)["scored"].transform("any")
    if not some.any():
        raise InputError("There is no choice to score: every trial is missed, or is training.")
    if some.all():
        return trials, []
    empty = [f"{p} (session {s})" for p, s in trials.table.loc[~some, WHO].drop_duplicates().to_numpy()]
    return trials.where(some), [f"Not fitted, as they made no choice that is scored: {listed(empty, 50)}."]


def _check_sessions(trials: Trials, design: Design, sessions: Sequence[str]) -> None:
    matrix = pd.DataFrame(design.matrix, design.participants, design.terms)
    did = trials.table.groupby("session")["participant"].unique()
    for session in sessions:
        if not set(did.get(session, [])) & set(did.get(sessions[0], [])):
            raise InputError(
                f"Nobody did both session {sessions[0]} and session {session}. Do identifiers match?"
            )
        if design.formula:
            check_rank(matrix.loc[list(did[session])], f" in session {session}")


def _layouts(model: Model, sessions: Sequence[str], options: Options) -> list[tuple[str, SessionMap]]:
    priors = priors_of(model, options.priors, options.prior)

    def changed(*changes: str) -> SessionMap:
        if changes == (NONE,):  # without shifts too, as they are changes
            return changing(priors, sessions, [], published=True)
        return changing(priors, sessions, changes, options.change_form == "published")

    if options.compares_changes:
        layouts = {change: changed(change) for change in rivals(options.change, priors)}
    else:
        layouts = {
            AND.join(options.change): changed(*options.change) if options.change else apart(priors, sessions)
        }
    if options.method == "laplace" and any(layout.shifts for layout in layouts.values()):
        raise InputError(
            "--method laplace fits only the published change models: add --change-form published."
        )
    return [
        (change, layout.all_correlated() if options.correlated else layout)
        for change, layout in layouts.items()
    ]


def _applies(layout: SessionMap, chosen: Sequence[str]) -> np.ndarray | None:
    return np.array([coordinate.name in chosen for coordinate in layout.coordinates]) if chosen else None
