"""Signs of poor data, while there is still time to ask. Nobody is dropped."""

import sqlite3

import pandas as pd

from cogassay.errors import InputError
from cogassay.storage import runs
from cogassay.storage.collected import collected
from cogassay.study.file import Study
from cogassay.tasks.catalogue import read
from cogassay.tasks.quality import quality

COLUMNS = ["participant", "session", "part", "flags"]


def flags(db: sqlite3.Connection, study: Study) -> pd.DataFrame:
    """A row for each flagged task or set of questionnaires."""
    data = collected(db, study)
    failed = data.sessions.loc[
        data.sessions["attention_failed"] > 0, ["participant", "session", "attention_failed"]
    ]
    rows = [(who, at, "questionnaires", f"failed attention checks: {n}") for who, at, n in failed.to_numpy()]
    rows += [
        (*run, p.ending) for run, p in runs.progress(db).items() if p.ending not in (None, runs.COMPLETED)
    ]
    for name, entry in study.tasks.items():
        if name not in data.trials:
            continue
        try:
            found = quality(read(entry.task, data.trials[name], settings=entry.settings))
        except InputError as error:  # one task's trouble must not hide the others' flags
            rows.append(("", 0, name, f"could not be checked: {error}"))
            continue
        rows += [
            (row.participant, int(row.session), name, row.flags) for row in found.itertuples() if row.flags
        ]
    return pd.DataFrame(sorted(rows), columns=COLUMNS)
