import numpy as np
import pandas as pd
import pytest
from clinical import coins
from clinical.coins import row
from hypothesis import given
from hypothesis import strategies as st
from real_data import read_data_set
from statsmodels.formula.api import wls

import cogassay
from cogassay import InputError, stats
from cogassay.modelling.changes import change_of, rivals, signs_of
from cogassay.modelling.sessions import changing


@pytest.fixture(scope="module")
def trial():
    """Therapy raises `left`. Both parameters vary between sessions."""
    rng = np.random.default_rng(3)
    people = pd.DataFrame({"participant": coins.names(50), "arm": ["therapy"] * 20 + ["control"] * 30})
    before = rng.normal(0, 0.5, (50, 2))
    after = before + rng.normal(0, 0.35, (50, 2)) + np.outer(people["arm"] == "therapy", [0.5, 0])
    trials = coins.play([before, after], rng)
    first, second = (coins.logits(trials, session).set_index("participant") for session in "12")
    return trials, people, people.join(second - first, on="participant")


@pytest.fixture(scope="module")
def fitted(trial):
    return coins.fit(*trial[:2], formula="~ arm", change="left")


def test_the_treatment_effect_is_that_of_a_t_test_on_change_scores(trial, fitted):
    welch, ours = (
        stats.t_test(trial[2], "left", "arm").finding(),
        row(fitted.effects, parameter="change_left"),
    )
    assert (ours.estimate, ours.lower, ours.upper) == pytest.approx(
        (welch.estimate, welch.lower, welch.upper), abs=0.03
    )
    assert ours.fdr_family == "2 tests of arm, on change_left, shift_right"
    therapy = fitted.group_means.query("group == 'arm=therapy'").set_index(["parameter", "session"])[
        "estimate"
    ]
    assert therapy["left", "2"] - therapy["left", "1"] == pytest.approx(therapy["change_left", "2"])


def test_a_shifts_error_allows_for_variation_that_the_model_leaves_out(trial, fitted):
    """A common shift is the mean change, weighted by the precision of each one's two logits."""
    noise = sum(2 + 2 * np.cosh(coins.logits(trial[0], session)["right"]) for session in "12")
    robust, term = wls("right ~ arm", trial[2], weights=1 / noise).fit(cov_type="HC2"), "arm[T.therapy]"
    ours = row(fitted.effects, parameter="shift_right")
    assert ours.estimate == pytest.approx(robust.params[term], abs=0.02)
    assert ours.se == pytest.approx(robust.bse[term], rel=0.1)


def test_mcmc_agrees_on_changes_and_shifts(trial, fitted):
    sampled = coins.fit(*trial[:2], formula="~ arm", change="left", method="mcmc")
    for column in ("estimate", "lower", "upper"):
        assert list(sampled.effects[column]) == pytest.approx(list(fitted.effects[column]), abs=0.05)


def test_three_sessions_a_coupled_change_and_people_with_only_a_baseline():
    rng = np.random.default_rng(4)
    changes = np.vstack([np.zeros(30), rng.normal([[0.3], [0.8]], 0.3, (2, 30))])
    truth = rng.normal(0, 0.5, (30, 2)) + changes[..., None] * [1, -1]
    truth[1:, :5] = np.nan
    fit = coins.fit(coins.play(truth, rng, 150), change="+left,-right")
    for session in (2, 3):
        mean = row(fit.population, parameter="change_left-right", session=str(session), term="mean")
        assert mean.estimate == pytest.approx(changes[session - 1, 5:].mean(), abs=0.12)
        own = fit.participants.query(f"parameter == 'change_left-right' and session == '{session}'")
        assert np.corrcoef(own["estimate"], changes[session - 1, 5:])[0, 1] > 0.7
    assert list(fit.participants.query("participant == 'p000'")["session"]) == ["1", "1"]


@pytest.mark.parametrize("form", ["default", "published"])
def test_a_model_for_each_parameter_finds_the_one_that_changed(form):
    rng = np.random.default_rng(5)
    before = rng.normal(0, 0.5, (25, 2))
    trials = coins.play([before, before + np.outer(rng.normal(0.4, 0.6, 25), [0, 1])], rng, 100)
    fit = coins.fit(trials, change="each", change_form=form)
    assert fit.comparison["change"].iloc[0] == "right"
    assert sorted(fit.comparison["change"]) == ["left", "none", "right"]
    assert fit.population["parameter"].str.startswith("shift_").any() == (form == "default")


def test_where_nothing_changes_no_change_wins_with_the_evidence_of_one_long_session():
    rng = np.random.default_rng(6)
    trials = coins.play([rng.normal(0, 0.5, (25, 2))] * 2, rng, 100)
    fit = coins.fit(trials, change="left or +left or left,-right")
    assert sorted(fit.comparison["change"]) == ["+left,-right", "left", "none"]
    assert "The best model by iBIC is coins with no change" in repr(fit)
    assert cogassay.report_of(fit).answers[0].verdict == "The best is no change"
    together = trials.table[["participant", "side", "press"]].sort_values("participant")
    as_one = coins.fit(cogassay.read(coins.task, together)).comparison["ibic"].item()
    assert fit.comparison["ibic"].iloc[0] == pytest.approx(as_one, abs=1)


@given(st.dictionaries(st.from_regex("[a-d_]{1,4}", fullmatch=True), st.sampled_from([1, -1]), min_size=1))
def test_a_change_keeps_its_meaning_from_the_request_to_its_name_and_back(signs):
    asked = " , ".join(f"{'-' * (sign < 0)}{name}" for name, sign in signs.items())
    layout = changing(dict.fromkeys(signs, cogassay.Real()), ["1", "2"], [asked], published=True)
    assert layout.loadings[1, :, -1].tolist() == list(signs.values())
    spelt = change_of(layout.individual[-1].name)
    assert (signs_of(spelt), rivals([asked], [])) == (signs, [spelt, "none"])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("lefft", "Did you mean 'left'"),
        ("+left,-left", "names left twice"),
        (["left", "+left,-right"], "more than one"),
        (["left", "none"], "cannot be combined"),
    ],
)
def test_a_change_that_cannot_work(trial, change, message):
    with pytest.raises(InputError, match=message):
        coins.fit(trial[0], change=change)


def test_reappraisal_lowers_loss_aversion(shared):
    fit = cogassay.fit(
        read_data_set("sokol_hessner", shared), "prospect", change="loss_aversion", progress=False
    )
    assert row(fit.population, parameter="change_loss_aversion", term="mean").upper < 0
