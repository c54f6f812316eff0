"""The study's SQLite file: creating it, its format version, and transactions."""

import contextlib
import os
import sqlite3
import threading
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path

from cogassay.errors import InputError
from cogassay.storage import runs

VERSION = 1
APPLICATION = int.from_bytes(b"cgas")
SCHEMA = Path(__file__).with_name("schema.sql")


def now() -> str:
    """The form in which every moment is stored."""
    return datetime.now(UTC).isoformat(timespec="milliseconds")


class Database:
    """One connection, lent to one transaction at a time."""

    def __init__(self, path: Path, flush_each: bool = True) -> None:
        """Open the file, or create it for its owner's eyes only.

        A commit outlasts the process. Without `flush_each`, it outlasts a power cut only after `flush`.
        """
        self._lock, self._log = threading.Lock(), Path(f"{path.resolve()}-wal")
        self.committed = self.flushed = 0  # counts of changed rows
        with _explained(path), contextlib.ExitStack() as undo:
            path.touch(mode=0o600)
            self._connection = db = sqlite3.connect(path, isolation_level=None, check_same_thread=False)
            undo.callback(db.close)
            if not db.execute("SELECT 1 FROM sqlite_schema").fetchone():
                marks = f"PRAGMA application_id = {APPLICATION}; PRAGMA user_version = {VERSION};"
                db.executescript(f"BEGIN; {SCHEMA.read_text()} {runs.SCHEMA}; {marks} COMMIT;")
            _prepare(db, path)
            db.execute("PRAGMA journal_mode = WAL")
            db.execute(f"PRAGMA synchronous = {'FULL' if flush_each else 'NORMAL'}")
            db.execute("PRAGMA foreign_keys = ON")
            db.execute("PRAGMA secure_delete = ON")  # deleted rows are overwritten
            undo.pop_all()

    @contextlib.contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        """Everything inside is kept, or nothing. Do not nest it, or await inside it."""
        with self._lock:
            with self._connection as db:
                db.execute("BEGIN IMMEDIATE")
                yield db
            self.committed = db.total_changes

    def flush(self) -> None:
        """The one sync of the write-ahead log that FULL adds to NORMAL, for all commits so far."""
        committed = self.committed
        with self._log.open("r+b") as log:
            os.fsync(log)
        self.flushed = committed

    def scrub(self) -> bool:
        """Empty the write-ahead log, which keeps copies of deleted rows. False if a reader prevents it."""
        with self._lock:
            return not self._connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]

    def close(self) -> None:
        with self._lock:
            self._connection.close()


@contextlib.contextmanager
def snapshot(path: Path) -> Iterator[sqlite3.Connection]:
    """A read-only view of one moment, which never holds up a running server."""
    if not path.is_file():
        raise InputError(f"Nothing has been collected yet: there is no {path}. Start with `cogassay serve`.")
    address = f"{path.resolve().as_uri()}?mode=ro"
    with _explained(path), contextlib.closing(sqlite3.connect(address, uri=True, isolation_level=None)) as db:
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
