"""The options shared by every command that reads tables. Nothing slow is imported, so --help is instant."""

from collections.abc import Iterable
from functools import partial
from typing import Annotated, Any

from cogassay.cli.options import argument, option
from cogassay.errors import InputError

PANEL = "Reading tables"


_option = partial(option, panel=PANEL)

Files = Annotated[
    list[str],
    argument(
        "FILE...", "Trial files (CSV, TSV, Excel, SPSS, Parquet, JSON), folders, or patterns such as *.csv."
    ),
]
Columns = Annotated[
    list[str] | None,
    _option("--column", "NAME=HEADER", "The files' header for a column, as in choice=deck. Repeatable."),
]
Codes = Annotated[
    list[str] | None,
    _option(
        "--code",
        "COLUMN:FOUND=MEANT",
        "What values mean, as in gamble:accept=1,reject=0,-1= (no meaning: a missed trial). Repeatable.",
    ),
]
Constants = Annotated[
    list[str] | None,
    _option("--constant", "NAME=VALUE", "A column that the files leave out, as in sure=0. Repeatable."),
]
Where = Annotated[
    list[str] | None,
    _option("--where", "EXPR", 'Keep only such rows, as in "block>0" or trial_type=choice. Repeatable.'),
]
Set = Annotated[list[str] | None, _option("--set", "NAME=VALUE", "A task setting, as in unit=1. Repeatable.")]
FileColumn = Annotated[
    str | None,
    _option(
        "--file-column", "NAME", "Add a column of file names, when a file is a group, session or participant."
    ),
]


def pairs(given: Iterable[str] | None, flag: str, example: str) -> dict[str, str]:
    """NAME=VALUE options as a dictionary."""
    values: dict[str, str] = {}
    for item in given or ():
        name, equals, value = (piece.strip() for piece in item.partition("="))
        if not equals or not (name or flag == "--code"):  # a code may be the empty cell
            raise InputError(f"{flag} cannot use '{item}'. Write it as in {flag} {example}")
        if values.setdefault(name, value) != value:
            raise InputError(f"{flag} gives '{name}' two values, '{values[name]}' and '{value}'. Keep one.")
    return values


def _codes(given: Iterable[str] | None) -> dict[str, dict[str, str]]:
    example = "gamble:accept=1,reject=0"
    by_column: dict[str, list[str]] = {}
    for item in given or ():
        column, colon, meanings = item.partition(":")
        if not colon or not column.strip():
            raise InputError(f"--code cannot use '{item}'. Start with the column, as in --code {example}")
        by_column.setdefault(column.strip(), []).extend(meanings.split(","))
    return {column: pairs(items, "--code", example) for column, items in by_column.items()}


def reading_options(
    column: Columns = None,
    code: Codes = None,
    constant: Constants = None,
    where: Where = None,
    setting: Set = None,
    file_column: FileColumn = None,
) -> dict[str, Any]:
    """The options' values as keyword arguments for `read_trials`."""
    return {
        "columns": pairs(column, "--column", "choice=deck"),
        "codes": _codes(code),
        "constants": pairs(constant, "--constant", "sure=0"),
        "where": list(where or ()),
        "settings": pairs(setting, "--set", "unit=1"),
        "file_column": file_column,
    }
