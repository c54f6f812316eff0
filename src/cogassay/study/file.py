"""Reading a study file, with errors that name the key."""

import os
import re
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from pydantic import Field, PrivateAttr, ValidationError, field_validator

from cogassay.errors import InputError, unknown
from cogassay.study.hypotheses import Hypothesis
from cogassay.study.people import Exclusion, Factors, Participants, QuestionnaireEntry, TableEntry
from cogassay.study.protocol import Protocol
from cogassay.study.section import Section
from cogassay.study.tasks import TaskEntry

FORMAT = 1
MOST_BYTES, MOST_HYPOTHESES = 1_000_000, 200
NAME = re.compile(r"[A-Za-z][A-Za-z0-9_]{0,39}")  # it goes into the names of files and variables
# The package's messages suggest command-line options. In a study file, these keys do the same.
KEYS_FOR_OPTIONS = {
    r"--(column|constant) (\w+)=(\w+)": r'\1s = { \2 = "\3" }',
    r"--set (\w+)=([\w.]*\w)": r"settings = { \1 = \2 }",
    r"--code (\w+):(\S*[^\s.,])": r"codes = { \1 = { \2 } }",
    r"--file-column (\w+)": r'file_column = "\1"',
    r'--where "([^"]*)"': r'where = ["\1"]',
    r"add --change-form published": "put it under the key published",
    r"--participants FILE": "[tables]",
    r"--(column|constant|code|model)\b": r"\1s",
    r"--set\b": "settings",
    r"--(where|baseline|session|method|priors|prior)\b": r"\1",
}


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
    try:
        if path.stat().st_size > MOST_BYTES:
            raise InputError(f"{path} is over {MOST_BYTES:,} bytes, so it is not a study file.")
        given = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise InputError(
            f"Cannot read {path}: {error.strerror}. `cogassay init` drafts a study file."
        ) from None
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text. Save it as plain text, encoded as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        raise InputError(
            f'{path} is not valid TOML: {error}. Text needs straight quotes, as in key = "text"; '
            "write paths with / between folders."
        ) from None
    if isinstance(found := given.get("format"), int) and found > FORMAT:
        raise InputError(f"{path} has format {found}, from a newer cogassay. Upgrade to open it.")
    try:
        study = Study.model_validate(given, context={"folder": path.absolute().parent})
    except ValidationError as error:
        problems = dict.fromkeys(_explained(problem, given) for problem in error.errors())
        raise InputError("\n".join([f"{path} cannot be used.", *list(problems)[:20]])) from None
    study._path = path.absolute()
    if study.collect:
        study.collect.check(study)
    return study


@contextmanager
def at_key(key: str) -> Iterator[None]:
    """Blame any InputError on a key of the study file."""
    try:
        yield
    except InputError as error:
        message = str(error)
        for option, replacement in KEYS_FOR_OPTIONS.items():
            message = re.sub(option, replacement, message)
        raise InputError(f"{key}: {message}") from None


def _explained(problem: Any, given: Any) -> str:
    kind, context, steps = problem["type"], problem.get("ctx", {}), []
    for step in problem["loc"]:  # those that the file lacks are pydantic's names for the members of a union
        if isinstance(given, list) and isinstance(step, int):
            steps.append(f"[{step + 1}]")
            given = given[step] if step < len(given) else None
        elif isinstance(given, dict) and step in given:
            steps.append(f".{step}")
            given = given[step]
    key = "".join(steps).lstrip(".") or "At the top"
    if kind == "missing":
        return (
            f"{key}: The key '{problem['loc'][-1]}' is needed."
            if isinstance(given, dict)
            else f"{key}: Too few."
        )
    if kind == "value_error":
        return f"{key}: {context['error']}"
    if kind in ("literal_error", "union_tag_invalid"):
        choices = re.findall("'([^']*)'", context.get("expected_tags") or context["expected"])
        return f"{key}: {unknown('choice', context.get('tag', problem['input']), choices)}"
    if kind == "union_tag_not_found":
        return f"""{key}: The key 'test' is needed, as in test = "groups"."""
    if kind == "tuple_type" and isinstance(given, dict):
        return f"{key}: Head each entry with double brackets, as in [[{key}]]."
    wanted = re.sub(r"dictionary.*", "table", problem["msg"]).replace("tuple", "list").replace("Input", "It")
    return f"{key}: {wanted}, not {str(problem['input'])[:80]!r}."
