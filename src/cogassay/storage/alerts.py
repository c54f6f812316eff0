"""Safeguarding alerts, and the queue of messages that tell of them."""

import sqlite3
from datetime import datetime, timedelta

from cogassay.storage.database import now

TEST = "test"
FIRST_WAIT, LONGEST_WAIT = 5.0, 600.0  # seconds between attempts


def raise_alert(
    db: sqlite3.Connection, participant: str | None, session: int | None, rule: str, routes: list[str]
) -> None:
    """Nothing is added while the same alert of a participant's is still open."""
    same = "SELECT 1 FROM alerts WHERE (participant, session, rule) = (?, ?, ?) AND acknowledged ISNULL"
    if db.execute(same, (participant, session, rule)).fetchone():
        return
    alert = db.execute(
        "INSERT INTO alerts (participant, session, rule, raised) VALUES (?, ?, ?, ?)",
        (participant, session, rule, now()),
    ).lastrowid
    db.executemany(
        "INSERT INTO deliveries (alert, route, due) VALUES (?, ?, ?)", [(alert, r, now()) for r in routes]
    )


def acknowledge(db: sqlite3.Connection, alert: int, note: str) -> None:
    db.execute(
        "UPDATE alerts SET acknowledged = ?, note = ? WHERE id = ? AND acknowledged ISNULL",
        (now(), note, alert),
    )


def every_alert(db: sqlite3.Connection) -> list[dict]:
    """Newest first, each with its `deliveries`."""
    alerts = {
        row["id"]: {**row, "deliveries": []} for row in db.execute("SELECT * FROM alerts ORDER BY id DESC")
    }
    for row in db.execute("SELECT * FROM deliveries"):
        alerts[row["alert"]]["deliveries"].append(dict(row))
    return list(alerts.values())


def to_send(db: sqlite3.Connection, route: str) -> list[sqlite3.Row]:
    """Messages are tried until they arrive, or until a researcher has seen the alert anyway."""
    return db.execute(
        """SELECT id, route, attempts, raised, participant ISNULL AS is_test
           FROM deliveries JOIN alerts ON id = alert
           WHERE route = ? AND sent ISNULL AND acknowledged ISNULL AND due <= ? ORDER BY id""",
        (route, now()),
    ).fetchall()


def record_attempt(db: sqlite3.Connection, delivery: sqlite3.Row, problem: str | None) -> None:
    wait = timedelta(seconds=min(FIRST_WAIT * 2 ** min(delivery["attempts"], 20), LONGEST_WAIT))
    due = (datetime.fromisoformat(now()) + wait).isoformat(timespec="milliseconds")
    db.execute(
        """UPDATE deliveries SET attempts = attempts + 1, due = ?, sent = ?, problem = ?
           WHERE (alert, route) = (?, ?)""",
        (due, None if problem else now(), problem, delivery["id"], delivery["route"]),
    )
