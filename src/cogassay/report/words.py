"""Names and numbers as a reader sees them."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from cogassay import apa

UNBROKEN = "\N{NO-BREAK SPACE}"
VAGUE = re.compile(r"[-\d.]+|\w|yes|no|true|false", re.IGNORECASE)
IDIOMS = {r"^(change|shift)_": r"\1 in ", r"_session(\d+)$": r", session \1", r"^p_([a-z]+)": r"P(\1)"}


@dataclass(frozen=True)
class Labels:
    """Turns the names in a text into the study's own labels, or else into plain words."""

    given: Mapping[str, str] = field(default_factory=dict)

    def __call__(self, text: object) -> str:
        own = [rf"(?<!\w){re.escape(name)}(?!\w)" for name in sorted(self.given, key=len, reverse=True)]
        pattern = "|".join([*filter(None, own), r"\w+"])
        return re.sub(pattern, lambda name: self.given.get(name[0]) or _spaced(name[0]), str(text))


def _spaced(name: str) -> str:
    for pattern, words in IDIOMS.items():
        name = re.sub(pattern, words, name)
    return name.replace("_", " ")


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def session_label(session: str) -> str:
    return f"Session {session}" if session.isdigit() else capital(session)


def group_label(variable: str, level: str) -> str:
    """A level such as 1 or "yes" says nothing without its variable."""
    return f"{variable} {level}" if VAGUE.fullmatch(level) else level


def joined(items: Iterable[object], most: int = 12) -> str:
    """As in "a, b and c"."""
    words = [str(item) for item in items]
    words = words if len(words) <= most else [*words[: most - 1], f"{len(words) - most + 1} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def counted(n: int, noun: str) -> str:
    return f"{n:,} {noun}{'s' * (n != 1)}"


def numbers(values: Iterable[Any], form: str | None = None) -> list[str]:
    return [
        "" if pd.isna(value) else format(value, form).replace("-", "−") if form else apa.number(value)
        for value in values
    ]


def p_values(values: Iterable[Any]) -> list[str]:
    return [
        "" if pd.isna(p) else apa.p_value(p)[2:].removeprefix("= ").replace(" ", UNBROKEN) for p in values
    ]


def intervals(table: pd.DataFrame, estimate: str, lower: str, upper: str) -> list[str]:
    cells = zip(*map(numbers, table.reindex(columns=[estimate, lower, upper]).to_numpy().T), strict=True)
    return [f"{value} [{low},{UNBROKEN}{high}]" if low else value for value, low, high in cells]


def grid(columns: Mapping[str, Iterable[Any]], keys: int = 0) -> pd.DataFrame:
    """A table to show, without empty columns. In its first `keys` columns, a repeated label is left out."""
    table = pd.DataFrame({name: list(cells) for name, cells in columns.items()}).fillna("").astype(str)
    repeated = (table == table.shift()).iloc[:, :keys].cummin(axis=1)
    table.iloc[:, :keys] = table.iloc[:, :keys].mask(repeated, "")
    return table.loc[:, (table != "").any()]


def if_varied(values: pd.Series) -> Sequence[Any]:
    """A column's cells, or empty ones if they would all say the same."""
    return list(values) if values.nunique() > 1 else [""] * len(values)


def means_by(values: pd.DataFrame, rows: Mapping[str, str], column: str) -> pd.DataFrame:
    """M (SD) of `value`, with a column for each level of `column`. `rows` maps headings to columns."""
    cells = values.groupby([*rows.values(), column], sort=False, observed=True)["value"].agg(["mean", "std"])
    text = [f"{m} ({sd})" if sd else m for m, sd in zip(*map(numbers, cells.to_numpy().T), strict=True)]
    index = cells.index.droplevel(column).unique()
    wide = pd.Series(text, cells.index).unstack(column).reindex(index).reset_index()
    labels = {
        heading: if_varied(wide[name]) if at else wide[name]
        for at, (heading, name) in enumerate(rows.items())
    }
    return grid(labels | {f"{level} ": wide[level] for level in values[column].unique()}, len(rows))
