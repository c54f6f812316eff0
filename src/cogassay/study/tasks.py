"""The study file's tasks: their trials, and how they are modelled."""

from typing import Any, Literal

from pydantic import Field

from cogassay.study.people import Files
from cogassay.study.section import Definition, Section, Several

Method = Literal["em", "laplace", "mcmc"]


class Recipe(Section):
    """One way of fitting a task."""

    models: Several[Definition] = ()
    method: Method = "em"
    priors: str = "default"
    prior: dict[str, dict[str, float]] = {}
    correlated: bool = False
    tolerance: float | None = Field(None, ge=0.05, le=5)
    settings: dict[str, Any] = {}


class Published(Recipe):
    """A paper's own way: fit first, then test the individual estimates. It is shown beside the default."""

    name: str = ""
    group_priors: Literal["each", "one"] = "one"
    average: bool = False
    equal_variance: bool = True


class TaskEntry(Recipe, Files):
    task: Definition
    model: str | None = None  # the one that is checked and tested; by default, the best
    expected: str | None = None
    changes: Several[str] = ()
    derived: dict[str, str] = {}
    published: Several[Published] = ()
    recovery: int = Field(5, ge=0, le=1000)  # simulated studies
    recovery_models: Several[str] = ()
    reliability: bool = False
    sweeps: Several[str] = ()
