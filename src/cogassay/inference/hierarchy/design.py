"""The population's design: which covariates set its mean, and who shares an SD."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd


@dataclass(frozen=True, eq=False)
class Design:
    """A design matrix, held as an orthonormal `basis` of its columns.

    The basis starts with a column of ones, and the others are centred and have a variance of 1. As the prior
    treats those others alike, no result depends on a covariate's units or on a factor's reference level.
    """

    participants: list[str]
    matrix: np.ndarray  # (participants, terms), the first being the intercept
    terms: tuple[str, ...] = ("mean",)
    sd_groups: tuple[str, ...] = ("",)
    sd_labels: np.ndarray | None = None  # each participant's position in `sd_groups`
    formula: str = ""
    covariates: pd.DataFrame = field(default_factory=pd.DataFrame)  # the formula's variables, row for row
    spec: Any = None  # formulaic's ModelSpec

    basis: np.ndarray = field(init=False)
    to_terms: np.ndarray = field(init=False)  # coefficients of the basis -> coefficients of `terms`

    def __post_init__(self) -> None:
        q, r = np.linalg.qr(self.matrix)
        scale = np.sign(np.diag(r)) * np.sqrt(len(q))
        object.__setattr__(self, "basis", q * scale)
        object.__setattr__(self, "to_terms", np.linalg.inv(r) * scale)

    @classmethod
    def one_mean(cls, participants: list[str]) -> Design:
        return cls(participants, np.ones((len(participants), 1)))

    @property
    def sd_group(self) -> np.ndarray:
        return np.zeros(len(self.matrix), int) if self.sd_labels is None else self.sd_labels
