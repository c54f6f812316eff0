"""Writing results, so that a spreadsheet shows them safely and a failure never leaves half of them."""

import contextlib
import json
import os
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, TextIO, TypeAlias

import pandas as pd

from cogassay.errors import InputError
from cogassay.tables.cells import FORMULA
from cogassay.tables.numbers import PLAIN

Content: TypeAlias = pd.DataFrame | str | Callable[[Path], None]


def _guarded(cell: Any) -> Any:
    risky = isinstance(cell, str) and FORMULA.match(cell) and not PLAIN.fullmatch(cell)
    return f"'{cell}" if risky else cell


def _csv(frame: pd.DataFrame) -> str:
    frame = frame.astype(dict.fromkeys(frame.select_dtypes("float32"), float))  # to read back exactly
    columns = [
        pd.Series(map(_guarded, column), dtype=object) if column.dtype.kind in "OU" else column
        for _, column in frame.reset_index(drop=True).items()
    ]
    header = [_guarded(name) for name in frame.columns]
    return pd.DataFrame(dict(enumerate(columns))).to_csv(index=False, header=header, lineterminator="\n")


def write_table(frame: pd.DataFrame, destination: str | os.PathLike[str] | TextIO) -> None:
    """Write the columns as CSV at full precision. Text that a spreadsheet would run gets an apostrophe."""
    if isinstance(destination, str | os.PathLike):
        path = Path(destination).resolve()
        write_folder(path.parent, {path.name: frame})
    else:
        destination.write(_csv(frame))


def read_result(path: Path, kinds: Mapping[str, str]) -> pd.DataFrame:
    """A table that `write_table` wrote, exactly as it was, given its columns' NumPy kinds."""
    as_text = {name: str for name, kind in kinds.items() if kind not in "iub"}
    table = pd.read_csv(path, encoding="utf-8-sig", usecols=list(kinds), dtype=as_text, keep_default_na=False)
    for name in as_text:
        if kinds[name] == "f":  # Python's own parser, unlike older pandas', restores every digit
            table[name] = pd.Series([float(cell or "nan") for cell in table[name]], dtype=float)
        else:
            table[name] = table[name].map(lambda c: c[1:] if c and _guarded(c[1:]) == c else c)
    return table


def check_writable(folder: str | os.PathLike[str]) -> None:
    """Raise InputError now if results could not be written there later. Nothing is left behind."""
    path = Path(folder).absolute()
    with _explained(folder):
        nearest = next(place for place in (path, *path.parents) if place.exists())
        if not nearest.is_dir():
            raise InputError(
                f"Cannot write to {folder}: {nearest} is a file, not a folder. Choose another --out."
            )
        tempfile.TemporaryFile(dir=nearest).close()


def write_folder(
    folder: str | os.PathLike[str], files: Mapping[str, Content], stale: Iterable[str] = ()
) -> None:
    """Write all the files or none. A function is called with the path to write to.

    Files named in `stale` are removed unless this write replaces them. Other files are never touched.
    """
    check_writable(folder)
    target = Path(folder)
    for name in files:
        if (target / name).exists() and not (target / name).is_file():
            raise InputError(
                f"Cannot write {target / name}: it is not an ordinary file. Choose another --out."
            )
    missing = [place for place in (target, *target.parents) if not place.exists()]
    with _explained(folder), contextlib.ExitStack() as undo:
        for place in reversed(missing):
            place.mkdir(exist_ok=True)
            undo.callback(place.rmdir)
        # Inside the folder, so that every move stays on one disk and is a mere renaming.
        with tempfile.TemporaryDirectory(prefix=".writing-", dir=target) as scratch:
            new, old = Path(scratch, "new"), Path(scratch, "old")
            for name, content in files.items():
                _write(new / name, content)
            replaced = [name for name in dict.fromkeys([*files, *stale]) if (target / name).is_file()]
            _move_all([(target / n, old / n) for n in replaced] + [(new / n, target / n) for n in files])
        undo.pop_all()


def write_listed(
    folder: str | os.PathLike[str],
    files: Mapping[str, Content],
    manifest: str,
    about: Mapping[str, Any],
    stale: Iterable[str] = (),
) -> None:
    """`write_folder`, with a manifest that lists the files, so that the next write knows which to remove."""
    listing = {**about, "files": list(files)}
    text = json.dumps(listing, indent=2, ensure_ascii=False, default=lambda number: number.item())
    write_folder(folder, {**files, manifest: text + "\n"}, [*files_in(Path(folder, manifest)), *stale])


def files_in(manifest: Path) -> list[str]:
    """Those that `write_listed` wrote beside it; none if it is absent, or some other file."""
    try:
        names = json.loads(manifest.read_text(encoding="utf-8"))["files"]
        return [name for name in names if not Path(name).anchor and ".." not in Path(name).parts]
    except (OSError, KeyError, ValueError, TypeError):
        return []


def _write(path: Path, content: Content) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    if isinstance(content, pd.DataFrame):
        table = _csv(content)
        # Excel needs a byte-order mark to see UTF-8, but it trips simpler readers: add it only if it matters.
        path.write_text(table, encoding="utf-8" if table.isascii() else "utf-8-sig", newline="")
    elif isinstance(content, str):
        path.write_text(content, encoding="utf-8", newline="")
    else:
        content(path)


def _move_all(moves: list[tuple[Path, Path]]) -> None:
    """Make every move, or take them all back: Windows refuses to move a file that Excel has open."""
    with contextlib.ExitStack() as undo:
        for origin, destination in moves:
            destination.parent.mkdir(parents=True, exist_ok=True)
            origin.replace(destination)
            undo.callback(destination.replace, origin)
        undo.pop_all()


@contextlib.contextmanager
def _explained(folder: str | os.PathLike[str]) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(
            f"Cannot write to {folder}: {error.strerror or error}. "
            "Close any of its files that are open in another program, or choose another --out."
        ) from None
