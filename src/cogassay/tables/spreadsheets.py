"""Results as CSV that a spreadsheet shows safely, and that reads back exactly."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from cogassay.tables.numbers import PLAIN

# A spreadsheet would run such a cell as a formula. It is written behind one more apostrophe.
FORMULA = re.compile(r"'*\s*[=+\-@]")


def _guarded(cell: Any) -> Any:
    risky = isinstance(cell, str) and FORMULA.match(cell) and not PLAIN.fullmatch(cell)
    return f"'{cell}" if risky else cell


def _guarded_column(column: pd.Series) -> pd.Series:
    if isinstance(column.dtype, pd.StringDtype):  # trials repeat a few labels, so each is looked at once
        return column.map({cell: _guarded(cell) for cell in column.dropna().unique()})
    return pd.Series(map(_guarded, column), dtype=object) if column.dtype.kind in "OU" else column


def unguarded(cell: Any) -> Any:
    return cell[1:] if isinstance(cell, str) and cell.startswith("'") and FORMULA.match(cell) else cell


def csv_text(frame: pd.DataFrame) -> str:
    frame = frame.astype(dict.fromkeys(frame.select_dtypes("float32"), float))  # to read back exactly
    columns = [_guarded_column(column) for _, column in frame.reset_index(drop=True).items()]
    header = [_guarded(name) for name in frame.columns]
    return pd.DataFrame(dict(enumerate(columns))).to_csv(index=False, header=header, lineterminator="\n")


def csv_bytes(frame: pd.DataFrame) -> bytes:
    """Excel needs a byte-order mark to see UTF-8, but it trips simpler readers: add it only if it matters."""
    text = csv_text(frame)
    return text.encode("utf-8" if text.isascii() else "utf-8-sig")


def read_result(path: Path, kinds: Mapping[str, str]) -> pd.DataFrame:
    """A table that was written as above, exactly as it was, given its columns' NumPy kinds."""
    types = {name: float if kind == "f" else str for name, kind in kinds.items() if kind not in "iub"}
    blank = {name: [""] for name, kind in kinds.items() if kind == "f"}
    table = pd.read_csv(
        path, encoding="utf-8-sig", usecols=list(kinds), dtype=types, keep_default_na=False, na_values=blank
    )
    for name in types.keys() - blank:
        table[name] = table[name].map(unguarded)
    return table
