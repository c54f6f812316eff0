"""One file -> its cells under its headers, indexed by the row numbers that a spreadsheet would show."""

import csv
import io
import json
import re
from collections.abc import Collection, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow
import pyarrow.parquet
import python_calamine

from cogassay.errors import InputError, listed
from cogassay.tables.cells import each, text
from cogassay.tables.headers import header_key
from cogassay.tables.numbers import number
from cogassay.tables.sources import WORKBOOKS, check_size
from cogassay.tables.spreadsheets import unguarded

TOP_ROWS = 50  # how far down a header may be
DAMAGED = (
    ValueError,
    csv.Error,
    RecursionError,
    pyarrow.ArrowException,
    python_calamine.CalamineError,
)


def read_file(path: Path, expected: Collection[str]) -> tuple[pd.DataFrame, str]:
    """The cells, and the decimal mark usual in such a file. `expected` header keys pick out the header."""
    suffix = path.suffix.lower()
    try:
        if suffix in WORKBOOKS:
            return _workbook(path, expected), "."
        if suffix in (".sav", ".zsav"):
            return _spss(path), "."
        if suffix == ".parquet":
            check_size(pyarrow.parquet.read_metadata(path).num_rows)
            return numbered(pd.read_parquet(path)), "."
        content = _decode(path.read_bytes())
        if re.match(r'\s*(\[\s*)?\{\s*"', content) or suffix in (".json", ".jsonl"):
            return _records(content), "."
        return _delimited(content, expected)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    except (OSError, *DAMAGED) as error:
        reason = str(getattr(error, "strerror", None) or error).strip().rstrip(".")
        raise InputError(f"{path} cannot be read: {reason}. Check that it opens as a table.") from None


def numbered(frame: pd.DataFrame, first: int = 1) -> pd.DataFrame:
    """The frame with row numbers for its index. A named index becomes columns."""
    levels = [name for name in frame.index.names if name is not None and name not in frame]
    frame = frame.reset_index(levels) if levels else frame
    return frame.set_axis(pd.RangeIndex(first, first + len(frame)))


def _decode(data: bytes) -> str:
    if data.isascii():
        content = data.decode()
    else:
        from bs4.dammit import UnicodeDammit  # slow to import

        # A byte-order mark decides, or else the first encoding that fits. Guessing garbles short files.
        content = UnicodeDammit(data, user_encodings=["utf-8", "cp1252", "latin-1"]).unicode_markup or ""
    if "\0" in content:
        raise InputError("This is not a table in a known format. Save it as CSV UTF-8 or as .xlsx.")
    return content


def _header(rows: Sequence[Sequence[Any]], expected: Collection[str]) -> tuple[int, int, int]:
    """The likeliest header row: how many expected names it has, how many words, and its position."""
    scores = [
        (len({header_key(cell) for cell in row} & {*expected}), sum(number(cell) is None for cell in row), at)
        for at, row in enumerate(rows[:TOP_ROWS])
    ]
    return max(scores, key=lambda score: score[:2], default=(0, 0, 0))


def _spss(path: Path) -> pd.DataFrame:
    import pyreadstat  # slow to import

    try:
        check_size(pyreadstat.read_sav(str(path), metadataonly=True)[1].number_rows or 0)
        return numbered(pyreadstat.read_sav(str(path))[0])
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError) as error:
        raise ValueError(error) from None


def _workbook(path: Path, expected: Collection[str]) -> pd.DataFrame:
    with python_calamine.CalamineWorkbook.from_path(str(path)) as book:
        sheets = {
            name: book.get_sheet_by_name(name, load_merged_cells=False).to_python(skip_empty_area=False)
            for name in book.sheet_names
        }
    headers = {name: _header(rows, expected) for name, rows in sheets.items() if rows}
    if not headers:
        return pd.DataFrame()
    most = max(header[0] for header in headers.values())
    best = [name for name, header in headers.items() if header[0] == most]
    if most and len(best) > 1:
        raise InputError(f"Several sheets could be the table: {listed(best)}. Save each as its own file.")
    rows, at = sheets[best[0]], headers[best[0]][2]
    return numbered(pd.DataFrame(rows[at + 1 :], columns=rows[at], dtype=object), at + 2)


def _records(content: str) -> pd.DataFrame:
    """jsPsych's list of records, alone or under a key; or one such value a line, as JATOS exports."""
    records: list[Any] = []
    decoder, at = json.JSONDecoder(), 0
    while start := re.compile(r"\S").search(content, at):
        value, at = decoder.raw_decode(content, start.start())
        if isinstance(value, dict):
            value = next((value[k] for k in ("trials", "data") if isinstance(value.get(k), list)), [value])
        records.extend(value if isinstance(value, list) else [value])
        check_size(len(records))
    if not all(isinstance(record, dict) for record in records):
        raise InputError('JSON must be a list of records, one a row: [{"trial": 1, ...}, ...].')
    return numbered(pd.DataFrame(records, dtype=object))


def _delimited(content: str, expected: Collection[str]) -> tuple[pd.DataFrame, str]:
    check_size(max(content.count("\n"), content.count("\r")) - TOP_ROWS)
    lines = io.StringIO(content, newline=None)
    top = list(islice(lines, 2 * TOP_ROWS))
    splits = {mark: list(csv.reader(top, delimiter=mark, skipinitialspace=True)) for mark in ",\t;| "}
    headers = {mark: _header(rows, expected) for mark, rows in splits.items()}
    # Spaces split any title into many words, so they must win on expected names alone.
    mark = max(headers, key=lambda mark: (headers[mark][0], mark != " ", headers[mark][1]))
    if not headers[mark][1]:
        return pd.DataFrame(), "."

    lines.seek(0)
    at = headers[mark][2]
    header = next(islice(csv.reader(lines, delimiter=mark, skipinitialspace=True), at, None))
    sample = [row for row in splits[mark][at + 1 :] if row]
    if sample and all(row[0] == str(n) and any(row[len(header) :]) for n, row in enumerate(sample, 1)):
        header = ["", *header]  # R's write.table gives its row numbers no header

    # A made-up first line fixes the width, with room to notice a cell past the last header.
    width = len(header) + 1
    body = mark.join(map(str, range(width))) + "\n" + lines.read()
    cells = pd.read_csv(
        io.BytesIO(body.encode()),
        sep=mark,
        header=None,
        dtype=object,
        na_filter=False,
        skip_blank_lines=False,
        skipinitialspace=True,
        usecols=range(width),
        low_memory=False,  # pandas 2 forgets the width between chunks
    )
    cells = numbered(cells[1:], at + 2)
    if len(spilt := cells.index[each(cells.pop(len(header)), text) != ""]):
        raise InputError(
            f"Row {spilt[0]} has more cells than the {len(header)} headers. "
            f"Give every column a header, and put quotes around any value that contains '{mark}'."
        )
    if re.search(r"'\s*[=+\-@]", content):
        cells, header = cells.map(unguarded), [unguarded(name) for name in header]
    return cells.set_axis(header, axis="columns"), "," if mark == ";" else "."
