"""The report's plots of data and results. Panels, levels and series keep the order of their tables."""

import textwrap
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator
from scipy import special

from cogassay import plotting
from cogassay.plotting import FAINT, INK, SLANTED, finished, label_row, look, panels

ZERO: dict[str, Any] = {"color": FAINT, "linewidth": 0.7, "zorder": 0}
LONG_TAIL = 15  # times the median, beyond which the largest value would squash all the others
KEYS = ["panel", "x", "series"]


def dots(points: pd.DataFrame, centres: pd.DataFrame | None = None, measure: str = "") -> Figure:
    """Each person's `value` by `panel`, `x` and `series`, with means or else the `centres` given.

    With a `measure`, the panels share it as their axis, and each series is joined by a line.
    """
    names, places, series = (list(points[key].unique()) for key in KEYS)
    apart = not (points["x"] == points["series"]).all()
    values = points.groupby("panel")["value"]
    logged = (values.min() > 0) & (values.max() > LONG_TAIL * values.median()) & (not measure)
    summary = pd.concat([centres, _means(points, logged)]).drop_duplicates(KEYS)
    columns = min(len(names), 3 if len(names) in (5, 6, 9) else 4)
    figure, grid = panels(len(names), columns, 2.1, share_y=bool(measure))
    width = 0.7 / (len(series) if apart else 1)
    for axes, name in zip(grid, names, strict=True):
        for position, level in enumerate(series):
            aside = (position - (len(series) - 1) / 2) * width * apart
            own, mean = (t[(t["panel"] == name) & (t["series"] == level)] for t in (points, summary))
            if own.empty:
                continue
            plotting.individuals(axes, own["x"].map(places.index) + aside, own["value"], 0.7 * width)
            mean = mean.assign(at=mean["x"].map(places.index) + aside).sort_values("at")
            style = look(position) | {"markersize": 4, "linestyle": "-" if measure else "none"}
            label = level if apart and len(series) > 1 else None
            limits = mean["lower"], mean["upper"]
            plotting.estimates(axes, mean["at"], mean["estimate"], limits, label, **style)
        if logged[name]:
            axes.set_yscale("log")
            axes.yaxis.set(major_formatter="{x:g}", minor_locator=NullLocator())
        crowded = len(places) * max(map(len, places)) > min(45, 80 / columns)
        axes.set_xticks(range(len(places)), map(_short, places), **(SLANTED if crowded else {}))
        geometric = logged[name] and (centres is None or name not in set(centres["panel"]))
        axes.set(title=name + " (geometric means)" * bool(geometric), xlim=(-0.55, len(places) - 0.45))
        label_row(axes, measure)
    return finished(figure)


def scatter(points: pd.DataFrame) -> Figure:
    """A panel for each `outcome` and `predictor`, with `y` against `x` by `series`, and a straight line."""
    pairs, series = points.groupby(["outcome", "predictor"], sort=False), list(points["series"].unique())
    across = points["predictor"].nunique()
    figure, grid = panels(len(pairs), across if 2 < across < 5 else 4, 2.3 if len(pairs) < 3 else 1.5)
    for axes, ((outcome, predictor), own) in zip(grid, pairs, strict=True):
        for level, rows in own.groupby("series", sort=False):
            style = look(series.index(level)) | {"markersize": 2.8, "alpha": 0.7, "markeredgewidth": 0}
            plotting.estimates(axes, rows["x"], rows["y"], None, level if len(series) > 1 else None, **style)
        if own["x"].nunique() > 1:
            ends = np.array([own["x"].min(), own["x"].max()])
            axes.plot(
                ends, np.polynomial.Polynomial.fit(own["x"], own["y"], 1)(ends), color=INK, linewidth=0.9
            )
        axes.set(xlabel=predictor, ylabel=textwrap.fill(outcome, 18 if len(pairs) > 2 else 30))
    return finished(figure)


def forest(rows: pd.DataFrame, measure: str) -> Figure:
    """An `estimate` with `lower` and `upper` for each `label`, by `panel` and `series`."""
    labels, names, series = (list(rows[key].unique()) for key in ("label", "panel", "series"))
    height = 0.7 + len(labels) * max(0.2, 0.11 * len(series) + 0.08)
    figure, grid = panels(len(names), 2 if len(names) == 4 else 3, height, share_y=True)
    figure.set_figwidth(max(figure.get_figwidth(), 5.6))
    for axes, name in zip(grid, names, strict=True):
        axes.axvline(0, **ZERO)
        for level, own in rows[rows["panel"] == name].groupby("series", sort=False):
            position = series.index(level)
            y = own["label"].map(labels.index) + (position - (len(series) - 1) / 2) * 0.7 / len(series)
            label = level if len(series) > 1 else None
            plotting.estimates(axes, own["estimate"], y, None, label, **look(position))
            axes.hlines(y, own["lower"], own["upper"], color=look(position)["color"], linewidth=0.9)
        axes.set_yticks(
            range(len(labels)), [textwrap.fill(label, 48 if len(names) == 1 else 26) for label in labels]
        )
        axes.set(title=name, xlabel=measure, ylim=(len(labels) - 0.5, -0.5))
    return finished(figure)


def _means(points: pd.DataFrame, logged: pd.Series) -> pd.DataFrame:
    """With their intervals. In the panels that are `logged`, they are geometric."""
    values, on_log = points["value"].to_numpy(float, copy=True), logged[points["panel"]].to_numpy()
    values[on_log] = np.log(values[on_log])
    cells = points.assign(value=values).groupby(KEYS, sort=False)["value"]
    means = cells.agg(estimate="mean", se="sem", n="count").reset_index()
    reach = special.stdtrit(means["n"] - 1, 0.975) * means["se"]
    means = means.assign(lower=means["estimate"] - reach, upper=means["estimate"] + reach)
    back = logged[means["panel"]].to_numpy(), ["estimate", "lower", "upper"]
    means.loc[back] = np.exp(means.loc[back])
    return means


def _short(label: str) -> str:
    return label if len(label) <= 24 else label[:23] + "…"
