"""Where parameters are measured almost exactly, a formula must give what classical tests give on them."""

import jax.numpy as jnp
import numpy as np
import pandas as pd
import pytest
from clinical import coins
from clinical.coins import row
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats as scipy_stats
from statsmodels.formula.api import ols
from statsmodels.stats.oneway import anova_oneway

import cogassay
from cogassay import InputError, stats
from cogassay.inference.effects.bayes_factors import SCALE, bayes_factors


@pytest.mark.parametrize("parameter", ["left", "right"])
def test_the_omnibus_test_is_welchs_anova(study, by_group, parameter):
    welch, ours = (
        anova_oneway(study[2][parameter], study[2]["group"]),
        row(by_group.tests, parameter=parameter),
    )
    assert (ours.df, ours.df_error) == pytest.approx(welch.df, rel=0.05)
    assert ours.statistic == pytest.approx(welch.statistic, rel=0.1, abs=0.03)


@pytest.mark.parametrize("levels", ["ab", "ac", "bc"])
def test_contrasts_are_welchs_t_tests(study, by_group, levels):
    welch = stats.t_test(study[2], "left", "group", levels=list(levels)).finding()
    ours = row(by_group.effects, parameter="left", contrast=welch.term)
    assert (ours.estimate, ours.lower, ours.upper) == pytest.approx(
        (welch.estimate, welch.lower, welch.upper), abs=0.03
    )
    assert ours.df == pytest.approx(welch.df, rel=0.06)
    within = np.sqrt(ols("left ~ group", study[2]).fit().scale)
    assert ours.d == pytest.approx(welch.estimate / within, rel=0.08, abs=0.02)
    assert ours.d_lower < ours.d < ours.d_upper
    assert (ours.d_lower * ours.d_upper > 0) == (ours.p < 0.05)


def test_coefficients_and_group_means(study, by_group):
    means = study[2].groupby("group")["left"].mean()
    coefficient = row(by_group.population, parameter="left", term="group[T.c]")
    assert coefficient.estimate == pytest.approx(means["c"] - means["a"], abs=0.02)
    ours = by_group.group_means.query("parameter == 'left'")
    assert list(ours["n"]) == [30, 16, 24]
    assert list(ours["estimate"]) == pytest.approx(list(means), abs=0.02)


def test_group_means_are_on_the_natural_scale_and_adjusted(study):
    trials, people, measured = study
    odds = cogassay.Model(
        "odds",
        coins.task,
        {"left": cogassay.Positive(1), "right": cogassay.Positive(1)},
        lambda p, values, offer: cogassay.Logistic(jnp.log(jnp.where(offer.side > 0, p.right, p.left))),
    )
    fit = cogassay.fit(trials, odds, participants=people, formula="~ group + age", progress=False)
    cells = pd.DataFrame({"group": list("abc"), "age": people["age"].mean()})
    adjusted = np.exp(ols("left ~ group + age", measured).fit().predict(cells))
    assert list(fit.group_means.query("parameter == 'left'")["estimate"]) == pytest.approx(
        list(adjusted), rel=0.03
    )


def test_slopes_and_interactions_match_least_squares(study):
    trials, people, measured = study
    fit = coins.fit(trials, people, formula="~ group * age")
    classical = ols("left ~ group * age", measured.assign(age=measured["age"] - measured["age"].mean())).fit()
    b, shares = classical.params, people["group"].value_counts(normalize=True)
    average_slope = b["age"] + sum(shares[level] * b[f"group[T.{level}]:age"] for level in "bc")
    ours = fit.effects.query("parameter == 'left'").set_index("contrast")["estimate"]
    assert ours["c - a"] == pytest.approx(b["group[T.c]"], abs=0.02)
    assert (ours["age"], ours["(c - a) x age"]) == pytest.approx(
        (average_slope, b["group[T.c]:age"]), abs=0.002
    )
    assert list(fit.tests["df"]) == [2, 1, 2] * 2

    recoded = people.assign(age=12 * people["age"] - 1000)
    other = coins.fit(trials, recoded, formula="~ C(group, contr.treatment('c')) * age")
    assert list(other.tests["p"]) == pytest.approx(list(fit.tests["p"]), abs=0.005)
    assert list(other.effects["d"]) == pytest.approx(list(fit.effects["d"]), abs=0.005)


def test_the_family_of_the_fdr_is_stated(study, by_group):
    assert list(by_group.effects["p_fdr"]) == pytest.approx(
        scipy_stats.false_discovery_control(by_group.effects["p"])
    )
    assert set(by_group.effects["fdr_family"]) == {"6 tests of group, on left, right"}
    left, right = coins.fit(*study[:2], formula="~ group", fdr_over="left").tests.itertuples()
    assert (left.p_fdr, left.fdr_family) == (left.p, "1 test of group, on left")
    assert np.isnan(right.p_fdr)


@given(st.lists(st.floats(0, 1), min_size=1, max_size=30))
def test_fdr_is_scipys(p):
    assert stats.fdr(p) == pytest.approx(scipy_stats.false_discovery_control(p))


def test_a_formula_for_chosen_parameters(study):
    fit = coins.fit(*study[:2], formula="~ group", formula_for="right")
    assert all(
        set(fit.tables[name]["parameter"]) == {"right"} for name in ("tests", "effects", "group_means")
    )


def test_groups_from_a_trial_column_or_from_one_file_each(study, by_group, tmp_path):
    table = study[0].table[["participant", "side", "press"]].merge(study[1][["participant", "group"]])
    for level, rows in table.groupby("group"):
        rows.drop(columns="group").to_csv(tmp_path / f"{level}.csv", index=False)
    for trials in (
        cogassay.read(coins.task, table),
        cogassay.read(coins.task, tmp_path, file_column="group"),
    ):
        pd.testing.assert_frame_equal(coins.fit(trials, formula="~ group").tests, by_group.tests)


def test_estimates_cannot_be_tested_on_what_their_prior_used(study, by_group):
    estimates = by_group.participants.query("parameter == 'left'").merge(study[1])
    with pytest.raises(InputError, match="in their prior"):
        stats.anova(estimates, "estimate", "group")


@pytest.mark.parametrize("t", [0.0, 1.5, 3.0, 5.0])
def test_bayes_factors_from_exact_draws_are_the_jzs_ones(t):
    rng, sizes, draws, fitted_scale = np.random.default_rng(1), np.array([23, 37]), 20_000, 50
    df, spread = sizes.sum() - 2, np.sqrt((1 / sizes).sum())
    sd = np.sqrt(df / rng.chisquare(df, draws))
    contrast = rng.normal(t * spread, sd * spread)
    (ours,) = bayes_factors(contrast, sd, fitted_scale, np.array([SCALE]), df)
    assert ours == pytest.approx(stats.bayes_factor_t(t, *sizes), rel=0.15 if t > 2 else 0.04)


def test_a_bayes_factor_does_not_depend_on_the_prior_of_the_fit():
    rng, observed, error, scale = np.random.default_rng(2), 0.5, 0.25, 0.4
    shrinkage = scale**2 / (scale**2 + error**2)
    contrast = rng.normal(shrinkage * observed, error * shrinkage**0.5, 20_000)
    likelihood = scipy_stats.norm(observed, error).pdf
    exact = scipy_stats.cauchy(0, SCALE).expect(likelihood) / likelihood(0)
    assert bayes_factors(contrast, np.ones(20_000), scale, np.array([SCALE]), 1e4) == pytest.approx(
        [exact], rel=0.1
    )


def test_mcmc_agrees_with_em_and_with_the_classical_bayes_factor(study, by_group):
    # The methods' widest intervals truly differ by half the bound, so the chains' error must be small.
    sampled = coins.fit(*study[:2], formula="~ group", method="mcmc", min_ess=8000)
    for column in ("estimate", "lower", "upper"):
        assert list(sampled.effects[column]) == pytest.approx(list(by_group.effects[column]), abs=0.05)
    assert list(sampled.tests["p"]) == pytest.approx(list(by_group.tests["p"]), abs=0.05)
    null = row(sampled.effects, parameter="right", contrast="c - a")
    welch = stats.t_test(study[2], "right", "group", levels=["a", "c"]).finding()
    assert null.bf10 == pytest.approx(stats.bayes_factor_t(welch.statistic, 30, 24), rel=0.3)
    assert null.bf10_wide < null.bf10 < null.bf10_narrow
