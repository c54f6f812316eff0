"""What a researcher gets from `--method mcmc`, and from averaging."""

import numpy as np
import pandas as pd
import pytest
import xarray
from arviz_stats.base import array_stats
from hypothesis import given
from hypothesis import strategies as st
from scipy import signal, special

import cogassay
from cogassay.inference.averaging import KEPT_DRAWS, Contribution, Quantity, averaged_table
from cogassay.inference.estimates.diagnostics import describe
from cogassay.inference.sampling import running
from cogassay.inference.sampling.pareto import smoothed


@pytest.fixture(scope="module")
def study():
    return cogassay.simulate("gambling", "prospect", 12, seed=1)


@pytest.fixture(scope="module")
def sampled(study):
    return cogassay.fit(study.trials, method="mcmc", progress=False)


def test_default_settings_converge(sampled):
    rows = pd.concat([sampled.population, sampled.participants])
    assert rows["converged"].all() and sampled.comparison["converged"].all()
    assert rows["rhat"].max() < 1.01 and rows[["ess", "ess_tail"]].min(axis=None) > 400
    assert sampled.comparison.sort_values("looic")["model"].iloc[0] == "prospect"
    assert (sampled.comparison["conditional_looic"] < sampled.comparison["looic"]).all()


def test_saved_draws_open_in_arviz_and_match_the_tables(sampled, tmp_path):
    import arviz_stats

    sampled.save(tmp_path)
    tree = xarray.load_datatree(tmp_path / "draws" / "prospect.nc")
    rows = sampled.participants.query("model == 'prospect' and parameter == 'loss_aversion'")
    assert tree.posterior["participant"].to_numpy().tolist() == rows["participant"].tolist()
    np.testing.assert_allclose(
        tree.posterior["loss_aversion"].mean(["chain", "draw"]), rows["estimate"], rtol=1e-4
    )
    np.testing.assert_allclose(
        arviz_stats.ess(tree, var_names="loss_aversion")["loss_aversion"], rows["ess"], rtol=0.05
    )
    assert cogassay.load(tmp_path).draws["prospect"].posterior.equals(sampled.draws["prospect"].posterior)


def test_a_parameter_may_share_its_name_with_a_dimension(study):
    def policy(p, values, offer):
        return cogassay.Logistic(p.draw * (offer.gain + offer.loss))

    model = cogassay.Model("own", study.trials.task, {"draw": cogassay.Positive(1)}, policy)
    fit = cogassay.fit(study.trials, model, method="mcmc", draws=100, progress=False)
    means = fit.draws["own"].posterior["draw_"].mean(["chain", "draw"])
    np.testing.assert_allclose(means, fit.participants["estimate"], rtol=1e-4)


def test_a_seed_gives_the_same_draws_whatever_else_is_fitted(study, sampled):
    alone = cogassay.fit(study.trials, "no_risk_aversion", method="mcmc", progress=False)
    assert alone.draws["no_risk_aversion"].posterior.equals(sampled.draws["no_risk_aversion"].posterior)


def test_a_fixed_number_of_draws_is_kept_and_judged(study):
    fit = cogassay.fit(study.trials, "prospect", method="mcmc", draws=100, progress=False)
    assert fit.draws["prospect"].posterior.sizes["draw"] == 100
    assert not fit.comparison["converged"].any()


def test_a_spent_budget_names_the_parameters_and_marks_the_results(study, monkeypatch):
    monkeypatch.setattr(running, "BUDGET", 10)
    fit = cogassay.fit(study.trials, "prospect", method="mcmc", min_ess=20001, progress=False)
    assert not fit.comparison["converged"].any() and not fit.population["converged"].any()
    assert "did not reach" in fit.notes[0] and "loss_aversion" in fit.notes[0]


def test_a_tight_prior_on_one_parameter_holds_it(study):
    prior = {"loss_aversion": {"centre": 4, "scale": 0.001}}
    fit = cogassay.fit(study.trials, "prospect", method="mcmc", draws=100, prior=prior, progress=False)
    np.testing.assert_allclose(
        fit.participants.query("parameter == 'loss_aversion'")["estimate"], 4, rtol=0.1
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"draws": 500}, "need --method mcmc"),
        ({"method": "mcmc", "draws": 3}, "between 100"),
        ({"method": "nuts"}, "no method 'nuts'"),
        ({"prior": {"los_aversion": {"centre": 1}}}, "Did you mean 'loss_aversion'"),
        ({"prior": {"loss_aversion": {"centre": -1}}}, "centre must lie between 0"),
        ({"metod": "mcmc"}, "Did you mean 'method'"),
    ],
)
def test_a_wrong_option_is_named(study, options, message):
    with pytest.raises(cogassay.InputError, match=message):
        cogassay.fit(study.trials, "prospect", **options)


@given(st.floats(0, 0.9), st.floats(0, 1), st.integers(0, 1000))
def test_diagnostics_agree_with_arviz(memory, apart, seed):
    noise = np.random.default_rng(seed).standard_normal((4, 1000))
    draws = np.exp((signal.lfilter([1], [1, -memory], noise) + apart * np.arange(4)[:, None] / 10) / 3)
    found, axes = describe(draws[..., None]).iloc[0], {"chain_axis": 0, "draw_axis": 1}
    assert found["rhat"] == pytest.approx(array_stats.rhat(draws, **axes), abs=1e-3)
    assert found["ess"] == pytest.approx(array_stats.ess(draws, method="bulk", **axes), rel=0.03)
    assert found["ess_tail"] == pytest.approx(
        array_stats.ess(draws, method="tail", prob=(0.05, 0.95), **axes), rel=0.05
    )


def test_saturated_values_do_not_look_like_bad_mixing():
    noise = np.random.default_rng(1).standard_normal((4, 1000, 1))
    found = describe(np.dstack([np.minimum(noise, 0), np.minimum(noise + np.arange(4)[:, None, None], 1.5)]))
    assert found["rhat"][0] < 1.01 and found[["ess", "ess_tail"]].iloc[0].min() > 3000
    assert found["rhat"][1] > 1.1


@given(st.floats(0.1, 6), st.sampled_from([100, 250, 1000]), st.integers(0, 1000))
def test_pareto_smoothing_agrees_with_arviz(spread, draws, seed):
    values = -spread * np.random.default_rng(seed).gamma(2, size=(4, draws, 3))
    flat = values.reshape(-1, 3).T
    log_weights, k = array_stats.psislw(flat)
    np.testing.assert_allclose(
        smoothed(values), [special.logsumexp(log_weights + flat, axis=1), k], rtol=1e-4, atol=1e-5
    )


def test_pareto_smoothing_takes_constant_and_wild_values():
    elpd, k = smoothed(np.stack([np.full((4, 100), -3.0), -1e4 * np.arange(400.0).reshape(4, 100)], axis=-1))
    assert elpd[0] == pytest.approx(-3) and k[0] < 0.5
    assert np.isfinite(elpd[1]) and k[1] > 0.7


def test_averaging_uses_the_values_that_nested_models_imply(study):
    fit = cogassay.fit(study.trials, progress=False)
    own = fit.participants.query("parameter == 'loss_aversion'").pivot(
        index="participant", columns="model", values="estimate"
    )
    own["no_loss_aversion"] = 1.0
    averaged = fit.averaged.query("parameter == 'loss_aversion'").set_index("participant")
    assert (averaged["models"] == 3).all() and (averaged["weight_left_out"] == 0).all()
    assert averaged["estimate"].between(own.min(axis=1) - 1e-6, own.max(axis=1) + 1e-6).all()
    truth = study.parameters.set_index("participant")["loss_aversion"]
    assert averaged["estimate"].corr(truth) > 0.9


def test_the_published_recipe_weights_by_bic_and_fills_gaps(study):
    fit = cogassay.fit(study.trials, averaging="published", progress=False)
    own = fit.participants.query("parameter == 'loss_aversion'").pivot(
        index="participant", columns="model", values="estimate"
    )
    own["no_loss_aversion"] = 0.001
    choices = study.trials.table.groupby("participant")["scored"].sum().to_numpy()
    bic = pd.DataFrame(
        {
            name: len(model.parameters) * np.log(choices)
            - 2 * cogassay.score(study.trials, name, fit.participants)["log_likelihood"].to_numpy()
            for name, model in cogassay.get_models("gambling").items()
        },
        own.index,
    )
    weights = bic.rsub(bic.max(axis=1), axis=0)
    expected = (weights * own).sum(axis=1) / weights.sum(axis=1)
    np.testing.assert_allclose(
        fit.averaged.query("parameter == 'loss_aversion'")["estimate"], expected, rtol=1e-3
    )


def test_only_the_same_quantity_in_two_models_is_averaged():
    def part(about, value, log_marginal):
        values = np.array([value]), np.full((KEPT_DRAWS, 1), value)
        return Contribution(
            {Quantity("1", "rate", about): values},
            {},
            {"1": np.array([True])},
            np.array([log_marginal]),
            None,
        )

    parts, frequencies = (
        [part("a", 1.0, -3.0), part("a", 2.0, -4.0), part("b", 9.0, -3.5)],
        np.array([0.2, 0.5, 0.3]),
    )
    (row,) = averaged_table(parts, frequencies, ["p"], "default").itertuples()
    weights = special.softmax(np.log(frequencies) + np.array([-3, -4, -3.5]))
    assert row.estimate == pytest.approx((weights[0] + 2 * weights[1]) / weights[:2].sum())
    assert (row.weight_left_out, row.lower, row.upper) == pytest.approx((weights[2], 1, 2))
