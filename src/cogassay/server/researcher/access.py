"""The researcher's key, and the router that demands it."""

import base64
import contextlib
import hmac
from collections.abc import Callable, Coroutine
from pathlib import Path
from typing import Any

from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.responses import HTMLResponse
from fastapi.routing import APIRoute

from cogassay.errors import InputError
from cogassay.server.site import TEMPLATES, Site
from cogassay.storage.agenda import day_of
from cogassay.storage.constants import new_secret
from cogassay.study.file import Study
from cogassay.study.protocol import protocol_of

ROOT = "/researcher"
SHORTEST_KEY = 20


def key_path(study: Study) -> Path:
    return protocol_of(study).database_for(study).with_suffix(".key")


def read_key(path: Path) -> str:
    """It is kept in a file, and never printed, as a server's output often ends up in a log."""
    try:
        if not path.exists():
            path.touch(mode=0o600)
            path.write_text(f"{new_secret()}\n")
        key = path.read_text(encoding="utf-8-sig").strip()
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot use the researcher's key in {path}: {error}.") from None
    if len(key) < SHORTEST_KEY:
        raise InputError(f"The key in {path} is too short to be safe. Delete the file to get a new one.")
    return key


def page(site: Site, template: str, status: int = 200, **values: Any) -> HTMLResponse:
    shared = {
        "study": site.script.study,
        "protocol": site.protocol,
        "token": _form_token(site),
        "day": lambda moment: day_of(site.protocol, moment),
    }
    return HTMLResponse(TEMPLATES.get_template(f"researcher/{template}.html").render(shared | values), status)


class KeyedRoute(APIRoute):
    """The key is checked before any of the request's body is read."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def keyed(request: Request) -> Response:
            site = request.app.state.site
            if not hmac.compare_digest(_password(request), site.key.encode()):
                wanted = (
                    "Give any user name, and as the password the key in the .key file beside the database."
                )
                raise HTTPException(401, wanted, {"WWW-Authenticate": 'Basic realm="researcher"'})
            # A browser also sends the key with a form on another site, but that site cannot know the token.
            if request.method == "POST" and "origin" in request.headers:
                token = str((await request.form()).get("token"))
                if not hmac.compare_digest(token.encode(), _form_token(site).encode()):
                    raise HTTPException(403, "This form is not from the researcher's page. Reload that page.")
            try:
                return await handle(request)
            except InputError as error:
                return page(site, "message", 400, heading="Nothing was changed", text=str(error))

        return keyed


def keyed_router() -> APIRouter:
    return APIRouter(prefix=ROOT, route_class=KeyedRoute)


def _password(request: Request) -> bytes:
    with contextlib.suppress(ValueError):
        return base64.b64decode(request.headers.get("authorization", "").partition(" ")[2]).partition(b":")[2]
    return b""


def _form_token(site: Site) -> str:
    return hmac.new(site.key.encode(), b"forms", "sha256").hexdigest()
