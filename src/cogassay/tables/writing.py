"""Writing results, so that a failure never leaves half of them."""

import contextlib
import json
import os
import secrets
import shutil
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import chain
from pathlib import Path
from typing import Any, TextIO

import pandas as pd

from cogassay.errors import InputError
from cogassay.tables.spreadsheets import csv_bytes, csv_text

type Content = pd.DataFrame | str | Callable[[Path], None]


def write_table(frame: pd.DataFrame, destination: str | os.PathLike[str] | TextIO) -> None:
    """Write the columns as CSV at full precision. Text that a spreadsheet would run gets an apostrophe."""
    if isinstance(destination, str | os.PathLike):
        path = Path(destination).resolve()
        write_folder(path.parent, {path.name: frame})
    else:
        destination.write(csv_text(frame))


def check_writable(folder: str | os.PathLike[str]) -> None:
    """Raise InputError now if results could not be written there later. Nothing is left behind."""
    path = Path(folder).absolute()
    with _explained(folder):
        nearest = next(place for place in (path, *path.parents) if place.exists())
        if not nearest.is_dir():
            raise InputError(
                f"Cannot write to {folder}: {nearest} is a file, not a folder. Choose another --out."
            )
        _scratch_in(nearest).rmdir()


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
        scratch = _scratch_in(target)  # so that every move stays on one disk, and is a mere renaming
        try:
            new, old = scratch / "new", scratch / "old"
            for name, content in files.items():
                _write(new / name, content)
            # Looked for one by one, as two names may be one file where case is ignored.
            replaced = ((target / n, old / n) for n in [*files, *stale] if (target / n).is_file())
            _move_all(chain(replaced, ((new / n, target / n) for n in files)))
        finally:
            shutil.rmtree(scratch)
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
    except OSError, KeyError, ValueError, TypeError:
        return []


def _scratch_in(folder: Path) -> Path:
    """Not by `tempfile`, which on Windows hides results from colleagues and hangs in a forbidden folder."""
    scratch = folder / f".writing-{secrets.token_hex(4)}"
    scratch.mkdir()
    return scratch


def _write(path: Path, content: Content) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    if isinstance(content, pd.DataFrame):
        path.write_bytes(csv_bytes(content))
    elif isinstance(content, str):
        path.write_bytes(content.encode())
    else:
        content(path)


def _move_all(moves: Iterable[tuple[Path, Path]]) -> None:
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
