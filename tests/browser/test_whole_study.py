"""From a link to a report."""

import pandas as pd
import tomli_w
from command_line import run
from online_study import CALM, WORDING, Lab, write_study
from scripted import SHORT, Participant, assert_stored

from cogassay.server.serving import in_background

MODELS = {"bandit": "singleA_lapse", "gambling": "no_risk_aversion", "gonogo": "base", "pruning": "lookahead"}
STUDY = {
    "simulated": True,
    "tasks": {name: {"settings": SHORT[name], "models": MODELS[name], "recovery": 0} for name in MODELS},
    "questionnaires": {"phq9": {}},
    "collect": {
        "sessions": [{"name": "baseline", "questionnaires": "phq9", "tasks": list(MODELS)}],
        "safeguarding": {"rules": [{"questionnaire": "phq9", "item": 9, "above": 0}], "no_route": True},
        "bonus": {"rates": {"bandit": 0.25}, "trials": 12, "start": 3, "most": 10},
    },
}
ANSWERS = CALM | {"1": "2", "2": "3", "7": "1"}


def follow(page, selector):
    with page.expect_navigation():
        page.locator(selector).press("Enter")


def test_a_participant_completes_a_study_and_it_makes_a_report(new_page, tmp_path):
    screening = WORDING[WORDING.index("[screening]") : WORDING.index("[questionnaires")]
    lab = Lab(study := write_study(tmp_path, tomli_w.dumps(STUDY), WORDING.replace(screening, "")))
    link, page, records = lab.invite().link, new_page(), {}
    with in_background(lab.app) as origin:
        page.clock.resume()  # a form that is handed in before its last answer is saved waits on a timer
        page.goto(origin + link)
        follow(page, "form button")
        for statement in page.locator("[name=agreed]").all():
            statement.press("Space")
        follow(page, "#statements button")
        follow(page, ".steps a")
        for item, answer in ANSWERS.items():
            page.locator(f"[name='{item}'][value='{answer}']").press("Space")
        page.locator("#questions button").press("Enter")
        page.locator(".steps a").wait_for()
        (page := new_page()).goto(origin + link)
        for _ in MODELS:
            page.locator(".steps a").wait_for()
            follow(page, ".steps a")
            person = Participant(page, page.url.rpartition("/")[2])
            person.play()
            records[person.task] = person.record
            follow(page, "nav button")
        bonus = page.locator(".bonus").inner_text()

    data = lab.data()
    assert set(data.trials) == set(records) == set(MODELS)
    for name, record in records.items():
        assert_stored(data.trials[name], record)
        assert set(data.trials[name]["input"].dropna()) == {"keyboard"}
    assert [data.sessions[f"phq9_{item}"].item() for item in range(1, 10)] == [2, 3, 0, 0, 0, 0, 1, 0, 0]
    assert f"{3 + 0.25 * sum(row['gain'] + row['loss'] for row in records['bandit']):.2f}" in bonus
    drawings = pd.DataFrame(records["gonogo"])["drawing"]
    assert drawings.factorize()[0].tolist() == data.trials["gonogo"]["cue"].factorize()[0].tolist()

    run("run", study, "--out", tmp_path / "results")
    report = (tmp_path / "results" / "report.html").read_text(encoding="utf-8")
    assert [model for model in MODELS.values() if model not in report] == []
