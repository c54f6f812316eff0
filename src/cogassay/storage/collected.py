"""A study's collected data, as tables for analysis. They can be read while the server runs."""

import sqlite3
from collections import defaultdict
from dataclasses import dataclass
from typing import Any

import pandas as pd

from cogassay.storage import people, runs
from cogassay.storage.agenda import Visit, agenda
from cogassay.storage.bonuses import bonus
from cogassay.storage.constants import check_unchanged
from cogassay.storage.database import snapshot
from cogassay.storage.flow import exclusion, flow
from cogassay.storage.people import Person
from cogassay.study.collecting.forms import SCREENING
from cogassay.study.collecting.scoring import coding_of, columns_of, key_of
from cogassay.study.file import Study
from cogassay.study.protocol import SESSION_COLUMNS, Protocol, protocol_of


@dataclass(frozen=True)
class Collected:
    """Sessions are numbered from 1, in the study file's order. See docs/collecting.md for the columns."""

    trials: dict[str, pd.DataFrame]  # of finished runs, by the study file's names for the tasks
    unfinished: dict[str, pd.DataFrame]  # likewise, of runs that were left part-way
    participants: pd.DataFrame
    sessions: pd.DataFrame
    flow: pd.DataFrame  # as from `cogassay.stats.consort`


def read_collected(study: Study) -> Collected:
    with snapshot(protocol_of(study).database_for(study)) as db:
        return collected(db, study)


def collected(db: sqlite3.Connection, study: Study) -> Collected:
    check_unchanged(db, study)
    protocol = protocol_of(study)
    agendas = {person: agenda(db, protocol, person) for person in people.everyone(db) if person.started}
    progress = runs.progress(db)
    trials, unfinished = {}, {}
    for name in dict.fromkeys(name for _, _, name in progress):
        table = runs.trial_table(db, name)
        whose = zip(table["participant"], table["session"], strict=True)
        done = pd.Series([bool(progress[who, session, name].finished) for who, session in whose], dtype=bool)
        if done.any():
            trials[name] = table[done].reset_index(drop=True)
        if not done.all():
            unfinished[name] = table[~done].reset_index(drop=True)
    participants = _participants(db, protocol, list(agendas))
    return Collected(
        trials, unfinished, participants, _sessions(db, study, agendas), flow(db, protocol, agendas)
    )


def _participants(db: sqlite3.Connection, protocol: Protocol, assessed: list[Person]) -> pd.DataFrame:
    screened: dict[str, dict[str, Any]] = defaultdict(dict)
    for who, item, value in db.execute(
        "SELECT participant, item, value FROM answers WHERE form = ?", (SCREENING,)
    ):
        screened[who][item] = value
    rows = [
        {
            **(screened[person.id] if person.enrolled else {}),
            "participant": person.id,
            "arm": person.arm,
            "excluded": exclusion(db, protocol, person),
            "withdrawn": bool(person.withdrawn),
        }
        for person in assessed
    ]
    return pd.DataFrame(rows, columns=["participant", "arm", *protocol.screening, "excluded", "withdrawn"])


def _sessions(db: sqlite3.Connection, study: Study, agendas: dict[Person, list[Visit]]) -> pd.DataFrame:
    protocol = protocol_of(study)
    given: dict[tuple[str, int], dict[str, Any]] = defaultdict(dict)
    items = _items(db, study)
    for who, session, form, item, value, failed in db.execute(
        "SELECT participant, session, form, item, value, failed FROM answers WHERE session > 0"
    ):
        row = given[who, session]
        row["attention_failed"] = row.get("attention_failed", 0) + failed
        if (form, item) in items:
            column, codes = items[form, item]
            row[column] = codes[value]
    rated = []
    for who, session, name, value in db.execute("SELECT * FROM ratings ORDER BY rowid"):
        given[who, session][name] = value
        rated.append(name)

    rows = [
        {"participant": person.id, "session": visit.number, "finished": bool(visit.finished)}
        | {"attention_failed": 0, "bonus": bonus(db, protocol, person, visit)}
        | given[person.id, visit.number]
        for person, visits in agendas.items()
        for visit in visits
        if given[person.id, visit.number] or any(part.begun or part.finished for part in visit.parts)
    ]
    columns = [column for column, _ in items.values()]
    table = pd.DataFrame(rows, columns=list(dict.fromkeys([*SESSION_COLUMNS, *columns, *rated])))
    return table.astype(
        {"session": int, "finished": bool, "attention_failed": int}
        | dict.fromkeys(["bonus", *columns], float)
    )


def _items(db: sqlite3.Connection, study: Study) -> dict[tuple[str, str], tuple[str, dict[int, int]]]:
    """For each (questionnaire, item): its column, and the study file's code for each stored response."""
    answered = [
        form for (form,) in db.execute("SELECT DISTINCT form FROM answers") if form in study.questionnaires
    ]
    items: dict[tuple[str, str], tuple[str, dict[int, int]]] = {}
    for name in dict.fromkeys([*protocol_of(study).used("questionnaires"), *answered]):
        entry = study.questionnaires[name]
        (low, high), (first, last) = key_of(entry).range, coding_of(entry)
        codes = {low + step: first + (step if last > first else -step) for step in range(high - low + 1)}
        items |= {(name, str(item)): (column, codes) for item, column in enumerate(columns_of(entry), 1)}
    return items
