"""The page behind a participant's link, which shows whatever comes next; and consent."""

import sqlite3
from typing import Annotated, Any

from fastapi import APIRouter, HTTPException, Response
from fastapi import Form as Field

from cogassay.server.site import Here, Site, holder, home, see
from cogassay.server.turn import Turn
from cogassay.storage import answers, enrolment
from cogassay.storage.agenda import Part, Visit, agenda, current, session_playing
from cogassay.storage.answers import ENROLLING, Sheet
from cogassay.storage.bonuses import settle
from cogassay.storage.people import Person
from cogassay.study.collecting.forms import CONSENT, SCREENING

router = APIRouter(prefix="/s/{link}")


@router.get("")
async def hub(site: Here, link: str) -> Response:
    """Opening it decides nothing, as mail filters open links too."""
    with site.database.transaction() as db:
        person = holder(db, link)
        match enrolment.stage(db, site.protocol, person):
            case "welcome":
                return site.page("welcome", home=home(link), action=f"{home(link)}/begin")
            case "screening":
                return see(f"{home(link)}/forms/{ENROLLING}/{SCREENING}")
            case "consent":
                return site.page("consent", home=home(link), ticked=None)
            case "excluded":
                return _farewell(site, person)
            case "withdrawn":
                return site.notice("withdrawn_heading", "withdrawn", home=home(link))
        settle(db, site.protocol, person, agenda(db, site.protocol, person))
        return _sessions(site, person, agenda(db, site.protocol, person))


@router.post("/begin")
async def begin(site: Here, link: str) -> Response:
    with site.database.transaction() as db:
        enrolment.advance(db, site.protocol, _at(db, site, link, "welcome"))
    return see(home(link))


@router.post("/consent")
async def consent(site: Here, link: str, agreed: Annotated[list[int] | None, Field()] = None) -> Response:
    with site.database.transaction() as db:
        person, words = _at(db, site, link, "consent"), site.script.wording.consent
        assert words
        if set(agreed or ()) != set(range(len(words.statements))):
            return site.page("consent", 422, home=home(link), ticked=agreed or [])
        answers.hand_in(db, Sheet(person.id, ENROLLING, CONSENT), words.model_dump_json())
        enrolment.advance(db, site.protocol, person)
    return see(home(link))


@router.post("/decline")
async def decline(site: Here, link: str) -> Response:
    with site.database.transaction() as db:
        enrolment.decline(db, _at(db, site, link, "consent"))
    return see(home(link))


@router.get("/support")
async def support(site: Here, link: str) -> Response:
    with site.database.transaction() as db:
        holder(db, link)
    return site.page("support", home=home(link))


def admit(site: Site, link: str, name: str) -> Turn:
    """For the tasks' pages: 404 for an unknown link or task, and 409 if it is not that task's turn."""
    study, wording = site.script.study, site.script.wording
    with site.database.transaction() as db:
        person = holder(db, link)
        visits = [] if person.withdrawn else agenda(db, site.protocol, person)
    if name not in study.tasks:
        raise HTTPException(404)
    if not (session := session_playing(site.protocol, visits, name)):
        raise HTTPException(409)
    return Turn(
        participant=person.id,
        session=session,
        name=name,
        task=study.tasks[name].task,
        settings=study.tasks[name].settings,
        seed=person.seed,
        wording=wording.for_task(name),
        back=home(link),
        study_seed=study.seed,
        language=wording.language,
    )


def _at(db: sqlite3.Connection, site: Site, link: str, stage: enrolment.Stage) -> Person:
    if enrolment.stage(db, site.protocol, person := holder(db, link)) != stage:
        raise HTTPException(409)
    return person


def _farewell(site: Site, person: Person) -> Response:
    phrase, onward = "declined" if person.declined else "not_eligible", None
    if (entry := site.protocol.entry) and person.self_enrolled:
        onward = entry.declined if person.declined else entry.screened_out
    return site.notice(f"{phrase}_heading", phrase, home=home(person.link), onward=onward)


def _sessions(site: Site, person: Person, visits: list[Visit]) -> Response:
    """What is due, or else how the last session ended. Neither names the arm."""
    due = current(visits)
    finished = max((visit for visit in visits if visit.finished), key=lambda v: str(v.finished), default=None)
    missed = [v for v in visits if v.state == "overdue" and v.number > (finished.number if finished else 0)]
    return site.page(
        "sessions",
        home=home(person.link),
        due=due,
        steps=[_step(site, person, due, part) for part in due.parts] if due else [],
        finished=finished,
        missed=missed[-1] if missed else None,
        opens=min(
            (visit.opens for visit in visits if visit.state == "upcoming" and visit.opens), default=None
        ),
        undated=any(visit.state == "undated" for visit in visits),
    )


def _step(site: Site, person: Person, visit: Visit, part: Part) -> dict[str, Any]:
    wording = site.script.wording
    if part.is_task:
        number = [other for other in visit.parts if other.is_task].index(part) + 1
        title, path = wording.titles.get(part.name) or wording.say("task", number=number), "tasks"
    else:
        title, path = site.script.forms[part.name].title, f"forms/{visit.number}"
    address = f"{home(person.link)}/{path}/{part.name}" if part == visit.next else None
    return {"title": title, "part": part, "address": address}
