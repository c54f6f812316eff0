"""What the researcher sees. These pages read a snapshot in a thread, so participants do not wait for them."""

import sqlite3
from contextlib import AbstractContextManager
from typing import Any

from fastapi import HTTPException, Request, Response

from cogassay.server.researcher.access import keyed_router, page
from cogassay.server.researcher.flags import flags
from cogassay.server.site import Here, Site
from cogassay.storage import alerts, people, runs
from cogassay.storage.agenda import agenda, anchors
from cogassay.storage.bonuses import bonus
from cogassay.storage.constants import secret
from cogassay.storage.database import snapshot
from cogassay.storage.enrolment import stage
from cogassay.storage.people import Person

router = keyed_router()


def reading(site: Site) -> AbstractContextManager[sqlite3.Connection]:
    return snapshot(site.protocol.database_for(site.script.study))


def address(site: Site, request: Request) -> str:
    return str(site.protocol.address or request.base_url).rstrip("/")


def named(db: sqlite3.Connection, who: str) -> Person:
    if not (person := people.find(db, id=who)):
        raise HTTPException(404, "There is no such participant.")
    return person


@router.get("")
def overview(site: Here, request: Request) -> Response:
    entry = None
    if site.protocol.entry:
        with site.database.transaction() as db:
            entry = f"{address(site, request)}/join/{secret(db, 'entry')}?{site.protocol.entry.parameter}="
    with reading(site) as db:
        rows = [_standing(db, site, person) for person in people.everyone(db)]
        raised, erased = alerts.every_alert(db), db.execute("SELECT total(n) FROM erased").fetchone()[0]
    waiting = [
        (row["person"], visit)
        for row in rows
        for visit in row["visits"]
        if row["stage"] == "enrolled" and visit.state in ("due", "overdue")
    ]
    arrived = {sent["route"] for alert in raised for sent in alert["deliveries"] if sent["sent"]}
    return page(
        site,
        "overview",
        rows=rows,
        waiting=sorted(waiting, key=lambda pair: pair[1].closes),
        alerts=raised,
        untested=[route for route in site.protocol.safeguarding.routes if route not in arrived],
        erased=int(erased),
        entry=entry,
    )


@router.get("/participants/{who}")
def participant(site: Here, who: str, request: Request) -> Response:
    with reading(site) as db:
        standing = _standing(db, site, person := named(db, who))
        return page(
            site,
            "participant",
            **standing,
            address=address(site, request),
            anchors=anchors(db, person),
            played=runs.progress(db, who),
            bonuses=[bonus(db, site.protocol, person, visit) for visit in standing["visits"]],
            alerts=[alert for alert in alerts.every_alert(db) if alert["participant"] == who],
        )


@router.get("/quality")
def quality(site: Here) -> Response:
    with reading(site) as db:
        table = flags(db, site.script.study)
    return page(site, "quality", flags=table.to_dict("records"))


def _standing(db: sqlite3.Connection, site: Site, person: Person) -> dict[str, Any]:
    return {
        "person": person,
        "stage": stage(db, site.protocol, person),
        "visits": agenda(db, site.protocol, person),
    }
