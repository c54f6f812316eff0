"""How a participant's own numbers give the model's parameters in each session.

On the unconstrained scale, a session's parameters are a linear map of the participant's `individual`
coordinates and of `shifts`, which the population sets alike for everyone with the same covariates.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from cogassay.errors import InputError, unknown
from cogassay.modelling.changes import label_of, signs_of
from cogassay.modelling.parameters import Parameter, Real


class Coordinate(NamedTuple):
    name: str
    session: str
    prior: Parameter


@dataclass(frozen=True, eq=False)
class SessionMap:
    parameters: Mapping[str, Parameter]
    sessions: tuple[str, ...]
    individual: tuple[Coordinate, ...]
    shifts: tuple[Coordinate, ...]
    loadings: np.ndarray  # (sessions, parameters, individual + shifts)
    correlated: tuple[tuple[int, ...], ...] = ()  # disjoint groups of individual coordinates

    @property
    def coordinates(self) -> tuple[Coordinate, ...]:
        return self.individual + self.shifts

    def all_correlated(self) -> SessionMap:
        return replace(self, correlated=(tuple(range(len(self.individual))),))


def apart(parameters: Mapping[str, Parameter], sessions: Sequence[str]) -> SessionMap:
    """Every session has its own parameters; a parameter's values in different sessions are correlated."""
    size, count = len(parameters), len(sessions)
    individual = tuple(Coordinate(name, s, prior) for s in sessions for name, prior in parameters.items())
    correlated = tuple(tuple(range(first, size * count, size)) for first in range(size if count > 1 else 0))
    loadings = np.eye(size * count).reshape(count, size, -1)
    return SessionMap(parameters, tuple(sessions), individual, (), loadings, correlated)


def changing(
    parameters: Mapping[str, Parameter], sessions: Sequence[str], changes: Sequence[str], published: bool
) -> SessionMap:
    """Later sessions are the first one plus changes, each written as `name` or as `+name,-other`.

    Each participant has their own amount of each change. By default, whatever the changes leave alone may
    still shift in the population, and changes correlate with their baselines. The published form has neither.
    """
    names, (baseline, *later) = list(parameters), sessions
    signs = [signs_of(change) for change in changes]
    for name in (name for moved in signs for name in moved):
        if name not in names:
            raise unknown("parameter", name, names)
        if sum(name in moved for moved in signs) > 1:
            raise InputError(f"{name} is in more than one --change. A parameter can follow only one.")
    still = [{name: 1} for name in names if not any(name in moved for moved in signs)]

    def across_sessions(
        kind: str, directions: Sequence[Mapping[str, int]]
    ) -> list[tuple[Coordinate, np.ndarray]]:
        found = []
        for direction in directions:
            prior = Real(0, max(parameters[name].sd_scale for name in direction), f"The {kind} from baseline")
            for session in later:
                loading = np.outer(np.equal(sessions, session), [direction.get(name, 0) for name in names])
                found.append((Coordinate(f"{kind}_{label_of(direction)}", session, prior), loading))
        return found

    own = [
        (Coordinate(name, baseline, prior), np.tile(np.equal(names, name), (len(sessions), 1)))
        for name, prior in parameters.items()
    ] + across_sessions("change", signs)
    shifts = [] if published else across_sessions("shift", still)
    correlated = tuple(
        (
            *sorted(map(names.index, moved)),
            *(len(names) + index * len(later) + np.arange(len(later))).tolist(),
        )
        for index, moved in enumerate([] if published else signs)
    )
    loadings = np.stack([loading for _, loading in own + shifts], axis=-1).astype(float)
    individual, shifted = (tuple(coordinate for coordinate, _ in part) for part in (own, shifts))
    return SessionMap(parameters, tuple(sessions), individual, shifted, loadings, correlated)
