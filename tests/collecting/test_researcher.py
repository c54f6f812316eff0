"""Ratings, withdrawal, flags, and the tables for analysis."""

import io

import pandas as pd
import pytest
from online_study import STUDY, choice_in, soup, words

import cogassay


def upload(lab, text, **fields):
    return lab.tell("/ratings", {"file": ("clinic.csv", text)}, **fields)


def test_a_study_with_nobody_in_it_has_pages_and_empty_tables(lab):
    assert [lab.ask(path).status_code for path in ("", "/quality", "/links.csv", "/bonuses.csv")] == [200] * 4
    assert lab.export()["participants.csv"] == "participant,arm,age,site,excluded,withdrawn\n"
    assert set(lab.data().flow["n"]) == {0}


def test_links_are_made_all_or_none(lab):
    assert "can have only one link" in words(lab.tell("/links", references="a\nb\nA"))
    assert "mistaken for" in words(lab.tell("/links", references="p0002"))
    lab.tell("/links", references="a\r\n\r\n b \r\n")
    links = pd.read_csv(io.StringIO(lab.ask("/links.csv").text))
    assert links[["participant", "reference"]].to_numpy().tolist() == [["P0001", "a"], ["P0002", "b"]]
    assert ["Welcome" in words(lab.get(link)) for link in links["link"]] == [True, True]


def test_consort_counts_everyone_once(open_lab):
    lab = open_lab(STUDY.replace("randomisation =", "#").replace("{ active = 21, control = 14 }", "0"))
    lab.invite()  # never used
    lab.invite().post("/begin")
    lab.invite().screen(age=80)
    stopped, erased, lost, going, returned = people = [lab.enrol() for _ in range(5)]
    for person in people[:4]:
        person.fill(), person.play()
    stopped.researcher("/withdraw", reason="moved away")
    erased.researcher("/erase", confirmation=erased.id)
    lost.researcher("/anchor", name="therapy", day="2020-01-01")
    going.researcher("/anchor", name="therapy", day="2199-01-01")
    returned.researcher("/sessions/1", opens="2020-01-01", closes="2020-01-02")
    returned.researcher("/sessions/2", opens="2020-01-01", closes="2199-01-01")
    returned.fill(session=2)
    assert set(lab.data().flow.drop(columns="arm").itertuples(index=False, name=None)) == {
        ("enrolment", "assessed", "", 7),
        ("enrolment", "excluded", "screening not completed", 1),
        ("enrolment", "excluded", "outside the age range", 1),
        ("allocation", "randomised", "", 5),
        ("baseline", "seen", "", 3),
        ("baseline", "missed", "", 1),
        ("baseline", "left", "withdrew (data erased)", 1),
        ("week 3", "seen", "", 1),
        ("week 3", "left", "withdrew (moved away)", 1),
        ("week 3", "left", "lost to follow-up", 1),
        ("week 3", "ongoing", "", 1),
    }


def test_withdrawal_stops_a_task_at_once_and_keeps_its_data(lab):
    person = lab.enrol()
    person.fill()
    answer = choice_in(person.play(trials=3), 0)
    person.researcher("/withdraw")
    assert person.call("bandit/answer", answer).status_code == 409
    assert "You have left the study" in words(person.get("/tasks/bandit"))
    assert lab.export()["unfinished/bandit.csv"].count(person.id) == 3
    assert lab.data().participants["withdrawn"].tolist() == [True]
    person.researcher("/reinstate")
    assert person.call("bandit/answer", answer).status_code == 200


def test_flags_and_the_export_are_those_of_the_analysis(lab, tmp_path):
    careless, careful = lab.enrol(), lab.enrol()
    careless.fill(a1="0"), careful.fill(), careful.play()
    rows = [row.get_text(" ", strip=True) for row in soup(lab.ask("/quality")).select("tr")[1:]]
    (tmp_path / "trials.csv").write_text(lab.export()["trials/bandit.csv"])
    [flags] = cogassay.quality(cogassay.read("bandit", tmp_path / "trials.csv"))["flags"]
    assert "too few trials" in flags
    assert rows == [
        "P0001 baseline, questionnaires failed attention checks: 1",
        f"P0002 baseline, bandit {flags}",
    ]


def test_ratings_join_the_sessions_and_are_replaced_only_on_request(lab):
    lab.enrol("007"), lab.enrol("Zoë")
    table = "Subject;Session;HAMD17 1;weight;rater\n007;Baseline;4;70,5;AB\nZOE\u0308;2;;81;CD\n"
    assert "5 new" in words(upload(lab, table))
    assert "0 new" in words(upload(lab, table.replace("rater", "RATER")))
    assert "hamd17_1 of P0001 in session 1" in words(upload(lab, table.replace(";4;", ";3;")))
    assert "2 new" in words(upload(lab, table.replace(";4;", ";3;").replace("CD", ""), replace="true"))
    sessions = lab.data().sessions[["participant", "session", "hamd17_1", "weight", "rater"]]
    assert sessions.astype(object).where(sessions.notna(), -1).to_numpy().tolist() == [
        ["P0001", 1, 3, 70.5, "AB"],
        ["P0002", 2, -1, 81, -1],
    ]


def test_bad_ratings_are_refused_whole(lab):
    lab.enrol("one"), lab.enrol(), lab.invite()
    for header, row, message in [
        (
            "participant,session,x",
            "P0003,1,1",
            "No one enrolled participant has the ID or the reference P0003",
        ),
        ("participant,session,x", "P0002,week3,1", "Did you mean 'week 3'"),
        ("participant,session,x", "one,baseline,2", "more than one row for P0001 in session 1"),
        ("participant,session,x", "P0001,1,2", "more than one row for participant P0001"),
        ("participant,session,x", "P0002,1,1o", "x holds numbers, but also '1o' for P0002"),
        ("participant,session,hamd17_4", "P0002,1,3", "item 4 of hamd17 is coded 0 to 2"),
        ("participant,session,phq9_1", "P0002,1,1", "collects phq9_1 itself"),
        ("participant,visit,x", "P0002,1,1", "needs a column called session"),
        ("who,session,x", "P0002,1,1", "clinic.csv has no column 'participant'"),
    ]:
        reply = upload(lab, f"{header}\nP0001,1,1\n{row}\n")
        assert (reply.status_code, message in words(reply), "--" in words(reply)) == (400, True, False), (
            words(reply)
        )
    assert lab.rows("SELECT * FROM ratings") == []


@pytest.mark.parametrize("day", ["01/02/2030", "0030-01-01", "9999-12-31"])
def test_a_day_must_be_unambiguous_and_plausible(lab, day):
    assert "is not a day" in words(lab.enrol().researcher("/anchor", name="therapy", day=day))
