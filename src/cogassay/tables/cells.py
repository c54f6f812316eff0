"""Cells as text. Work is done once for each distinct value of a column, which keeps long tables quick."""

import re
from collections.abc import Callable, Collection
from typing import Any

import numpy as np
import pandas as pd

NO_VALUE = frozenset({"", "na", "n/a", "#n/a", "<na>", "nan", "null", "#null!", "undefined"})


def distinct(column: pd.Series) -> tuple[np.ndarray, list[Any]]:
    """Each row's position among the distinct values, and those values. The last, None, is for empty rows."""
    try:
        positions, values = pd.factorize(column)
    except TypeError, NotImplementedError:  # cells that hold lists
        positions, values = pd.factorize(column.map(str, na_action="ignore"))
    return positions, [*values.tolist(), None]


def each(column: pd.Series, function: Callable[[Any], Any], dtype: Any = None) -> pd.Series:
    """`function` of every cell. An empty cell is passed as None."""
    positions, values = distinct(column)
    results = pd.Series([function(value) for value in values], dtype=dtype)
    return pd.Series(results.array.take(positions), column.index, results.dtype)


def text(cell: Any) -> str:
    """What a person would have typed: a spreadsheet stores 7 as 7.0."""
    if isinstance(cell, str):
        return cell.strip()
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    return "" if cell is None or cell is pd.NA or cell != cell else str(cell)


def as_text(column: pd.Series, no_value: Collection[str] = NO_VALUE) -> pd.Series:
    return each(column, lambda cell: None if (word := text(cell)).lower() in no_value else word)


def as_identifiers(column: pd.Series) -> pd.Series:
    """Text in which only an empty cell is missing, as NA may be someone's initials."""
    return as_text(column, no_value={""})


def natural_key(name: object) -> tuple[list[Any], str]:
    """A sort key that puts p2 before p10, and still tells 007 from 7."""
    parts = re.split(r"(\d{1,50})", str(name).casefold())
    return [int(part) if position % 2 else part for position, part in enumerate(parts)], str(name)


def natural_ranks(column: pd.Series) -> np.ndarray:
    positions, values = distinct(column)
    ranks = {value: rank for rank, value in enumerate(sorted(values, key=natural_key))}
    return np.array([ranks[value] for value in values])[positions]


def found(column: pd.Series) -> list[str]:
    """A column's values, for a message."""
    return sorted({text(value) for value in distinct(column)[1]} - {""}, key=natural_key)
