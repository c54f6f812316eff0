"""Parameters: each is a transform of a normal variable, and carries the prior of its population."""

from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
from scipy import special

from cogassay.errors import InputError

MEAN_WIDTH = 1.5  # the SD of the prior on a population's mean, in `scale`s


@dataclass(frozen=True)
class Transform:
    """The map from the unconstrained scale to the natural one."""

    name: Literal["none", "exp", "logistic", "probit"]
    upper: float = 1.0  # of a probit's range

    def natural(self, x: Any) -> np.ndarray:
        with np.errstate(over="ignore"):
            match self.name:
                case "exp":
                    return np.exp(x)
                case "logistic":
                    return 1 / (1 + np.exp(-x))  # several times quicker than special.expit
                case "probit":
                    return self.upper * special.ndtr(x)
        return np.asarray(x)

    def unconstrained(self, value: Any) -> np.ndarray:
        match self.name:
            case "exp":
                return np.log(value)
            case "logistic":
                return special.logit(value)
            case "probit":
                return special.ndtri(value / self.upper)
        return np.asarray(value)

    def slope(self, x: np.ndarray) -> np.ndarray:
        """The derivative of `natural`."""
        match self.name:
            case "exp":
                return self.natural(x)
            case "logistic":
                return self.natural(x) * self.natural(-x)
            case "probit":
                return self.upper * np.exp(-(x**2) / 2) / np.sqrt(2 * np.pi)
        return np.ones_like(x)

    @property
    def bounds(self) -> tuple[float, float]:
        return float(self.natural(-np.inf)), float(self.natural(np.inf))

    def __str__(self) -> str:
        return f"probit on 0-{self.upper:g}" if self.name == "probit" else self.name


@dataclass(frozen=True)
class Parameter:
    """A parameter and its prior.

    On the unconstrained scale, the population's mean has the prior Normal(centre, mean_scale) and its SD
    half-Normal(sd_scale). `centre` is given on the natural scale. Two models' parameters count as the same
    quantity, for averaging, when they have the same name and the same `about`.
    """

    transform: Transform
    centre: float
    mean_scale: float
    sd_scale: float
    about: str = ""
    hbayesdm_upper: float | None = None

    def __post_init__(self) -> None:
        low, high = self.transform.bounds
        if not low < self.centre < high:
            raise InputError(f"A prior's centre must lie between {low:g} and {high:g}, not {self.centre:g}.")
        if not (0 < self.mean_scale < np.inf and 0 < self.sd_scale < np.inf):
            raise InputError("A prior's scales must be above 0.")

    @property
    def location(self) -> float:
        """The centre on the unconstrained scale."""
        return float(self.transform.unconstrained(self.centre))

    def as_in_hbayesdm(self) -> Parameter | None:
        if (upper := self.hbayesdm_upper) is None:
            return None
        return replace(
            self, transform=Transform("probit", upper), centre=upper / 2, mean_scale=1, sd_scale=0.2
        )


def Probability(
    centre: float = 0.4, scale: float = 1.2, about: str = "", hbayesdm_upper: float | None = None
) -> Parameter:
    """A parameter between 0 and 1."""
    return Parameter(Transform("logistic"), centre, MEAN_WIDTH * scale, scale, about, hbayesdm_upper)


def Positive(
    centre: float = 5.0, scale: float = 1.0, about: str = "", hbayesdm_upper: float | None = None
) -> Parameter:
    """A parameter above 0."""
    return Parameter(Transform("exp"), centre, MEAN_WIDTH * scale, scale, about, hbayesdm_upper)


def Real(centre: float = 0.0, scale: float = 2.0, about: str = "") -> Parameter:
    """A parameter of either sign."""
    return Parameter(Transform("none"), centre, MEAN_WIDTH * scale, scale, about)
