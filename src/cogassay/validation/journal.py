"""Finished studies on disk, so that an interrupted run resumes."""

import hashlib
import json
import os
import sys
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path

import jax

import cogassay
from cogassay.errors import InputError
from cogassay.inference.result import versions
from cogassay.validation.studies import Experiment, Outcome

FORMAT = 1


@cache
def code_fingerprint() -> str:
    """It changes with this package's source, and with the versions of Python and the numerical libraries."""
    python = sys.version_info[:2]  # functions go to workers as bytecode, which only that release can run
    digest = hashlib.sha256(repr(versions() | {"python": python}).encode())
    for path in sorted(Path(cogassay.__file__).parent.rglob("*.py"), key=Path.as_posix):
        digest.update(path.read_text(encoding="utf-8").encode())
    return digest.hexdigest()


class Journal:
    """One experiment's outcomes, a line each. The file's name is a hash of all that they depend on."""

    def __init__(self, folder: str | os.PathLike[str], experiment: Experiment) -> None:
        inputs = code_fingerprint(), jax.default_backend(), experiment.origin.fingerprint, experiment
        self._path = Path(folder, f"v{FORMAT}-{hashlib.sha256(repr(inputs).encode()).hexdigest()[:32]}.jsonl")

    def read(self) -> dict[int, Outcome]:
        outcomes = {}
        with suppress(FileNotFoundError), self._path.open("rb") as lines:
            for line in lines:
                with suppress(ValueError, TypeError):  # a line that an interruption cut short
                    repeat, outcome = json.loads(line)
                    outcomes[repeat] = outcome
        return outcomes

    def add(self, outcomes: Mapping[int, Outcome]) -> None:
        """Failures are left out, so that the next run tries them again."""
        lines = ["\n" + json.dumps(item) for item in outcomes.items() if "error" not in item[1]]
        if not lines:
            return
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            with self._path.open("a", encoding="utf-8") as file:
                file.writelines(lines)
        except OSError as error:
            raise InputError(f"Cannot write to {self._path.parent}: {error.strerror or error}.") from None
