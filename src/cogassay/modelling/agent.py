"""One participant's model on one trial. Likelihood, prediction and simulation all take these steps."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from cogassay.errors import InputError, unknown
from cogassay.modelling.choice import Softmax
from cogassay.modelling.mistakes import in_brief, line, place
from cogassay.modelling.model import Model, Offer, Parameters, Trial
from cogassay.modelling.settings import Settings
from cogassay.modelling.task import Task
from cogassay.modelling.vector import Vector

Row = Mapping[str, Array]


def encode(task: Task, settings: Settings, columns: Any) -> dict[str, np.ndarray]:
    """The columns that models see, in units of `unit`, with losses negative."""
    seen = {}
    for column in task.columns:
        if column.role in ("offer", "outcome") and column.kind != "label" and column.name in columns:
            values = np.asarray(columns[column.name], dtype=float)
            values = -np.abs(values) if column.kind == "loss" else values
            seen[column.name] = values / settings.unit if column in task.amounts else values
    return seen


@dataclass(frozen=True)
class Agent:
    """A model under a task's settings. Hashable, so that compiled code is reused."""

    model: Model
    settings: Settings

    @classmethod
    def of(cls, model: Model, settings: Settings) -> Agent:
        # Amounts arrive divided by the unit already, so studies with different units can share code.
        return cls(model, Settings({name: value for name, value in settings.items() if name != "unit"}))

    @property
    def options(self) -> int:
        return len(self.model.task.response.values)

    def start(self, free: Sequence[Array]) -> Any:
        def as_numbers(values: Any) -> Any:
            return jax.tree.map(lambda value: jnp.asarray(value, free[0].dtype), values)

        return self._call("start", free, self.settings, checked=as_numbers)

    def policy(self, free: Sequence[Array], values: Any, row: Row) -> Softmax:
        def checked(policy: Any) -> Softmax:
            if not isinstance(policy, Softmax) or len(policy.values) != self.options:
                raise InputError(
                    f"It must return a Softmax over {self.options} options (a Logistic serves for two)."
                )
            if any(jnp.ndim(value) for value in (*policy.values, policy.lapse)):
                raise InputError("Each option's value, and the lapse, must be a single number.")
            return policy

        return self._call("policy", free, values, Offer(**self._seen(row, "offer")), checked=checked)

    def chosen(self, row: Row) -> Vector:
        return Vector.one_hot(self.options, row["_choice"])

    def learn(self, free: Sequence[Array], values: Any, row: Row) -> Any:
        if self.model.learn is None:
            return values
        seen = self._seen(row, "offer", "outcome") | {"choice": row["_choice"], "chosen": self.chosen(row)}
        return self._call("learn", free, values, Trial(**seen), checked=partial(_shaped_like, values))

    def _seen(self, row: Row, *roles: str) -> dict[str, Any]:
        return {c.name: row[c.name] for c in self.model.task.columns if c.role in roles and c.name in row}

    def _call(self, role: str, free: Sequence[Array], *given: Any, checked: Callable[[Any], Any]) -> Any:
        """Run one of the model's functions. That happens only while compiling, so the checks cost nothing."""
        function, p = getattr(self.model, role), self.model.bind(free)
        try:
            return checked(function(p, *given))
        except Exception as error:
            code = getattr(function, "__code__", None)
            where = code and (place(error, [code.co_filename]) or line(code.co_filename, code.co_firstlineno))
            raise InputError(
                f"In the {role} function of {self.model.name} ({where or function}): "
                f"{self._explained(error, p, given[-1])}"
            ) from error

    def _explained(self, error: Exception, p: Parameters, seen: Any) -> object:
        if isinstance(error, jax.errors.TracerBoolConversionError):
            return (
                "`if`, `and`, `or`, `min` and `max` cannot test a number here. Use jnp.where(test, yes, no)."
            )
        if isinstance(error, jax.errors.TracerIntegerConversionError):
            return "A list or tuple cannot be indexed by a trial's number. Make it a Vector."
        if isinstance(error, jax.errors.ConcretizationTypeError | jax.errors.TracerArrayConversionError):
            return "`math`, NumPy, `int` and `float` cannot take a number here. Use jax.numpy, as in jnp.exp."
        if isinstance(error, AttributeError) and error.obj is p:
            return unknown("parameter", error.name, vars(p))
        if isinstance(error, AttributeError) and error.obj is seen:
            if seen is self.settings:
                return unknown("setting", error.name, seen)
            later = [c.name for c in self.model.task.columns if c.role in ("response", "outcome")]
            if "chosen" not in vars(seen) and error.name in (*later, "choice", "chosen"):
                return f"{error.name} is not known until the choice is made, so only `learn` can use it."
            return unknown("visible column", error.name, vars(seen))
        return in_brief(error)


def _shaped_like(before: Any, after: Any) -> Any:
    """Learned values in the form that they started in. A Vector and an array may stand for one another."""

    def is_vector(node: Any) -> bool:
        return isinstance(node, Vector)

    def shapes(values: Any) -> Any:
        return jax.tree.map(
            lambda v: [len(v)] if is_vector(v) else [*jnp.shape(v)], values, is_leaf=is_vector
        )

    def convert(old: Any, new: Any) -> Any:
        if is_vector(old):
            return Vector(map(convert, old, new, strict=True))
        return jnp.asarray(list(new) if is_vector(new) else new, old.dtype)

    if repr(shapes(after)) != repr(shapes(before)):
        raise InputError(
            f"It must return values of the sizes that `start` gives, {shapes(before)}, not {shapes(after)}."
        )
    return jax.tree.map(convert, before, after, is_leaf=is_vector)
