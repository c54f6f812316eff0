"""A whole copy of a study's database, which can be made while its server runs."""

import contextlib
import sqlite3
from pathlib import Path

from cogassay.errors import InputError
from cogassay.storage.database import snapshot
from cogassay.tables import write_folder


def back_up(database: Path, copy: Path) -> None:
    if copy.exists():
        raise InputError(f"{copy} exists, and a backup replaces nothing. Choose another --out.")
    with snapshot(database) as db:

        def write(path: Path) -> None:
            path.touch(mode=0o600)
            with contextlib.closing(sqlite3.connect(path)) as target:
                db.backup(target)

        write_folder(copy.parent, {copy.name: write})
