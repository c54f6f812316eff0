"""One task for one person, on a server that lasts as long as they play and keeps nothing."""

import contextlib
import secrets
import tempfile
import threading
import time
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import pandas as pd
from fastapi import HTTPException
from fastapi.responses import HTMLResponse

from cogassay.server import serving
from cogassay.server.guards import guarded_app
from cogassay.server.playing.readiness import check
from cogassay.server.playing.routes import TEMPLATES, install
from cogassay.server.turn import Turn
from cogassay.storage import runs
from cogassay.storage.database import Database

PLAYER, NAME = "you", "task"


class Tryout:
    def __init__(self, turn: Turn, database: Database) -> None:
        self.turn, self.database = turn, database
        self.address = ""  # of the task's page, once it is served
        self._result: Mapping[str, Any] = {}
        self._seen = threading.Event()
        self.app = guarded_app()
        self.app.state.database, self.app.state.admit = database, self._admit
        self.app.get(turn.back)(self._page)
        install(self.app)

    def _admit(self, link: str, name: str) -> Turn:
        if not secrets.compare_digest(f"/s/{link}/{name}".encode(), f"{self.turn.back}/{NAME}".encode()):
            raise HTTPException(404)
        return self.turn

    def _page(self) -> HTMLResponse:
        result = self._result
        page = TEMPLATES.get_template("tryout.html").render(ending=self.ending, task=self.address, **result)
        if result:
            self._seen.set()
        return HTMLResponse(page)

    @property
    def ending(self) -> str | None:
        with self.database.transaction() as db:
            return next((run.ending for run in runs.progress(db).values()), None)

    def wait(self) -> str:
        while not (ending := self.ending):
            time.sleep(0.2)
        return ending

    def table(self) -> pd.DataFrame:
        with self.database.transaction() as db:
            return runs.trial_table(db, NAME)

    def show(self, **result: Any) -> None:
        """Put these on the closing page, which takes a `fit` or a `problem`."""
        self._result = result

    def linger(self, seconds: float) -> None:
        """Give the browser this long to ask for the closing page."""
        if self._seen.wait(seconds):
            time.sleep(1)  # for its stylesheets


@contextlib.contextmanager
def tryout(
    task: str, settings: Mapping[str, Any], wording: Mapping[str, Any], seed: int = 1, port: int = 0
) -> Iterator[Tryout]:
    check(task, settings, wording)
    turn = Turn(PLAYER, 1, NAME, task, settings, seed, wording, back=f"/s/{secrets.token_urlsafe(16)}")
    with (
        tempfile.TemporaryDirectory() as folder,
        contextlib.closing(Database(Path(folder, "tryout.sqlite"))) as database,
    ):
        attempt = Tryout(turn, database)
        with serving.in_background(attempt.app, port) as origin:
            attempt.address = f"{origin}{turn.back}/tasks/{NAME}"
            yield attempt
