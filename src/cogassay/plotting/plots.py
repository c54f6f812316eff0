"""Generic plots, each drawn on one panel. A `label` puts a series in the figure's legend."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullLocator
from numpy.typing import ArrayLike

from cogassay.plotting.style import COLOURS, FAINT, INK, SLANTED, SMALL

MOST_DOTS = 3000  # more would hide one another, and swell the file
Limits = tuple[ArrayLike, ArrayLike] | None


def curve(
    axes: Axes, x: ArrayLike, y: ArrayLike, band: Limits = None, label: str | None = None, **style: Any
) -> None:
    """A line, with a band around it."""
    style = {"linewidth": 1.1, "markersize": 2.5} | style
    (line,) = axes.plot(x, y, label=label, gid=label and "series", **style)
    if band is not None:
        axes.fill_between(x, *band, color=line.get_color(), alpha=0.18, linewidth=0)
    if not np.mod(np.asarray(x), 1).any():
        axes.xaxis.set_major_locator(MaxNLocator(8 if np.size(x) <= 8 else 5, integer=True, min_n_ticks=1))


def estimates(
    axes: Axes, x: ArrayLike, y: ArrayLike, limits: Limits = None, label: str | None = None, **style: Any
) -> None:
    """Points, with bars for their intervals."""
    style = {"color": INK, "marker": "o", "markersize": 3, "linestyle": "none", "zorder": 3} | style
    curve(axes, x, y, None, label, **style)
    if limits is not None:
        axes.vlines(x, *limits, color=style["color"], linewidth=0.8, zorder=3)


def individuals(axes: Axes, x: ArrayLike, y: ArrayLike, width: float = 0.4) -> None:
    """Faint dots, spread sideways over `width` so that equal ones can be seen."""
    x, y = _thinned(x, y)
    spread = (np.arange(len(x)) * (np.sqrt(5) - 1) / 2 % 1 - 0.5) * width
    axes.scatter(
        x + spread,
        y,
        s=3 if len(x) > 200 else 6,
        color=FAINT,
        alpha=0.6 if len(x) < 500 else 0.25,
        linewidths=0,
        zorder=1,
    )


def agreement(axes: Axes, x: ArrayLike, y: ArrayLike, log: bool = False) -> None:
    """Two measures of one thing, on equal axes with the line of equality."""
    x, y = _thinned(x, y)
    axes.scatter(x, y, s=5, color=COLOURS[0], alpha=0.5 if len(x) < 500 else 0.25, linewidths=0)
    ends = np.array([min(x.min(), y.min()), max(x.max(), y.max())])
    axes.plot(ends, ends, color=INK, linewidth=0.6)
    if log and ends[1] > 10 * ends[0] > 0:
        axes.set(xscale="log", yscale="log")
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_locator(LogLocator(subs=(1, 3) if ends[1] < 300 * ends[0] else (1,)))
            axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
            axis.set_minor_locator(NullLocator())
    axes.set_box_aspect(1)


def matrix(axes: Axes, table: pd.DataFrame, signed: bool = False) -> None:
    """Numbers on a shaded grid: shares from 0 to 1, or `signed` ones from -1."""
    values = table.to_numpy(float)
    axes.pcolormesh(values, cmap="PuOr" if signed else "Blues", vmin=-signed, vmax=1, edgecolors="white")
    for (row, column), value in np.ndenumerate(values):
        if not np.isnan(value):
            colour = "white" if abs(value) > 0.6 else INK
            axes.text(
                column + 0.5, row + 0.5, f"{value:z.2f}", color=colour, size=SMALL, ha="center", va="center"
            )
    axes.set_xticks(_centres(table.columns), table.columns, **SLANTED)
    axes.set_yticks(_centres(table.index), table.index)
    axes.invert_yaxis()
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)


def _centres(labels: Sequence[Any]) -> np.ndarray:
    return np.arange(len(labels)) + 0.5


def _thinned(x: ArrayLike, y: ArrayLike) -> np.ndarray:
    pairs = np.array([x, y], dtype=float)
    return pairs[:, np.random.default_rng(0).permutation(pairs.shape[1])[:MOST_DOTS]]
