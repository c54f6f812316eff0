"""Which files a request means, how much may be read, and how a message points back into them."""

import glob
import io
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from cogassay.errors import InputError, listed
from cogassay.tables.cells import natural_key
from cogassay.tables.writing import files_in

type One = str | os.PathLike[str] | pd.DataFrame
type Source = One | Iterable[One]

MOST_ROWS = 5_000_000
MOST_BYTES = 500_000_000
ORIGIN = ["source_file", "source_row"]
WORKBOOKS = {".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"}
SUFFIXES = {".csv", ".tsv", ".txt", ".dat", ".json", ".jsonl", ".sav", ".zsav", ".parquet", *WORKBOOKS}
MANIFESTS = ("fit.json", "report.json")  # they list results, which are no data
NOT_DATA = (".", "~$", "__macosx", "readme", "license", "licence")


def list_sources(source: Source) -> list[Path | pd.DataFrame]:
    """Every file or data frame, with folders and patterns expanded (Windows shells leave that to us)."""
    single = isinstance(source, str | pd.DataFrame | Mapping | io.IOBase) or not isinstance(source, Iterable)
    items: Any = [source] if single else source
    sources: list[Path | pd.DataFrame] = []
    for item in items:
        if not isinstance(item, str | os.PathLike | pd.DataFrame):
            raise InputError(f"A table must be a path or a pandas data frame, not {type(item).__name__}.")
        try:
            sources.extend([item] if isinstance(item, pd.DataFrame) else _files(Path(item)))
        except OSError as error:
            raise InputError(f"{item} cannot be opened: {error.strerror}.") from None
    if not sources:
        raise InputError("No file was given.")

    seen = set()
    paths = [path for path in sources if isinstance(path, Path)]
    for path in paths:
        if path.resolve() in seen:
            raise InputError(f"{path} is given twice, so all its rows would count twice. Give it once.")
        seen.add(path.resolve())
    if (size := sum(path.stat().st_size for path in paths)) > MOST_BYTES:
        raise InputError(
            f"The files hold {size / 1e6:,.0f} MB, and the limit is {MOST_BYTES / 1e6:,.0f} MB. "
            "Check that they are the right files, or save them with only the columns that are needed."
        )
    return sources


def _files(given: Path) -> list[Path]:
    path = Path(os.path.expanduser(given))  # noqa: PTH111 (Path.expanduser raises for names like ~$a.xlsx)
    if path.is_dir():
        return _tables_below(path)
    if path.exists():
        return [path]
    matches = [Path(match) for match in glob.glob(str(path), recursive=True)]  # noqa: PTH207 (may be absolute)
    files = {file for match in matches if not match.name.startswith("~$") for file in _files(match)}
    if not files:
        raise InputError(f"There is no file or folder {given} (looked from {Path.cwd()}).")
    return sorted(files, key=natural_key)


def _tables_below(folder: Path) -> list[Path]:
    manifests = (path for name in MANIFESTS for path in folder.rglob(name))
    results = {one for path in manifests for name in files_in(path) for one in (path, path.parent / name)}
    tables = [
        path
        for path in folder.rglob("*")
        if path.suffix.lower() in SUFFIXES
        and path.is_file()
        and path not in results
        and not any(part.lower().startswith(NOT_DATA) for part in path.relative_to(folder).parts)
    ]
    if not tables:
        raise InputError(f"The folder {folder} holds no tables ({listed(sorted(SUFFIXES), 20)}).")
    bids = [
        path
        for path in tables
        if path.name.endswith("_events.tsv")
        and path.relative_to(folder).parts[0] not in ("derivatives", "sourcedata")
    ]
    return sorted(bids or tables, key=natural_key)


def check_size(rows: int) -> None:
    if rows > MOST_ROWS:
        raise InputError(
            f"There are at least {rows:,} rows, and the limit is {MOST_ROWS:,}. "
            "Check that these are the right files, with one row a trial."
        )


def name_rows(rows: pd.DataFrame, most: int = 5) -> str:
    """Where some rows came from, for a message: 'a.csv rows 3, 9 and 2 more'."""
    places = [
        f"{file} row{'s' * (len(numbers) > 1)} {listed(numbers, most)}"
        for file, numbers in rows.head(most).groupby("source_file", sort=False)["source_row"]
    ]
    return "; ".join(places) + (f" and {len(rows) - most} more" if len(rows) > most else "")
