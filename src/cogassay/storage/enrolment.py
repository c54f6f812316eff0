"""From a new link to an arm: welcome, screening, consent, allocation."""

import sqlite3
from typing import Literal

from cogassay.storage import answers, people
from cogassay.storage.allocation import allocate
from cogassay.storage.answers import ENROLLING, Sheet
from cogassay.storage.database import now
from cogassay.storage.people import Person
from cogassay.study.collecting.forms import CONSENT, SCREENING
from cogassay.study.protocol import Protocol

Stage = Literal["welcome", "screening", "consent", "enrolled", "excluded", "withdrawn"]


def stage(db: sqlite3.Connection, protocol: Protocol, person: Person) -> Stage:
    if person.excluded:
        return "excluded"
    if person.withdrawn:
        return "withdrawn"
    if person.enrolled:
        return "enrolled"
    return (person.started and _outstanding(db, protocol, person)) or "welcome"


def advance(db: sqlite3.Connection, protocol: Protocol, person: Person) -> None:
    """After each step on the way: enrol them if none is left."""
    person = people.update(db, person, started=person.started or now())
    if _outstanding(db, protocol, person):
        return
    arm = None
    if plan := protocol.randomisation:
        given = _screening(db, person)
        arm = allocate(db, plan, [protocol.screening[name].level(given[name]) for name in plan.strata])
    people.update(db, person, enrolled=now(), arm=arm)


def judge(db: sqlite3.Connection, protocol: Protocol, person: Person) -> None:
    """Screening is complete. The first rule that is not met gives the reason."""
    given = _screening(db, person)
    for name, screen in protocol.screening.items():
        if not screen.admits(given[name]):
            return _exclude(db, person, str(screen.reason))
    return advance(db, protocol, person)


def decline(db: sqlite3.Connection, person: Person) -> None:
    _exclude(db, people.update(db, person, declined=True), "declined consent")


def _exclude(db: sqlite3.Connection, person: Person, reason: str) -> None:
    """They never consented, so only the reason is kept."""
    people.update(db, person, excluded=reason)
    db.execute("DELETE FROM answers WHERE participant = ?", (person.id,))


def _screening(db: sqlite3.Connection, person: Person) -> dict[str, str | float]:
    return answers.saved(db, Sheet(person.id, ENROLLING, SCREENING))


def _outstanding(db: sqlite3.Connection, protocol: Protocol, person: Person) -> Stage | None:
    done = answers.handed_in(db, person.id)
    answered = protocol.screening.keys() <= _screening(db, person).keys()
    if protocol.screening and not (answered and (ENROLLING, SCREENING) in done):
        return "screening"
    return "consent" if protocol.consent == "online" and (ENROLLING, CONSENT) not in done else None
