"""Choosing the priors of a fit."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from cogassay.errors import InputError, unknown
from cogassay.modelling.model import Model
from cogassay.modelling.parameters import MEAN_WIDTH, Parameter

FAMILIES = ("default", "hbayesdm")
FIELDS = ("centre", "scale", "mean_scale", "sd_scale")
Overrides = Mapping[str, Mapping[str, Any]]


def check_priors(models: Sequence[Model], family: str, overrides: Overrides) -> None:
    if family not in FAMILIES:
        raise unknown("set of priors", family, FAMILIES)
    names = dict.fromkeys(name for model in models for name in model.parameters)
    for name in overrides:
        if name not in names:
            raise unknown("parameter", name, names)
    for model in models:
        priors_of(model, family, overrides)


def priors_of(model: Model, family: str, overrides: Overrides) -> dict[str, Parameter]:
    """The model's parameters under a family of priors, with any overrides by parameter."""
    priors = {}
    for name, declared in model.parameters.items():
        prior = declared.as_in_hbayesdm() if family == "hbayesdm" else declared
        if prior is None:
            raise InputError(
                f"hBayesDM has no prior for {name} in the model {model.name}. Leave out --priors."
            )
        priors[name] = _overridden(name, prior, overrides.get(name, {}))
    return priors


def _overridden(name: str, prior: Parameter, given: Mapping[str, Any]) -> Parameter:
    for field in given:
        if field not in FIELDS:
            raise unknown("part of a prior", field, FIELDS)
    try:
        values: dict[str, Any] = {field: float(value) for field, value in given.items()}
        if (scale := values.pop("scale", None)) is not None:
            values = {"mean_scale": MEAN_WIDTH * scale, "sd_scale": scale} | values
        return replace(prior, **values)
    except ValueError as error:
        raise InputError(f"The prior of {name} cannot be used: {error}") from None
