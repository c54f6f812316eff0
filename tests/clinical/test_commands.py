import json
from pathlib import Path

import pandas as pd
import pytest
from clinical import coins
from command_line import attempt, run
from manual import run_python

COINS = [f"{coins.__file__}:task", "trials.csv", "--model", f"{coins.__file__}:model", "--out", "out"]
PEOPLE = ["--participants", "people.csv"]
MEDIATE = ["mediate", *COINS, *PEOPLE, "--mediator", "left", "--outcome", "age", "--imputations", "10"]


@pytest.fixture(autouse=True)
def files(study, in_an_empty_folder):
    study[0].table[["participant", "side", "press"]].groupby("participant").head(100).to_csv(
        "trials.csv", index=False
    )
    study[1].assign(ill=study[1]["group"] == "c").to_csv("people.csv", index=False)


@pytest.mark.parametrize(
    ("words", "file", "column", "expected"),
    [
        (["reliability", *COINS], "reliability_split_half", "measure", ["left", "right", "p_press"]),
        ([*MEDIATE, "--treatment", "ill"], "mediation_paths", "term", ["a", "b", "c", "c'", "indirect"]),
        (
            ["regress", *COINS, *PEOPLE, "--formula", "age ~ left * ill + right", "--imputations", "10"],
            "regression_coefficients",
            "term",
            ["Intercept", "left", "ill[T.1]", "right", "left:ill[T.1]", "(model)"],
        ),
        (
            ["two-step", *COINS, *PEOPLE, "--variable", "group", "--covariate", "age", "--method", "laplace"],
            "two_step_tests",
            "route",
            ["published two-step route"] * 2,
        ),
    ],
)
def test_each_command_writes_its_table_and_how_it_was_made(words, file, column, expected):
    printed = run(*words, "--seed", 3)
    assert list(pd.read_csv(f"out/{file}.csv")[column]) == expected
    (manifest,) = Path("out").glob("*.json")
    assert json.loads(manifest.read_text(encoding="utf-8"))["options"]["seed"] == 3
    assert printed.startswith(manifest.with_suffix(".txt").read_text(encoding="utf-8"))


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ([*MEDIATE, "--treatment", "group"], "two levels, but 'group' has a, b, c"),
        ([*MEDIATE, "--treatment", "right"], "Only the mediator"),
        (["two-step", *COINS, "--variable", "group"], "--participants FILE"),
        (["two-step", *COINS, *PEOPLE, "--variable", "group", "--group-priors", "both"], "each, one"),
        (["reliability", *COINS, "--where", "participant=p001"], "at least 5 participants"),
    ],
)
def test_bad_requests_get_a_message_and_write_nothing(words, message):
    outcome = attempt(*words)
    assert outcome.status == 1
    assert message in outcome.err
    assert not Path("out").exists()


@pytest.mark.parametrize("page", ["groups.md", "change.md", "reliability.md"])
def test_the_docs_examples_run(page, capsys):
    run_python(page)
    assert "loss_aversion" in capsys.readouterr().out
