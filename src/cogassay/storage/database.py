"""The study's SQLite file: creating it, its format version, and transactions."""

import contextlib
import os
import sqlite3
import sys
import threading
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path

from cogassay.errors import InputError

VERSION = 1
OLDEST_SQLITE = (3, 35)  # for RETURNING
APPLICATION = int.from_bytes(b"cgas")
SCHEMA = Path(__file__).with_name("schema.sql")
SETTINGS = """
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;  -- Database.flush adds the one sync of the log that FULL would
PRAGMA fullfsync = ON;
PRAGMA foreign_keys = ON;
PRAGMA secure_delete = ON;
"""


def now() -> str:
    """The form in which every moment is stored."""
    return datetime.now(UTC).isoformat(timespec="milliseconds")


class Database:
    """One connection, lent to one transaction at a time."""

    def __init__(self, path: Path) -> None:
        """Open the file, or create it for its owner's eyes only.

        A commit outlasts the process at once, and a power cut after `flush`.
        """
        if sqlite3.sqlite_version_info < OLDEST_SQLITE:
            raise InputError(
                f"Collecting needs SQLite 3.35 or later, and this Python has {sqlite3.sqlite_version}. "
                "Install Python with uv or conda, which bring their own."
            )
        self._lock = threading.Lock()
        # Counts of changed rows. A server that was killed may have left some unflushed.
        self.committed, self.flushed = 0, -1
        with _explained(path), contextlib.ExitStack() as undo:
            path.touch(mode=0o600)
            self._connection = db = sqlite3.connect(path, isolation_level=None, check_same_thread=False)
            undo.callback(db.close)
            if not db.execute("SELECT 1 FROM sqlite_schema").fetchone():
                marks = f"PRAGMA application_id = {APPLICATION}; PRAGMA user_version = {VERSION};"
                db.executescript(f"BEGIN; {SCHEMA.read_text(encoding='utf-8')} {marks} COMMIT;")
            _prepare(db, path)
            db.executescript(SETTINGS)
            self._empty_log()  # which writes afresh whatever a failed flush has dropped
            self._log = undo.enter_context(Path(f"{path.resolve()}-wal").open("r+b"))
            self._opened = undo.pop_all()

    @contextlib.contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        """Everything inside is kept, or nothing. Do not nest it, or await inside it."""
        with self._lock:
            with self._connection as db:
                db.execute("BEGIN IMMEDIATE")
                yield db
            self.committed = db.total_changes

    def flush(self) -> None:
        """Put all commits so far on the disk."""
        committed = self.committed
        if sys.platform == "darwin":  # where fsync stops at the drive's cache
            import fcntl

            fcntl.fcntl(self._log, fcntl.F_FULLFSYNC)
        else:
            os.fsync(self._log)
        self.flushed = committed

    def scrub(self) -> bool:
        """Remove the last copies of deleted rows. False if a reader prevents it."""
        with self._lock:
            self._connection.execute("VACUUM")  # secure_delete misses those left where a row once moved
            return self._empty_log()

    def _empty_log(self) -> bool:
        return not self._connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]

    def close(self) -> None:
        with self._lock:
            self._opened.close()


@contextlib.contextmanager
def snapshot(path: Path) -> Iterator[sqlite3.Connection]:
    """A read-only view of one moment, which never holds up a running server."""
    if not path.is_file():
        raise InputError(f"Nothing has been collected yet: there is no {path}. Start with `cogassay serve`.")
    with _explained(path), contextlib.closing(sqlite3.connect(path, isolation_level=None)) as db:
        db.execute("PRAGMA query_only = ON")  # not mode=ro, as its URI cannot name a Windows network drive
        db.execute("BEGIN")
        _prepare(db, path)
        yield db


def _prepare(db: sqlite3.Connection, path: Path) -> None:
    application, version = db.execute("SELECT * FROM pragma_application_id, pragma_user_version").fetchone()
    if application != APPLICATION:
        raise InputError(
            f"{path} is not a cogassay database. Move it, or name another in [collect] database."
        )
    if version > VERSION:
        raise InputError(
            f"{path} has format {version}, and this cogassay reads format {VERSION}. Upgrade it."
        )
    db.row_factory = sqlite3.Row


@contextlib.contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, sqlite3.Error) as error:
        raise InputError(f"Cannot use the database {path}: {getattr(error, 'strerror', error)}.") from error
