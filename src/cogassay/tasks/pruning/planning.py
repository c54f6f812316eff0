"""Planning through the maze. The result depends on the parameters alone, so it is worked out once.

`worth` and `going_on` give, for each of the four outcomes, its utility and the probability that planning
continues after it. A plan holds how much better action 2 looks than action 1.
"""

from collections.abc import Sequence
from typing import Any

import jax.numpy as jnp
from jax import Array, lax

from cogassay.modelling.model import Offer
from cogassay.tasks.pruning.maze import LARGE_LOSS, MOST_MOVES, NEXT_STATE, OUTCOME, SMALL_LOSS

MOVES = [
    list(zip(outcomes, states, strict=True))
    for outcomes, states in zip(OUTCOME.tolist(), NEXT_STATE.tolist(), strict=True)
]


def plan_moves(worth: Sequence[Any], going_on: Sequence[Any]) -> list[Array]:
    """For each state, by moves left: Q_d(s, a) = u(r) + c * max_b Q_{d-1}(s', b)."""

    def deepen(best: list[Array], _: None) -> tuple[list[Array], list[Array]]:
        q = [[worth[outcome] + going_on[outcome] * best[to] for outcome, to in moves] for moves in MOVES]
        return [jnp.maximum(*pair) for pair in q], [second - first for first, second in q]

    return lax.scan(deepen, [jnp.zeros_like(worth[0])] * len(MOVES), length=MOST_MOVES)[1]


def plan_paths(worth: Sequence[Any], going_on: Sequence[Any]) -> list[Array]:
    """For each state, by moves left, large losses so far and other moves so far.

    One softmax over whole paths equals a chain of softmaxes over moves, each between the log-sum-exps of
    the paths still open. Later outcomes are discounted by the moves before them, hence the two counts.
    """
    powers = [jnp.cumprod(jnp.array([1.0] + [going_on[o]] * MOST_MOVES)) for o in (LARGE_LOSS, SMALL_LOSS)]
    discount = jnp.outer(powers[0], powers[1])

    def deepen(open_paths: list[Array], _: None) -> tuple[list[Array], list[Array]]:
        def value(outcome: int, to: int) -> Array:
            later = jnp.roll(open_paths[to], -1, axis=0 if outcome == LARGE_LOSS else 1)
            return discount * worth[outcome] + later

        q = [[value(*move) for move in moves] for moves in MOVES]
        return [jnp.logaddexp(*pair) for pair in q], [second - first for first, second in q]

    return lax.scan(deepen, [jnp.zeros_like(discount)] * len(MOVES), length=MOST_MOVES)[1]


def look_up(plan: Array, offer: Offer) -> Array:
    """The entry of a plan, stacked by state, for the move on offer."""
    place = [offer.state - 1, offer.moves_left - 1]
    if plan.ndim > len(place):
        place += [offer.large_losses, offer.moves_made - offer.large_losses]
    index = jnp.ravel_multi_index([i.astype(jnp.int32) for i in place], plan.shape, mode="clip")
    return lax.dynamic_index_in_dim(plan.ravel(), index, keepdims=False, allow_negative_indices=False)
