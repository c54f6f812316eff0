import re
import threading

import pandas as pd
import pytest
from command_line import attempt, run
from manual import text_of
from online_study import eventually
from scripted import SHORT, Participant, assert_stored

import cogassay
from cogassay.server.playing.tryout import tryout
from cogassay.storage import runs


def counts(attempt):
    with attempt.database.transaction() as db:
        return runs.run_table(db).iloc[0]


@pytest.mark.parametrize("task", SHORT)
def test_taps_on_a_phone_are_stored(begin, task):
    person, attempt = begin(task, touch=True)
    person.play_to_trial(7)
    table = attempt.table()
    assert_stored(table, person.record)
    assert set(table["input"].dropna()) == {"touch"}
    assert person.page.evaluate("document.documentElement.scrollWidth") == 375
    assert person.page.evaluate("document.documentElement.scrollHeight") == 667


def test_early_held_and_late_presses_are_ignored_and_times_run_from_the_stimulus(begin):
    person, attempt = begin("bandit", fixation_seconds=0.3, response_seconds=1, practice_trials=0)
    page = person.page
    person.play_to_trial(1)
    person.until(lambda seen: not seen["awaiting"])  # too slow
    page.keyboard.press("1")
    person.until(lambda _: page.locator(".fixation").count())
    page.keyboard.down("2")
    person.prompt()
    page.keyboard.down("2")  # a repeat
    page.clock.run_for(500)
    page.keyboard.press("3")
    page.keyboard.press("4")
    person.until(lambda seen: seen["tokens"])
    person.prompt()
    _, missed, made = attempt.table().to_dict("records")
    assert pd.isna(missed["choice"]) and not missed["interrupted"]
    assert missed["shown_ms"] == pytest.approx(1000, abs=16)
    assert made["choice"] == 3
    assert 500 <= made["rt"] < 548  # the participant looks every 48 ms


def test_a_wrong_answer_is_explained_and_asked_again(begin):
    person, attempt = begin("bandit", practice_trials=0)
    question = person.words["about_aim"]
    person.play(until=lambda seen: seen["title"] == question["ask"])
    person.click(question["wrong_1"])
    assert person.prompt()["title"] == "Not quite."
    person.click("Try again")
    assert person.prompt()["title"] == question["ask"]
    assert counts(attempt)["check_errors"] == 1


def test_someone_lost_in_the_maze_gets_another_go_and_then_an_ending(begin):
    person, attempt = begin("pruning", map_trials=0, test_trials=1, test_attempts=2)
    person.knows_the_maze = False
    assert person.play()["title"] == "That's the end of this game"
    assert counts(attempt)[["maze_tests", "trials", "ending"]].tolist() == [2, 0, "maze_test_not_passed"]


def test_wording_can_be_changed_and_stays_text(begin):
    text = "</script><b>{trials}</b> Runden, **bitte**"
    person, _ = begin("bandit", wording={"next": "Weiter", "welcome": {"text": text}})
    seen = person.prompt()
    assert (seen["title"], seen["buttons"]) == ("The box game", ["Weiter"])
    assert person.page.locator(".card p").inner_text() == "</script><b>12</b> Runden, bitte"
    assert person.page.locator(".card strong").inner_text() == "bitte"
    person.page.keyboard.press("Enter")
    person.click("Back")
    assert person.prompt()["title"] == "The box game"


def test_no_two_pictures_are_alike(begin):
    person, _ = begin("gonogo")
    drawings = person.page.evaluate(
        """async () => {
          const { picture } = await import(`${location.pathname}/screen/pictures.js`);
          return Array.from({ length: 2568 }, (_, number) => picture(number).innerHTML);
        }"""
    )
    assert len(set(drawings)) == 2568


def test_play_ends_with_the_players_own_fit(new_page, tmp_path, monkeypatch):
    opened, page = [], new_page()
    monkeypatch.setattr("webbrowser.open", opened.append)
    (wording := tmp_path / "wording.toml").write_text("[tasks.common]\nnext = 'Weiter'", encoding="utf-8")
    settings = [word for pair in SHORT["bandit"].items() for word in ("--set", "{}={}".format(*pair))]
    options = ["--model", "singleA_lapse", "--wording", wording, "--out", tmp_path / "out"]
    printed = []
    command = threading.Thread(
        target=lambda: printed.append(run("play", "bandit", *settings, *options)), daemon=True
    )
    command.start()
    page.goto(eventually(lambda: opened)[0])
    person = Participant(page, "bandit")
    assert person.prompt()["buttons"] == ["Weiter"]
    person.play()
    person.click("Continue")
    shown = page.locator("table").first.inner_text()
    command.join()
    fit = cogassay.load(tmp_path / "out")
    assert_stored(pd.read_csv(tmp_path / "out" / "trials.csv"), person.record)
    for name, estimate in fit.participants[["parameter", "estimate"]].to_numpy():
        assert re.search(rf"^{name.replace('_', ' ')}\n.*\s+{estimate:.2f}\n", shown, re.MULTILINE), shown
        assert name in printed[0]


def test_the_docs_own_screen_can_be_played(new_page, tmp_path):
    for page in ("own-models.md", "browser-tasks.md"):
        text = text_of(page)
        for code, name in re.findall(r"```\w+\n((?:#|//) ([\w/]+\.\w+)\n.*?)```", text, re.DOTALL):
            (tmp_path / name).parent.mkdir(exist_ok=True)
            with (tmp_path / name).open("a", encoding="utf-8") as file:
                file.write(code)
            if name == "reversal.py" and page == "own-models.md":
                assert "needs a design and a screen" in attempt("play", f"{tmp_path / name}:task").err
    with tryout(task := f"{tmp_path / 'reversal.py'}:task", {"trials": 5}, {}) as own:
        (page := new_page()).goto(own.address)
        person = Participant(page, task)
        person.read(person.prompt())
        for key in "fjjfj":
            person.prompt()
            page.keyboard.press(key)
            (reward,) = person.until(lambda seen: seen["tokens"])["tokens"]
            person.record.append({"reward": int(reward)})
        assert person.prompt()["title"] == "All done"
        table = cogassay.read(task, own.table()).table
    assert table["side"].tolist() == ["left", "right", "right", "left", "right"]
    assert_stored(table, person.record)
