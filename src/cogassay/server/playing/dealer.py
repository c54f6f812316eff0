"""Dealing scenes, and storing each answer once. The database is the truth; memory only saves time."""

import json
import logging
import sqlite3
import zlib
from importlib.metadata import version
from typing import Any

import numpy as np
from fastapi import HTTPException
from pydantic import TypeAdapter

from cogassay.modelling.settings import Settings
from cogassay.server.playing.live import Live
from cogassay.server.turn import Turn
from cogassay.storage import runs
from cogassay.tasks.catalogue import get_task
from cogassay.tasks.scenes import Answer

ANSWER = TypeAdapter(Answer)
MOST_LIVE_RUNS = 2000
VERSIONS = f"cogassay {version('cogassay')} and NumPy {np.__version__}"
OUT_OF_TURN, IMPOSSIBLE, ALTERED = 409, 422, 423


class Dealer:
    """Call it inside a transaction, whose lock also guards the runs in memory."""

    def __init__(self) -> None:
        self._live: dict[tuple[int, int], Live] = {}  # the least recently used comes first

    def current(self, db: sqlite3.Connection, turn: Turn) -> dict[str, Any]:
        run = _find(db, turn) or _start(db, turn)
        live = self._take(db, turn, run)
        self._keep(run, live)
        return live.due() | {"settings": dict(live.sitting.settings)}

    def answer(self, db: sqlite3.Connection, turn: Turn, answer: Answer) -> dict[str, Any]:
        if not (run := _find(db, turn)):
            raise HTTPException(OUT_OF_TURN, "This task has not begun.")
        text = ANSWER.dump_json(answer).decode()
        live = self._take(db, turn, run)
        if live.awaits(answer) and live.scene.allows(answer):
            runs.add(db, run, live.scene.kind, text, *live.advance(answer), live.ending)
        self._keep(run, live)
        # A stored answer is acknowledged however often it comes, as the first reply may have been lost.
        if 0 <= answer.position < live.position and runs.answer_at(db, run, answer.position) == text:
            return live.due()
        if live.awaits(answer):
            raise HTTPException(IMPOSSIBLE, "That response is not possible on this trial.")
        raise HTTPException(OUT_OF_TURN, "That is not the trial that is due.")

    def _take(self, db: sqlite3.Connection, turn: Turn, run: runs.Run) -> Live:
        """It leaves memory while in use, so that a failure cannot leave it there half advanced."""
        live = self._live.pop((run.id, run.seed), None)
        return live if live and live.position == run.answered else _replayed(db, turn, run)

    def _keep(self, run: runs.Run, live: Live) -> None:
        self._live[run.id, run.seed] = live
        if len(self._live) > MOST_LIVE_RUNS:
            del self._live[next(iter(self._live))]


def _find(db: sqlite3.Connection, turn: Turn) -> runs.Run | None:
    return runs.find(db, turn.participant, turn.session, turn.name)


def _start(db: sqlite3.Connection, turn: Turn) -> runs.Run:
    mixed = np.random.SeedSequence([turn.seed, turn.session, zlib.crc32(turn.name.encode())])
    seed = int(mixed.generate_state(1, np.uint64)[0]) >> 1  # SQLite's integers are signed
    settings = Settings.resolve(get_task(turn.task).all_settings, turn.settings)
    return runs.start(db, (turn.participant, turn.session, turn.name), seed, settings, VERSIONS)


def _replayed(db: sqlite3.Connection, turn: Turn, run: runs.Run) -> Live:
    task = get_task(turn.task)
    settings = Settings({**Settings.resolve(task.all_settings), **json.loads(run.settings)})
    live = Live(task, settings, run.seed, turn.session)
    for answer in map(ANSWER.validate_json, runs.answers(db, run)):
        if not live.awaits(answer):
            logging.getLogger(__name__).error(
                f"{turn.participant} cannot go on with {turn.name}: "
                "its trials no longer come out as they did "
                f"under {run.versions}. Go back to those, and to the task as it was, until the run is over."
            )
            raise HTTPException(ALTERED, "The task has changed since this run began.")
        live.advance(answer)
    return live
