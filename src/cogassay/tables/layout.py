"""The user's account of how their files differ from ours: names, constants, row filters and codes."""

import math
import operator
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from cogassay.errors import InputError, listed, unknown
from cogassay.tables.cells import each, found, text
from cogassay.tables.headers import Names, look_up
from cogassay.tables.numbers import as_numbers, number
from cogassay.tables.sources import ORIGIN, name_rows

COMPARISONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
CONDITION = re.compile(r"([^=!<>]+)(==?|!=|<=?|>=?)([^=<>]*)")


@dataclass(frozen=True)
class Layout:
    columns: Mapping[str, str]
    codes: Mapping[str, Mapping[Any, Any]]
    constants: Mapping[str, Any]
    where: tuple[str, ...]
    file_column: str | None

    @classmethod
    def of(
        cls,
        names: Names,
        columns: Mapping[str, str] | None,
        codes: Mapping[str, Mapping[Any, Any]] | None,
        constants: Mapping[str, Any] | None,
        where: str | Iterable[str] | None,
        file_column: str | None,
    ) -> Layout:
        def ours(name: str) -> str:
            return next(iter(look_up(names, name)), name.strip())

        return cls(
            {ours(name): text(header) for name, header in (columns or {}).items()},
            codes or {},
            {ours(name): value for name, value in (constants or {}).items()},
            (where,) if isinstance(where, str) else tuple(where or ()),
            ours(file_column) if file_column else None,
        )

    def applied(self, table: pd.DataFrame, decimal: str, names: Names) -> pd.DataFrame:
        """The rows that pass the filters, recoded. Filters see the values as the files have them."""
        for condition in self.where:
            name = self._column(table, parts_of(condition)[0], names)
            if not (keep := meets(table, name, condition, decimal)).any():
                holds = listed(found(table[name])) or "nothing"
                raise InputError(f"--where '{condition}' leaves no rows. The column {name} holds: {holds}.")
            table = table[keep]
        for asked, meanings in self.codes.items():
            name = self._column(table, asked, names)
            table = table.assign(**{name: _recoded(table[name], name, meanings)})
        return table

    def _column(self, table: pd.DataFrame, asked: str, names: Names) -> str:
        """A column may be called by our name or by the file's."""
        theirs = {alias: name for name, aliases in names.items() for alias in aliases if name in table}
        theirs |= {header: name for name, header in self.columns.items() if name in table}
        matches = look_up(table.columns, asked) or [theirs[header] for header in look_up(theirs, asked)]
        if not matches:
            raise unknown("column", asked, table.columns.drop(ORIGIN))
        return matches[0]


def parts_of(condition: str) -> tuple[str, str, str]:
    """A condition's column, sign and value."""
    if not (parts := CONDITION.fullmatch(condition)):
        raise InputError(
            f"--where '{condition}' is not a condition. Write a column, then one of = != < <= > >=, "
            'then a value, as in --where "block>0". Repeat --where for more conditions.'
        )
    return parts[1].strip(), parts[2], parts[3]


def meets(table: pd.DataFrame, name: str, condition: str, decimal: str = ".") -> np.ndarray:
    """The rows whose column `name` meets the condition."""
    _, sign, value = parts_of(condition)
    if sign not in COMPARISONS:
        wanted = {_comparable(item.strip().strip("'\""), name) for item in value.split(",")}
        among = each(table[name], lambda cell: _comparable(cell, name, decimal) in wanted, bool)
        return among.to_numpy() != (sign == "!=")
    bound = number(value)
    if bound is None or math.isnan(bound):
        raise InputError(f"--where '{condition}' needs a number after {sign}.")
    values, unreadable = as_numbers(table[name], decimal)
    if unreadable.any():
        rows = f" ({name_rows(table[unreadable])})" if ORIGIN[0] in table else ""
        raise InputError(
            f"--where '{condition}' needs numbers, but {name} holds "
            f"{listed(found(table[name][unreadable]))}{rows}."
        )
    return np.asarray(COMPARISONS[sign](values, bound))


def _comparable(cell: Any, name: str, decimal: str = ".") -> float | str:
    """Equal for +1, 1 and 1.0, and for Accept and accept; but participants 007 and 7 are two people."""
    if name == "participant":
        return text(cell)
    value = number(cell, decimal)
    if value is None:
        return text(cell).casefold()
    return "" if math.isnan(value) else value


def _recoded(column: pd.Series, name: str, meanings: Mapping[Any, Any]) -> pd.Series:
    # A code that is spelt out (none=0) claims only that spelling, and not every empty cell.
    spelt = {text(code): meaning for code, meaning in meanings.items()}
    alike = {
        _comparable(code, name): meaning for code, meaning in spelt.items() if _comparable(code, name) != ""
    }
    if "" in spelt:
        alike[""] = spelt[""]
    return each(column, lambda cell: spelt.get(text(cell), alike.get(_comparable(cell, name), cell)), object)
