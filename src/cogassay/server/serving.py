"""Listening on a port, with no log of who asked for what."""

import contextlib
import gc
import socket
import threading
from collections.abc import Iterator

import uvicorn
from fastapi import FastAPI

from cogassay.errors import InputError


def listen(host: str, port: int) -> socket.socket:
    """Port 0 takes any that is free."""
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except OSError as error:
        raise InputError(
            f"Cannot listen on {host}, port {port}: {error.strerror}. Choose another --port or --host."
        ) from None
    # Or a reply's body waits 40 ms behind its head. asyncio sets this only on sockets that it makes.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
    return listener


def address_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def _server(app: FastAPI) -> uvicorn.Server:
    config = uvicorn.Config(
        app,
        access_log=False,
        log_level="warning",
        ws="none",  # its log lines hold the address and the link
        server_header=False,
        timeout_keep_alive=75,
        timeout_graceful_shutdown=5,
    )
    return uvicorn.Server(config)


def run(app: FastAPI, listener: socket.socket) -> None:
    """Until Ctrl-C."""
    gc.freeze()  # or each full collection would hold up every save, to look through all that was imported
    _server(app).run([listener])


@contextlib.contextmanager
def in_background(app: FastAPI, port: int = 0) -> Iterator[str]:
    """The address of a server on loopback, which lasts as long as the block."""
    server = _server(app)
    with listen("127.0.0.1", port) as listener:
        address = address_of(listener)
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        try:
            yield address
        finally:
            server.should_exit = True
            thread.join()
