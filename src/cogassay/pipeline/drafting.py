"""`init`: a first study file, from the headers and values of a researcher's own files."""

import json
import os
import re
import textwrap
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from cogassay.errors import InputError, listed
from cogassay.modelling.task import Task
from cogassay.stats import read_keys
from cogassay.study.file import FORMAT, at_key
from cogassay.study.options import as_keys
from cogassay.tables import Source, read_table, write_folder
from cogassay.tables.gathering import read_parts
from cogassay.tables.headers import VAGUE_IDS, header_key, matching
from cogassay.tables.layout import Layout
from cogassay.tables.sources import list_sources
from cogassay.tables.trials import names_of
from cogassay.tasks.catalogue import get_task, read, task_names
from cogassay.validation.predictive import MOST_GROUPS

GROUPING = ("group", "arm", "diagnosis", "treatment")
FEWEST_TRIALS = 10  # a person, on average, in a file of trials


def init(files: Source, out: str | os.PathLike[str] = "study.toml", *, task: str | None = None) -> list[str]:
    """Draft a study file. Returns what was found, and what only the researcher can settle."""
    path = Path(out)
    if path.exists():
        raise InputError(f"{path} exists, and would be lost. Name another file with --out.")
    draft, paths = (
        _Draft(path.absolute().parent),
        [one for one in list_sources(files) if isinstance(one, Path)],
    )
    tasks = {name: get_task(name) for name in ([task] if task else task_names())}
    trials, tables = defaultdict(list), {}
    for one in paths:
        try:
            if name := _task_of(one, tasks, forced=bool(task)):
                trials[name].append(one)
            else:
                tables[one] = read_table(one)
        except InputError as error:
            hint = "" if task else " If it holds trials, add --task."
            draft.ask(f"Left out {one.name}, which is no table of participants.{hint} {as_keys(str(error))}")
    if not trials and not tables:
        raise InputError(" ".join(["None of the files can be used.", *draft.remarks[:3]]))
    for one, table in tables.items():
        draft.table(one, table)
    group = draft.roles(list(tables.values()))
    names = [draft.task(name, tasks[name], own) for name, own in trials.items()]
    for name in names:
        draft.hypothesis(name, group)
    write_folder(path.parent, {path.name: "\n".join(draft.lines) + "\n"})
    return draft.remarks


def _task_of(path: Path, tasks: dict[str, Task], forced: bool) -> str | None:
    """The task with most of its own columns there, if that is all of them, or two in a long table."""
    found = {}
    for name, task in tasks.items():
        (part,) = read_parts(path, names_of(task), Layout.of({}, None, None, None, None, None))
        needed = [column.name for column in task.columns if column.required]
        has, people = sum(one in part.columns for one in needed), part.columns.get("participant")
        if people is None and not has:  # a column such as ID may number people, or else trials
            people = next((part.columns[header] for header in matching(part.columns, VAGUE_IDS)), None)
        long = people is None or len(part.rows) >= FEWEST_TRIALS * people.nunique()
        if has == len(needed) or (long and (forced or has >= 2)):
            found[name] = has / len(needed), has
    return max(found, key=found.__getitem__, default=None)


class _Draft:
    def __init__(self, folder: Path) -> None:
        self.folder, self.remarks, self.names = folder, list[str](), set[str]()
        self.lines = [
            "# Drafted by `cogassay init`. Check each line before you run it.",
            f"format = {FORMAT}",
        ]
        self.lines += ['title = "My study"', "seed = 1"]

    def ask(self, text: str) -> None:
        self.remarks.append(text)
        self.lines += [f"# {line}" for line in textwrap.wrap(text, 105)]

    def table(self, path: Path, table: pd.DataFrame) -> None:
        self._section("tables", path.stem, files=self._relative(path))
        self.remarks.append(f"{path.name}: a table of {table['participant'].nunique()} participants.")
        for name, key in read_keys().items():
            if pattern := next(_item_patterns(table, name, key.items), None):
                self._section("questionnaires", name, items=pattern)
                values = table[[pattern.format(item) for item in key.numbers]].select_dtypes("number").stack()
                if values.max() - values.min() == key.range[1] - key.range[0]:
                    self.lines.append(f"coding = [{values.min():.0f}, {values.max():.0f}] # {key.responses}")
                else:
                    self.ask(
                        f"To do, questionnaires.{name}: add its coding, as in coding = {list(key.range)}."
                    )

    def roles(self, tables: Sequence[pd.DataFrame]) -> str | None:
        columns = {str(name): table[name] for table in tables for name in table}
        groups = [n for n in columns if header_key(n) in GROUPING and 1 < columns[n].nunique() <= MOST_GROUPS]
        describe = [
            name for name in columns if header_key(name) in ("age", "sex", "gender", "education", "iq")
        ]
        if groups or describe:
            self.lines += ["", "[participants]", *(f"group = {_toml(name)}" for name in groups[:1])]
            self.lines += [f"describe = {_toml(describe)}"] * bool(describe)
        return next(iter(groups), None)

    def task(self, name: str, task: Task, paths: Sequence[Path]) -> str:
        own = {"task": self._relative(Path(name))} if name != task.name else {}
        entry = self._section("tasks", task.name, **own, files=[self._relative(path) for path in paths])
        try:
            with at_key(f"tasks.{entry}"):
                count = len(read(task, paths).participants)
            self.remarks.append(
                f"{listed((p.name for p in paths), 3)}: {task.name} trials of {count} participants."
            )
        except InputError as error:
            self.ask(f"To do, {error}")
        return entry

    def hypothesis(self, task: str, group: str | None) -> None:
        """Without groups it is only a pattern, so it is commented out."""
        lines = ["[[hypotheses]]", f'question = "Do the groups differ in the parameters of {task}?"']
        lines += ['test = "groups"', f"task = {_toml(task)}", *['by = "group"'] * (not group)]
        self.lines += ["", *("# " * (not group) + line for line in lines)]

    def _section(self, kind: str, name: str, **keys: Any) -> str:
        name = re.sub(r"^(?![A-Za-z])", "t", re.sub(r"[^A-Za-z0-9]+", "_", name))[:35]
        while f"{kind}.{name}".casefold() in self.names:
            name += "_"
        self.names.add(f"{kind}.{name}".casefold())
        self.lines += ["", f"[{kind}.{name}]", *(f"{key} = {_toml(value)}" for key, value in keys.items())]
        return name

    def _relative(self, path: Path) -> str:
        """From the study file, so that their folder can be moved whole."""
        path = path.absolute()
        return (path.relative_to(self.folder) if path.is_relative_to(self.folder) else path).as_posix()


def _item_patterns(table: pd.DataFrame, name: str, count: int) -> Iterator[str]:
    """Patterns such as "GAD-7_q{:02}" or "GAD{}" that bear a questionnaire's name and find just its items."""
    full, short = header_key(name), header_key(name).rstrip("0123456789")
    for column in map(str, table):
        first = re.fullmatch(r"([^{}]*?\D)(0?)1", column)
        if first and (named := re.fullmatch(f"({full}|{short})(q|item)?", header_key(first[1]))):
            pattern = first[1] + ("{:02}" if first[2] else "{}")
            longer_form = named[1] != full and pattern.format(count + 1) in table
            if not longer_form and all(pattern.format(item) in table for item in range(1, count + 1)):
                yield pattern


def _toml(value: Any) -> str:
    """JSON's strings and lists are TOML's too."""
    return json.dumps(
        value, ensure_ascii=False, indent=4 if isinstance(value, list) and len(value) > 3 else None
    )
