"""Screening and questionnaires. Each answer is saved as it is given, and again when the form is handed in."""

import sqlite3
from collections.abc import Mapping
from typing import Any

from fastapi import APIRouter, HTTPException, Request, Response

from cogassay.server.site import Here, Site, holder, home, see
from cogassay.storage import alerts, answers, enrolment
from cogassay.storage.agenda import agenda, current
from cogassay.storage.answers import ENROLLING, Sheet
from cogassay.storage.people import Person
from cogassay.study.collecting.forms import SCREENING

router = APIRouter(prefix="/s/{link}/forms/{session:int}/{name}")


@router.get("")
async def show(site: Here, link: str, session: int, name: str) -> Response:
    with site.database.transaction() as db:
        _, sheet = _open(db, site, link, session, name)
        return _page(site, link, sheet, answers.saved(db, sheet))


@router.post("/answers")
async def answer(site: Here, link: str, session: int, name: str, request: Request) -> Response:
    given = await request.form()
    with site.database.transaction() as db:
        person = holder(db, link)
        sheet = Sheet(person.id, session, name)
        if _turn(db, site, person) != (session, name):
            _alert_anyway(db, site, sheet, given)
            return Response(status_code=409)
        _, impossible = _save(db, site, sheet, given)
    return Response(status_code=422 if impossible else 204)


@router.post("")
async def hand_in(site: Here, link: str, session: int, name: str, request: Request) -> Response:
    given = await request.form()
    with site.database.transaction() as db:
        person, sheet = _open(db, site, link, session, name)
        alerted, impossible = _save(db, site, sheet, given)
        saved = {item: value for item, value in answers.saved(db, sheet).items() if item not in impossible}
        complete = all(question.name in saved for question in site.script.forms[name].questions)
        if impossible or not (complete or ("_skip" in given and name != SCREENING)):
            return _page(site, link, sheet, saved, incomplete=True, alerted=alerted)
        answers.hand_in(db, sheet)
        if name == SCREENING:
            enrolment.judge(db, site.protocol, person)
    return see(home(link) + ("/support" if alerted else ""))


def _open(db: sqlite3.Connection, site: Site, link: str, session: int, name: str) -> tuple[Person, Sheet]:
    """Only the form whose turn it is, so that a link never shows the answers of a finished one."""
    if _turn(db, site, person := holder(db, link)) != (session, name):
        raise HTTPException(409)
    return person, Sheet(person.id, session, name)


def _turn(db: sqlite3.Connection, site: Site, person: Person) -> tuple[int, str] | None:
    stage = enrolment.stage(db, site.protocol, person)
    if stage == "screening":
        return ENROLLING, SCREENING
    visit = current(agenda(db, site.protocol, person)) if stage == "enrolled" else None
    return (visit.number, visit.next.name) if visit and visit.next and not visit.next.is_task else None


def _alert_anyway(db: sqlite3.Connection, site: Site, sheet: Sheet, given: Mapping[str, Any]) -> None:
    """An answer on a page that was left open too long is not kept, but the team must still hear of a risk."""
    form = site.script.forms.get(sheet.form)
    for question in form.questions if form and sheet.session <= len(site.protocol.sessions) else ():
        choice = question.read(str(given.get(question.name, "")))
        for rule in choice.alerts if choice else ():
            alerts.raise_alert(db, sheet.participant, sheet.session, rule, site.protocol.safeguarding.routes)


def _save(
    db: sqlite3.Connection, site: Site, sheet: Sheet, given: Mapping[str, Any]
) -> tuple[bool, list[str]]:
    """Whether an alert was raised, and the questions whose answers were impossible."""
    form = site.script.forms[sheet.form]
    alerted, impossible = False, []
    for question in form.questions:
        if not (text := str(given.get(question.name, ""))):
            continue
        if choice := question.read(text):
            alerted |= answers.save(db, sheet, question.name, choice, site.protocol.safeguarding.routes)
        else:
            impossible.append(question.name)
    return alerted, impossible


def _page(
    site: Site,
    link: str,
    sheet: Sheet,
    saved: Mapping[str, Any],
    incomplete: bool = False,
    alerted: bool = False,
) -> Response:
    return site.page(
        "form",
        422 if incomplete else 200,
        home=home(link),
        action=f"{home(link)}/forms/{sheet.session}/{sheet.form}",
        form=site.script.forms[sheet.form],
        saved=saved,
        incomplete=incomplete,
        alerted=alerted,
        optional=sheet.form != SCREENING,
    )
