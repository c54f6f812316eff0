"""One link for everyone whom a recruitment platform sends."""

import hmac
import re
import sqlite3

from fastapi import APIRouter, HTTPException, Request, Response

from cogassay.server.site import Here, Site, home, see
from cogassay.storage import enrolment, people
from cogassay.storage.constants import new_secret, secret

router = APIRouter(prefix="/join/{token}")
COOKIE, YEAR = "browser", 365 * 24 * 3600


@router.api_route("", methods=["GET", "POST"])
async def join(site: Here, token: str, request: Request) -> Response:
    """A platform's ID is no secret, so it leads back to a participant only in the browser that joined."""
    browser = request.cookies.get(COOKIE) or new_secret()
    with site.database.transaction() as db:
        response = _join(db, site, token, browser, request)
    secure = (site.protocol.address or request.url).scheme == "https"
    response.set_cookie(COOKIE, browser, YEAR, path="/join", httponly=True, secure=secure)
    return response


def _join(db: sqlite3.Connection, site: Site, token: str, browser: str, request: Request) -> Response:
    entry = site.protocol.entry
    if not entry or not hmac.compare_digest(token.encode(), secret(db, "entry").encode()):
        raise HTTPException(404)
    reference = request.query_params.get(entry.parameter, "")
    if not re.fullmatch(r"\w[\w.-]{0,99}", reference) or people.OWN_ID.fullmatch(reference):
        raise HTTPException(404)
    link = hmac.digest(secret(db, "links").encode(), f"{reference} {browser}".encode(), "sha256")[:18].hex()
    if known := people.find(db, reference=reference):
        return see(home(link)) if known.link == link else site.notice("unknown_heading", "used", 403)
    if db.execute("SELECT count(*) FROM participants WHERE self_enrolled").fetchone()[0] >= entry.most:
        return site.notice("not_eligible_heading", "full", 403)
    if request.method == "GET":
        return site.page("welcome", action="")
    enrolment.advance(db, site.protocol, people.add(db, reference, link))
    return see(home(link))
