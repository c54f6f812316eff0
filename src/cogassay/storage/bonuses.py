"""A session's bonus, from trials drawn at random."""

import sqlite3

from cogassay.storage import runs
from cogassay.storage.agenda import Visit
from cogassay.storage.lots import shuffled
from cogassay.storage.people import Person
from cogassay.study.protocol import Protocol


def bonus(db: sqlite3.Connection, protocol: Protocol, person: Person, visit: Visit) -> float | None:
    """None unless the session is finished, and has a task that pays. The draw is always the same."""
    if visit.settled or not visit.finished or not (rule := protocol.bonus):
        return visit.bonus
    paying = [part.name for part in visit.parts if part.is_task and part.name in rule.rates]
    money = rule.start
    for name in paying:
        points = runs.winnings(db, person.id, visit.number, name)
        money += rule.rates[name] * sum(
            shuffled(points, person.seed, visit.number, name, "bonus")[: rule.trials]
        )
    return round(min(max(money, 0.0), rule.most), 2) if paying else None


def settle(db: sqlite3.Connection, protocol: Protocol, person: Person, visits: list[Visit]) -> None:
    for visit in visits:
        if visit.finished and not visit.settled:
            db.execute(
                """INSERT INTO sessions (participant, session, finished, bonus) VALUES (?, ?, ?, ?)
                   ON CONFLICT DO UPDATE SET finished = excluded.finished, bonus = excluded.bonus""",
                (person.id, visit.number, visit.finished, bonus(db, protocol, person, visit)),
            )
