"""No reply leaves before what it acknowledges is on the disk."""

import asyncio

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from cogassay.storage.database import Database


class FlushFirst:
    """Replies that wait together share a flush: with one each, a 5 ms disk would allow 200 a second."""

    def __init__(self, app: ASGIApp, database: Database) -> None:
        self._app, self._database = app, database
        self._flush: asyncio.Task[None] | None = None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_when_flushed(message: Message) -> None:
            if message["type"] == "http.response.start":
                await self._flushed(self._database.committed)
            await send(message)

        await self._app(scope, receive, send_when_flushed)

    async def _flushed(self, committed: int) -> None:
        while self._database.flushed < committed:  # a flush that is under way may have begun too early
            if not self._flush or self._flush.done():
                self._flush = asyncio.create_task(asyncio.to_thread(self._database.flush))
            await asyncio.shield(self._flush)
