"""The population's and the participants' parameters."""

from collections.abc import Mapping
from functools import partial

import pandas as pd

from cogassay.inference.estimates.terms import centres_of
from cogassay.modelling.model import Model
from cogassay.report import figures
from cogassay.report.behaviour import by_group, points_of
from cogassay.report.parts import PARAMETERS, Part, Picture, Table
from cogassay.report.words import Labels, capital, grid, if_varied, intervals, joined, means_by, numbers


def parameters(
    stem: str,
    subject: str,
    model: Model,
    population: pd.DataFrame,
    estimates: Mapping[str, pd.DataFrame],
    groups: pd.Series | None,
    baseline: str | None,
    label: Labels,
) -> Part:
    """`estimates` has each source's `participant, session, parameter, estimate`. The first is drawn."""
    sources = [by_group(table, groups, baseline).assign(source=source) for source, table in estimates.items()]
    whole = pd.concat(sources, ignore_index=True)
    shown = {name: capital(label(name)) for name in whole["parameter"].unique()}
    values = whole.assign(value=whole["estimate"], parameter=whole["parameter"].map(shown))
    order = list(values["parameter"].unique())
    values = values.sort_values("parameter", key=lambda names: names.map(order.index), kind="stable")
    means = means_by(values, {"Parameter": "parameter", "Estimates": "source", "Session": "session"}, "group")
    population = population.sort_values("session", key=lambda names: names != baseline, kind="stable")
    toward = "the population's"
    if "shrunk_toward" in whole:
        toward = f"what {joined(whole['shrunk_toward'].iloc[0].split(','))} would predict"
    drawn = points_of(values[values["source"] == next(iter(estimates))], "parameter")
    part = Part(
        PARAMETERS,
        f"{capital(subject)}: {model.name}",
        [
            Table(
                f"{stem}population",
                "The population: its median with a 95% interval, and its SD on the unconstrained scale.",
                population,
                _population(population, model, label),
            ),
            Picture(
                f"{stem}parameters",
                "Each participant's estimates (grey), with their means and 95% intervals. "
                f"Estimates are drawn toward {toward}, "
                "so they describe people and do not test differences.",
                partial(figures.dots, drawn),
            ),
            Table(
                f"{stem}estimates",
                "Participants' estimates, M (SD). The file has each person's.",
                whole,
                means,
            ),
        ],
    )
    if len(lost := population.loc[~population["identified"].astype(bool), "parameter"].unique()):
        part.cautions.append(
            f"{capital(subject)}: these data cannot identify {joined(map(label, lost))} in {model.name}. "
            "Those estimates rest on the prior."
        )
    return part


def _population(population: pd.DataFrame, model: Model, label: Labels) -> pd.DataFrame:
    rows = centres_of(population)
    meanings = {name: parameter.about for name, parameter in model.parameters.items()}
    return grid(
        {
            "Session": if_varied(rows["session"]),
            "Parameter": rows["parameter"].map(label).map(capital),
            "Meaning": rows["parameter"].map(meanings).mask(rows["parameter"].duplicated()),
            "Median": intervals(rows, "estimate", "lower", "upper"),
            "SD": numbers(rows["sd"]),
        },
        1,
    )
