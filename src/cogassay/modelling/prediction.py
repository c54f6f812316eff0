"""One-step predictions: the probability of each option on each trial, given all that came before it."""

from functools import lru_cache
from typing import Any, NamedTuple

import jax
import numpy as np
from jax import Array, lax

from cogassay.modelling.agent import Agent, Row
from cogassay.modelling.likelihood import answered_rows
from cogassay.modelling.model import Model
from cogassay.modelling.trials import Trials


class Stretches(NamedTuple):
    """Runs of rows side by side. Arrays are (steps, stretches); a short stretch repeats its last row."""

    rows: np.ndarray
    within: np.ndarray

    @classmethod
    def of(cls, stretch: np.ndarray) -> Stretches:
        """From each row's stretch, numbered from 0."""
        order, lengths = np.argsort(stretch, kind="stable"), np.bincount(stretch)
        step = np.arange(lengths.max())[:, None]
        return cls(order[np.cumsum(lengths) - lengths + np.minimum(step, lengths - 1)], step < lengths)


def probabilities(model: Model, trials: Trials, parameters: np.ndarray) -> np.ndarray:
    """(rows of the table, options), from natural-scale `parameters` (records, parameters).

    Records are the participants' sessions, in the table's order. A missed trial's row is NaN.
    """
    model.check_suits(trials.task, trials.settings)
    positions, stretches, arguments = _laid_out(trials, parameters)
    with jax.enable_x64(True):
        found = np.asarray(_compiled(Agent.of(model, trials.settings))(*arguments))
    result = np.full((len(trials.table), found.shape[-1]), np.nan)
    result[positions[stretches.rows[stretches.within]]] = found[stretches.within]
    return result


def program(model: Model, trials: Trials) -> str:
    """All that the model computes, as text. It changes with the model's code, wherever that is defined."""
    *_, arguments = _laid_out(trials, np.zeros((len(trials.table), len(model.parameters))))
    with jax.enable_x64(True):
        return _compiled(Agent.of(model, trials.settings)).lower(*arguments).as_text()


def _laid_out(trials: Trials, parameters: np.ndarray) -> tuple[np.ndarray, Stretches, tuple[Any, ...]]:
    answered = answered_rows(trials)
    stretches = Stretches.of(np.cumsum(answered["_fresh"].to_numpy()) - 1)
    columns = {name: column.to_numpy()[stretches.rows] for name, column in answered.items()}
    arguments = np.asarray(parameters, dtype=float)[columns["_record"][0]], columns
    return trials.table.index.get_indexer(answered.index), stretches, arguments


@lru_cache(maxsize=128)
def _compiled(agent: Agent) -> Any:
    def stretch(parameters: Array, rows: Row) -> Array:
        free = tuple(parameters)

        def trial(values: Any, row: Row) -> tuple[Any, Array]:
            return agent.learn(free, values, row), agent.policy(free, values, row).probabilities()

        return lax.scan(trial, agent.start(free), rows)[1]

    return jax.jit(jax.vmap(stretch, in_axes=(0, 1), out_axes=1))
