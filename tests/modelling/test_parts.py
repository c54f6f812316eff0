"""Transforms, vectors, choices and nested models."""

import jax
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import special

import cogassay
from cogassay import InputError, Softmax, Vector
from cogassay.inference.hierarchy.priors import priors_of
from cogassay.modelling.exponential import exp
from cogassay.modelling.parameters import Transform

numbers = st.floats(-5, 5, allow_subnormal=False)


@given(st.sampled_from(["none", "exp", "logistic", "probit"]), numbers)
def test_a_transform_has_its_inverse_and_slope(name, x):
    transform = Transform(name, upper=30)
    assert transform.unconstrained(transform.natural(x)) == pytest.approx(x, abs=1e-8)
    difference = (transform.natural(x + 1e-5) - transform.natural(x - 1e-5)) / 2e-5
    assert transform.slope(np.array(x)) == pytest.approx(difference, rel=1e-4)


@given(st.lists(numbers, min_size=1, max_size=5), numbers)
def test_a_vector_behaves_like_an_array(elements, x):
    def expression(v):
        return (x - v) * v / 2 + 1 / (6 + v) - (-v)

    np.testing.assert_allclose(list(expression(Vector(elements))), expression(np.array(elements)))


@given(st.lists(st.floats(-600, 600), min_size=2, max_size=4), st.sampled_from([0, 1e-9, 0.3, 1.0]))
def test_choice_probabilities_follow_their_formula(values, lapse):
    with jax.enable_x64(True):
        found = Softmax(values, lapse).probabilities()
    expected = (1 - lapse) * special.softmax(values) + lapse / len(values)
    np.testing.assert_allclose(found, expected, rtol=1e-9, atol=1e-300)


def test_the_exponential_and_its_slope_are_right_in_single_precision():
    x = np.linspace(-80, 80, 100_001, dtype=np.float32)
    for found in jax.vmap(jax.value_and_grad(exp))(x):
        # Rounding x itself moves exp(x) by up to 6e-8 * x.
        assert (np.abs(found / np.exp(x.astype(float)) - 1) < 3e-7 + 1e-7 * np.abs(x)).all()
    assert exp(np.array([0, -200, -np.inf], np.float32)).tolist() == [1, 0, 0]


def test_nested_models_know_the_values_that_they_imply():
    base = cogassay.get_model("gonogo", "base")
    zeros = ["initial_value", "appetitive_bias", "aversive_bias", "pavlovian_bias", "go_bias"]
    assert {name: implied.value for name, implied in base.implied.items()} == dict.fromkeys(zeros, 0)
    assert cogassay.get_model("gonogo", "pavlovian").implied["aversive_bias"].value == "pavlovian_bias"


def test_priors_can_be_swapped_and_overridden():
    model = cogassay.get_model("gambling", "prospect")
    prior = priors_of(model, "hbayesdm", {})["loss_aversion"]
    assert (prior.transform.bounds, prior.location, prior.mean_scale, prior.sd_scale) == ((0, 5), 0, 1, 0.2)
    prior = priors_of(model, "default", {"loss_aversion": {"centre": "2", "scale": 2}})["loss_aversion"]
    assert (prior.location, prior.mean_scale, prior.sd_scale) == (np.log(2), 3, 2)
    for wrong in [{"centre": -1}, {"scale": 0}, {"scale": "wide"}, {"center": 1}]:
        with pytest.raises(InputError, match="prior"):
            priors_of(model, "default", {"loss_aversion": wrong})
    with pytest.raises(InputError, match="hBayesDM has no prior"):
        priors_of(cogassay.get_model("gonogo", "base"), "hbayesdm", {})
