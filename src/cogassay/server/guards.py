"""What holds for every request: a size limit, and headers that keep pages and links to themselves."""

from typing import Any

from fastapi import FastAPI
from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MOST_REQUEST_BYTES = 64 * 1024
HEADERS = {
    "content-security-policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
        "font-src 'self' data:; connect-src 'self'; form-action 'self'; base-uri 'none'; "
        "frame-ancestors 'none'"
    ),
    "referrer-policy": "no-referrer",
    "x-content-type-options": "nosniff",
    "x-robots-tag": "noindex",
}


def guarded_app(**options: Any) -> FastAPI:
    app = FastAPI(
        openapi_url=None,
        max_body_size=MOST_REQUEST_BYTES,
        telemetry={"tracing": False, "metrics": False, "logs": False},  # they would hold links
        **options,
    )
    app.add_middleware(_with_headers)
    return app


def _with_headers(app: ASGIApp) -> ASGIApp:
    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                # Only static files have an ETag. Nothing else may stay behind on a shared computer.
                caching = {"cache-control": "no-cache" if "etag" in headers else "no-store"}
                for name, value in (HEADERS | caching).items():
                    headers.setdefault(name, value)
            await send(message)

        await app(scope, receive, send_guarded)

    return guarded
