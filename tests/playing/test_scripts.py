"""The screens' scripts, played without a browser or a server."""

import random
import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from manual import text_of
from scripted import MAZE, SHORT, way

import cogassay
from cogassay.modelling.settings import Settings
from cogassay.server.playing import default_wording
from cogassay.server.playing.live import Live
from cogassay.tasks.catalogue import task_names
from cogassay.tasks.scenes import Answer, Press, Scene


def presses_for(scene, chance, lost=False):
    if scene.kind == "route":
        start, target = scene.view["start"] + 1, scene.view["target"] + 1
        if not lost:
            return way(start, target)
        choices = []
        for _ in range(4):
            choices.append(int(MAZE[start][0] == target))
            start = MAZE[start][choices[-1]]
        return choices
    if scene.seconds and chance.random() < 0.3:
        return []
    return [chance.randrange(scene.options) for _ in range(scene.view.get("moves", 1))]


def played(name, given=None, seed=0, session=1, interrupting=0.0, lost=False):
    """The run, its scenes with their answers, and its table."""
    task, chance = cogassay.get_task(name), random.Random(seed)
    live = Live(task, Settings.resolve(task.all_settings, given), seed, session)
    history, rows = [], []
    while not live.ending:
        choices = presses_for(live.scene, chance, lost)
        if interrupted := live.scene.trial and chance.random() < interrupting:
            choices = choices[: chance.randrange(len(choices) or 1)]
        answer = Answer(live.position, live.check, tuple(Press(c, 100.0) for c in choices), interrupted)
        assert live.scene.allows(answer)
        history.append((live.scene, answer))
        rows += live.advance(answer)[0]
    return live, history, pd.DataFrame(rows).assign(participant="a")


def real(history):
    return [(s, answer) for s, answer in history if s.kind == "trial" and not s.view["practice"]]


@pytest.mark.parametrize("name", task_names())
@settings(max_examples=8)
@given(seed=st.integers(0, 2**63 - 1), session=st.integers(1, 5))
def test_a_run_is_what_the_design_gives_a_simulated_participant_who_chooses_alike(name, seed, session):
    live, _, table = played(name, SHORT[name], seed, session, interrupting=0.15)
    task = cogassay.get_task(name)
    design = task.design(live.sitting.settings, 1, np.random.default_rng(seed), session)
    sent = None
    for row in table.to_dict("records"):
        step, response = design.send(sent), row[task.response.name]
        choice = -1 if pd.isna(response) else task.response.values.index(response)
        assert {column: row[column] for column in step.shown} == step.shown
        for column, options in step.outcomes.items():
            assert pd.isna(row[column]) if choice < 0 else row[column] == options[0, choice]
        sent = np.array([choice])
    with pytest.raises(StopIteration):
        design.send(sent)


@pytest.mark.parametrize(
    ("name", "trials"), [("bandit", 200), ("gambling", 210), ("gonogo", 180), ("pruning", 48)]
)
def test_a_full_run_has_the_published_length_and_can_be_read(name, trials):
    live, history, table = played(name, interrupting=0.05)
    assert len(real(history)) == live.sitting.length == live.sitting.done == trials
    read = cogassay.read(name, table).table
    assert read["trial"].unique().tolist() == list(range(1, trials + 1))
    assert read["missed"].tolist() == table[cogassay.get_task(name).response.name].isna().tolist()
    words = default_wording(name)
    for scene, _ in history:
        for page in scene.view.get("pages", ()):
            gaps = re.findall(r"\{(\w+)\}", words[page]["title"] + words[page]["text"])
            assert set(gaps) <= {*scene.view, *live.sitting.settings}


def test_an_interrupted_trial_is_missed_and_only_a_whole_wait_is_no_go():
    _, history, table = played("gonogo", interrupting=0.2)
    answers = [answer for _, answer in real(history)]
    expected = [-1 if answer.interrupted else len(answer.presses) for answer in answers]
    assert table["go"].fillna(-1).tolist() == expected
    assert set(expected) == {-1, 0, 1}


def test_each_block_and_session_has_new_pictures_whose_meaning_differs_between_people():
    tables = [played("gonogo", session=session)[2].assign(session=session) for session in range(1, 6)]
    cues = pd.concat(tables)[["session", "cue", "picture"]].drop_duplicates()
    assert len(cues) == cues["picture"].nunique() == 5 * 3 * 4
    people = pd.concat(played("gonogo", {"blocks": 1}, seed)[2] for seed in range(30))
    assert people.groupby("picture")["condition"].nunique().tolist() == [4] * 4


def test_the_browser_is_told_neither_the_condition_nor_the_chances():
    assert set(real(played("gonogo")[1])[0][0].view) == {"picture", "outcome", "practice"}
    assert set(real(played("bandit")[1])[0][0].view) == {"gain", "loss", "practice"}


def test_the_gamble_takes_either_side_and_is_played_out_for_its_points():
    _, history, table = played("gambling")
    sides = [answer.choice() == scene.view["gamble_side"] for scene, answer in real(history)]
    assert (table["gamble"] == 1).tolist() == sides
    assert 0.4 < (table["gamble_side"] == "left").mean() < 0.6
    taken, refused = table.query("gamble == 1"), table.query("gamble == 0")
    won = taken["points"] == taken["gain"]
    assert 0.3 < won.mean() < 0.7
    assert (taken["points"] == -taken["loss"])[~won].all()
    assert (refused["points"] == refused["sure"]).all()
    assert (table.loc[table["gamble"].isna(), "points"] == 0).all()


def test_the_maze_is_taught_for_40_trials_and_tested_on_10_and_half_its_trials_are_planned():
    _, history, table = played("pruning")
    assert [scene.view["map"] for scene, _ in history if scene.kind == "route"] == [True] * 40 + [False] * 10
    planned = [scene.view["planned"] for scene, _ in real(history)]
    assert planned == table.groupby("trial")["plan_ahead"].sum().tolist()
    assert planned.count(0) == 24
    assert max(len(way(start, target)) for start in MAZE for target in MAZE) <= 4


def test_whoever_keeps_failing_the_maze_test_is_let_go():
    live, history, table = played("pruning", {"test_attempts": 2}, lost=True)
    maps = [scene.view["map"] for scene, _ in history if scene.kind == "route"]
    assert maps == [True] * 40 + [False] * 10 + [True] * 10 + [False] * 10
    assert live.ending == "maze_test_not_passed"
    assert live.ending in default_wording("pruning")
    assert table.empty


def test_an_empty_chair_pauses_the_task():
    _, history, _ = played("bandit")
    silent, pauses = 0, 0
    for scene, answer in history:
        if scene.view.get("pages") == ("absent",):
            assert silent == 3
            silent, pauses = 0, pauses + 1
        elif scene.trial:
            assert silent < 3
            silent = 0 if answer.presses else silent + 1
    assert pauses


TIMED = Scene("trial", options=4, seconds=2, trial=True)
THREE_MOVES = Scene("trial", options=2, ends=lambda choices: len(choices) == 3, trial=True)


@pytest.mark.parametrize(
    ("scene", "presses", "interrupted", "allowed"),
    [
        (TIMED, [(3, 2000)], False, True),
        (TIMED, [], False, True),
        (TIMED, [], True, True),
        (TIMED, [(4, 500)], False, False),
        (TIMED, [(-1, 500)], False, False),
        (TIMED, [(0, 2100)], False, False),
        (TIMED, [(0, -1)], False, False),
        (TIMED, [(0, float("nan"))], False, False),
        (TIMED, [(0, 500)] * 2, False, False),
        (TIMED, [(0, 500)], True, False),
        (THREE_MOVES, [(0, 1e6)] * 3, False, True),
        (THREE_MOVES, [(0, 500)] * 2, True, True),
        (THREE_MOVES, [(0, 500)] * 2, False, False),
        (THREE_MOVES, [(0, 500)] * 4, True, False),
        (THREE_MOVES, [], False, False),
        (Scene("pages"), [], True, False),
    ],
)
def test_only_what_a_person_could_do_is_allowed(scene, presses, interrupted, allowed):
    assert scene.allows(Answer(0, "", tuple(Press(*press) for press in presses), interrupted)) == allowed


@pytest.mark.parametrize("name", task_names())
def test_the_docs_have_every_setting_with_its_default(name):
    section = text_of("browser-tasks.md").split(f"### {name}\n")[1].split("\n#")[0]
    for setting in cogassay.get_task(name).screen.settings:
        assert f"| `{setting.name}` | {setting.default:g}" in section
