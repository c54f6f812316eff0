"""A task: the table that records it, its settings, and the design that runs it."""

from collections.abc import Callable, Generator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pandas as pd

from cogassay.modelling.settings import SCORE_TRAINING, UNIT, Setting, Settings


@dataclass(frozen=True)
class Column:
    """One column of a task's table.

    A model's `policy` sees the `offer` columns, and its `learn` the `outcome` columns too. It never sees
    a `note`. An `amount` is divided by the setting `unit` first, and a `loss` is also made negative.
    """

    name: str
    role: Literal["offer", "response", "outcome", "note"]
    kind: Literal["number", "amount", "loss", "label"] = "number"
    values: tuple[Any, ...] = ()  # the only values allowed; for the response, its options in order
    required: bool = True
    aliases: tuple[str, ...] = ()  # names that other toolboxes give it
    about: str = ""


@dataclass(frozen=True)
class Step:
    """One choice put to `n` participants at once. Values are table columns, in the table's own units."""

    shown: Mapping[str, Any]  # known before the choice: a scalar, or an array (n,)
    outcomes: Mapping[str, Any] = field(default_factory=dict)  # what each option would give: (n, options)
    staging: Mapping[str, Any] = field(default_factory=dict)  # for a screen only; it is in no table


# Called with (settings, n, rng, session). It yields each step and is sent the chosen options' positions
# (n,), counted from 0, with -1 for a missed trial. Sessions count from 1.
Design = Callable[[Settings, int, np.random.Generator, int], Generator[Step, np.ndarray]]
TableFunction = Callable[[pd.DataFrame, Settings], Any]
# A real study's own schedule, as a design. It is called with (table, settings, rows, rng), where `rows`
# (steps, n) is the row that each of n agents stands at. Its steps show only the offers that depend on earlier
# choices. It raises InputError, with the reason, if the schedule cannot be had.
Replay = Callable[[pd.DataFrame, Settings, np.ndarray, np.random.Generator], Generator[Step, np.ndarray]]


@dataclass(frozen=True)
class Curve:
    """The share of choices of some kind, at each of several levels. Arrays have an entry for each row."""

    name: str
    along: str  # what the levels are
    levels: Sequence[Any]  # numbers or words; they must not depend on the choices
    level: np.ndarray  # the row's position in `levels`
    among: np.ndarray  # whether the row belongs to the curve
    counted: np.ndarray  # (rows, options) or (options,): which options are of the kind counted


@dataclass(frozen=True)
class Signature:
    """The behaviour that a model of the task should reproduce."""

    measure: str  # what the curves show
    curves: Callable[[pd.DataFrame, Settings], Sequence[Curve]]


@dataclass(frozen=True)
class Screen:
    """How a person plays the task in a browser."""

    folder: Path  # holds screen.js, screen.css and wording.toml
    script: Callable[..., Generator[Any, Any, str | None]]  # a `Sitting` -> its scenes, one by one
    settings: tuple[Setting, ...] = ()


@dataclass(frozen=True, eq=False)
class Task:
    """What the rest of the package needs to know about a task. Only a name and columns are required."""

    name: str
    columns: tuple[Column, ...]
    about: str = ""
    settings: tuple[Setting, ...] = ()
    design: Design | None = None
    # A column whose values are learned about separately, each from the model's starting values.
    learned_apart: str | None = None
    # For trials of several rows: the column that falls from one row of a trial to the next.
    countdown: str | None = None
    # The default `unit`, from the absolute values of all amounts in a study.
    unit: Callable[[np.ndarray], float] = lambda amounts: float(np.median(amounts[amounts > 0]))
    # The whole ordered table -> the same rows, with derived columns. It raises InputError for what the
    # columns alone cannot rule out, and may clear `scored`.
    complete: TableFunction = lambda table, settings: table
    # The whole table -> a frame of model-free summaries, indexed by participant and session.
    summarise: TableFunction | None = None
    # The whole table -> a frame of task-specific quality flags (booleans), indexed likewise.
    flag: TableFunction | None = None
    signature: Signature | None = None
    replay: Replay | None = None
    # The settings that make the design a given number of trials long.
    with_trials: Callable[[Settings, int], Mapping[str, Any]] = lambda settings, trials: {"trials": trials}
    screen: Screen | None = None

    @property
    def response(self) -> Column:
        return next(column for column in self.columns if column.role == "response")

    @property
    def amounts(self) -> tuple[Column, ...]:
        """The columns that `unit` divides."""
        return tuple(c for c in self.columns if c.kind in ("amount", "loss") and c.role != "note")

    @property
    def all_settings(self) -> tuple[Setting, ...]:
        """Those that every task has, the task's own, and its screen's."""
        for_screen = self.screen.settings if self.screen else ()
        return (*([UNIT] if self.amounts else []), SCORE_TRAINING, *self.settings, *for_screen)
