"""Prospect theory's utility, which models of more than one task use."""

import jax.numpy as jnp
from jax import Array, lax

from cogassay.modelling.exponential import exp
from cogassay.modelling.model import Parameters


def utility(p: Parameters, amount: Array) -> Array:
    """x ** utility_curvature for a gain, and -loss_aversion * abs(x) ** utility_curvature for a loss."""
    weight, size = jnp.where(amount < 0, -p.loss_aversion, jnp.sign(amount)), jnp.abs(amount)
    if isinstance(p.utility_curvature, int | float) and p.utility_curvature == 1:
        return weight * size
    # As exp and log, one logarithm serves every draw; the guard keeps the gradient finite at 0.
    curved = weight * exp(p.utility_curvature * jnp.log(jnp.where(size > 0, size, 1.0)))
    return lax.optimization_barrier(curved)  # or XLA works it out again for each of its uses
