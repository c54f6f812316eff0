"""Lattices, warps and the search for peaks, on densities whose integrals are known."""

from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from cogassay.inference.em.adapting import adapted
from cogassay.inference.em.bank import fill
from cogassay.inference.em.modes import climb
from cogassay.inference.em.peaks import far_peaks
from cogassay.inference.em.points import GRID, lattice
from cogassay.inference.em.warp import Affine, Warp
from cogassay.inference.hierarchy.design import Design
from cogassay.inference.hierarchy.population import Population
from cogassay.modelling.parameters import Real
from cogassay.modelling.sessions import apart

PEOPLE = 40
EVERYONE = np.arange(PEOPLE)
POPULATION = Population(
    apart({name: Real(scale=1) for name in "abc"}, ["1"]), Design.one_mean(list(map(str, EVERYONE)))
)
STANDARD = POPULATION.at(POPULATION.start())


def cohort_with(log_posterior):
    """People whose likelihood times a standard normal is this density. Their marginal likelihoods are 1."""

    def log_likelihood(draws, owner):
        coordinates = draws.swapaxes(0, 1).astype(float)
        return log_posterior(*coordinates) - stats.norm.logpdf(coordinates).sum(axis=0)

    return SimpleNamespace(log_likelihood=log_likelihood)


def banana(a, b, c):
    return stats.norm.logpdf(a, 0, 0.6) + stats.norm.logpdf(b, a**2 / 2, 0.15) + stats.norm.logpdf(c, b, 0.2)


def round_at(centre, sd):
    return Affine.of(np.tile(centre, (PEOPLE, 1)), np.tile(sd * np.eye(3), (PEOPLE, 1, 1)))


def weighed(cohort, warp, rng, peaks=None):
    bank = fill(cohort, POPULATION, STANDARD, warp, peaks, np.full(PEOPLE, 2), 512, rng)
    return bank, bank.weigh(STANDARD)


@given(st.integers(1, 20), st.sampled_from([2, 64, 96, 352, 448]))
def test_a_lattice_covers_each_coordinate_evenly(dimensions, count):
    points = np.sort(lattice(dimensions, count)) / GRID
    np.testing.assert_allclose(points, np.tile(np.arange(count) / count, (dimensions, 1)), atol=1 / GRID)


@given(st.integers(0, 1000), st.integers(1, 4))
def test_a_warp_has_its_inverse_and_its_jacobian(seed, size):
    rng, owner = np.random.default_rng(seed), np.zeros(1, int)
    triangle = np.tril(rng.uniform(-0.5, 0.5, (1 + 2 * size,) * 2)) + np.eye(1 + 2 * size)
    affine = Affine.of(rng.normal(size=(1, size)), np.eye(size) + rng.uniform(-0.2, 0.2, (1, size, size)))
    warp = Warp(affine, triangle[None, 1::2], rng.uniform(-0.5, 0.5, (1, size, 1)))
    point, steps = rng.normal(size=(1, size, 1)), 0.01 * np.eye(size)
    back, log_volume = warp.backward(warp.forward(point, owner), owner)
    np.testing.assert_allclose(back, point, atol=1e-4)
    jacobian = (warp.forward(point + steps, owner) - warp.forward(point - steps, owner)) / 0.02
    assert log_volume.item() == pytest.approx(np.linalg.slogdet(jacobian[0])[1], abs=2e-3)


def test_a_bent_posterior_is_usually_integrated_far_better_once_the_warp_bends():
    cohort, rng, warp = cohort_with(banana), np.random.default_rng(0), Warp.straight(round_at([0, 0, 0], 1))
    for _ in range(4):
        bank, weights = weighed(cohort, warp, rng)
        warp = adapted(bank, weights.of_draws, warp, STANDARD)
    bank, bent = weighed(cohort, warp, rng)
    _, straight = weighed(cohort, Warp.straight(warp.affine), rng)
    error = np.sqrt(np.mean(bent.log_marginal**2))
    # Medians, as a parabola outruns the warp far out, where a rare draw then takes a large weight.
    assert np.median(np.abs(bent.log_marginal)) < np.median(np.abs(straight.log_marginal)) / 2
    assert abs(bent.log_marginal.mean()) < 4 * error / np.sqrt(PEOPLE)
    assert 0.5 < np.sqrt(bank.variance(bent.of_draws).mean()) / error < 2


def test_central_differences_give_the_curvature_along_a_bent_ridge():
    starts = np.full((PEOPLE, 1, 3), 0.1)
    modes = climb(cohort_with(banana), POPULATION, STANDARD, starts, 20, 1e-6, central=True).heaviest()
    np.testing.assert_allclose(np.diag(modes.covariance[0]), [0.6**2, 0.15**2, 0.15**2 + 0.2**2], rtol=0.02)


def test_a_narrow_second_peak_is_found_and_counted():
    def peak(coordinates, centre, sd):
        return sum(stats.norm.logpdf(x, mean, sd) for x, mean in zip(coordinates, centre, strict=True))

    near, far, rng = [-1, 0, 0], [1.5, 1, 0], np.random.default_rng(0)
    one = cohort_with(lambda *z: peak(z, near, 0.1))
    two = cohort_with(lambda *z: np.logaddexp(peak(z, near, 0.1), peak(z, far, 0.08)) - np.log(2))
    known, heights = round_at(near, 0.1), np.zeros(PEOPLE)
    assert far_peaks(one, POPULATION, STANDARD, known, heights, 2000, rng) is None
    peaks = far_peaks(two, POPULATION, STANDARD, known, heights, 2000, rng)
    assert np.median(weighed(two, Warp.straight(known), rng)[1].log_marginal) < -0.6
    np.testing.assert_allclose(weighed(two, Warp.straight(known), rng, peaks)[1].log_marginal, 0, atol=0.05)
