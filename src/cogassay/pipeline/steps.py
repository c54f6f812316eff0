"""Finished steps on disk, each named by a hash of all that it depends on."""

import hashlib
import json
import shutil
import threading
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from filelock import FileLock, Timeout

from cogassay.errors import InputError
from cogassay.inference.result import Fit, load
from cogassay.modelling.model import Model
from cogassay.modelling.task import Task
from cogassay.modelling.trials import Trials
from cogassay.tables import write_folder
from cogassay.tables.sources import ORIGIN
from cogassay.tasks.catalogue import fingerprint, reference
from cogassay.validation.journal import code_fingerprint

FOLDER, LOCK, FORMAT = ".finished-steps", "lock", 1


class Steps:
    """Threads may share it: a step is computed once, by whoever asks first."""

    def __init__(self, out: Path) -> None:
        self.folder = out / FOLDER
        self._locks: dict[Path, threading.Lock] = defaultdict(threading.Lock)
        self._results: dict[Path, Any] = {}

    @contextmanager
    def alone(self) -> Iterator[None]:
        """Two runs in one folder would remove each other's steps. The lock ends with its process."""
        self.folder.mkdir(parents=True, exist_ok=True)
        try:
            held = FileLock(self.folder / LOCK).acquire(blocking=False)
        except Timeout:
            raise InputError(
                f"Another run is writing to {self.folder.parent}. Wait for it, or choose another --out."
            ) from None
        with held:
            yield

    def remembered[Result](self, inputs: Any, compute: Callable[[], Result]) -> Result:
        """For results made of plain data and tables. They are JSON, as opening that can run no code."""
        path = self.place(inputs).with_suffix(".json")
        with self._locks[path]:
            if path not in self._results:
                try:
                    self._results[path] = _parsed(path.read_text(encoding="utf-8"))
                except OSError, ValueError:
                    text = json.dumps(compute(), default=_plain)
                    write_folder(self.folder, {path.name: text})
                    self._results[path] = _parsed(text)  # so that a first run sees exactly what a rerun will
            return self._results[path]

    def fit(self, inputs: Any, compute: Callable[[], Fit]) -> Fit:
        """For a whole saved fit, which is kept at `place(inputs)`."""
        path = self.place(inputs)
        with self._locks[path]:
            if path not in self._results:
                try:
                    self._results[path] = load(path)
                except InputError:
                    compute().save(path)
                    self._results[path] = load(path)
            return self._results[path]

    def place(self, inputs: Any) -> Path:
        text = json.dumps([code_fingerprint(), inputs], default=_identity)
        return self.folder / f"v{FORMAT}-{hashlib.sha256(text.encode()).hexdigest()[:32]}"

    def forget_unused(self) -> None:
        """Old steps may hold the data of people who have since been removed from the study."""
        for path in set(self.folder.glob("*")) - {*self._locks, self.folder / LOCK}:
            shutil.rmtree(path) if path.is_dir() else path.unlink()


def _plain(item: Any) -> Any:
    if isinstance(item, pd.DataFrame):
        return {"__table__": item.to_dict("list")}
    return item.item() if isinstance(item, np.generic) else None if pd.isna(item) else list(item)


def _parsed(text: str) -> Any:
    return json.loads(text, object_hook=lambda it: pd.DataFrame(it["__table__"]) if "__table__" in it else it)


def _identity(item: Any) -> Any:
    match item:
        case pd.DataFrame():
            orders = [list(item[name].cat.categories) for name in item.select_dtypes("category")]
            cells = hashlib.sha256(pd.util.hash_pandas_object(item).to_numpy().tobytes()).hexdigest()
            return [list(item), orders, cells]
        case Trials():
            return [item.task, dict(item.settings), item.table.drop(columns=ORIGIN)]
        case Task() | Model():
            return [reference(item), fingerprint(item)]
        case partial():
            return [item.func.__module__, item.func.__name__, item.args, item.keywords]
    return _plain(item)
