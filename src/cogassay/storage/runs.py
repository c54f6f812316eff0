"""Runs of a task in the browser, and every answer given in them."""

import json
import sqlite3
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import pandas as pd

from cogassay.storage.database import now

COMPLETED = "completed"


class Run(NamedTuple):
    id: int
    seed: int
    settings: str
    versions: str
    answered: int


class Progress(NamedTuple):
    trials: int
    finished: str | None
    ending: str | None


def find(db: sqlite3.Connection, participant: str, session: int, name: str) -> Run | None:
    row = db.execute(
        """SELECT id, seed, settings, versions,
                  (SELECT coalesce(max(position) + 1, 0) FROM trials WHERE run = runs.id)
           FROM runs WHERE (participant, session, name) = (?, ?, ?)""",
        (participant, session, name),
    ).fetchone()
    return row and Run(*row)


def start(
    db: sqlite3.Connection,
    who: tuple[str, int, str],
    seed: int,
    settings: Mapping[str, Any],
    versions: str,
) -> Run:
    """Begin the run of a (participant, session, name)."""
    frozen = json.dumps(dict(settings))
    (number,) = db.execute(
        """INSERT INTO runs (participant, session, name, seed, settings, versions, started)
           VALUES (?, ?, ?, ?, ?, ?, ?) RETURNING id""",
        (*who, seed, frozen, versions, now()),
    ).fetchone()
    return Run(number, seed, frozen, versions, 0)


def answers(db: sqlite3.Connection, run: Run) -> list[str]:
    return [a for (a,) in db.execute("SELECT answer FROM trials WHERE run = ? ORDER BY position", (run.id,))]


def answer_at(db: sqlite3.Connection, run: Run, position: int) -> str | None:
    row = db.execute(
        "SELECT answer FROM trials WHERE (run, position) = (?, ?)", (run.id, position)
    ).fetchone()
    return row and row[0]


def add(
    db: sqlite3.Connection,
    run: Run,
    kind: str,
    answer: str,
    rows: Sequence[Mapping[str, Any]],
    marks: Mapping[str, int],
    ending: str | None,
) -> None:
    """Store the run's next answer."""
    db.execute(
        "INSERT INTO trials VALUES (?, ?, ?, ?, ?, ?, ?)",
        (run.id, run.answered, kind, answer, json.dumps(rows), json.dumps(marks), now()),
    )
    db.execute(
        "UPDATE runs SET trials = trials + ?, finished = ?, ending = ? WHERE id = ?",
        (bool(rows), ending and now(), ending, run.id),
    )


def progress(db: sqlite3.Connection, participant: str | None = None) -> dict[tuple[str, int, str], Progress]:
    """Of every run begun, by (participant, session, name)."""
    query = "SELECT participant, session, name, trials, finished, ending FROM runs"
    found = db.execute(f"{query} WHERE participant = ?", (participant,)) if participant else db.execute(query)
    return {(who, session, name): Progress(*rest) for who, session, name, *rest in found}


def trial_table(db: sqlite3.Connection, name: str) -> pd.DataFrame:
    """The trials of every run, finished or not, in the task's own columns."""
    found = db.execute(
        """SELECT participant, session, rows FROM runs JOIN trials ON run = id
           WHERE name = ? ORDER BY participant, session, position""",
        (name,),
    )
    rows = [{"participant": who, "session": at, **row} for who, at, text in found for row in json.loads(text)]
    return pd.DataFrame(rows, columns=None if rows else ["participant", "session"])


def run_table(db: sqlite3.Connection) -> pd.DataFrame:
    """A row a run: when it began and was last answered, how it ended, and its counts."""
    marks: dict[int, dict[str, int]] = {}
    for run, mark, count in db.execute(
        "SELECT run, key, sum(value) FROM trials, json_each(marks) GROUP BY run, key"
    ):
        marks.setdefault(run, {})[mark] = count
    columns = ["participant", "session", "task", "started", "last_answer", "trials", "ending"]
    found = db.execute(
        """SELECT id, participant, session, name, started, (SELECT max(saved) FROM trials WHERE run = id),
                  trials, ending FROM runs ORDER BY participant, session, name"""
    )
    rows = [dict(zip(columns, row, strict=True)) | marks.get(run, {}) for run, *row in found]
    return pd.DataFrame(rows, columns=None if rows else columns)


def winnings(db: sqlite3.Connection, participant: str, session: int, name: str) -> list[float]:
    """The points of each trial that a bonus may draw: all but practice and training."""
    found = db.execute(
        """SELECT rows FROM runs JOIN trials ON run = id
           WHERE (participant, session, name) = (?, ?, ?) ORDER BY position""",
        (participant, session, name),
    )
    trials = (json.loads(text) for (text,) in found)
    return [sum(row["points"] for row in rows) for rows in trials if rows and not rows[0].get("training")]


def erase(db: sqlite3.Connection, participant: str) -> None:
    db.execute("DELETE FROM runs WHERE participant = ?", (participant,))
