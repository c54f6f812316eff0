"""What a policy returns: a distribution over the task's options."""

from collections.abc import Iterable
from typing import Any

import jax.numpy as jnp
from jax import Array

from cogassay.modelling.exponential import exp
from cogassay.modelling.vector import Vector


class Softmax:
    """P(option) = (1 - lapse) * softmax(values) + lapse / options."""

    def __init__(self, values: Iterable[Any], lapse: Any = 0) -> None:
        self.values = Vector(values)
        self.lapse = lapse

    def factors(self, chosen: Vector) -> tuple[Array, Array]:
        """(a, b) such that the chosen option's probability is exp(a) * b.

        The split keeps a very unlikely choice from underflowing, and lets the likelihood multiply the b's
        and take one logarithm in all.
        """
        own, others = self.values[0], []
        for value, is_chosen in list(zip(self.values, chosen, strict=True))[1:]:
            others.append(jnp.where(is_chosen, self.values[0], value))
            own = jnp.where(is_chosen, value, own)
        # A knockout, which the chosen option enters last. The winner's weight is 1, and needs no exponential.
        best, *challengers = *others, own
        losers = []
        for value in challengers:
            losers.append(jnp.minimum(best, value))
            best = jnp.maximum(best, value)
        weights = [exp(loser - best) for loser in losers]
        total, gap = 1 + sum(weights), (chosen * self.values).sum() - self.values.max()
        if isinstance(self.lapse, int | float) and self.lapse == 0:
            return gap, jnp.reciprocal(total)
        weight = jnp.where(own < best, weights[-1], 1 + (own - best))  # keeps a tie's slope
        least = jnp.where(self.lapse > 0, -jnp.inf, -50.0)  # without lapses, any gap beyond this goes to `a`
        mixed = (1 - self.lapse) * jnp.maximum(weight, jnp.exp(least)) / total + self.lapse / len(chosen)
        return jnp.where(gap >= least, 0.0, gap - least), mixed

    def probabilities(self) -> Array:
        options = len(self.values)
        factors = [self.factors(Vector.one_hot(options, option)) for option in range(options)]
        return jnp.stack([jnp.exp(a) * b for a, b in factors])


def Logistic(preference: Any, lapse: Any = 0) -> Softmax:
    """A choice of two: P(second option) = (1 - lapse) * logistic(preference) + lapse / 2."""
    return Softmax([0.0, preference], lapse)
