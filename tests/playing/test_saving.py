"""The two calls that a task's page makes."""

import contextlib
import json
import sqlite3
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from fastapi.testclient import TestClient

from cogassay import InputError
from cogassay.server import playing
from cogassay.server.playing import readiness
from cogassay.server.playing.dealer import Dealer
from cogassay.server.playing.tryout import NAME, PLAYER, tryout
from cogassay.storage import runs

pytestmark = pytest.mark.usefixtures("jspsych")


class Page:
    def __init__(self, attempt):
        self.attempt, self.client = attempt, TestClient(attempt.app)

    def get(self, path="/scene"):
        return self.client.get(self.attempt.address + path)

    def post(self, body):
        return self.client.post(f"{self.attempt.address}/answer", content=json.dumps(body))

    def answer(self, choice=0, **changes):
        scene = self.get().json()["scene"]
        presses = [{"choice": scene["view"].get("right", choice % scene["options"]), "rt": 400}]
        return {"position": scene["position"], "check": scene["check"], "presses": presses} | changes

    def play(self, scenes):
        for choice in range(scenes):
            assert self.post(self.answer(choice)).status_code == 200

    def restart(self):
        self.attempt.app.state.dealer = Dealer()

    def read(self, function, *arguments):
        with self.attempt.database.transaction() as db:
            return function(db, *arguments)


@pytest.fixture
def open_page():
    with contextlib.ExitStack() as stack:
        yield lambda *given: Page(stack.enter_context(tryout(*given)))


@pytest.fixture
def page(open_page):
    """At the third of six trials."""
    page = open_page("bandit", {"trials": 6, "practice_trials": 0}, {})
    page.play(7)
    assert len(page.attempt.table()) == 2
    return page


def test_an_answer_is_stored_once_however_often_it_comes(page):
    answer = page.answer(2)
    replies = [page.post(answer) for _ in range(3)]
    page.restart()
    replies.append(page.post(answer))
    assert [reply.json() for reply in replies] == [{"scene": page.get().json()["scene"]}] * 4
    assert page.attempt.table()["choice"].tolist() == [2, 3, 3]


def test_the_last_answer_ends_the_run_and_is_acknowledged_again(page):
    page.play(3)
    last = page.answer()
    assert [page.post(last).json() for _ in range(2)] == [{"scene": None, "ending": "completed"}] * 2
    assert page.post(last | {"position": last["position"] + 1}).status_code == 409
    table = page.attempt.table()
    assert page.read(runs.winnings, PLAYER, 1, NAME) == (table["gain"] + table["loss"]).tolist()
    (run,) = page.read(runs.run_table).to_dict("records")
    assert run | {"trials": 6, "ending": "completed", "check_errors": 0, "interruptions": 0} == run
    page.read(runs.erase, PLAYER)
    assert page.read(lambda db: db.execute("SELECT count(*) FROM trials").fetchone()[0]) == 0


def test_an_answer_cannot_be_changed(page):
    first, second = page.answer(0), page.answer(1)
    assert [page.post(first).status_code, page.post(second).status_code] == [200, 409]
    assert page.attempt.table()["choice"].tolist() == [2, 3, 1]


@pytest.mark.parametrize(
    ("changes", "status"),
    [
        ({"position": 10**30}, 409),
        ({"position": -1}, 409),
        ({"check": "of another trial"}, 409),
        ({"presses": [{"choice": 4, "rt": 400}]}, 422),
        ({"presses": [{"choice": "1", "rt": 400}]}, 422),
        ({"presses": [{"choice": 1, "rt": float("nan")}]}, 422),
        ({"shown_ms": float("inf")}, 422),
        ({"input": "=1+1"}, 422),
        ({"presses": None}, 422),
    ],
)
def test_a_bad_answer_changes_nothing(page, changes, status):
    before = page.get().json()
    assert page.post(page.answer(**changes)).status_code == status
    assert page.get().json() == before
    assert len(page.attempt.table()) == 2


def test_the_server_works_out_the_outcome(page):
    view = page.get().json()["scene"]["view"]
    page.post(page.answer(1, gain=99, rows=[{"gain": 99}], points=99))
    assert page.attempt.table().iloc[-1][["gain", "loss"]].tolist() == [view["gain"][1], view["loss"][1]]


def test_an_answer_from_another_session_is_refused(page):
    stale = page.answer()
    page.attempt.turn = replace(page.attempt.turn, session=2)
    page.play(7)
    assert page.answer()["position"] == stale["position"]
    assert page.post(stale).status_code == 409
    first, second = (
        rows["gain_probability_1"].tolist() for _, rows in page.attempt.table().groupby("session")
    )
    assert first != second


def test_a_run_outlives_a_restart_and_keeps_its_settings(page):
    before = page.get().json()
    page.attempt.turn = replace(page.attempt.turn, settings={"trials": 2, "walk_step": 0.5})
    page.restart()
    assert page.get().json() == before


def test_a_run_stops_rather_than_change_with_the_random_stream(page, monkeypatch, caplog):
    before = page.get().json()
    with monkeypatch.context() as patch:
        patch.setattr(np.random, "default_rng", lambda seed: np.random.Generator(np.random.Philox(seed)))
        page.restart()
        assert page.get().status_code == 423
    assert f"NumPy {np.__version__}" in caplog.text
    assert page.get().json() == before


def test_an_answer_that_could_not_be_written_is_not_counted(page, monkeypatch):
    answer, add = page.answer(3), runs.add

    def full_disk(*arguments):
        add(*arguments)
        raise sqlite3.OperationalError("database or disk is full")

    with monkeypatch.context() as patch, pytest.raises(sqlite3.OperationalError):
        patch.setattr(runs, "add", full_disk)
        page.post(answer)
    assert page.answer(3) == answer
    page.post(answer)
    assert page.attempt.table()["choice"].tolist() == [2, 3, 4]


def test_only_a_screens_own_web_files_are_served(page):
    statuses = [
        page.get(f"/screen/{name}").status_code for name in ("screen.js", "script.py", "wording.toml")
    ]
    assert statuses == [200, 404, 404]
    assert page.client.get("/s/wrong/tasks/task/scene").status_code == 404


@pytest.mark.parametrize(
    ("settings", "wording", "message"),
    [
        ({"response_seconds": 0}, {}, "response_seconds must lie between"),
        ({"lowest_probability": 0.9}, {}, "must be below highest_probability"),
        ({}, {"welcom": {"title": "Hallo"}}, "Did you mean 'welcome'"),
        ({}, {"welcome": "Hallo"}, "bandit.welcome must be a table"),
        ({}, {"next": 3}, "bandit.next must be text"),
        ({}, {"rest": {"text": "{dome}"}}, "Did you mean 'done'"),
    ],
)
def test_mistakes_are_found_before_anybody_plays(settings, wording, message):
    with pytest.raises(InputError, match=message):
        playing.check("bandit", settings, wording)


def test_an_install_without_jspsych_says_how_to_get_it(monkeypatch, tmp_path):
    monkeypatch.setattr(readiness, "JSPSYCH", tmp_path / "jspsych.js")
    with pytest.raises(InputError, match=r"Install Node\.js"):
        playing.check("bandit", {}, {})


def test_the_jspsych_that_is_served_is_the_pinned_one_and_points_nowhere_else(jspsych):
    lock = (Path(__file__).parents[2] / "package-lock.json").read_text(encoding="utf-8")
    version = json.loads(lock)["packages"][""]["dependencies"]["jspsych"]
    code = jspsych.read_text(encoding="utf-8")
    assert f'"{version}"' in code
    assert "sourceMappingURL" not in code
    assert '"resolved"' not in lock
