"""Checking a task's columns, one at a time."""

import numpy as np
import pandas as pd

from cogassay.errors import InputError, listed
from cogassay.modelling.task import Column
from cogassay.tables.cells import as_text, each, found, text
from cogassay.tables.numbers import EITHER_WAY, as_numbers, spelling
from cogassay.tables.sources import name_rows


def checked_values(table: pd.DataFrame, column: Column, decimal: str) -> pd.Series:
    """The column as floats, or as text if it holds labels. Losses come back negative."""
    cells = table[column.name]
    if column.kind == "label":
        labels = as_text(cells)
        if column.values:
            _refuse(table, column, labels.notna() & ~labels.isin([text(value) for value in column.values]))
        return labels

    values, wrong = as_numbers(cells, decimal)
    if column.values:
        wrong = wrong | ~(np.isnan(values) | np.isin(values, column.values))
    _refuse(table, column, wrong | np.isinf(values))
    if column.kind == "loss":
        if (values > 0).any() and (values < 0).any():
            rarer = min(values > 0, values < 0, key=np.sum)
            raise InputError(
                f"The column {column.name} has both positive and negative amounts: see "
                f"{listed(found(cells[rarer]), 5)} in {name_rows(table[rarer])}. "
                "Write all losses with the same sign."
            )
        values = 0.0 - np.abs(values)
    return pd.Series(values, table.index)


def _refuse(table: pd.DataFrame, column: Column, wrong: np.ndarray | pd.Series) -> None:
    if not wrong.any():
        return
    name, strays, rows = column.name, found(table[column.name][wrong]), name_rows(table[wrong])
    if not column.values and EITHER_WAY.fullmatch(spelling(strays[0])):
        raise InputError(
            f"The column {name} holds {strays[0]} ({rows}), which may be a decimal or a number of thousands. "
            "Save the file with decimal points, commas between cells, and no thousands separators."
        )
    allowed = listed(column.values) if column.values else "numbers"
    holds = found(table[name]) if column.values else strays
    fix = f'Say what the codes mean with --code "{name}:{_example(column, holds, strays)}"'
    if column.role == "response":
        rarest = each(table[name][wrong], text).value_counts(sort=False).idxmin()
        fix += f'; an empty meaning marks a missed trial, as in --code "{name}:{rarest}="'
    raise InputError(
        f"The column {name} must hold {allowed}, but it holds {listed(holds)} (see {rows}). {fix}."
    )


def _example(column: Column, holds: list[str], strays: list[str]) -> str:
    """Counting from 0 has one likely meaning. Other codes are not guessed at."""
    if len(column.values) > 2 and holds == [str(position) for position in range(len(column.values))]:
        return ",".join(f"{code}={value}" for code, value in zip(holds, column.values, strict=True))
    return ",".join(f"{code}=MEANT" for code in (holds if len(holds) <= len(column.values) else strays[:4]))


def check_filled(table: pd.DataFrame, column: Column) -> None:
    """Only the response may be empty, and the outcomes of a missed trial."""
    if not column.required or column.role == "response":
        return
    empty = table[column.name].isna()
    if column.role == "outcome":
        empty &= ~table["missed"]
    if empty.any():
        raise InputError(
            f"The column {column.name} is empty in {name_rows(table[empty])}. If those rows are not trials, "
            f'leave them out with --where "{column.name}!=". If empty means 0, add --code "{column.name}:=0".'
        )


def check_all_are_trials(table: pd.DataFrame) -> None:
    """Instructions, notes and totals have no response, and would otherwise pass for missed trials."""
    missed = table["missed"]
    if not missed.any():
        return
    if {"trial_type", "trial_index"} <= {*table.columns}:  # jsPsych
        answered = found(table["trial_type"][~missed])
        if len(others := table[~table["trial_type"].isin(answered)]):
            raise InputError(
                f"Rows whose trial_type is {listed(found(others['trial_type']))} have no responses "
                f"({name_rows(others)}). Keep only the trials with --where trial_type={','.join(answered)}."
            )
    alone = missed & ~table["participant"].duplicated(keep=False)
    if alone.any():
        name = table["participant"][alone].iloc[0]
        raise InputError(
            f"'{name}' has only one row, with no response ({name_rows(table[alone], 1)}), so it looks like a "
            f'note or a total. Delete the row, or leave it out with --where "participant!={name}".'
        )
