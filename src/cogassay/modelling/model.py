"""A model: its parameters and three small pure functions. Everything else derives from them."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from cogassay.errors import InputError, unknown
from cogassay.modelling.parameters import Parameter
from cogassay.modelling.settings import Settings
from cogassay.modelling.task import Task

if TYPE_CHECKING:
    from cogassay.modelling.choice import Softmax

# All three hold scalars that are read by name, as in `p.lapse` and `trial.gain`.
Parameters = SimpleNamespace
Offer = SimpleNamespace
Trial = SimpleNamespace


class Implied(NamedTuple):
    """A parameter of a larger model that a nested model sets to a number, or to one of its own."""

    parameter: Parameter
    value: float | str


@dataclass(frozen=True, eq=False)
class Model:
    """A model of one task.

    `start(p, settings)` gives the values held before the first trial, `policy(p, values, offer)` the
    distribution of the choice, and `learn(p, values, trial)` the values after it. A trial holds the offer,
    the outcomes, `choice` (the position of the response, from 0) and `chosen` (a one-hot Vector).

    `typical` gives the population to simulate: a parameter's median, and its SD on the unconstrained scale.
    """

    name: str
    task: Task
    parameters: Mapping[str, Parameter]
    policy: Callable[[Parameters, Any, Offer], "Softmax"]  # noqa: UP037  Bare, it fails inspect.signature.
    start: Callable[[Parameters, Settings], Any] = lambda p, settings: ()
    learn: Callable[[Parameters, Any, Trial], Any] | None = None
    about: str = ""
    typical: Mapping[str, tuple[float, float]] = field(default_factory=dict)
    implied: Mapping[str, Implied] = field(default_factory=dict)
    needs: Mapping[str, Any] = field(default_factory=dict)  # settings without which the model is undefined

    def __post_init__(self) -> None:
        if not re.fullmatch(r"\w[\w .+-]*", str(self.name)):  # it names files too
            raise InputError(f"A model's name must be made of letters, digits and _, unlike '{self.name}'.")
        if not isinstance(self.task, Task):
            raise InputError(f'The model {self.name} needs a Task, such as cogassay.get_task("NAME") gives.')
        if not self.parameters:
            raise InputError(f"The model {self.name} needs at least one free parameter.")
        for name, parameter in self.parameters.items():
            if not isinstance(parameter, Parameter):
                raise InputError(f"In {self.name}, {name} must be a Probability(), Positive() or Real().")
        for name, typical in self.typical.items():
            low, high = self.parameter(name).transform.bounds
            if np.shape(typical) != (2,) or not (low < typical[0] < high and typical[1] >= 0):
                raise InputError(
                    f"The typical {name} must be (median, SD), with the median between {low:g} and {high:g}."
                )

    def parameter(self, name: str) -> Parameter:
        if name not in self.parameters:
            raise unknown(f"{self.name} parameter", name, self.parameters)
        return self.parameters[name]

    def fix(self, name: str, /, **values: float) -> Model:
        """The nested model in which some parameters are constants."""
        for fixed, value in values.items():
            low, high = self.parameter(fixed).transform.bounds
            if not low <= value <= high:
                raise InputError(f"{fixed} can be fixed between {low:g} and {high:g}, not at {value:g}.")
        about = ", ".join(f"{fixed} = {value:g}" for fixed, value in values.items())
        return self._nested(name, values, {}, f"{self.name} with {about}")

    def tie(self, name: str, /, **groups: Sequence[str]) -> Model:
        """The nested model in which each group of parameters is one parameter."""
        shared = {
            tied: replace(self.parameter(members[0]), about=" and ".join(members) + ", as one")
            for tied, members in groups.items()
        }
        links = {member: tied for tied, members in groups.items() for member in members}
        return self._nested(name, links, shared, f"{self.name} with one {' and one '.join(groups)}")

    def with_typical(self, **typical: tuple[float, float]) -> Model:
        return replace(self, typical={**self.typical, **typical})

    def _nested(
        self, name: str, set_to: Mapping[str, float | str], new: Mapping[str, Parameter], about: str
    ) -> Model:
        implied = {old: Implied(self.parameter(old), value) for old, value in set_to.items()}
        for older, (parameter, value) in self.implied.items():
            implied[older] = Implied(parameter, set_to.get(str(value), value))
        parameters, typical = {}, {}
        for old, parameter in self.parameters.items():
            if isinstance(kept := set_to.get(old, old), str):
                parameters[kept] = new.get(kept, parameter)
                if old in self.typical:
                    typical[kept] = self.typical[old]
        return replace(self, name=name, parameters=parameters, implied=implied, typical=typical, about=about)

    def bind(self, free: Sequence[Any]) -> Parameters:
        """The `p` that the model's functions see, from the free parameters' values in order."""
        values = dict(zip(self.parameters, free, strict=True))
        implied = {name: values[v] if isinstance(v, str) else v for name, (_, v) in self.implied.items()}
        return Parameters(**{**implied, **values})

    def suits(self, settings: Settings) -> bool:
        return all(settings[name] == value for name, value in self.needs.items())

    def check_task(self, task: Task) -> None:
        if task is not self.task:
            raise InputError(f"{self.name} is a model of the task {self.task.name}, not of {task.name}.")

    def check_suits(self, task: Task, settings: Settings) -> None:
        self.check_task(task)
        if not self.suits(settings):
            needed = ", ".join(f"{name}={value}" for name, value in self.needs.items())
            raise InputError(f"The model {self.name} is defined only with the setting {needed}.")
