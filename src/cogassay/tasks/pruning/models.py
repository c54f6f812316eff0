"""Planning that may stop early, above all after a large loss. Each model has a twin with free utilities."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import jax.numpy as jnp
from jax import Array

from cogassay.modelling.choice import Logistic, Softmax
from cogassay.modelling.model import Implied, Model, Offer, Parameters, Trial
from cogassay.modelling.parameters import Parameter, Positive, Probability, Real
from cogassay.modelling.settings import Settings
from cogassay.modelling.vector import Vector
from cogassay.tasks.pruning.maze import LARGE_LOSS, NEXT_STATE, points
from cogassay.tasks.pruning.planning import look_up, plan_moves, plan_paths
from cogassay.tasks.pruning.task import task

STATES = len(NEXT_STATE)
PRUNING = {
    "general_pruning": Probability(about="The chance that planning stops after any other move"),
    "specific_pruning": Probability(about="The chance that planning stops after a large loss"),
}
PAVLOVIAN = {
    "pavlovian_weight": Real(about="The pull of states that have paid well"),
    "pavlovian_learning_rate": Probability(about="How fast states gain their values"),
}
FREE_VALUES = {  # in the order of maze.points
    f"{outcome}_value": Real(scale=4, about=f"The utility of a {outcome.replace('_', ' ')}")
    for outcome in ("large_gain", "small_gain", "small_loss", "large_loss")
}
TYPICAL = {
    "general_pruning": (0.12, 0.45),
    "specific_pruning": (0.63, 0.75),
    "inverse_temperature": (4.0, 0.45),
    "large_gain_value": (7.3, 3.3),
    "small_gain_value": (0.8, 0.5),
    "small_loss_value": (-0.8, 0.5),
    "large_loss_value": (-2.5, 1.0),
    "pavlovian_weight": (0.5, 0.5),
    "pavlovian_learning_rate": (0.2, 0.6),
}


class Values(NamedTuple):
    plan: Array
    states: Vector


def planned(p: Parameters, values: Values, offer: Offer) -> Softmax:
    return Logistic(look_up(values.plan, offer))


def leading_to(offer: Offer, action: Any) -> Vector:
    """1 at the state that the action leads to. It is the same for every draw, so it costs almost nothing."""
    to = Vector(Vector(map(int, column))[offer.state - 1] for column in NEXT_STATE.T)[action]
    return Vector.one_hot(STATES, to)


def planned_and_pulled(p: Parameters, values: Values, offer: Offer) -> Softmax:
    pull = (values.states * (leading_to(offer, 1) - leading_to(offer, 0))).sum()
    return Logistic(look_up(values.plan, offer) + p.pavlovian_weight * pull)


def learn(p: Parameters, values: Values, trial: Trial) -> Values:
    later = (values.states * (leading_to(trial, trial.choice) * (trial.moves_left > 1))).sum()
    step = p.pavlovian_learning_rate * Vector.one_hot(STATES, trial.state - 1)
    return Values(values.plan, values.states + step * (trial.reward / 100 + later - values.states))


def family(
    suffix: str, utilities: Mapping[str, Parameter], worth: Callable[[Parameters, Settings], list[Any]]
) -> list[Model]:
    """The four models that share one form of utility."""

    def start(p: Parameters, settings: Settings) -> Values:
        going_on = [1 - p.general_pruning] * len(FREE_VALUES)
        going_on[LARGE_LOSS] = 1 - p.specific_pruning
        plan = plan_paths if settings.choice_rule == "sequence" else plan_moves
        return Values(jnp.stack(plan(worth(p, settings), going_on)), Vector.full(STATES))

    pavlovian = Model(
        f"pruning_pavlovian{suffix}",
        task,
        about=f"pruning{suffix}, with a learned pull toward states that have paid well",
        parameters={**utilities, **PRUNING, **PAVLOVIAN},
        start=start,
        policy=planned_and_pulled,
        learn=learn,
        typical={name: TYPICAL[name] for name in (*utilities, *PRUNING, *PAVLOVIAN)},
        needs={"choice_rule": "move"},
    )
    pruning = Model(
        f"pruning{suffix}",
        task,
        about="Planning stops at one rate after a large loss, and at another otherwise",
        parameters={**utilities, **PRUNING},
        start=start,
        policy=planned,
        typical={name: TYPICAL[name] for name in (*utilities, *PRUNING)},
        implied={"pavlovian_weight": Implied(PAVLOVIAN["pavlovian_weight"], 0)},
    )
    discount = pruning.tie(f"discount{suffix}", general_pruning=["specific_pruning", "general_pruning"])
    discount = replace(discount, about="Planning stops at one rate").with_typical(general_pruning=(0.25, 0.5))
    lookahead = replace(discount.fix(f"lookahead{suffix}", general_pruning=0), about="Planning never stops")
    return [lookahead, discount, pruning, pavlovian]


models = family(
    "",
    {"inverse_temperature": Positive(about="The utility of 100 points")},
    lambda p, settings: [p.inverse_temperature * float(r) / 100 for r in points(settings.large_loss)],
) + family("_rho", FREE_VALUES, lambda p, settings: [getattr(p, name) for name in FREE_VALUES])
