"""Answers to forms, each stored as it is given."""

import sqlite3
from typing import NamedTuple

from cogassay.storage import alerts
from cogassay.storage.database import now
from cogassay.study.collecting.forms import Choice

ENROLLING = 0  # the session of screening and consent


class Sheet(NamedTuple):
    """One participant's copy of a form."""

    participant: str
    session: int
    form: str


def save(db: sqlite3.Connection, sheet: Sheet, item: str, choice: Choice, routes: list[str]) -> bool:
    """True if the answer is new and sets off a safeguarding rule. The alert is stored along with it."""
    changed = db.execute(
        """INSERT INTO answers VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE
           SET value = excluded.value, failed = excluded.failed, answered = excluded.answered
           WHERE value != excluded.value""",
        (*sheet, item, choice.value, choice.failed, now()),
    ).rowcount
    fired = choice.alerts if changed else ()
    for rule in fired:
        alerts.raise_alert(db, sheet.participant, sheet.session, rule, routes)
    return bool(fired)


def saved(db: sqlite3.Connection, sheet: Sheet) -> dict[str, str | float]:
    query = "SELECT item, value FROM answers WHERE (participant, session, form) = (?, ?, ?)"
    return dict(db.execute(query, sheet).fetchall())


def hand_in(db: sqlite3.Connection, sheet: Sheet, shown: str | None = None) -> None:
    db.execute("INSERT OR IGNORE INTO forms VALUES (?, ?, ?, ?, ?)", (*sheet, now(), shown))


def handed_in(db: sqlite3.Connection, participant: str) -> dict[tuple[int, str], str]:
    """When each (session, form) was."""
    found = db.execute("SELECT session, form, finished FROM forms WHERE participant = ?", (participant,))
    return {(session, form): finished for session, form, finished in found}
