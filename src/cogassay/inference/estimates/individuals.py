"""Participants' parameters on the natural scale."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from cogassay.inference.estimates.diagnostics import describe
from cogassay.inference.estimates.posterior import Posterior
from cogassay.modelling.parameters import Transform


class Reported(NamedTuple):
    """One parameter in one session, or one change, as a function of a participant's coordinates."""

    parameter: str
    session: str
    loading: np.ndarray
    transform: Transform
    who: np.ndarray  # a mask of those who did the session

    def unconstrained(self, posterior: Posterior, vectors: np.ndarray, individual: np.ndarray) -> np.ndarray:
        """(..., participants of the session), from joint draws."""
        population = posterior.population
        own, shifts = np.split(self.loading, [population.size])
        values = sum(float(own[index]) * individual[..., self.who, index] for index in np.flatnonzero(own))
        if shifts.any():
            shift = population.coefficient_matrix(vectors)[..., population.size :] @ shifts
            values = values + shift @ population.design.basis[self.who].T
        return np.asarray(values)

    def draws(self, posterior: Posterior) -> np.ndarray:
        """(chains, draws, participants of the session) on the natural scale."""
        return self.transform.natural(self.unconstrained(posterior, *posterior.draws))


def parameters(posterior: Posterior) -> Iterator[Reported]:
    """Each of the model's parameters in each session."""
    layout, attended = posterior.cohort.layout, posterior.cohort.records >= 0
    for session, loadings, who in zip(layout.sessions, layout.loadings, attended.T, strict=True):
        for (name, prior), loading in zip(layout.parameters.items(), loadings, strict=True):
            yield Reported(name, session, loading, prior.transform, who)


def changes(posterior: Posterior) -> Iterator[Reported]:
    """Each change and each shift."""
    layout = posterior.cohort.layout
    loadings = np.eye(len(layout.coordinates))
    for (name, session, prior), loading, who in zip(
        layout.coordinates, loadings, posterior.informing.T, strict=True
    ):
        if name not in layout.parameters:
            yield Reported(name, session, loading, prior.transform, who)


def reported(posterior: Posterior) -> Iterator[Reported]:
    """Everything of which a participant has their own value."""
    yield from parameters(posterior)
    yield from (item for item in changes(posterior) if item.loading[: posterior.population.size].any())


def participants_table(posterior: Posterior, natural: bool = True) -> pd.DataFrame:
    """Posterior means and 95% intervals; under Laplace EM, modes and normal intervals, as published."""
    names, parts = np.array(posterior.cohort.participants, dtype=object), []
    for item in reported(posterior):
        part = _summary(posterior, item if natural else item._replace(transform=Transform("none")))
        labels = {"participant": names[item.who], "session": item.session, "parameter": item.parameter}
        identified = item.parameter not in posterior.unidentified
        parts.append(pd.DataFrame({**labels, **part, "identified": identified}, np.flatnonzero(item.who)))
    table = pd.concat(parts).sort_index(kind="stable").reset_index(drop=True)
    if variables := list(posterior.population.design.covariates):
        table["shrunk_toward"] = ",".join(variables)
    return table


def _summary(posterior: Posterior, item: Reported) -> dict[str, np.ndarray]:
    if posterior.chains:
        return {str(name): column.to_numpy() for name, column in describe(item.draws(posterior)).items()}
    if modes := posterior.estimate.modes:
        mode = item.unconstrained(posterior, posterior.estimate.vector, modes.mean)
        reach = 1.959964 * np.sqrt(item.loading @ modes.covariance[item.who] @ item.loading)
        estimate, lower, upper = item.transform.natural(np.array([mode, mode - reach, mode + reach]))
    else:
        draws = np.sort(item.draws(posterior)[0].T, axis=1)
        tail = round(0.025 * (draws.shape[1] + 1))  # the k-th of n draws has k / (n + 1) below it on average
        estimate, (lower, upper) = (
            draws.mean(axis=1, dtype=float),
            draws[:, [tail - 1, -tail]].T.astype(float),
        )
    return {"estimate": estimate, "lower": lower, "upper": upper}
