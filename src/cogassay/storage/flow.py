"""The counts of a CONSORT diagram, erased participants included."""

import sqlite3
from typing import Any

import pandas as pd

from cogassay.stats.trials import consort
from cogassay.storage.agenda import Visit
from cogassay.storage.enrolment import stage
from cogassay.storage.people import Person
from cogassay.study.protocol import Protocol

ERASED, ONGOING = "withdrew (data erased)", "still taking part"


def exclusion(db: sqlite3.Connection, protocol: Protocol, person: Person) -> str | None:
    """Why someone who was assessed has not enrolled."""
    if person.enrolled:
        return None
    if person.excluded or person.withdrawn:
        return person.excluded or _withdrawal(person)
    return (
        "screening not completed" if stage(db, protocol, person) == "screening" else "consent not completed"
    )


def flow(db: sqlite3.Connection, protocol: Protocol, agendas: dict[Person, list[Visit]]) -> pd.DataFrame:
    """A session counts as seen once it is finished. Without randomisation, the one arm is "all"."""
    rows: list[dict[str, Any]] = [
        {
            "arm": (person.arm or "all") if person.enrolled else None,
            "reason": exclusion(db, protocol, person) or _absence(person, visits),
            **{str(visit.number): True for visit in visits if visit.finished},
        }
        for person, visits in agendas.items()
    ]
    for enrolled, arm, n in db.execute("SELECT enrolled, arm, n FROM erased"):
        rows += [{"arm": (arm or "all") if enrolled else None, "reason": ERASED}] * n
    stages = {session.name: str(number) for number, session in enumerate(protocol.sessions, 1)}
    table = pd.DataFrame(rows, columns=["arm", "reason", *stages.values()])
    table["arm"] = pd.Categorical(table["arm"], protocol.arms or ["all"])
    counts = consort(table, "arm", stages, reason="reason")
    counts.loc[counts["reason"] == ONGOING, ["status", "reason"]] = ["ongoing", ""]
    return counts


def _withdrawal(person: Person) -> str:
    return f"withdrew ({person.withdrawal_reason})" if person.withdrawal_reason else "withdrew"


def _absence(person: Person, visits: list[Visit]) -> str:
    if person.withdrawn:
        return _withdrawal(person)
    states = {visit.state for visit in visits}
    lost = "overdue" in states and not states & {"due", "upcoming"}
    return "lost to follow-up" if lost else ONGOING
