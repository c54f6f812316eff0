"""What changing one parameter does to behaviour."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from cogassay.errors import InputError
from cogassay.inference.analyses.analysis import prose
from cogassay.modelling.model import Model
from cogassay.modelling.trials import WHO, Trials
from cogassay.progress import Report, showing
from cogassay.tables import text_table
from cogassay.tasks.curves import curves, signature_of
from cogassay.tasks.quality import ON_A_CURVE, summaries
from cogassay.validation import figures
from cogassay.validation.origin import TaskOrFit, origin_of
from cogassay.validation.result import Check
from cogassay.validation.truths import Origin, Truth

MOST_VALUES, MOST_PARTICIPANTS = 9, 5000
POINT = ["curve", "along", "level"]


def sweep(
    source: TaskOrFit,
    model: str | Model | None = None,
    parameters: str | Sequence[str] | None = None,
    *,
    values: Sequence[float] | None = None,
    n: int = 300,
    seed: int = 1,
    settings: Mapping[str, Any] | None = None,
    session: str | None = None,
    progress: bool | Report = True,
) -> Check:
    """Set a parameter to each of several values for `n` simulated people, who keep their other parameters.

    `source` is a task, or a fit, whose own population and schedule are then used. By default, every parameter
    is swept in turn.
    """
    if not 2 <= n <= MOST_PARTICIPANTS or seed < 0:
        raise InputError(f"--n must lie between 2 and {MOST_PARTICIPANTS:,}, and the seed be 0 or more.")
    origin = origin_of(source, model, settings, session, one_model=True)
    truth = origin.first
    names = [parameters] if isinstance(parameters, str) else list(dict.fromkeys(parameters or truth.priors))
    if values is not None and len(names) > 1:
        raise InputError("--values needs one --parameter.")
    grids = {name: _values(truth, name, values) for name in names}
    origin.check_size(n)

    (enlarged, people), shapes, scores = _enlarged(origin, n), {}, {}
    with showing(progress) as report:
        for name, grid in grids.items():
            for value in grid:
                report(f"{name} = {value:g}")
                study = _simulated(enlarged, truth.position(name), value, people, seed)
                shares = curves(study).groupby(POINT, sort=False)["share"]
                shapes[name, value] = shares.agg(share="mean", se="sem", n="size")
                every = summaries(study).drop(columns=WHO)
                scores[name, value] = every.select_dtypes("number").mean().dropna().rename_axis("score")
    tables = {
        "sweep": pd.concat(shapes, names=["parameter", "value"]).reset_index(),
        "sweep_scores": pd.concat(scores, names=["parameter", "value"]).rename("mean").reset_index(),
    }
    measure = signature_of(truth.model.task).measure
    drawn = {f"sweep_{name}": partial(figures.sweep, tables["sweep"], name, measure) for name in names}
    heading = (
        f"Mean behaviour under {truth.model.name} as one parameter changes, "
        "in simulated participants who keep "
        f"their other parameters. Simulated from {origin.about}; seed {seed}."
    )
    paragraphs = [prose(heading), *(_shown(tables, name) for name in names)]
    return Check("sweep", tables, paragraphs, [], origin.provenance(n=n, seed=seed), drawn)


def _values(truth: Truth, name: str, given: Sequence[float] | None) -> list[float]:
    """By default, the population's mean and one and two SDs to each side."""
    at = truth.position(name)
    prior = truth.priors[name]
    if given is None:
        spread = max(truth.sd[at], prior.sd_scale / 4)  # wide enough to show something
        given = [
            float(f"{x:.3g}") for x in prior.transform.natural(truth.mean[at] + spread * np.arange(-2, 3))
        ]
    low, high = truth.model.parameters[name].transform.bounds
    if not 1 <= len(given) <= MOST_VALUES or not all(low <= x <= high and np.isfinite(x) for x in given):
        raise InputError(
            f"--values takes 1 to {MOST_VALUES} numbers, which for {name} lie between {low:g} and {high:g}."
        )
    return sorted(set(map(float, given)))


def _enlarged(origin: Origin, n: int) -> tuple[Origin, int]:
    """A real schedule is repeated to reach `n` people. Returns their number too."""
    if not origin.schedule:
        return origin, n
    table, size = origin.schedule.table, len(origin.schedule.participants)
    copies = [table.assign(participant=f"{copy}:" + table["participant"]) for copy in range(-(-n // size))]
    schedule = replace(origin.schedule, table=pd.concat(copies, ignore_index=True))
    return replace(origin, schedule=schedule), size * len(copies)


def _simulated(origin: Origin, at: int, value: float, n: int, seed: int) -> Trials:
    """Every value meets the same people and the same luck."""
    truth, rng = origin.first, np.random.default_rng(seed)
    parameters = truth.natural(truth.draw(rng, n))
    parameters[:, at] = value
    return origin.simulate(truth.model, [parameters[None]], [rng])[0]


def _shown(tables: Mapping[str, pd.DataFrame], name: str) -> str:
    """The task's scores, but for the numbered points of curves. Without any, the mean of each curve."""
    scores = tables["sweep_scores"].loc[lambda t: ~t["score"].astype(str).str.contains(ON_A_CURVE)]
    rows = scores if len(scores) else tables["sweep"].rename(columns={"curve": "score", "share": "mean"})
    wide = rows[rows["parameter"] == name].pivot_table("mean", "score", "value", sort=False)
    return text_table(wide.rename(columns="{:g}".format).rename_axis(f"{name} =").reset_index(), "{:z.2f}")
