"""The export, and the lists that identify people, which are kept out of it."""

import io
import json
import zipfile

import pandas as pd
from fastapi import Request, Response

from cogassay.server.researcher.access import keyed_router
from cogassay.server.researcher.views import address, reading
from cogassay.server.site import Here, home
from cogassay.storage import people, runs
from cogassay.storage.agenda import agenda
from cogassay.storage.bonuses import bonus
from cogassay.storage.collected import collected
from cogassay.study.collecting.forms import CONSENT
from cogassay.tables.spreadsheets import csv_bytes

router = keyed_router()


@router.get("/export.zip")
def export(site: Here) -> Response:
    with reading(site) as db:
        data = collected(db, site.script.study)
        consents = db.execute("SELECT participant, finished, shown FROM forms WHERE form = ?", (CONSENT,))
        tables = {
            "participants": data.participants,
            "sessions": data.sessions,
            "flow": data.flow,
            "runs": runs.run_table(db),
            "alerts": pd.read_sql("SELECT * FROM alerts WHERE participant NOTNULL", db),
            "consent": pd.DataFrame(
                [{"participant": who, "agreed": when, **_agreed_to(shown)} for who, when, shown in consents],
                columns=["participant", "agreed", "information", "statements"],
            ),
            **{f"trials/{name}": table for name, table in data.trials.items()},
            **{f"unfinished/{name}": table for name, table in data.unfinished.items()},
        }
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, table in tables.items():
            archive.writestr(f"{name}.csv", csv_bytes(table))
    return _download(packed.getvalue(), "application/zip")


@router.get("/links.csv")
def links(site: Here, request: Request) -> Response:
    with reading(site) as db:
        rows = [(p.id, p.reference, address(site, request) + home(p.link)) for p in people.everyone(db)]
    return _download(csv_bytes(pd.DataFrame(rows, columns=["participant", "reference", "link"])))


@router.get("/bonuses.csv")
def bonuses(site: Here) -> Response:
    with reading(site) as db:
        rows = [
            (person.id, person.reference, visit.session.name, amount)
            for person in people.everyone(db)
            for visit in agenda(db, site.protocol, person)
            if (amount := bonus(db, site.protocol, person, visit)) is not None
        ]
    return _download(csv_bytes(pd.DataFrame(rows, columns=["participant", "reference", "session", "bonus"])))


def _agreed_to(shown: str) -> dict[str, str]:
    consent = json.loads(shown)
    return consent | {"statements": "\n".join(consent["statements"])}


def _download(content: bytes, kind: str = "text/csv") -> Response:
    return Response(content, media_type=kind, headers={"Content-Disposition": "attachment"})
