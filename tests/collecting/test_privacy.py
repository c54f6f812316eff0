"""Who can see and change what."""

import contextlib
import csv
import io
import os
import random
import re

import pytest
from online_study import STUDY, WORDING, choice_in, soup, words

from cogassay.server.researcher import actions, downloads, views
from cogassay.storage import answers, people
from cogassay.storage.database import Database
from cogassay.study.collecting.forms import Choice

TYPED = ["<script>alert(1)</script>", '"><img src=x>', "=SUM(1,2)", "@name; DROP TABLE runs", "{{ 7 * 7 }} é"]


def everything(lab):
    with lab.app.state.database.transaction() as db:
        return list(db.iterdump())


def test_each_of_the_researchers_routes_answers_401_without_the_key(lab):
    person = lab.enrol()
    before, routes = (
        everything(lab),
        [r for pages in (views, actions, downloads) for r in pages.router.routes],
    )
    assert len(routes) >= 15
    for route in routes:
        path = re.sub(r"{\w+}", "1", route.path.replace("{who}", person.id))
        for auth in (None, ("", ""), ("", lab.key[:-1]), ("", "é"), ("", person.link[3:])):
            reply = lab.request(*route.methods, path, auth=auth, data={"confirmation": person.id})
            assert (reply.status_code, person.id in reply.text) == (401, False), path
    assert lab.get("/researcher", headers={"authorization": "Basic ***"}).status_code == 401
    assert everything(lab) == before


def test_a_form_on_another_site_cannot_act_for_the_researcher(lab):
    token = soup(lab.ask()).find("input", attrs={"name": "token"})["value"]
    for given, status in [({}, 403), ({"token": "é"}, 403), ({"token": token}, 200)]:
        reply = lab.post("/researcher/links", data=given, auth=("", lab.key), headers={"origin": "null"})
        assert reply.status_code == status
    assert len(lab.rows("SELECT * FROM participants")) == 1


def test_one_link_can_neither_read_nor_write_anothers_data(lab):
    first, second = lab.enrol("ref-one"), lab.enrol("ref-two")
    first.post("/forms/1/phq9/answers", **{"1": "3"})
    assert soup(second.get("/forms/1/phq9")).select("input[checked]") == []
    first.fill(**{"1": "3"})
    theirs = choice_in(first.play(trials=2), 0)
    mine = lambda: [line for line in everything(lab) if first.id in line or 'trials" VALUES(1,' in line]  # noqa: E731
    before = mine()

    claims = {"participant": first.id, "who": first.id, "link": first.link[3:]}
    second.post(
        f"/forms/1/phq9?participant={first.id}&link={first.link[3:]}", **claims, **{"1": "1"}, _skip=1
    )
    assert second.play(trials=2)["position"] == theirs["position"]
    assert second.call("bandit/answer", theirs).status_code == 409
    assert second.call("bandit/answer", theirs | claims).status_code in (409, 422)
    second.play()
    assert mine() == before
    assert lab.data().sessions["phq9_1"].tolist() == [3, 1]
    assert not any(own in second.get().text for own in (first.id, first.link, "ref-one"))

    for guess in (first.id, "ref-one", first.link[3:-1], first.link[3:].swapcase(), "%25", "' OR ''='"):
        for path in ("", "/support", "/forms/1/phq9", "/tasks/bandit", "/tasks/bandit/scene"):
            assert lab.get(f"/s/{guess}{path}").status_code == 404


def test_a_replaced_link_stops_working(lab):
    person = lab.enrol()
    new = soup(person.researcher("/link")).find(id="link").text
    assert (person.get().status_code, lab.get(new).status_code) == (404, 200)


@pytest.mark.parametrize("text", TYPED)
def test_typed_text_stays_text_in_pages_and_exports(lab, text):
    person = lab.enrol(text)
    person.fill(**{"9": "1"}), person.play()
    lab.tell("/alerts/1/acknowledge", note=text)
    table = io.StringIO()
    csv.writer(table).writerows([["participant", "session", text], [person.id, 1, text]])
    assert lab.tell("/ratings", {"file": ("ratings.csv", table.getvalue())}).status_code == 200
    pages = [person.researcher("/withdraw", reason=text), lab.ask(), lab.tell("/links", references=text)]
    for page, times in zip(pages, [3, 3, 1], strict=True):
        assert words(page).count(text) == times
        assert soup(page).select("script, img") == []

    files = lab.export() | {
        name: lab.ask(f"/{name}").content.decode("utf-8-sig") for name in ("links.csv", "bonuses.csv")
    }
    cells = {
        name: [cell for row in csv.reader(io.StringIO(file)) for cell in row] for name, file in files.items()
    }
    guarded = f"'{text}" if text[0] in "=@" else text
    found = {name: row.count(guarded) for name, row in cells.items() if guarded in row}
    assert found == {"sessions.csv": 2, "alerts.csv": 1, "links.csv": 1, "bonuses.csv": 1}
    assert not any(cell.startswith(("=", "@")) for row in cells.values() for cell in row)


def test_the_wording_cannot_bring_in_markup_or_another_sites_files(open_lab):
    hostile = "<script>1</script> ![x](https://other.example/x.png) [x](javascript:1)"
    lab = open_lab(
        STUDY, WORDING.replace("Choose the answer", hostile).replace("Made-up question 1", hostile)
    )
    page = lab.enrol().get("/forms/1/phq9")
    assert [tag["src"] for tag in soup(page).select("script, img")] == ["/static/form.js"]
    assert soup(page).select('[href^="javascript"]') == []
    assert page.headers["content-security-policy"].startswith("default-src 'none'; script-src 'self';")
    assert (page.headers["referrer-policy"], page.headers["cache-control"]) == ("no-referrer", "no-store")


def test_large_requests_are_refused(lab):
    person = lab.enrol()
    for path in ("/forms/1/phq9/answers", "/tasks/bandit/answer"):
        assert person.post(path, **{"1": "0" * 70_000}).status_code == 413
    assert lab.tell("/ratings", {"file": ("big.csv", "0" * 2_000_001)}).status_code == 413
    assert lab.tell("/ratings", {"file": ("fits.csv", "0" * 100_000)}).status_code == 400


def test_erasure_leaves_a_count_and_no_trace_in_the_files(lab, tmp_path):
    gone, stays = lab.enrol("ref-gone"), lab.enrol("ref-stays")
    for person in (gone, stays):
        person.fill(**{"9": "1"}), person.play()
    lab.tell("/alerts/1/acknowledge", note="note-gone")
    lab.tell("/ratings", {"file": ("r.csv", "participant,session,remark\nref-gone,1,remark-gone")})
    randomised = lab.data().flow.query("status == 'randomised'")

    assert gone.researcher("/erase", confirmation=stays.id).status_code == 400
    assert gone.researcher("/erase", confirmation=gone.id).status_code == 200
    stored = b"".join(path.read_bytes() for path in tmp_path.glob("study.sqlite*"))
    assert b"ref-stays" in stored
    assert [trace for trace in (gone.id, gone.link[3:], "-gone") if trace.encode() in stored] == []
    assert len(lab.rows("SELECT DISTINCT run FROM trials")) == 1
    assert lab.data().flow.query("status == 'randomised'").equals(randomised)
    assert (gone.get().status_code, lab.invite().id) == (404, "P0003")


def test_erasure_reaches_the_copies_that_rows_leave_behind_as_a_table_grows(tmp_path):
    with contextlib.closing(Database(path := tmp_path / "study.sqlite")) as database:
        with database.transaction() as db:
            everyone, draw = [people.add(db) for _ in range(300)], random.Random(0).sample
            for session in range(3):
                for person in draw(everyone, 300):
                    for item in "123456789":
                        answers.save(db, answers.Sheet(person.id, session, "phq9"), item, Choice(1), [])
            for person in (gone := draw(everyone, 100)):
                people.erase(db, person)
        assert database.scrub()
        stored = path.read_bytes()
    assert {who for who in everyone if re.search(rf"{who.id}.?phq9".encode(), stored)} == {*everyone} - {
        *gone
    }


@pytest.mark.skipif(os.name == "nt", reason="Windows gives files their folder's permissions")
def test_only_their_owner_can_read_the_database_and_the_key(lab, tmp_path):
    lab.enrol()
    assert {path.stat().st_mode & 0o77 for path in tmp_path.glob("study.[sk]*")} == {0}
