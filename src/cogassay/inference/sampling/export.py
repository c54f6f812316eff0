"""Draws as a netCDF file, laid out as ArviZ expects."""

import io
from collections import defaultdict
from typing import Any

import h5netcdf
import h5py
import numpy as np

from cogassay.inference.estimates.individuals import reported
from cogassay.inference.estimates.posterior import Chains, Posterior
from cogassay.inference.estimates.terms import pooled_sd

JOINT = ("chain", "draw")


def draws_file(posterior: Posterior, chains: Chains) -> bytes:
    """Participants' parameters are on the natural scale, and the population's on the unconstrained one."""
    population, layout, vectors = posterior.population, posterior.cohort.layout, chains.draws.vectors
    design, joint = population.design, len(layout.sessions) > 1
    labels = [f"{c.name}[{c.session}]" if joint else c.name for c in layout.coordinates]
    coordinates: dict[str, Any] = {
        "chain": np.arange(vectors.shape[0]),
        "draw": np.arange(vectors.shape[1]),
        "participant": list(posterior.cohort.participants),
    }
    shared = dict(coordinates)

    def padded(values: np.ndarray) -> np.ndarray:
        """A shift has no spread."""
        return np.pad(values, [(0, 0)] * (values.ndim - 1) + [(0, len(layout.shifts))])

    coefficients = population.coefficient_matrix(vectors)
    variables: dict[str, Any] = {
        "population_mean": ((*JOINT, "parameter"), coefficients[..., 0, :]),
        "population_sd": ((*JOINT, "parameter"), padded(pooled_sd(population, vectors))),
    }
    coordinates["parameter"] = labels
    if design.formula:
        variables["coefficient"] = (*JOINT, "term", "parameter"), design.to_terms @ coefficients
        coordinates["term"] = list(design.terms)
    if len(design.sd_groups) > 1:
        variables["group_sd"] = (*JOINT, "sd_group", "parameter"), padded(population.sd(vectors))
        coordinates["sd_group"] = list(design.sd_groups)
    if layout.correlated:
        factor, (later, earlier) = population.correlation_factor(vectors), population.pairs
        variables["correlation"] = (*JOINT, "pair"), (factor @ factor.mT)[..., later, earlier]
        coordinates["pair"] = [f"{labels[a]} with {labels[b]}" for a, b in zip(earlier, later, strict=True)]

    shape = (*chains.log_likelihood.shape, len(layout.sessions))
    own: dict[str, np.ndarray] = defaultdict(lambda: np.full(shape, np.nan, np.float32))
    for item in reported(posterior):
        own[item.parameter][..., layout.sessions.index(item.session)][..., item.who] = item.draws(posterior)
    taken = {*variables, *coordinates, "session"}
    for name, values in own.items():
        variables[name + "_" * (name in taken)] = (
            ((*JOINT, "participant", "session"), values)
            if joint
            else ((*JOINT, "participant"), values[..., 0])
        )
    coordinates |= {"session": list(layout.sessions)} if joint else {}

    pointwise = (*JOINT, "participant")
    with h5netcdf.File(content := io.BytesIO(), "w") as file:  # through xarray, this takes half a second more
        _add(file, "posterior", variables, coordinates)
        _add(file, "log_likelihood", {"choices": (pointwise, chains.log_marginal)}, shared)
        _add(file, "conditional_log_likelihood", {"choices": (pointwise, chains.log_likelihood)}, shared)
    return content.getvalue()


def _add(file: h5netcdf.File, name: str, variables: dict[str, Any], coordinates: dict[str, Any]) -> None:
    group = file.create_group(name)
    group.dimensions = {dimension: len(labels) for dimension, labels in coordinates.items()}
    for dimension, labels in coordinates.items():
        kind = h5py.string_dtype() if isinstance(labels[0], str) else int
        group.create_variable(dimension, (dimension,), data=np.array(labels, kind))
    for variable, (dimensions, values) in variables.items():
        group.create_variable(variable, dimensions, data=values)
