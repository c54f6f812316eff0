"""Files or data frames -> a study's checked trials."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from cogassay.errors import InputError
from cogassay.modelling.settings import Settings
from cogassay.modelling.task import Column, Task
from cogassay.modelling.trials import WHO, Trials
from cogassay.tables.gathering import read_parts, stacked
from cogassay.tables.headers import IDENTITY, Names
from cogassay.tables.identity import check_one_person_each, identifiers, identify
from cogassay.tables.layout import Layout
from cogassay.tables.numbers import as_numbers, as_they_look
from cogassay.tables.ordering import in_order
from cogassay.tables.sources import ORIGIN, Source
from cogassay.tables.values import check_all_are_trials, check_filled, checked_values

TRAINING = Column("training", "note", values=(0, 1), required=False)
EVERY_TASK: Names = {
    **IDENTITY,
    "run": ("run_number", "run_num", "run_nr", "run_no"),
    "block": ("block_number", "block_num", "block_nr", "block_no"),
    "trial": ("trial_number", "trial_num", "trial_nr", "trial_no"),
    "rt": ("response_time", "reaction_time"),
    "training": (),
}


def read_trials(
    task: Task,
    source: Source,
    *,
    columns: Mapping[str, str] | None = None,
    codes: Mapping[str, Mapping[Any, Any]] | None = None,
    constants: Mapping[str, Any] | None = None,
    where: str | Iterable[str] | None = None,
    settings: Mapping[str, Any] | None = None,
    file_column: str | None = None,
) -> Trials:
    """Read, check and order a study's trials. Anything wrong or ambiguous raises InputError.

    Args:
        task: Says which columns are needed.
        source: A file, folder, pattern such as `data/*.csv`, or data frame; or a list of them.
        columns: Our name -> the files' header, as in `{"choice": "deck"}`. An empty header ignores a column.
        codes: Column -> value found -> value meant, as in `{"gamble": {"accept": 1, -1: None}}`.
        constants: Columns that the files leave out, as in `{"sure": 0}`.
        where: Conditions that every kept row meets, as in `["trial_type=choice", "block>0"]`.
        settings: The task's settings, as in `{"unit": 1}`.
        file_column: A column to add, which holds the name of each row's file.
    """
    resolved = Settings.resolve(task.all_settings, settings)
    names = names_of(task)
    layout = Layout.of(names, columns, codes, constants, where, file_column)
    parts = read_parts(source, names, layout)
    for part in parts:
        for name in (column.name for column in task.columns if column.required):
            fix = f"Name it with --column {name}=HEADER or, if it never varies, add --constant {name}=VALUE."
            part.require(name, fix)
    assumed = identify(parts)
    cells, decimal = stacked(parts, names, layout)
    check_one_person_each(cells, assumed, names)

    table = _typed(task, cells, decimal)
    if table["missed"].all():
        raise InputError(
            f"The column {task.response.name} is empty on every row. "
            f"If the responses are in another column, name it with --column {task.response.name}=HEADER."
        )
    check_all_are_trials(table)
    for column in task.columns:
        check_filled(table, column)
    table["scored"] = ~table["missed"] & (resolved.score_training | ~table["training"])
    table = in_order(table, task.countdown)
    if task.amounts and resolved.unit is None:
        resolved = Settings({**resolved, "unit": _unit(task, table)})
    return Trials(task, task.complete(table, resolved), resolved)


def names_of(task: Task) -> Names:
    """Every column that a task's table may have, with its other headers."""
    return {**EVERY_TASK, **{column.name: column.aliases for column in task.columns}}


def _typed(task: Task, cells: pd.DataFrame, decimal: str) -> pd.DataFrame:
    typed: dict[str, Any] = identifiers(cells)
    declared = {column.name: column for column in (TRAINING, *task.columns)}
    for name in cells.columns.drop([*WHO, *ORIGIN]):
        if name in declared:
            typed[name] = checked_values(cells, declared[name], decimal)
        elif name == "rt":  # no model needs it, so a word such as "timeout" is just a gap
            typed[name] = as_numbers(cells[name], decimal)[0]
        else:
            typed[name] = as_they_look(cells[name], decimal)
    typed["training"] = typed.get("training", 0) == 1
    typed["missed"] = typed[task.response.name].isna()
    return pd.DataFrame(typed | {name: cells[name] for name in ORIGIN})


def _unit(task: Task, table: pd.DataFrame) -> float:
    amounts = np.abs(table[[column.name for column in task.amounts if column.name in table]].to_numpy(float))
    amounts = amounts[~np.isnan(amounts)]
    return float(task.unit(amounts)) if amounts.any() else 1.0
