"""Threads for array work. NumPy and compiled code both release Python's lock."""

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager
from functools import lru_cache
from typing import Any

_CORES = os.process_cpu_count() or 1
_thread = threading.local()
_pool = ThreadPoolExecutor(_CORES, initializer=lambda: setattr(_thread, "alone", True))


def cores() -> int:
    """How many cores the calling thread may use: one, if it is already part of parallel work."""
    return 1 if getattr(_thread, "alone", False) else _CORES


@contextmanager
def one_core() -> Iterator[None]:
    """Keep this thread's work to itself, as when the other cores run other fits."""
    before, _thread.alone = getattr(_thread, "alone", False), True
    try:
        yield
    finally:
        _thread.alone = before


def small_algebra() -> AbstractContextManager[object]:
    """The matrices in a fit are tiny: BLAS's own threads would only spin, and slow the likelihood's."""
    return _libraries().limit(limits=1, user_api="blas")


@lru_cache(maxsize=1)
def _libraries() -> Any:
    before = set(os.environ)
    from threadpoolctl import ThreadpoolController

    for name in os.environ.keys() - before:  # the import sets an OpenMP variable
        del os.environ[name]
    return ThreadpoolController()


def in_parallel[Part, Result](function: Callable[[Part], Result], parts: Sequence[Part]) -> list[Result]:
    if cores() == 1 or len(parts) == 1:
        return [function(part) for part in parts]
    return list(_pool.map(function, parts))
