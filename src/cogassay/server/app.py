"""A study's server, put together."""

import contextlib
from collections.abc import AsyncIterator
from functools import partial
from pathlib import Path

from fastapi import FastAPI, Request, Response
from fastapi.exception_handlers import http_exception_handler
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException

from cogassay.server import courier, entry, forms, hub, playing
from cogassay.server.flushing import FlushFirst
from cogassay.server.guards import guarded_app
from cogassay.server.researcher import access, actions, downloads, views
from cogassay.server.site import Site, home, see
from cogassay.storage.constants import fix
from cogassay.storage.database import Database
from cogassay.study.collecting.script import read_script
from cogassay.study.file import Study, at_key


def create_app(study: Study) -> FastAPI:
    """Everything is checked before the database and the researcher's key are made."""
    script = read_script(study)
    courier.check_secrets(script.protocol.safeguarding)
    for name in script.protocol.used("tasks"):
        with at_key(f"tasks.{name}"):
            playing.check(study.tasks[name].task, study.tasks[name].settings, script.wording.for_task(name))
    with contextlib.ExitStack() as undo:
        database = Database(script.protocol.database_for(study))
        undo.callback(database.close)
        with database.transaction() as db:
            fix(db, study)
        site = Site(script, database, access.read_key(access.key_path(study)))
        undo.pop_all()

    @contextlib.asynccontextmanager
    async def running(_: FastAPI) -> AsyncIterator[None]:
        with contextlib.closing(database), courier.couriers(site):
            yield

    app = guarded_app(lifespan=running, exception_handlers={HTTPException: _refused})
    app.state.site, app.state.database, app.state.admit = site, database, partial(hub.admit, site)
    app.add_middleware(FlushFirst, database)
    playing.install(app)
    for pages in (hub, forms, entry, views, actions, downloads):
        app.include_router(pages.router)
    app.mount("/static", StaticFiles(directory=Path(__file__).with_name("static")))
    return app


async def _refused(request: Request, error: HTTPException) -> Response:
    """Someone who used the back button, or a wrong link, sees a page and not an error code."""
    if "text/html" in request.headers.get("accept", "") and not request.url.path.startswith("/researcher"):
        if error.status_code in (405, 409) and "link" in request.path_params:
            return see(home(request.path_params["link"]))
        if error.status_code == 404:
            return request.app.state.site.notice("unknown_heading", "unknown", 404)
    return await http_exception_handler(request, error)
