"""Participants: their links, and their leaving."""

import re
import secrets
import sqlite3
from typing import NamedTuple

from cogassay.errors import InputError
from cogassay.storage import runs
from cogassay.storage.constants import new_secret
from cogassay.storage.database import now

OWN_ID = re.compile(r"P\d{4,}", re.IGNORECASE)
MOST_CHARACTERS = 200


class Person(NamedTuple):
    """The moments are None until they happen."""

    id: str
    link: str
    seed: int
    reference: str | None
    self_enrolled: bool
    started: str | None
    excluded: str | None  # the reason
    declined: bool
    enrolled: str | None
    arm: str | None
    withdrawn: str | None
    withdrawal_reason: str | None


SELECT = f"SELECT {', '.join(Person._fields)} FROM participants"


def find(db: sqlite3.Connection, **by: str) -> Person | None:
    """By one of `id`, `link` and `reference`."""
    [(column, value)] = by.items()
    row = db.execute(f"{SELECT} WHERE {column} = ?", (value,)).fetchone()
    return row and Person(*row)


def everyone(db: sqlite3.Connection) -> list[Person]:
    return [Person(*row) for row in db.execute(f"{SELECT} ORDER BY number")]


def add(db: sqlite3.Connection, reference: str | None = None, own_link: str | None = None) -> Person:
    """Those who enrol themselves bring their own link."""
    if reference:
        if OWN_ID.fullmatch(reference):
            raise InputError(
                f"'{reference}' could be mistaken for a participant's ID. Use another reference."
            )
        if len(reference) > MOST_CHARACTERS:
            raise InputError(f"A reference can have at most {MOST_CHARACTERS} characters.")
        if find(db, reference=reference):
            raise InputError(f"The reference '{reference}' can have only one link.")
    added = db.execute(
        "INSERT INTO participants (link, seed, reference, self_enrolled, created) VALUES (?, ?, ?, ?, ?)",
        (own_link or new_secret(), secrets.randbits(63), reference, bool(own_link), now()),
    )
    return Person(*db.execute(f"{SELECT} WHERE number = ?", (added.lastrowid,)).fetchone())


def update(db: sqlite3.Connection, person: Person, **values: str | bool | None) -> Person:
    changed = person._replace(**values)  # type: ignore[arg-type]
    columns = ", ".join(f"{name} = ?" for name in values)
    db.execute(f"UPDATE participants SET {columns} WHERE id = ?", (*values.values(), person.id))
    return changed


def withdraw(db: sqlite3.Connection, person: Person, reason: str) -> None:
    """Stop, and keep the data."""
    update(db, person, withdrawn=person.withdrawn or now(), withdrawal_reason=reason or None)


def erase(db: sqlite3.Connection, person: Person) -> None:
    """Leave only a count by arm. Call `Database.scrub` afterwards."""
    open_alerts = "SELECT 1 FROM alerts WHERE participant = ? AND acknowledged ISNULL"
    if db.execute(open_alerts, (person.id,)).fetchone():
        raise InputError(f"{person.id} has a safeguarding alert. Acknowledge it before erasing them.")
    if person.started:
        db.execute(
            "INSERT INTO erased VALUES (?, ?, 1) ON CONFLICT DO UPDATE SET n = n + 1",
            (bool(person.enrolled), person.arm or ""),
        )
    runs.erase(db, person.id)
    db.execute("DELETE FROM participants WHERE id = ?", (person.id,))
