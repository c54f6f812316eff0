"""Reading a study file, with errors that name the key."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from pydantic import Field, PrivateAttr, field_validator

from cogassay.errors import InputError
from cogassay.study.hypotheses import Hypothesis
from cogassay.study.options import as_keys
from cogassay.study.parsing import read_toml, validated
from cogassay.study.people import Exclusion, Factors, Participants, QuestionnaireEntry, TableEntry
from cogassay.study.protocol import Protocol
from cogassay.study.section import Section
from cogassay.study.tasks import TaskEntry

FORMAT = 1
MOST_HYPOTHESES = 200
NAME = re.compile(r"[A-Za-z][A-Za-z0-9_]{0,39}")  # it goes into the names of files and variables


class Study(Section):
    format: int = Field(FORMAT, ge=1)
    title: str = "Untitled study"
    about: str = ""
    simulated: bool = False
    seed: int = Field(1, ge=0)
    baseline: str | None = None  # the first session, where sessions are not numbered
    labels: dict[str, str] = {}
    tables: dict[str, TableEntry] = {}
    participants: Participants = Participants()
    questionnaires: dict[str, QuestionnaireEntry] = {}
    variables: dict[str, str] = {}
    factors: Factors | None = None
    exclusions: tuple[Exclusion, ...] = ()
    tasks: dict[str, TaskEntry] = {}
    hypotheses: tuple[Hypothesis, ...] = Field((), max_length=MOST_HYPOTHESES)
    collect: Protocol | None = None
    _path: Path = PrivateAttr()

    @property
    def path(self) -> Path:
        return self._path

    @field_validator("tasks", "questionnaires", mode="before")
    @classmethod
    def _named_after_their_tables(cls, entries: Any, info: Any) -> Any:
        if not isinstance(entries, dict):
            return entries
        for name, entry in entries.items():
            if not isinstance(entry, dict):
                raise ValueError(f"Give each its own table, as in [{info.field_name}.NAME], above '{name}'.")
            if not NAME.fullmatch(name) or list(map(str.casefold, entries)).count(name.casefold()) > 1:
                raise ValueError(f"'{name}' must be a name of its own, in up to 40 letters, digits and _.")
        return {
            name: ({"task": name} if info.field_name == "tasks" else {"key": name, "items": name + "_{}"})
            | entry
            for name, entry in entries.items()
        }


def read_study(path: str | os.PathLike[str]) -> Study:
    """A study file, with its keys and their types checked. The data that it names are not opened."""
    path = Path(path)
    given = read_toml(path, "study file", "`cogassay init` drafts a study file.")
    if isinstance(found := given.get("format"), int) and found > FORMAT:
        raise InputError(f"{path} has format {found}, from a newer cogassay. Upgrade to open it.")
    study = validated(Study, given, path)
    study._path = path.absolute()
    if study.collect:
        study.collect.check(study)
        study = study.model_copy(update={"participants": study.collect.by_arm(study.participants)})
    return study


@contextmanager
def at_key(key: str) -> Iterator[None]:
    """Blame any InputError on a key of the study file."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{key}: {as_keys(str(error))}") from None
