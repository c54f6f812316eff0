"""A participant's sessions: when each is open, and what is left to do in it."""

import sqlite3
from datetime import date, datetime, timedelta
from typing import Literal, NamedTuple

from cogassay.storage import answers, runs
from cogassay.storage.database import now
from cogassay.storage.lots import shuffled
from cogassay.storage.people import Person
from cogassay.study.collecting.schedule import ENROLMENT, Session, for_arm
from cogassay.study.protocol import Protocol

State = Literal["undated", "upcoming", "due", "overdue", "finished"]
GRACE = timedelta(days=1)  # for a task that was under way when its session closed


class Part(NamedTuple):
    is_task: bool
    name: str
    begun: bool
    finished: str | None


class Visit(NamedTuple):
    number: int
    session: Session
    state: State
    opens: date | None
    closes: date | None  # the last day
    parts: list[Part]
    finished: str | None
    settled: bool  # its end and its bonus are stored, so later edits of the study file cannot change them
    bonus: float | None

    @property
    def next(self) -> Part | None:
        return next((part for part in self.parts if not part.finished), None)


def day_of(protocol: Protocol, moment: str) -> date:
    return datetime.fromisoformat(moment).astimezone(protocol.time_zone).date()


def anchors(db: sqlite3.Connection, person: Person) -> dict[str, date]:
    """The days that a researcher has entered."""
    found = db.execute("SELECT name, day FROM anchors WHERE participant = ?", (person.id,))
    return {name: date.fromisoformat(day) for name, day in found}


def set_anchor(db: sqlite3.Connection, person: Person, name: str, day: date | None) -> None:
    db.execute("DELETE FROM anchors WHERE (participant, name) = (?, ?)", (person.id, name))
    if day:
        db.execute("INSERT INTO anchors VALUES (?, ?, ?)", (person.id, name, day.isoformat()))


def move(db: sqlite3.Connection, person: Person, number: int, days: tuple[date, date] | None) -> None:
    """Set a session's first and last day, or with None return it to the study's schedule."""
    opens, closes = map(date.isoformat, days) if days else (None, None)
    db.execute(
        """INSERT INTO sessions (participant, session, opens, closes) VALUES (?, ?, ?, ?)
           ON CONFLICT DO UPDATE SET opens = excluded.opens, closes = excluded.closes""",
        (person.id, number, opens, closes),
    )


def agenda(db: sqlite3.Connection, protocol: Protocol, person: Person) -> list[Visit]:
    if not person.enrolled:
        return []
    today = day_of(protocol, now())
    days = anchors(db, person) | {ENROLMENT: day_of(protocol, person.enrolled)}
    stored = {
        row["session"]: dict(row)
        for row in db.execute("SELECT * FROM sessions WHERE participant = ?", (person.id,))
    }
    forms, played = answers.handed_in(db, person.id), runs.progress(db, person.id)
    visits = []
    for number, session in enumerate(protocol.sessions, 1):
        row, opens, closes = stored.get(number, {}), None, None
        if row.get("opens"):
            opens, closes = date.fromisoformat(row["opens"]), date.fromisoformat(row["closes"])
        elif anchor := days.get(for_arm(session.anchor, person.arm)):
            opens = anchor + timedelta(days=for_arm(session.day, person.arm))
            closes = opens + timedelta(days=session.window)

        parts = _parts(person, number, session, forms, played)
        ends = [part.finished for part in parts if part.finished]
        finished = row.get("finished") or (max(ends) if len(ends) == len(parts) else None)
        if finished:
            days[session.name] = day_of(protocol, finished)
        state = "finished" if finished else _state(opens, closes, today)
        settled = bool(row.get("finished"))
        visits.append(
            Visit(number, session, state, opens, closes, parts, finished, settled, row.get("bonus"))
        )
    return visits


def current(visits: list[Visit]) -> Visit | None:
    """Where windows overlap, the earlier session comes first."""
    return next((visit for visit in visits if visit.state == "due"), None)


def session_playing(protocol: Protocol, visits: list[Visit], task: str) -> int | None:
    """The session in which a task may be played now, or in which its last answer may be sent again."""
    if (visit := current(visits)) and (part := visit.next) and part.is_task and part.name == task:
        return visit.number
    for visit in reversed(visits):
        for part in visit.parts:
            if part.is_task and part.name == task and part.begun:
                in_time = visit.closes and day_of(protocol, now()) <= visit.closes + GRACE
                return visit.number if part.finished or in_time else None
    return None


def _state(opens: date | None, closes: date | None, today: date) -> State:
    if not opens or not closes:
        return "undated"
    return "upcoming" if today < opens else "due" if today <= closes else "overdue"


def _parts(
    person: Person,
    number: int,
    session: Session,
    forms: dict[tuple[int, str], str],
    played: dict[tuple[str, int, str], runs.Progress],
) -> list[Part]:
    asked = [
        Part(False, n, False, forms.get((number, n))) for n in for_arm(session.questionnaires, person.arm)
    ]
    names = for_arm(session.tasks, person.arm)
    if session.task_order == "random":
        names = shuffled(names, person.seed, number, "order")
    found = [(name, played.get((person.id, number, name))) for name in names]
    tasks = [Part(True, name, run is not None, run.finished if run else None) for name, run in found]
    return asked + tasks if session.first == "questionnaires" else tasks + asked
