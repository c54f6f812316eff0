"""No reply leaves before what it acknowledges is on the disk."""

import asyncio
import logging

from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from cogassay.storage.database import Database

UNAVAILABLE = PlainTextResponse("The study cannot save answers just now. Please try again later.", 503)


class FlushFirst:
    """Replies that wait together share a flush: with one each, a 5 ms disk would allow 200 a second.

    A failed flush is final. The system may have dropped the data, and would report a retry as a success.
    """

    def __init__(self, app: ASGIApp, database: Database) -> None:
        self._app, self._database = app, database
        self._flush: asyncio.Task[None] | None = None
        self._failed = False

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        refused = False

        async def send_when_flushed(message: Message) -> None:
            nonlocal refused
            if message["type"] == "http.response.start" and (refused := not await self._flushed()):
                await UNAVAILABLE(scope, receive, send)
            if not refused:
                await send(message)

        await self._app(scope, receive, send_when_flushed)

    async def _flushed(self) -> bool:
        committed = self._database.committed
        # A flush that is under way may have begun too early.
        while self._database.flushed < committed and not self._failed:
            if not self._flush or self._flush.done():
                self._flush = asyncio.create_task(asyncio.to_thread(self._try_flush))
            await asyncio.shield(self._flush)
        return not self._failed

    def _try_flush(self) -> None:
        try:
            self._database.flush()
        except OSError as error:
            self._failed = True
            logging.getLogger(__name__).error(
                "The disk has failed (%s), so every request is refused. Mend it, and restart the server.",
                error,
            )
