"""The sampler against answers worked out without it."""

import io
from functools import partial

import numpy as np
import pandas as pd
import pytest
import xarray
from hypothesis import given
from hypothesis import strategies as st
from mcmc_checks import against_hbayesdm, calibration_ranks, loo_and_refits, posterior_of, uniformity
from real_data import read_data_set
from scipy import special, stats

import cogassay
from cogassay.inference.estimates.diagnostics import describe
from cogassay.inference.sampling.export import draws_file
from cogassay.inference.sampling.glides import reweighted
from cogassay.inference.sampling.jumps import visits
from cogassay.inference.sampling.loo import refit
from cogassay.inference.sampling.outline import Outline
from cogassay.inference.sampling.pool import Pools
from cogassay.inference.sampling.sampler import Sampler
from cogassay.inference.sampling.sites import Sites

COIN = cogassay.Task("coin", (cogassay.Column("heads", "response", values=(0, 1)),))
BIAS = cogassay.Model(
    "bias", COIN, {"bias": cogassay.Real(0, 1)}, lambda p, _, offer: cogassay.Logistic(p.bias)
)
TOSSES = 12
HEADS = np.array([12, 9, 7, 10, 3, 8])


def tosses(heads, session="1"):
    rows = [(f"p{i}", session, int(toss < count)) for i, count in enumerate(heads) for toss in range(TOSSES)]
    return pd.DataFrame(rows, columns=["participant", "session", "heads"])


def likelihood(bias, heads):
    return special.expit(bias) ** heads * special.expit(-bias) ** (TOSSES - heads)


def assert_agrees(draws, exact):
    found = describe(draws)
    errors = (found["estimate"] - exact) / (found["se"] / np.sqrt(found["ess"]))
    assert np.abs(errors).max() < 4, errors


def on_a_grid(heads):
    """The population's posterior on a grid, and each participant's marginal likelihood and mean there."""
    mean, sd = np.meshgrid(np.linspace(-3, 4.5, 101), np.linspace(0.015, 4.5, 150), indexing="ij")
    nodes, weights = np.polynomial.hermite_e.hermegauss(100)
    bias = (mean[..., None] + sd[..., None] * nodes)[..., None]
    joint = likelihood(bias, heads) * (weights / weights.sum())[:, None]
    marginal = joint.sum(axis=2)
    posterior = stats.norm.pdf(mean, 0, 1.5) * stats.norm.pdf(sd) * marginal.prod(axis=-1)
    return mean, sd, posterior / posterior.sum(), marginal, (joint * bias).sum(axis=2) / marginal


@pytest.fixture(scope="module")
def quadrature():
    return on_a_grid(HEADS)


@pytest.mark.parametrize(
    ("spoiled", "travel", "glides"),
    [(False, 1, 1), (False, 1, 6), (True, 1, 1), (True, 1, 3), (True, 0.1, 1)],
)
def test_the_posterior_is_that_of_quadrature_whatever_the_proposals(quadrature, spoiled, travel, glides):
    mean, sd, posterior, _, own = quadrature
    sampler = Sampler(posterior_of(cogassay.read(COIN, tosses(HEADS)), BIAS, draws=100))
    if spoiled:
        precision, linear, response = sampler.sites
        sampler.sites = Sites(2.5 * precision, 2.5 * linear + 1, response)
    sampler.tune(sampler.run(50).draws)
    sampler.tuning = sampler.tuning._replace(travel=travel)  # 1 nearly always glides, and 0.1 mostly jumps
    vectors, individual = sampler.run(2000 * glides, glides_a_pool=glides).draws
    found = np.dstack(
        [
            vectors[..., 0],
            vectors[..., 0] ** 2,
            np.exp(vectors[..., 1]),
            np.exp(2 * vectors[..., 1]),
            individual[..., 0],
        ]
    )
    assert_agrees(found, np.einsum("ab,abq->q", posterior, np.dstack([mean, mean**2, sd, sd**2, own])))


def test_leave_one_out_is_that_of_quadrature(quadrature):
    _, _, posterior, marginal, _ = quadrature
    exact = -np.log(np.einsum("ab,abn->n", posterior, 1 / marginal))
    trials = cogassay.read(COIN, tosses(HEADS))
    # The fifth person's weights have a long tail (Pareto k about 0.7), which takes long chains to visit.
    loo = cogassay.fit(trials, BIAS, method="mcmc", draws=4000, progress=False).loo
    np.testing.assert_array_less(np.abs(loo["elpd"] - exact), [0.15, 0.05, 0.05, 0.05, 0.15, 0.05])
    assert (loo["conditional_elpd"] > exact - 1).all()


def test_a_refit_gives_even_an_outliers_density_as_quadrature_does():
    heads = np.array([6, 5, 7, 6, 6, 7, 5, 6, 6, 5, 7, 6, 12])
    posterior, marginal = on_a_grid(heads)[2:4]
    exact = -np.log(np.einsum("ab,abn->n", posterior, 1 / marginal))
    start = posterior_of(cogassay.read(COIN, tosses(heads)), BIAS, draws=1000)
    sampler, draws = Sampler(start), start.chains.draws
    who = [start.cohort.participants.index(name) for name in ("p0", "p12")]
    np.testing.assert_allclose([refit(sampler, draws, i, 600) for i in who], exact[[0, 12]], atol=0.15)


def test_groups_change_and_correlation_agree_with_weighted_draws_from_the_prior():
    heads = np.array([[9, 11], [4, 5], [7, 10], [6, 4]])
    table = pd.concat([tosses(heads[:, 0], "1"), tosses(heads[:, 1], "2")])
    trials = cogassay.read(COIN, table.assign(dose=table["participant"].str[1].astype(float) ** 2))
    posterior = posterior_of(trials, BIAS, formula="~ dose", change="bias", draws=600)
    population, vectors = posterior.population, posterior.chains.draws.vectors
    factor = population.correlation_factor(vectors)
    found = np.dstack(
        [vectors[..., :4], np.exp(vectors[..., 4:6]), factor[..., 1, 0], factor[..., 1, 0] ** 2]
    )

    rng, count = np.random.default_rng(1), 300_000
    mean, slope = rng.normal(0, 1.5, (count, 2)), rng.normal(0, 1, (count, 2))
    sd, correlation = np.abs(rng.normal(0, 1, (count, 2))), 2 * rng.beta(1.5, 1.5, count) - 1
    dose, weights = stats.zscore(np.arange(4.0) ** 2), np.ones(count)
    for x, (before, after) in zip(dose, heads, strict=True):
        a, b = rng.standard_normal((2, 8, count))
        baseline = mean[:, 0] + slope[:, 0] * x + sd[:, 0] * a
        change = mean[:, 1] + slope[:, 1] * x + sd[:, 1] * (correlation * a + np.sqrt(1 - correlation**2) * b)
        weights *= (likelihood(baseline, before) * likelihood(baseline + change, after)).mean(axis=0)
    weights /= weights.sum()
    prior = np.column_stack([mean, slope, sd, correlation, correlation**2])
    exact = weights @ prior
    ours, theirs = describe(found), weights**2 @ (prior - exact) ** 2
    assert np.abs((ours["estimate"] - exact) / np.sqrt(ours["se"] ** 2 / ours["ess"] + theirs)).max() < 4


def test_a_file_holds_the_draws_of_a_shift_as_they_were_sampled():
    def policy(p, values, offer):
        return cogassay.Logistic(p.bias + p.lean)

    model = cogassay.Model("two", COIN, {"bias": cogassay.Real(0, 1), "lean": cogassay.Real(0, 1)}, policy)
    trials = cogassay.read(COIN, pd.concat([tosses(HEADS, "1"), tosses(HEADS[::-1], "2")]))
    posterior = posterior_of(trials, model, change="bias", draws=100)
    saved = xarray.load_datatree(io.BytesIO(draws_file(posterior, posterior.chains))).posterior
    sampled = posterior.chains.draws.vectors[..., posterior.population.coefficients]
    np.testing.assert_array_equal(saved["population_mean"], sampled)
    assert not np.allclose(posterior.vectors[..., 3], sampled[..., 3])  # the tables' are widened


def test_a_pools_slope_is_that_of_its_density():
    table = pd.concat([tosses(HEADS, "1"), tosses(HEADS[::-1], "2")])
    trials = cogassay.read(COIN, table.assign(arm=np.where(table["participant"] < "p3", "a", "b")))
    sampler = Sampler(posterior_of(trials, BIAS, formula="~ arm", change="bias", draws=100))
    vectors = sampler.vectors
    pool = sampler.pools.around(sampler.individual, vectors[None], sampler.rng)
    at = partial(reweighted, pool, sampler.population)
    differences = [
        (at(vectors + nudge).height - at(vectors - nudge).height) / 2e-3
        for nudge in 1e-3 * np.eye(vectors.shape[1])
    ]
    np.testing.assert_allclose(at(vectors).slope.T, differences, rtol=0.02, atol=0.02)
    np.testing.assert_allclose(at(vectors).pool.log_marginal, pool.log_marginal, atol=1e-3)


def test_spots_are_uniform_and_lead_away_from_the_present_draw():
    """Were they not uniform, a pick would be biased once the population had moved."""
    posterior = posterior_of(cogassay.read(COIN, tosses(HEADS)), BIAS, draws=500)
    sampler, (vectors, individual) = Sampler(posterior), posterior.chains.draws
    pools = Pools(sampler.cohort, sampler.population, sampler.sites, np.arange(6) % 3 + 1, np.arange(6))
    spots = []
    for draw in range(500):
        pool = pools.around(individual[:, draw], vectors[None, :, draw], sampler.rng)
        spots.append(pool.spots(3, sampler.rng))
        picks, _ = pool.pick(np.arange(4), spots[-1][-1])
        assert (picks != individual[:, draw])[pool.keeps() < 1 / 3].all()
    each = np.array(spots)[:, :, 0].reshape(500, -1)
    assert stats.kstest(each, "uniform").pvalue.min() * each.shape[1] > 0.001


@given(st.integers(0, 10_000), st.integers(1, 5))
def test_visits_to_candidates_keep_a_posterior_that_they_start_from(seed, count):
    """The posterior is normal, and narrower than the candidates' distribution and to one side of it."""
    rng = np.random.default_rng(seed)
    posterior = stats.norm(rng.uniform(-1, 1), rng.uniform(0.2, 1))
    candidates = np.vstack([posterior.rvs(3000, rng), rng.standard_normal((9, 3000))])
    places = visits(posterior.logpdf(candidates) - stats.norm.logpdf(candidates), count, rng)
    assert stats.kstest(np.take_along_axis(candidates, places, 0).T, posterior.cdf).pvalue.min() > 1e-7
    assert (places[-1] > 0).mean() > 0.3


@given(st.integers(0, 10_000))
def test_an_outline_maps_scores_both_ways_with_the_right_jacobian(seed):
    rng = np.random.default_rng(seed)
    draws = rng.gamma(rng.uniform(1, 9, 3), size=(4, 100, 3)) * rng.choice([-0.3, 0.3], 3)
    outline = Outline.normal(slice(1, 2), np.zeros(3), np.eye(3)).refitted(draws)
    scores = outline.scores(draws[0])
    vectors, log_jacobian = outline.vectors(scores)
    np.testing.assert_allclose(vectors, draws[0], atol=1e-8)
    slopes = (outline.vectors(scores + 1e-9)[0] - vectors) / 1e-9
    assert np.ptp(np.log(slopes).sum(axis=1) - log_jacobian) < 1e-3


def test_ranks_of_the_truth_are_uniform():
    ranks = pd.DataFrame(
        [calibration_ranks("gambling", "no_risk_aversion", 10, seed, {"unit": 8}) for seed in range(12)]
    )
    p = uniformity(ranks)
    assert p.min(axis=None) * p.size > 0.01


def test_hbayesdm_priors_give_its_posterior(shared):
    rows = against_hbayesdm(shared, "gambling_sokolhessner2009", "prospect")
    assert (rows["errors"].abs() < 3).mean() >= 0.95
    assert rows["errors"].abs().max() < 5
    assert (rows["sd_ratio"] - 1).abs().median() < 0.1


def test_leave_one_out_agrees_with_a_refit_on_real_data(shared):
    table = loo_and_refits(read_data_set("tom", shared), "no_risk_aversion", ["sub-01"], draws=150)
    np.testing.assert_allclose(table["elpd"], table["refit"], atol=0.3)
