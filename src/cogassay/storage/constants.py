"""What must not change while a study runs: its secrets, and the parts of the protocol that label its data."""

import json
import secrets
import sqlite3

from cogassay.errors import InputError
from cogassay.study.file import Study
from cogassay.study.protocol import protocol_of


def new_secret() -> str:
    """144 random bits."""
    return secrets.token_urlsafe(18)


def secret(db: sqlite3.Connection, name: str) -> str:
    db.execute("INSERT OR IGNORE INTO secrets VALUES (?, ?)", (name, new_secret()))
    return db.execute("SELECT value FROM secrets WHERE name = ?", (name,)).fetchone()[0]


def check_unchanged(db: sqlite3.Connection, study: Study) -> None:
    """Once anyone has enrolled, sessions and questionnaires can be added, but not swapped for others."""
    if not db.execute("SELECT 1 FROM participants WHERE enrolled NOTNULL").fetchone():
        return
    facts = _facts(study)
    for name, value in db.execute("SELECT name, value FROM fixed"):
        if facts.get(name, "nothing" if name.startswith("collect") else value) != value:
            raise InputError(
                f"{name} was {value} when people enrolled, and is now {facts.get(name, 'missing')}. "
                "That would mislabel their data. Change it back, or start afresh by naming another database "
                "in [collect]."
            )


def fix(db: sqlite3.Connection, study: Study) -> None:
    check_unchanged(db, study)
    db.execute("DELETE FROM fixed WHERE NOT EXISTS (SELECT 1 FROM participants WHERE enrolled NOTNULL)")
    db.executemany("INSERT OR IGNORE INTO fixed VALUES (?, ?)", _facts(study).items())


def _facts(study: Study) -> dict[str, str]:
    protocol, randomisation = protocol_of(study), None
    if plan := protocol.randomisation:
        strata = [
            (name, protocol.screening[name].options or protocol.screening[name].bands) for name in plan.strata
        ]
        randomisation = {"arms": plan.arms, "blocks": plan.sizes, "strata": strata}
    facts = {
        "collect.randomisation": randomisation,
        **{f"collect.sessions[{at}].name": session.name for at, session in enumerate(protocol.sessions, 1)},
        **{f"questionnaires.{n}.key": study.questionnaires[n].key for n in protocol.used("questionnaires")},
    }
    return {name: json.dumps(value, sort_keys=True, ensure_ascii=False) for name, value in facts.items()}
