"""The figures of recovery, predictive checks, sweeps and power, each drawn from the result's tables."""

from collections.abc import Collection, Mapping
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from cogassay import plotting
from cogassay.plotting import FAINT, INK, SLANTED, finished, label_row, look, panels

Tables = Mapping[str, pd.DataFrame]
SHARES = (-0.03, 1.03)
GUIDE: dict[str, Any] = {"color": FAINT, "linewidth": 0.7, "linestyle": ":", "zorder": 0}


def recovery(tables: Tables, model: str, positive: Collection[str]) -> Figure:
    """`positive` parameters get logarithmic axes."""
    estimates, summary = (_where(tables[name], model=model) for name in ("estimates", "recovery"))
    figure, grid = panels(len(summary), 3, height=2.3)
    for axes, row in zip(grid, summary.itertuples(), strict=True):
        own = _where(estimates, parameter=row.parameter)
        plotting.agreement(axes, own["true"], own["estimate"], row.parameter in positive)
        axes.set(
            title=f"{row.parameter}\nr = {row.correlation:z.2f}, {row.verdict}",
            xlabel="True",
            ylabel="Estimated",
        )
    return finished(figure, f"Recovery of {model} in simulated studies")


def tradeoffs(table: pd.DataFrame, model: str) -> Figure:
    own = _where(table, model=model)
    square = own.pivot_table("error_correlation", "other", "parameter", sort=False, dropna=False)
    figure, (axes,) = panels(1, height=1.4 + 0.33 * len(square))
    figure.set_figwidth(max(3.4, 1.7 + 0.5 * len(square)))
    plotting.matrix(axes, square, signed=True)
    return finished(figure, f"Correlations between the errors of estimates, in simulated studies of {model}")


def confusion(tables: Tables) -> Figure:
    figure, grid = panels(
        2, 2 if len(tables["confusion"]) < 7 else 1, height=1.7 + 0.25 * len(tables["confusion"])
    )
    figure.set_figwidth(max(figure.get_figwidth(), 5.5))
    made, best = "Model that made the data", "Model with the best iBIC"
    for axes, name, rows, columns in zip(
        grid, ("confusion", "inversion"), (made, best), (best, made), strict=True
    ):
        plotting.matrix(axes, tables[name].iloc[:, 1:].set_axis(tables[name].iloc[:, 0]))
        axes.set(title=name.capitalize(), ylabel=rows, xlabel=columns)
    return finished(figure, "Model recovery in simulated studies (rows sum to 1)")


def signature(tables: Tables, session: str, measure: str) -> Figure:
    """The data and everybody's points, against free-running simulations or else one-step predictions."""
    table = _where(tables["signature"], session=session)
    free = "simulated" in table
    figure, cells = _curve_panels(table, measure)
    for axes, rows, x in cells:
        first = rows.iloc[0]
        own = _where(tables["behaviour"], session=session, group=first["group"], curve=first["curve"])
        gap = np.ptp(list(x.values())) / max(len(x) - 1, 1) or 1
        plotting.individuals(axes, own["level"].map(x), own["share"], 0.5 * gap)
        data = rows.drop_duplicates("level")
        reach = 1.96 * data["observed_se"]
        limits = data["observed"] - reach, data["observed"] + reach
        plotting.estimates(
            axes, data["level"].map(x), data["observed"], limits, "data, 95% interval", markersize=2.5
        )
        _models(axes, rows, x, "simulated" if free else "one_step")
    source = "free-running simulations (95% range)" if free else "one-step predictions"
    return finished(figure, f"The data against {source}{_of_session(tables, session)}")


def choices_predicted(tables: Tables, session: str) -> Figure:
    figure, cells = _curve_panels(_where(tables["signature"], session=session), "Fraction predicted")
    for axes, rows, x in cells:
        axes.axhline(tables["prediction"]["chance"].iloc[0], **GUIDE)
        _models(axes, rows, x, "fraction_predicted")
    return finished(
        figure,
        f"Choices predicted one step ahead, on each curve's trials{_of_session(tables, session)} "
        "(dotted: chance)",
    )


def one_step(tables: Tables, session: str) -> Figure:
    people, cells = (_where(tables[name], session=session) for name in ("one_step", "prediction"))
    models, groups = list(cells["model"].unique()), cells["group"].unique()
    figure, grid = panels(len(groups), height=2.6, share_y=True)
    for axes, group in zip(grid, groups, strict=True):
        own = _where(people, group=group)
        plotting.individuals(axes, own["model"].map(models.index), own["predictive_probability"])
        for position, mean in enumerate(_where(cells, group=group)["predictive_probability"]):
            plotting.estimates(axes, [position], [mean], markersize=5, **look(position))
        axes.axhline(cells["chance"].iloc[0], **GUIDE)
        axes.set_xticks(range(len(models)), models, **SLANTED)
        axes.set(title=group if len(groups) > 1 else "", xlim=(-0.6, len(models) - 0.4))
        label_row(axes, "Predictive probability")
    return finished(figure, f"One step ahead{_of_session(tables, session)} (dotted: chance)")


def sweep(table: pd.DataFrame, parameter: str, measure: str) -> Figure:
    own = _where(table, parameter=parameter)
    values = list(own["value"].unique())
    figure, cells = _curve_panels(own, measure)
    for axes, rows, x in cells:
        for value, line in rows.groupby("value"):
            band = line["share"] - 1.96 * line["se"], line["share"] + 1.96 * line["se"]
            at, count = values.index(value), len(values)
            _series(
                axes, line, x, "share", band, f"{value:g}", plotting.shade(at, count), 0.5 * at / count - 0.2
            )
    return finished(figure, f"Simulated behaviour as {parameter} changes", parameter)


def power(table: pd.DataFrame, subject: str, symbol: str, alpha: float, aim: float) -> Figure:
    cells = table.groupby(["effect", "analysis"])
    analyses, sizes = table["analysis"].nunique(), table["n"].unique()
    figure, grid = panels(len(cells), analyses if analyses > 1 else 3, height=2.4)
    for axes, ((effect, analysis), rows) in zip(grid, cells, strict=True):
        lengths = rows.groupby("trials")
        for position, (trials, line) in enumerate(lengths):
            x = line["n"] + (position - (len(lengths) - 1) / 2) * 0.015 * (np.ptp(sizes) or sizes[0])
            limits = line["lower"], line["upper"]
            plotting.estimates(
                axes, x, line["power"], limits, f"{trials} trials", linestyle="-", **look(position)
            )
        naive = {"color": INK, "linestyle": "--", "linewidth": 0.8, "marker": "_", "markersize": 6}
        plotting.curve(axes, line["n"], line["naive_power"], None, "without measurement error", **naive)
        axes.axhline(aim if effect else alpha, **GUIDE)
        if len(sizes) < 7:
            axes.set_xticks(sizes)
        axes.set(
            title=(f"{symbol} = {effect:g}" if effect else "No effect")
            + f", {analysis}" * (analysis != "default" or analyses > 1),
            xlabel="Participants in all",
            ylabel="Power" if effect else "False-positive rate",
            ylim=(
                0,
                1.02 if effect else max(4 * alpha, 1.05 * _where(table, effect=0)["upper"].fillna(0).max()),
            ),
        )
    return finished(figure, f"Simulated studies of {subject}, with 95% Monte Carlo intervals")


def _where(table: pd.DataFrame, **values: object) -> pd.DataFrame:
    return table[np.logical_and.reduce([table[name] == value for name, value in values.items()])]


def _of_session(tables: Tables, session: str) -> str:
    return f", session {session}" * (tables["prediction"]["session"].nunique() > 1)


def _curve_panels(table: pd.DataFrame, measure: str) -> tuple[Figure, list[tuple[Axes, pd.DataFrame, dict]]]:
    """A panel for each group and curve, with its rows and each level's place on the axis."""
    table = table if "group" in table else table.assign(group="")
    groups, names = table["group"].unique(), table["curve"].unique()
    in_rows = len(groups) > 1 and len(names) > 1
    figure, grid = panels(len(groups) * len(names), len(names) if in_rows else 5, share_y=True)
    cells = []
    for axes, (group, name) in zip(grid, product(groups, names), strict=True):
        whole = _where(table, curve=name)
        levels = whole["level"].unique()
        title = name if in_rows or len(groups) == 1 else f"{group}\n{name}"
        axes.set(title=title, xlabel=whole["along"].iloc[0], ylim=SHARES)
        label_row(axes, f"{group}\n{measure}" if in_rows else measure)
        if len(rows := _where(whole, group=group)):
            words = isinstance(levels[0], str)
            cells.append(
                (axes, rows, dict(zip(levels, range(len(levels)) if words else levels, strict=True)))
            )
    return figure, cells


def _models(axes: Axes, rows: pd.DataFrame, x: dict, column: str) -> None:
    models = rows.groupby("model", sort=False)
    for position, (model, line) in enumerate(models):
        band = (line[f"{column}_lower"], line[f"{column}_upper"]) if f"{column}_lower" in line else None
        _series(axes, line, x, column, band, model, look(position), (position + 1) * 0.4 / (len(models) + 1))


def _series(
    axes: Axes,
    line: pd.DataFrame,
    x: dict,
    column: str,
    band: tuple | None,
    label: str,
    style: dict,
    aside: float = 0,
) -> None:
    """A line over numbered levels; over named ones, points that stand `aside`."""
    place = line["level"].map(x).astype(float).sort_values()
    y, band = line.loc[place.index, column], band and tuple(limit[place.index] for limit in band)
    if isinstance(next(iter(x)), str):
        plotting.estimates(axes, place + aside, y, band, label, **style)
        axes.set_xlim(-0.5, len(x) - 0.4)
        axes.set_xticks(list(x.values()), list(x), **(SLANTED if len(axes.figure.axes) > 4 else {}))
    else:
        plotting.curve(axes, place, y, band, label, **style)
