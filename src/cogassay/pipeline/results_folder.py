"""A run's folder, where earlier results neither pass for current ones nor outlive their data."""

import json
import os
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path

from cogassay.errors import InputError
from cogassay.pipeline.data import Roster
from cogassay.pipeline.steps import Steps
from cogassay.report.document import MANIFEST
from cogassay.study.file import read_study
from cogassay.tables import write_folder
from cogassay.tables.sources import list_sources
from cogassay.tables.writing import files_in

OUTDATED, ROSTER, FORMAT = "outdated", ".roster.json", 1
WRITTEN = ("tables", "figures", "fits", OUTDATED)


def check_apart(study: str | os.PathLike[str], out: Path) -> None:
    """Results must never replace the data that they come from. The run explains what cannot be read."""
    written, entries, paths = {(out / name).resolve() for name in WRITTEN}, [], []
    with suppress(InputError):
        described = read_study(study)
        entries = [*described.tables.values(), *described.tasks.values()]
    for entry in entries:
        with suppress(InputError):
            paths += list_sources(entry.files)
    for path in paths:
        if isinstance(path, Path) and written & set(path.resolve().parents):
            raise InputError(f"{path} lies where results go, and might be lost. Choose another --out.")


class ResultsFolder:
    def __init__(self, out: Path) -> None:
        self.out, self.steps = out, Steps(out)
        self.roster: Roster = {}  # this run's, which fills as its data are read
        self._lock, self._claimed = ExitStack(), False

    @contextmanager
    def replacing(self) -> Iterator[None]:
        """Earlier results are set aside first, as a run that is killed can do nothing last."""
        with self._lock:
            if any(path.exists() for path in (self.out / MANIFEST, self.out / ROSTER, self.steps.folder)):
                self._claim()
            try:
                yield
            except BaseException as error:
                fate = self._after_failure() if self._claimed else ""
                if fate and isinstance(error, InputError):
                    raise InputError(f"{error}\n{fate}") from None
                raise
            self._forget_earlier()

    def start(self) -> None:
        """Call it before anything personal is stored. Until then, a mistake leaves a new folder unmade."""
        self._claim()
        earlier = self._recorded()
        self._record(
            {key: earlier.get(key, set()) | self.roster.get(key, set()) for key in earlier | self.roster}
        )

    def _claim(self) -> None:
        if self._claimed:
            return
        self._lock.enter_context(self.steps.alone())
        self._claimed = True
        if names := _results_in(self.out):
            copies = {f"{OUTDATED}/{name}": partial(shutil.copy2, self.out / name) for name in names}
            write_folder(self.out, copies, [*names, *self._outdated()])

    def _after_failure(self) -> str:
        """Says what became of the earlier results."""
        earlier = self._recorded()
        if left := [key for key, now in self.roster.items() if _some_left(earlier.get(key, set()), now)]:
            self._forget_earlier()
            return f"Earlier results in {self.out} were deleted, as they held people who have left {left[0]}."
        if not self._outdated():
            return ""
        kept = f"The results of an earlier run are in {self.out / OUTDATED}."
        checked = earlier and earlier.keys() <= self.roster.keys()
        return kept if checked else f"{kept} They still hold anyone who has been erased since."

    def _forget_earlier(self) -> None:
        names = self._outdated()
        write_folder(self.out, {}, names)
        for folder in {(self.out / name).parent for name in names}:
            with suppress(OSError):  # it holds someone's own files
                os.removedirs(folder)
        self.steps.forget_unused()
        self._record(self.roster)

    def _outdated(self) -> list[str]:
        return [f"{OUTDATED}/{name}" for name in _results_in(self.out / OUTDATED)]

    def _recorded(self) -> Roster:
        """Everybody whom the folder's results and steps may hold."""
        try:
            sources = json.loads((self.out / ROSTER).read_text(encoding="utf-8"))["sources"]
        except OSError, KeyError, ValueError:
            return {}
        return {key: set(people) for key, people in sources.items()}

    def _record(self, roster: Roster) -> None:
        sources = {key: sorted(people) for key, people in roster.items()}
        write_folder(self.out, {ROSTER: json.dumps({"format": FORMAT, "sources": sources})})


def _results_in(folder: Path) -> list[str]:
    names = files_in(folder / MANIFEST)
    return [name for name in [*names, MANIFEST] if names and (folder / name).is_file()]


def _some_left(before: set[str], now: set[str]) -> bool:
    """A source that holds only strangers is a wrong file or column, and nothing should be lost for that."""
    return bool(before - now and (before & now or not now))
