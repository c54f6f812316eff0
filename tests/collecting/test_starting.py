"""Mistakes in the study file, the wording file and the database are explained before anyone takes part."""

import contextlib
import datetime
import re
import socket
import sqlite3

import pytest
from command_line import attempt, run
from manual import blocks, text_of
from online_study import STUDY, WORDING, Lab, words, write_study

from cogassay import InputError
from cogassay.server.serving import listen
from cogassay.storage.collected import read_collected
from cogassay.study.collecting.wording import Wording
from cogassay.study.file import read_study
from cogassay.study.protocol import Protocol


@pytest.mark.parametrize(
    ("right", "wrong", "message"),
    [
        ('anchor = "therapy"', 'anchor = "terapy"', r"sessions\[2\].anchor.*Did you mean 'therapy'"),
        ('anchor = "therapy"', 'anchor = "week 3"', "no anchor or earlier session 'week 3'"),
        (", control = 14", "", r"sessions\[2\].day: A table needs a value for each arm"),
        ("control = 14", 'control = "soon"', r"sessions\[2\].day.control: It should be a valid integer"),
        ('name = "week 3"', 'name = "Baseline"', "'Baseline' is taken"),
        ('tasks = "bandit"', 'tasks = ["bandit", "bandit"]', "listed twice"),
        ('tasks = "bandit"', 'tasks = "gonogo"', r"sessions\[1\].tasks.*'gonogo'"),
        ("blocks = 4", "blocks = 5", "multiples of 2"),
        ("blocks = 4", "seed = 4", "no key 'seed'"),
        (", bands = [40]", "", "with options or bands called 'age'"),
        (', reason = "outside the age range"', "", "the reason for excluding"),
        ("[collect]", '[collect]\ntime_zone = "London"', "collect.time_zone"),
        ("[collect]", '[collect]\naddress = "https://lab.example/study"', "host name of its own"),
        ("https://platform.example/out", "javascript:1", "collect.entry.screened_out"),
        ("[questionnaires.phq9]", "[questionnaires.phq9]\ncoding = [1, 5]", "has 4 responses"),
        ("trials = 6, practice", "trails = 6, practice", "tasks.bandit.*Did you mean 'trials'"),
        ("'Made-up question 2', ", "", "has 8 items, but phq9 has 9"),
        ('"Sometimes", ', "", "item 1, needs 4 options, and has 3"),
        ('expected = "Often"', 'expected = "often"', "expects 'often'"),
        ("after = 4", "after = 10", "after item 10"),
        ('age = "How old are you?"', "", r"\[screening\] needs the question"),
        ("[screening]", '[pages]\ndue = "Bis {Tag}"\n[screening]', "must have {day}"),
        ("[screening]", '[pages]\nday_format = "%-d.%m."\n[screening]', "day_format cannot have %-"),
        ("[screening]", '[pages]\nbegn = "Los"\n[screening]', "Did you mean 'begin'"),
        ("[screening]", '[tasks.bandits]\nx = "y"\n[screening]', "Did you mean 'bandit'"),
        ('"The last two weeks"', "“The last two weeks”", "line.*straight quotes"),
    ],
)
def test_a_mistake_is_named(open_lab, right, wrong, message):
    assert right in STUDY + WORDING
    with pytest.raises(InputError, match=message):
        open_lab(STUDY.replace(right, wrong), WORDING.replace(right, wrong))


def test_what_labels_the_data_is_fixed_once_anyone_has_enrolled(open_lab, tmp_path):
    open_lab(STUDY.replace("baseline", "draft"))
    open_lab().enrol()
    for right, wrong in [("baseline", "draft"), ("blocks = 4", "blocks = 6"), ("[40]", "[50]")]:
        with pytest.raises(InputError, match="when people enrolled"):
            open_lab(STUDY.replace(right, wrong))
        with pytest.raises(InputError, match="when people enrolled"):
            read_collected(read_study(tmp_path / "study.toml"))
    longer = open_lab(STUDY + '[[collect.sessions]]\nname = "follow-up"\nquestionnaires = "phq9"')
    assert "follow-up" in words(longer.ask())


def test_a_database_that_is_absent_newer_or_foreign_is_left_alone(jspsych, tmp_path):
    path, database = write_study(tmp_path), tmp_path / "study.sqlite"
    with pytest.raises(InputError, match="Nothing has been collected"):
        read_collected(read_study(path))
    with Lab(path) as lab:
        lab.enrol()
    assert len(read_collected(lab.study).participants) == 1
    for change, message in [("user_version = 2", "has format 2"), ("application_id = 0", "not a cogassay")]:
        with contextlib.closing(sqlite3.connect(database)) as db:
            db.execute(f"PRAGMA {change}")
        before = database.read_bytes()
        assert message in attempt("serve", path, "--port", 0).err
        assert database.read_bytes() == before
    database.write_text("participant,score\n" * 100)
    assert "not a database" in attempt("serve", path, "--port", 0).err


def test_an_old_sqlite_is_explained(open_lab, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))
    with pytest.raises(InputError, match=r"needs SQLite 3\.35"):
        open_lab()


def test_days_have_english_names_only_in_english():
    own = {"language": "de", "pages": {"day_format": "%d.%m.%Y"}}
    days = [Wording(**given).day(datetime.date(2030, 2, 1)) for given in ({}, {"language": "de"}, own)]
    assert days == ["Friday 01 February 2030", "2030-02-01", "01.02.2030"]


def test_replies_are_not_held_back_to_fill_a_packet():
    with (
        listen("127.0.0.1", 0) as listener,
        socket.create_connection(listener.getsockname()),
        listener.accept()[0] as accepted,
    ):
        assert accepted.getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY)


def test_a_port_in_use_is_explained(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert (
            "Choose another --port"
            in attempt("serve", write_study(tmp_path), "--port", taken.getsockname()[1]).err
        )


def test_a_drafted_wording_file_works_once_it_is_filled_in(jspsych, tmp_path):
    study = STUDY.replace('tasks = "bandit"', 'tasks = ["bandit", "gonogo"]') + "[tasks.gonogo]"
    path, draft = write_study(tmp_path, study), tmp_path / "wording.toml"
    assert "exists" in attempt("wording", path).err
    draft.unlink()
    assert "`cogassay wording` drafts it" in attempt("serve", path, "--port", 0).err
    run("wording", path)
    assert "questionnaires.phq9.items[1]" in attempt("serve", path, "--port", 0).err
    text = draft.read_text(encoding="utf-8")
    assert "[tasks.common" in text
    draft.write_text(text.replace(' ""\n', ' "Filled"\n').replace(' "",', ' "Filled",'), encoding="utf-8-sig")
    with Lab(path) as lab:
        assert "Filled" in words(lab.invite().screen())


def test_the_manuals_study_runs_and_the_manual_names_every_key(open_lab, monkeypatch):
    manual = text_of("collecting.md")
    monkeypatch.setenv("ALERT_URL", "http://127.0.0.1/unused")  # nothing here raises an alert
    study, wording, analysis = blocks("collecting.md", "toml")
    lab = open_lab(study + analysis, wording)
    person = lab.invite()
    person.post("/begin")
    person.post("/forms/0/_screening", age=30, sex="other", psychosis="no")
    assert "Game 2" in words(person.post("/consent", agreed=[0, 1]))
    tables = [Protocol.model_json_schema(), Wording.model_json_schema()]
    keys = {
        key for top in tables for part in (top, *top["$defs"].values()) for key in part.get("properties", ())
    }
    assert {"sessions", "safeguarding", "consent"} <= keys
    assert [key for key in keys if not re.search(rf"[`.\[]{key}\b|\b{key} =", manual)] == []
