import xml.etree.ElementTree as ET
from dataclasses import replace

import matplotlib
import numpy as np
import pandas as pd
import pytest
from command_line import run
from hypothesis import given
from hypothesis import strategies as st
from real_data import read_data_set
from scipy.special import expit

import cogassay
from cogassay.plotting import save_figure
from cogassay.validation.prediction_tables import credit_of


@pytest.fixture(scope="module")
def predicted(own_fit):
    return cogassay.predict(own_fit, by="group", progress=False)


@pytest.fixture(scope="module")
def by_hand(own_fit):
    estimates = own_fit.participants.query("model == 'follow'").pivot(
        index="participant", columns="parameter", values="estimate"
    )
    table = own_fit.table.join(estimates, on="participant")
    return table.assign(
        right=table["side"] == "right", p=expit(table["lean"] + table["trust"] * table["hint"])
    )


def test_one_step_scores_match_the_formula(predicted, by_hand):
    chance = by_hand["p"].where(by_hand["right"], 1 - by_hand["p"]).groupby(by_hand["participant"])
    found = predicted.one_step.query("model == 'follow'")
    np.testing.assert_allclose(
        found["predictive_probability"], chance.agg(lambda p: p.prod() ** (1 / len(p)))
    )
    np.testing.assert_allclose(found["fraction_predicted"], chance.agg(lambda p: (p > 0.5).mean()))
    assert predicted.prediction.query("model == 'follow'").set_index("group")["n"].to_dict() == {
        "$a$": 6,
        "_b": 10,
    }


def test_the_signature_and_its_range_match_the_formula(predicted, by_hand):
    cells = by_hand.assign(variance=by_hand["p"] * (1 - by_hand["p"])).groupby(
        ["group", (by_hand["trial"] - 1) // 4]
    )
    found = predicted.signature.query("model == 'follow' and curve == 'side right'")
    error = (np.sqrt(cells["variance"].sum()) / cells.size()).to_numpy()
    np.testing.assert_allclose(found["observed"], cells["right"].mean())
    np.testing.assert_allclose(found["one_step"], cells["p"].mean())
    assert (np.abs(found["simulated"] - found["one_step"]) < 4 * error / 10).all()
    assert np.mean((found["simulated_upper"] - found["simulated_lower"]) / error) == pytest.approx(
        3.92, rel=0.12
    )


@given(st.lists(st.integers(0, 3), min_size=2, max_size=5).filter(any))
def test_options_that_tie_share_the_credit(weights):
    chances = np.tile(np.divide(weights, sum(weights)), (len(weights), 1)) + 1e-9 * np.arange(len(weights))
    best = np.equal(weights, max(weights))
    np.testing.assert_allclose(credit_of(chances, np.eye(len(weights), dtype=bool)), best / best.sum())


def test_without_a_schedule_only_one_step_checks_are_given(own_fit):
    task = replace(own_fit.trials.task, replay=None, design=None)
    model = replace(own_fit.model("lean"), task=task)
    fit = cogassay.fit(replace(own_fit.trials, task=task), model, progress=False)
    result = cogassay.predict(fit, progress=False)
    assert "simulated" not in result.signature
    assert result.signature["one_step"].notna().all()
    assert "no free-running simulation" in result.notes[0]
    assert "one-step" in result.figure().get_suptitle()
    with pytest.raises(cogassay.InputError, match="own schedule cannot be simulated"):
        cogassay.recover(fit)


def test_sessions_and_people_without_a_group_are_kept_apart(own_task, tmp_path):
    first, second = (cogassay.simulate(own_task, "lean", n, seed=n).table for n in (12, 9))
    trials = cogassay.read(own_task, pd.concat([first, second.assign(session="2")]))
    cogassay.fit(trials, "lean", change="lean", progress=False).save(tmp_path / "fit")
    pd.DataFrame({"participant": trials.participants[1:], "arm": [0] * 5 + [1] * 6}).to_csv(
        tmp_path / "p.csv", index=False
    )
    result = cogassay.predict(
        tmp_path / "fit", by="arm", participants=tmp_path / "p.csv", simulations=20, progress=False
    )
    assert result.prediction[["session", "group", "n"]].to_numpy().tolist() == [
        [session, group, n]
        for session, sizes in [("1", (5, 6, 1)), ("2", (5, 3, 1))]
        for group, n in zip(("arm 0", "arm 1", "unknown"), sizes, strict=True)
    ]
    assert {"signature_session_1", "signature_session_2"} < set(result.figures)
    assert "they have no arm: sim001" in result.notes[0]


def test_the_formula_s_groups_are_the_default(own_fit, tmp_path):
    people = pd.DataFrame(
        {"participant": own_fit.trials.participants, "age": range(16), "site": [1, 2, 3, 3] * 4}
    )
    fit = cogassay.fit(
        own_fit.trials, "lean", participants=people[1:], formula="~ age + C(site)", progress=False
    )
    fit.save(tmp_path)
    cells = cogassay.predict(tmp_path, simulations=20, progress=False).prediction
    assert cells.set_index("group")["n"].to_dict() == {"site 1": 3, "site 2": 4, "site 3": 8}
    with pytest.raises(cogassay.InputError, match="at most 8 groups"):
        cogassay.predict(fit, by="age")


def test_names_stay_text_and_no_setting_changes(predicted, tmp_path):
    before = dict(dict.items(matplotlib.rcParams))
    for name in ("signature", "choices_predicted", "one_step"):
        save_figure(predicted.figure(name), tmp_path / "figure.svg")
        assert {"$a$", "_b", "follow"} <= set(ET.parse(tmp_path / "figure.svg").getroot().itertext())
    assert dict(dict.items(matplotlib.rcParams)) == before


def test_a_sweep_follows_the_formula(own_task, tmp_path):
    printed = run("sweep", own_task, "--model", "lean", "--values", "-1,0,2", "--out", tmp_path)
    found = (
        pd.read_csv(tmp_path / "sweep.csv").query("curve == 'side right'").groupby("value")["share"].mean()
    )
    np.testing.assert_allclose(found, expit([-1, 0, 2]), atol=0.02)
    assert "side right" in printed
    assert (tmp_path / "sweep_lean.png").read_bytes().startswith(b"\x89PNG")


def test_real_learning_curves_need_the_pavlovian_bias(shared):
    fit = cogassay.fit(read_data_set("guitart_masip", shared), ["base", "pavlovian"], progress=False)
    curve = cogassay.predict(fit, simulations=20, progress=False).signature.query("curve == 'nogo_to_win'")
    missed = (curve["observed"] - curve["simulated"]).groupby(curve["model"]).mean()
    assert missed["base"] > 0.15
    assert abs(missed["pavlovian"]) < 0.06
