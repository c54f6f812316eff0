"""Whether a model behaves as people did, and whether its parameters can be measured."""

from collections.abc import Mapping
from functools import partial
from typing import NamedTuple

import pandas as pd

from cogassay.modelling.model import Model
from cogassay.report.parts import CHECKS, PARAMETERS, Part, Picture, Table
from cogassay.report.words import Labels, capital, grid, if_varied, intervals, joined, numbers
from cogassay.tasks.curves import signature_of
from cogassay.validation import figures
from cogassay.validation.recovery_tables import FAIR

Tables = Mapping[str, pd.DataFrame]
MOSTLY_MISSED, OTHER_LENGTH = 0.5, 0.1


class Lengths(NamedTuple):
    """The choices in a session, where the task's design stands in for the study's schedule."""

    simulated: int
    real: int


def prediction(name: str, model: Model, tables: Tables, simulations: int, label: Labels) -> Part:
    table, measure = tables["prediction"], signature_of(model.task).measure
    sessions, how = (
        table["session"].unique(),
        "free-running simulations" if simulations else "one-step predictions",
    )
    part = Part(CHECKS, f"{capital(label(name))}: predictions")
    for position, session in enumerate(sessions, start=1):
        part.blocks.append(
            Picture(
                f"{name}_signature" + f"_{position}" * (len(sessions) > 1),
                f"Behaviour (black; participants in grey) against each model's {how}.",
                partial(figures.signature, tables, session, measure),
            )
        )
    cells = {
        "Session": if_varied(table["session"]),
        "Model": table["model"],
        "Group": if_varied(table["group"]),
        "Predictive probability": numbers(table["predictive_probability"], ".3f"),
        "Choices predicted": numbers(table["fraction_predicted"], ".1%"),
    }
    if simulations:
        cells["Points outside the simulations"] = (
            table["points_outside"].astype(str) + " of " + table["points"].astype(str)
        )
        outside, points = table.loc[table["model"] == model.name, ["points_outside", "points"]].sum()
        if outside > MOSTLY_MISSED * points:
            part.cautions.append(
                f"{capital(label(name))}: {model.name} does not reproduce the behaviour well. {outside} of "
                f"{points} observed points lie outside the range of its simulations."
            )
    part.blocks += [
        Picture(
            f"{name}_one_step",
            "The geometric mean probability that each model gave to each participant's choices.",
            partial(figures.one_step, tables, sessions[0]),
        ),
        Picture(
            f"{name}_choices_predicted",
            "How often participants took the option that each model found likeliest.",
            partial(figures.choices_predicted, tables, sessions[0]),
        ),
        Table(
            f"{name}_prediction",
            f"Predictions one step ahead, where chance is {table['chance'].iloc[0]:.2f}.",
            table,
            grid(cells, 2),
        ),
        Table(f"{name}_signature", "The curves' points.", tables["signature"]),
        Table(f"{name}_one_step", "Each participant's one-step scores.", tables["one_step"]),
    ]
    part.methods.append(
        "Each model predicted each participant's next choice from their own estimates and history"
        + f", and played the study's own schedule {simulations} times by itself" * bool(simulations)
        + "."
    )
    return part


def recovery(name: str, model: Model, tables: Tables, design: Lengths | None, label: Labels) -> Part:
    table, subject = tables["recovery"], capital(label(name))
    positive = [key for key, parameter in model.parameters.items() if parameter.transform.name == "exp"]
    studies, own = table["studies"].max(), table[table["model"] == model.name]
    schedule = f"the task's design of {design.simulated} choices" if design else "the study's own schedule"
    shown = {
        "Model": table["model"],
        "Parameter": table["parameter"].map(label),
        "r": numbers(table["correlation"]),
        "Bias": numbers(table["bias"], "z.3f"),
        "Coverage": numbers(table["coverage"], ".0%"),
        "Verdict": table["verdict"],
    }
    part = Part(
        CHECKS,
        f"{subject}: recovery",
        [
            Picture(
                f"{name}_recovery",
                f"True against estimated parameters in {studies} simulated studies like this one.",
                partial(figures.recovery, tables, model.name, positive),
            ),
            Table(
                f"{name}_recovery",
                "Recovery in simulated studies, with the coverage of 95% intervals.",
                table,
                grid(shown, 1),
            ),
        ],
        methods=[
            f"For parameter recovery ({label(name)}), "
            f"{studies} studies were simulated from each fitted population "
            f"of {joined(table['model'].unique())}, on {schedule}, and fitted again by EM."
        ],
    )
    if design and abs(design.simulated - design.real) > OTHER_LENGTH * design.real:
        part.cautions.append(
            f"{subject}: recovery was simulated with {design.simulated} choices each, but participants made "
            f"{design.real}. Give the task the study's own settings, or a `replay`."
        )
    if "confusion" in tables:
        caption = "Which model had the best iBIC in simulated studies, against the one that made the data."
        part.blocks += [
            Picture(f"{name}_confusion", caption, partial(figures.confusion, tables)),
            Table(f"{name}_confusion", "The confusion matrix.", tables["confusion"]),
        ]
    if len(poor := own[own["verdict"] == "poor"]):
        named = (f"{label(row.parameter)} (r = {row.correlation:z.2f})" for row in poor.itertuples())
        part.cautions.append(
            f"{subject}: individual values of {joined(named)} are poorly recovered in simulations, at under "
            f"{FAIR}. Tests on them have little power."
        )
    return part


def no_recovery(name: str, why: str, label: Labels) -> Part:
    subject = capital(label(name))
    caution = f"{subject}: parameter recovery could not be checked. {why}"
    return Part(CHECKS, f"{subject}: recovery", cautions=[caution])


def reliability(name: str, tables: Tables, label: Labels) -> Part:
    part = Part(PARAMETERS, f"{capital(label(name))}: reliability")
    kinds = {
        "retest": ("Test-retest", "icc", "ICC(3,1)"),
        "split_half": ("Split-half", "spearman_brown", "Spearman-Brown"),
    }
    for kind, table in tables.items():
        (title, score, heading), table = kinds[kind], table.sort_values("sessions", kind="stable")
        shown = {
            "Sessions": if_varied(table["sessions"]),
            "Measure": table["measure"].map(label).map(capital),
            "n": table["n"],
            "True correlation": intervals(table, "correlation", "correlation_lower", "correlation_upper"),
            heading: intervals(table, score, f"{score}_lower", f"{score}_upper"),
        }
        caption = f"{title} reliability. The true correlation is free of the task's noise; {heading} is not."
        caption += " A value below 0, however far, shows no reliability." * bool((table[score] < 0).any())
        part.blocks.append(Table(f"{name}_{kind}", caption, table, grid(shown, 1)))
        part.methods.append(
            f"{title} reliability was the population's correlation in a joint model, beside {heading} of "
            "estimates from separate fits."
        )
        if not table["converged"].fillna(True).astype(bool).all():
            part.cautions.append(
                f"{capital(label(name))}: a fit behind the {title.lower()} reliability did not converge."
            )
    return part


def sweeps(name: str, model: Model, table: pd.DataFrame, label: Labels) -> Part:
    measure, part = (
        signature_of(model.task).measure,
        Part(PARAMETERS, f"{capital(label(name))}: what parameters do"),
    )
    for parameter in table["parameter"].unique():
        caption = f"Simulated behaviour under {model.name} as {label(parameter)} changes and the rest stay."
        part.blocks.append(
            Picture(f"{name}_sweep_{parameter}", caption, partial(figures.sweep, table, parameter, measure))
        )
    part.blocks.append(Table(f"{name}_sweep", "The simulated curves.", table))
    return part
