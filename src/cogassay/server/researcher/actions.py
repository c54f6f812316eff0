"""What the researcher can change."""

import re
import tempfile
from datetime import date
from pathlib import Path
from typing import Annotated

from fastapi import Form, Response, UploadFile

from cogassay.errors import InputError, listed, unknown
from cogassay.server.researcher.access import ROOT, keyed_router, page
from cogassay.server.researcher.views import named
from cogassay.server.site import Here, see
from cogassay.storage import agenda, alerts, people
from cogassay.storage.constants import new_secret
from cogassay.storage.ratings import import_ratings
from cogassay.tables import read_table

MOST_LINKS, MOST_RATINGS_BYTES, MOST_NOTE = 1000, 2_000_000, 2000
OPTIONS = re.compile(r"[^.]*--(column|where).*")  # advice that fits only the command line
Text = Annotated[str, Form()]
router = keyed_router()


@router.post("/links")
def make_links(site: Here, references: Text = "") -> Response:
    """One for each line, or a single one without a reference."""
    lines = [line.strip() for line in references.splitlines() if line.strip()]
    if len(lines) > MOST_LINKS:
        raise InputError(f"At most {MOST_LINKS:,} links can be made at once.")
    with site.database.transaction() as db:
        added = [people.add(db, line or None) for line in lines or [""]]
    return see(_page_of(added[0].id) if len(added) == 1 else f"{ROOT}#participants")


@router.post("/participants/{who}/link")
def replace_link(site: Here, who: str) -> Response:
    with site.database.transaction() as db:
        people.update(db, named(db, who), link=new_secret())
    return see(_page_of(who))


@router.post("/participants/{who}/anchor")
def set_anchor(site: Here, who: str, name: Text, day: Text = "") -> Response:
    if name not in site.protocol.anchors:
        raise unknown("anchor", name, site.protocol.anchors)
    with site.database.transaction() as db:
        agenda.set_anchor(db, named(db, who), name, _day(day) if day else None)
    return see(_page_of(who))


@router.post("/participants/{who}/sessions/{number}")
def move_session(site: Here, who: str, number: int, opens: Text = "", closes: Text = "") -> Response:
    if number not in (numbers := range(1, len(site.protocol.sessions) + 1)):
        raise unknown("session", number, numbers)
    days = (_day(opens), _day(closes)) if opens or closes else None
    if days and days[1] < days[0]:
        raise InputError("A session cannot close before it opens.")
    with site.database.transaction() as db:
        agenda.move(db, named(db, who), number, days)
    return see(_page_of(who))


@router.post("/participants/{who}/withdraw")
async def withdraw(site: Here, who: str, reason: Text = "") -> Response:
    with site.database.transaction() as db:
        people.withdraw(db, named(db, who), _note(reason))
    return see(_page_of(who))


@router.post("/participants/{who}/reinstate")
def reinstate(site: Here, who: str) -> Response:
    with site.database.transaction() as db:
        people.update(db, named(db, who), withdrawn=None, withdrawal_reason=None)
    return see(_page_of(who))


@router.post("/participants/{who}/erase")
async def erase(site: Here, who: str, confirmation: Text = "") -> Response:
    """On the event loop, so that it cannot fall between the admission of a trial and its saving."""
    if confirmation.strip().upper() != who:
        raise InputError(f"Erasing cannot be undone. To confirm it, type the participant's ID, {who}.")
    with site.database.transaction() as db:
        people.erase(db, named(db, who))
    text = "Only an anonymous count is left. Remove them from your backups, exports and results too."
    if not site.database.scrub():
        text += " Another program is reading the database: restart the server to clear the last traces."
    return page(site, "message", heading=f"{who} is erased", text=text)


@router.post("/alerts/test")
def send_test_alert(site: Here) -> Response:
    with site.database.transaction() as db:
        alerts.raise_alert(db, None, None, alerts.TEST, site.protocol.safeguarding.routes)
    return see(ROOT)


@router.post("/alerts/{alert}/acknowledge")
def acknowledge(site: Here, alert: int, note: Text = "") -> Response:
    with site.database.transaction() as db:
        alerts.acknowledge(db, alert, _note(note))
    return see(ROOT)


@router.post("/ratings", max_body_size=MOST_RATINGS_BYTES)
def upload_ratings(site: Here, file: UploadFile, replace: Annotated[bool, Form()] = False) -> Response:
    shown = Path(file.filename or "ratings.csv")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "ratings" + (shown.suffix if shown.suffix[1:10].isalnum() else "")[:10])
        path.write_bytes(file.file.read())
        try:
            table = read_table(path)
        except InputError as error:
            cause = str(error).replace(str(path), shown.name).replace(path.name, shown.name)
            raise InputError(OPTIONS.sub(" Each row needs a participant and a session.", cause)) from None
    with site.database.transaction() as db:
        changed = import_ratings(db, site.script.study, table, replace)
    columns = listed(dict.fromkeys(name for _, _, name in changed), 100) or "no column"
    return page(
        site, "message", heading="Ratings imported", text=f"{len(changed)} new value(s), in {columns}."
    )


def _page_of(who: str) -> str:
    return f"{ROOT}/participants/{who}"


def _day(text: str) -> date:
    try:
        if 2000 <= (day := date.fromisoformat(text)).year < 2200:
            return day
    except ValueError:
        pass
    raise InputError(f"'{text}' is not a day such as 2030-01-31.")


def _note(text: str) -> str:
    if len(text) > MOST_NOTE:
        raise InputError(f"A note can have at most {MOST_NOTE:,} characters.")
    return text.strip()
