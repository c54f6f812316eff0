"""Clinicians' ratings, imported from a table with a row for each participant and session."""

import sqlite3
import unicodedata
from collections import Counter, defaultdict

import pandas as pd

from cogassay.errors import InputError, listed, unknown
from cogassay.stats.questionnaires import score
from cogassay.storage import people
from cogassay.study.collecting.scoring import coding_of, columns_of, key_of
from cogassay.study.file import Study
from cogassay.study.protocol import PARTICIPANT_COLUMNS, SESSION_COLUMNS, protocol_of
from cogassay.tables.headers import look_up
from cogassay.tables.numbers import number

MOST_VALUES = 100_000
Ratings = dict[tuple[str, int, str], str | float | None]  # by participant, session and name


def import_ratings(
    db: sqlite3.Connection, study: Study, table: pd.DataFrame, replace: bool = False
) -> Ratings:
    """Store a table from `read_table`, and return what changed. An empty cell counts only with `replace`."""
    if table.size > MOST_VALUES:
        raise InputError(f"The table has {table.size:,} cells, and the limit is {MOST_VALUES:,}.")
    keys = list(zip(_participants(db, table), _sessions(study, table), strict=True))
    if again := [key for key, rows in Counter(keys).items() if rows > 1]:
        raise InputError(f"There is more than one row for {again[0][0]} in session {again[0][1]}.")
    stored: Ratings = {tuple(row[:3]): row[3] for row in db.execute("SELECT * FROM ratings")}
    values = _checked(study, table, {name for _, _, name in stored})
    given = {
        (*key, name): value if pd.notna(value) else None
        for name in values
        for key, value in zip(keys, values[name].tolist(), strict=True)
        if pd.notna(value) or replace
    }
    if not given:
        raise InputError("The table has no ratings. Each needs a column, after participant and session.")
    _check_kinds(stored | given)
    new = {key: value for key, value in given.items() if stored.get(key) != value}
    if not replace and (changed := [key for key in new if key in stored]):
        who, session, name = changed[0]
        raise InputError(
            f"{len(changed)} rating(s) differ from those imported before, such as {name} of {who} in session "
            f"{session}: {stored[changed[0]]}, and now {new[changed[0]]}. To correct them, tick Replace."
        )
    db.executemany("DELETE FROM ratings WHERE (participant, session, name) = (?, ?, ?)", new)
    rows = [(*key, value) for key, value in new.items() if value is not None]
    db.executemany("INSERT INTO ratings VALUES (?, ?, ?, ?)", rows)
    return new


def _plain(name: str) -> str:
    return unicodedata.normalize("NFKC", name).casefold()


def _participants(db: sqlite3.Connection, table: pd.DataFrame) -> list[str]:
    ids = defaultdict(set)
    for person in people.everyone(db):
        for name in filter(None, (person.id, person.reference)) if person.enrolled else ():
            ids[_plain(name)].add(person.id)
    if strangers := [name for name in table["participant"].unique() if len(ids[_plain(name)]) != 1]:
        raise InputError(f"No one enrolled participant has the ID or the reference {listed(strangers)}.")
    return [min(ids[_plain(name)]) for name in table["participant"]]


def _sessions(study: Study, table: pd.DataFrame) -> list[int]:
    names = [session.name for session in protocol_of(study).sessions]
    if "session" not in table:
        if len(names) > 1:
            raise InputError(f"The table needs a column called session, with one of: {listed(names)}.")
        return [1] * len(table)
    numbers = {label: at for at, name in enumerate(names, 1) for label in (_plain(name), str(at))}
    if strangers := [label for label in table["session"].unique() if _plain(label) not in numbers]:
        raise unknown("session", strangers[0], [*names, *range(1, len(names) + 1)])
    return [numbers[_plain(label)] for label in table["session"]]


def _checked(study: Study, table: pd.DataFrame, earlier: set[str]) -> pd.DataFrame:
    """The columns of ratings. They keep the spelling they had before, and items must fit their key."""
    protocol = protocol_of(study)
    items = {name: columns_of(entry) for name, entry in study.questionnaires.items()}
    known = [*(column for columns in items.values() for column in columns), *sorted(earlier)]
    table = table.rename(columns=lambda header: [*look_up(known, header), header][0])
    if table.columns.has_duplicates:
        raise InputError(
            f"There is more than one column for {listed(table.columns[table.columns.duplicated()])}."
        )
    values = table.drop(columns=["participant", "session"], errors="ignore")
    asked = [column for name in protocol.used("questionnaires") for column in items[name]]
    if taken := [
        n for n in values if n in (*PARTICIPANT_COLUMNS, *SESSION_COLUMNS, *protocol.screening, *asked)
    ]:
        raise InputError(f"The study collects {listed(taken)} itself. Rename or remove that column.")
    for name, entry in study.questionnaires.items():
        if set(items[name]) & set(values):
            rated = table.reindex(columns=["participant", *items[name]])
            score(rated, key_of(entry), items[name], coding=coding_of(entry))
    return values


def _check_kinds(ratings: Ratings) -> None:
    """One slip of the keyboard makes a whole column text, which no analysis could use."""
    numeric, words = set(), {}
    for (who, _, name), value in ratings.items():
        if isinstance(value, str) and number(value) is None:
            words[name] = f"'{value}' for {who}"
        elif value is not None and pd.notna(number(value)):
            numeric.add(name)
    for name in numeric & words.keys():
        raise InputError(
            f"{name} holds numbers, but also {words[name]}. Correct it, or leave the cell empty."
        )
