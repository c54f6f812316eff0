import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from real_data import read_data_set
from scipy import optimize, special, stats

import cogassay
from cogassay.inference.hierarchy.design import Design
from cogassay.inference.hierarchy.population import Population
from cogassay.modelling.sessions import apart


def logistic_log_likelihood(rows, loss_aversion, inverse_temperature, unit):
    """The model no_risk_aversion, for arrays of parameters."""
    total = 0
    for (gain, loss, sure, gamble), count in rows.value_counts(["gain", "loss", "sure", "gamble"]).items():
        value = (gain / 2 + loss_aversion * loss / 2 - sure) / unit
        total = total + count * special.log_expit((2 * gamble - 1) * inverse_temperature * value)
    return total


@pytest.fixture(scope="module")
def trials():
    return cogassay.simulate("gambling", "no_risk_aversion", 12).trials


@pytest.fixture(scope="module")
def fit(trials):
    return cogassay.fit(trials, "no_risk_aversion")


def test_the_fit_matches_quadrature(trials, fit):
    axes = np.linspace(-2.5, 2.5, 251), np.linspace(-1.5, 5, 101)
    grid = np.stack(np.meshgrid(*axes)).reshape(2, -1)
    cell = np.prod([axis[1] - axis[0] for axis in axes])
    people = trials.table.groupby("participant")
    likelihood = np.array(
        [logistic_log_likelihood(t, *np.exp(grid), trials.settings.unit) for _, t in people]
    )

    def joint(vector):
        return likelihood + stats.norm.logpdf(grid.T, vector[:2], np.exp(vector[2:])).sum(axis=1)

    def deviance(vector):
        return -2 * (special.logsumexp(joint(vector), axis=1) + np.log(cell)).sum()

    def cost(vector):
        means = stats.norm.logpdf(vector[:2], np.log([1.2, 5]), 1.5)
        return deviance(vector) / 2 - (means + stats.halfnorm.logpdf(np.exp(vector[2:])) + vector[2:]).sum()

    best = optimize.minimize(cost, [0, 2, -0.5, -0.5]).x
    steps = 0.01 * np.eye(4)
    hessian = [
        [cost(best + a + b) - cost(best + a - b) - cost(best - a + b) + cost(best - a - b) for a in steps]
        for b in steps
    ]
    errors = np.sqrt(np.diag(np.linalg.inv(np.array(hessian) / 4e-4)))

    means, sds = (fit.population.query("term == @term") for term in ("mean", "sd"))
    row = fit.comparison.iloc[0]
    assert row["deviance"] == pytest.approx(deviance(best), abs=0.1)
    assert row["ibic"] == pytest.approx(row["deviance"] + 4 * np.log(len(trials.table)))
    np.testing.assert_allclose([*means["estimate"], *np.log(sds["estimate"])], best, atol=0.01)
    np.testing.assert_allclose(means["se"], errors[:2], rtol=0.02)
    individual = special.softmax(joint(best), axis=1) @ np.exp(grid.T)
    np.testing.assert_allclose(fit.participants["estimate"], individual.ravel(), rtol=0.05)


def test_the_reported_error_reflects_the_spread_between_seeds(shared):
    trials = read_data_set("guitart_masip", shared)
    rows = pd.concat(cogassay.fit(trials, "go_bias", seed=seed).comparison for seed in range(1, 11))
    assert rows["converged"].all()
    assert rows["deviance"].std() < 0.5
    assert 1 / 2.5 < rows["deviance"].std() / rows["ibic_mcse"].mean() < 2.5


def test_every_seed_reaches_the_higher_of_two_population_peaks(shared):
    """At the lower peak, 20 units of deviance behind, hardly anybody lapses, and the SD of lapse is 0.8."""
    trials = read_data_set("zorowitz", shared)
    trials = trials.where(trials.table["session"] == trials.table["session"].iloc[0])
    for seed in (1, 2, 3):
        population = cogassay.fit(trials, "base", seed=seed).population.set_index(["parameter", "term"])
        assert population.loc[("lapse", "sd"), "estimate"] > 2


def test_loss_aversion_ranks_toms_participants_much_as_logistic_regressions_do(shared):
    trials = read_data_set("tom", shared)
    people = trials.table[~trials.table["missed"]].groupby("participant", sort=False)
    slopes = [smf.logit("gamble ~ gain + loss", rows).fit(disp=False).params for _, rows in people]
    alone = [own["loss"] / own["gain"] for own in slopes]
    assert np.quantile(alone, [0, 0.5, 1]) == pytest.approx([0.99, 1.94, 6.75], abs=0.005)
    pooled = cogassay.fit(trials, ["no_risk_aversion", "prospect"]).participants
    pooled = pooled.query("parameter == 'loss_aversion'").groupby("model")["estimate"]
    # The regressions have an intercept, which neither model has, and no curvature.
    assert stats.spearmanr(alone, pooled.get_group("no_risk_aversion")).statistic > 0.85
    assert stats.spearmanr(alone, pooled.get_group("prospect")).statistic > 0.7


def test_the_score_is_the_gradient_of_the_log_posterior():
    """With each participant's coordinates known, the log posterior is a sum of normal densities."""
    rng, count = np.random.default_rng(0), 9
    matrix = np.column_stack([np.ones(count), rng.normal(size=count)])
    design = Design(list("abcdefghi"), matrix, ("mean", "x"), ("one", "two"), np.arange(count) % 2)
    layout = apart(cogassay.get_model("gambling", "prospect").parameters, ["1"]).all_correlated()
    population, z = Population(layout, design), rng.normal(size=(count, 3))
    vector = population.start() + 0.3 * rng.normal(size=population.count)

    def log_posterior(vector):
        normal = population.at(vector)
        covariances = (normal.factor @ normal.factor.mT)[population.group]
        return sum(
            map(stats.multivariate_normal.logpdf, z, normal.mean, covariances, strict=True)
        ) + population.log_prior(vector)

    normal = population.at(vector)
    residual = z - normal.mean
    scatter = np.einsum("gn,na,nb->gab", population.members, residual, residual)
    steps = 1e-6 * np.eye(len(vector))
    differences = [(log_posterior(vector + step) - log_posterior(vector - step)) / 2e-6 for step in steps]
    score = population.score(vector, normal, residual, scatter, np.zeros((count, 0)))
    np.testing.assert_allclose(score, differences, rtol=1e-5, atol=1e-6)


@pytest.mark.parametrize("method", ["em", "laplace"])
@pytest.mark.parametrize("count", [1, 3])
def test_very_few_participants_give_finite_estimates_and_a_note(trials, count, method):
    few = trials.where(trials.table["participant"].isin(trials.participants[:count]))
    fit = cogassay.fit(few, ["prospect", "no_risk_aversion"], method=method)
    for table in (fit.participants, fit.population):
        assert np.isfinite(table[["lower", "estimate", "upper"]]).all(axis=None)
        assert (table["lower"] < table["upper"]).all()
    assert fit.comparison["converged"].all()
    assert "barely estimated" in repr(fit)


def test_odd_participants_get_finite_estimates_and_flags(trials):
    table = trials.table[["participant", "trial", "gain", "loss", "sure", "gamble"]].copy()
    who, rng = table["participant"], np.random.default_rng(0)
    table.loc[who == "sim001", "gamble"] = 1
    table.loc[who == "sim002", "gamble"] = rng.integers(2, size=(who == "sim002").sum())
    table.loc[who == "sim003", "gamble"] = 1 - table["gamble"]
    table.loc[(who == "sim004") & (table["trial"] > 3), "gamble"] = np.nan
    fit = cogassay.fit(cogassay.read("gambling", table), "prospect")
    assert fit.comparison["converged"].all() and fit.comparison["n"].item() == 12
    assert np.isfinite(fit.participants[["lower", "estimate", "upper"]]).all(axis=None)
    assert (fit.quality["flags"][:4] != "").all()


def test_pence_and_pounds_give_the_same_fit(trials, fit):
    table = trials.table[["participant", "trial", "gain", "loss", "sure", "gamble"]].copy()
    table[["gain", "loss", "sure"]] *= [100, -100, 100]
    again = cogassay.fit(cogassay.read("gambling", table), "no_risk_aversion")
    assert again.trials.settings.unit == 100 * trials.settings.unit
    pd.testing.assert_frame_equal(again.participants, fit.participants)


def test_results_depend_on_the_seed_but_not_on_row_order_or_other_models():
    table = cogassay.simulate("gonogo", "base", 6).table
    first = cogassay.fit(cogassay.read("gonogo", table), "base")
    shuffled = cogassay.read("gonogo", table.sample(frac=1, random_state=0))
    again = cogassay.fit(shuffled, ["go_bias", "base"]).participants.query("model == 'base'")
    pd.testing.assert_frame_equal(again.reset_index(drop=True), first.participants, check_exact=True)
    assert not cogassay.fit(shuffled, "base", seed=2).participants.equals(first.participants)
