"""Simulated participants: a model's agents play a task's design."""

from collections.abc import Callable, Generator, Mapping, Sequence
from functools import lru_cache, partial
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import pandas as pd
from jax import Array

from cogassay.errors import InputError
from cogassay.modelling.agent import Agent, Row, encode
from cogassay.modelling.model import Model
from cogassay.modelling.settings import Settings
from cogassay.modelling.task import Step

UNDEFINED = -2  # in place of a choice


def typical_population(model: Model) -> tuple[np.ndarray, np.ndarray]:
    """Means and SDs on the unconstrained scale. Without a declared figure, the prior's centre serves."""
    means, sds = [], []
    for name, parameter in model.parameters.items():
        median, sd = model.typical.get(name, (parameter.centre, parameter.sd_scale / 2))
        means.append(parameter.transform.unconstrained(median))
        sds.append(sd)
    return np.array(means, dtype=float), np.array(sds, dtype=float)


def natural(model: Model, unconstrained: np.ndarray) -> np.ndarray:
    """Parameters along the last axis, taken to their natural scales."""
    transforms = [parameter.transform for parameter in model.parameters.values()]
    return np.stack([t.natural(unconstrained[..., index]) for index, t in enumerate(transforms)], axis=-1)


@lru_cache(maxsize=128)
def _compiled(agent: Agent) -> tuple[Callable[..., Any], Callable[..., Any]]:
    def act(free: Array, values: Any, shown: Row, outcomes: Row, luck: Array) -> tuple[Array, Any]:
        cumulative = jnp.cumsum(agent.policy(tuple(free), values, shown).probabilities())
        choice = jnp.where(luck < 0, -1, jnp.sum(luck > cumulative[:-1]))
        choice = jnp.where(jnp.isnan(cumulative[-1]) & (luck >= 0), UNDEFINED, choice)
        if agent.model.learn is None:
            return choice, None
        row = {**shown, **{name: options[choice] for name, options in outcomes.items()}, "_choice": choice}
        return choice, jax.tree.map(
            partial(jnp.where, luck < 0), values, agent.learn(tuple(free), values, row)
        )

    return jax.jit(jax.vmap(lambda free: agent.start(tuple(free)))), jax.jit(jax.vmap(act))


class Agents:
    """Agents with natural-scale `parameters` (n, parameters), who all take each step in one compiled call."""

    def __init__(self, model: Model, settings: Settings, parameters: np.ndarray) -> None:
        self._model, self._settings, self._count = model, settings, len(parameters)
        self._size = max(256, 1 << (self._count - 1).bit_length())  # few sizes, so few compilations
        start, self._act = _compiled(Agent.of(model, settings))
        with jax.enable_x64(True):
            self._free = jnp.asarray(self._padded(parameters))
            self._initial = start(self._free)
        self._memory: dict[Any, Any] = {}

    def choose(self, step: Step, luck: np.ndarray, present: np.ndarray, about: Any = None) -> np.ndarray:
        """Choose and learn, given uniform numbers. The absent learn nothing, and their choice is -1.

        `about` names the values in play, where values are learned apart.
        """
        seen = [
            {name: self._padded(v) for name, v in encode(self._model.task, self._settings, part).items()}
            for part in (step.shown, step.outcomes)
        ]
        values, luck = self._memory.get(about, self._initial), self._padded(np.where(present, luck, -1.0))
        with jax.enable_x64(True):
            choice, learned = self._act(self._free, values, *seen, luck)
        self._memory[about] = values if learned is None else learned
        choice = np.asarray(choice)[: self._count]
        if (choice == UNDEFINED).any():
            raise InputError(
                f"The model {self._model.name} gives probabilities that are not numbers. Check it for an "
                "overflow, a division by 0, or the log or root of a negative number."
            )
        return choice

    def _padded(self, values: np.ndarray) -> np.ndarray:
        padded = np.zeros((self._size, *values.shape[1:]))
        padded[: self._count] = values
        return padded


class Cast(NamedTuple):
    """Agents who go through one run of a design."""

    parameters: np.ndarray  # (n, parameters), on the natural scale
    design: Generator[Step, np.ndarray]
    rng: np.random.Generator


def play_together(
    model: Model, settings: Settings, casts: Sequence[Cast], most_rows: int
) -> list[pd.DataFrame]:
    """The table that each cast leaves behind, which is the same as if it had played alone.

    `participant` numbers a cast's agents from 0. Where values are learned apart, they meet them in one order.
    """
    task, sizes = model.task, [len(cast.parameters) for cast in casts]
    options, ends = np.array(task.response.values), np.cumsum(sizes)
    agents = Agents(model, settings, np.concatenate([cast.parameters for cast in casts]))
    steps, lengths = [Step({})] * len(casts), np.zeros(len(casts), int)
    playing, luck = np.ones(len(casts), bool), np.zeros(ends[-1])
    choice, history = None, list[Mapping[str, np.ndarray]]()
    while True:
        for index in np.flatnonzero(playing).tolist():
            own = slice(ends[index] - sizes[index], ends[index])
            try:
                steps[index] = casts[index].design.send(None if choice is None else choice[own])  # type: ignore[arg-type]
                luck[own] = casts[index].rng.random(sizes[index])
            except StopIteration:
                playing[index] = False  # its last step stays, to fill its place
        lengths += playing
        if not lengths.all():
            raise InputError(f"With these settings, the design of {task.name} has no trials.")
        if not playing.any():
            break
        if (lengths * sizes).max() > most_rows:
            raise InputError(f"That would be more than {most_rows:,} trials. Simulate fewer.")
        step = Step(
            _joined([step.shown for step in steps], [(n,) for n in sizes]),
            _joined([step.outcomes for step in steps], [(n, len(options)) for n in sizes]),
        )
        topics = step.shown[task.learned_apart][ends - sizes] if task.learned_apart else np.zeros(len(casts))
        choice = np.maximum.reduce(
            [
                agents.choose(step, luck, np.repeat(playing & (topics == about), sizes), about)
                for about in set(topics[playing])
            ]
        )
        history.append({**step.shown, task.response.name: options[choice], **received(step, choice)})
    columns = {name: np.stack([row[name] for row in history], axis=1) for name in history[0]}
    return [
        pd.DataFrame(
            {"participant": np.repeat(np.arange(n), length)}
            | {name: column[end - n : end, :length].ravel() for name, column in columns.items()}
        )
        for n, end, length in zip(sizes, ends, lengths, strict=True)
    ]


def received(step: Step, choice: np.ndarray) -> dict[str, np.ndarray]:
    return {name: options[np.arange(len(choice)), choice] for name, options in step.outcomes.items()}


def _joined(parts: Sequence[Mapping[str, Any]], shapes: Sequence[tuple[int, ...]]) -> dict[str, np.ndarray]:
    def spread(value: Any, shape: tuple[int, ...]) -> np.ndarray:
        return value if getattr(value, "shape", ()) == shape else np.full(shape, value)

    return {
        name: np.concatenate([spread(part[name], shape) for part, shape in zip(parts, shapes, strict=True)])
        for name in parts[0]
    }
