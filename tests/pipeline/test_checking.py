"""A study file is checked in full before any fitting."""

import re

import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from small_study import BASE, WHOLE, hypothesis

import cogassay
from cogassay.pipeline.data import Data
from cogassay.study.file import read_study

MISTAKES = [
    (BASE.replace("models = [", "modles = ["), "tasks.gambling: There is no key 'modles'.*'models'"),
    (BASE.replace("recovery = 0", 'method = "mcmcc"'), "tasks.gambling.method: .*Did you mean 'mcmc'"),
    (BASE.replace("recovery = 0", 'recovery = "many"'), "tasks.gambling.recovery: .*integer"),
    (BASE.replace('"no_loss_aversion"', '"prospekt"'), "tasks.gambling: .*Did you mean 'prospect'"),
    (BASE.replace("recovery = 0", 'sweeps = "loss_averson"'), "tasks.gambling: .*'loss_aversion'"),
    (BASE.replace("recovery = 0", 'columns = { gamble = "took" }'), r'columns = \{ gamble = "took" \}'),
    (BASE.replace("recovery = 0", "derived.x = 'loss_aversion / lost'"), "tasks.gambling: In x: .*'lost'"),
    (BASE.replace("recovery = 0", "prior.lost = { centre = 1 }"), "tasks.gambling: .*'lost'"),
    (BASE.replace("trials.csv", "trails.csv"), "tasks.gambling: There is no file"),
    (BASE.replace("coding = [0, 3]", ""), r"questionnaires.phq9: .*coding = \[0, 3\]"),
    (BASE.replace("coding = [0, 3]", "coding = [1, 4]"), "questionnaires.phq9: .*is coded 1 to 4"),
    (BASE.replace('["waiting"', '["wating"'), "participants: arm also holds waiting"),
    (BASE.replace('["age", "phq9"]', '["aeg"]'), "participants.*Did you mean 'age'"),
    (BASE.replace("phq9_session2 -", "phq9_session3 -"), "variables: In mood_change: .*phq9_session3"),
    (BASE.replace('where = "age>90"', 'flags = "too few trial"'), r"exclusions\[1\]: .*'too few trials'"),
    (BASE.replace('where = "age>90"', 'where = "age>1"'), r"exclusions\[1\]: It leaves nobody"),
    (BASE.replace('where = "age>90"', 'participants = "sim02"'), r"exclusions\[1\]: .*'sim02'"),
    ("format = 2\nnovelty = 1", "newer cogassay"),
    ("title = “curly”", "straight quotes"),
    ("", "names no data"),
    (BASE + "[hypotheses]\ntest = 'groups'", r"double brackets, as in \[\[hypotheses\]\]"),
    (BASE + hypothesis("group"), r"hypotheses\[1\]: .*Did you mean 'groups'"),
    (BASE + hypothesis("mediation", treatment="arm"), r"hypotheses\[1\]: The key 'mediator' is needed"),
    (WHOLE + hypothesis("groups", outcomes="los_aversion"), r"hypotheses\[8\]: .*mean 'loss_aversion'"),
    (BASE + hypothesis("groups", outcomes="age", where="arm!=wating"), "Did you mean 'waiting'"),
    (BASE + hypothesis("groups", covariates="arm"), r"hypotheses\[1\]"),
    (BASE + hypothesis("groups", session="3"), "no session '3'"),
    (BASE + hypothesis("groups", outcomes="phq9", session="3"), "no session '3' of phq9"),
    (BASE + hypothesis("repeated", factor="session") + "measures.a = 'phq9'", "names of their own"),
    (BASE + hypothesis("change", outcomes="loss_aversion"), "Write change_loss_aversion"),
    (BASE + hypothesis("correlation", outcomes="age", predictors="loss_aversion"), "cannot stand there"),
    (
        BASE + hypothesis("regression", formula="age ~ loss_aversion + utility_curvature"),
        "None of the models",
    ),
    (BASE + hypothesis("groups", outcomes="change_loss_aversion", method="laplace"), "published"),
]


@pytest.mark.parametrize(("text", "message"), MISTAKES, ids=[message for _, message in MISTAKES])
def test_a_mistake_is_named_before_any_fit_and_nothing_is_written(study, fitted, tmp_path, text, message):
    with pytest.raises(cogassay.InputError, match=re.compile(message, re.DOTALL)):
        cogassay.run(study(text), tmp_path / "out", progress=False)
    assert fitted == []
    assert not (tmp_path / "out").exists()


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=150)
@given(st.data())
def test_any_value_at_any_key_is_read_or_clearly_refused(study, data):
    lines = WHOLE.splitlines()
    at = data.draw(st.sampled_from([at for at, line in enumerate(lines) if " = " in line]))
    value = data.draw(
        st.sampled_from(["-1", "nan", "true", "[]", "[[1]]", "{}", "{ a = [] }", '""', "1979-05-27"])
    )
    lines[at] = f"{lines[at].split(' = ')[0]} = {value}"
    try:
        assert read_study(study("\n".join(lines))).tasks
    except cogassay.InputError as error:
        assert lines[at].split(" = ")[0] in str(error)


def test_a_file_saved_on_windows_is_the_same_study(study):
    clean = read_study(path := study(WHOLE))
    path.write_bytes(WHOLE.replace("\n", "\r\n").encode("utf-8-sig"))
    assert read_study(path) == clean


def test_named_sessions_need_a_baseline_and_then_follow_it(study, tmp_path):
    for name in ("visits.csv", "trials.csv"):
        pd.read_csv(tmp_path / name).replace({"session": {1: "pre", 2: "post"}}).to_csv(
            tmp_path / name, index=False
        )
    text = BASE.replace("session1", "pre").replace("session2", "post")
    with pytest.raises(cogassay.InputError, match="which session comes first, with baseline"):
        Data(read_study(study(text)))
    data = Data(read_study(study('baseline = "pre"' + text)))
    assert data.sessions("gambling") == ["pre", "post"]
    assert data.people["phq9"].equals(data.people["phq9_pre"])


def test_an_exclusion_on_a_task_removes_only_the_sessions_that_meet_it(study):
    everything = Data(read_study(study(BASE)))
    scores = everything.scores["gambling"]
    rule = '[[exclusions]]\nreason = "Rash"\ntask = "gambling"\nwhere = "p_gamble>0.5"\n'
    data = Data(read_study(study(BASE + rule)))
    assert 0 < len(data.scores["gambling"]) < len(scores)
    assert data.scores["gambling"].equals(scores[scores["p_gamble"] <= 0.5].reset_index(drop=True))
    assert data.people.equals(everything.people)


def test_exported_estimates_that_were_shrunk_toward_the_groups_are_refused(study, tmp_path):
    people = pd.read_csv(tmp_path / "people.csv")
    people.assign(estimate=range(len(people)), shrunk_toward="arm").to_csv(
        tmp_path / "people.csv", index=False
    )
    with pytest.raises(cogassay.InputError, match="effects that are not there"):
        cogassay.run(
            study(BASE + hypothesis("groups", outcomes="estimate")), tmp_path / "out", progress=False
        )
