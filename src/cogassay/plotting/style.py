"""Figures that fit a journal's page, and can be read without telling red from green."""

import io
import os
import textwrap
import warnings
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.text import Text

# Okabe and Ito's colours. Markers differ too, for print in grey.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#7F6A00", "#555555")
MARKERS = "s^vDPX<>*"
INK, FAINT = "#1A1A1A", "#A6A6A6"
PAGE_WIDTH, PANEL_WIDTH, PANEL_HEIGHT = 7.1, 3.4, 2.0  # inches: two columns of a journal, and one
SMALL, NORMAL, LARGE = 7, 8, 9  # points
SLANTED: dict[str, Any] = {"rotation": 40, "ha": "right", "rotation_mode": "anchor"}  # for long tick labels


class Plot(Figure):
    """A figure that a notebook shows without pyplot."""

    def _repr_png_(self) -> bytes:
        self.savefig(image := io.BytesIO(), format="png", dpi=130)
        return image.getvalue()


def look(position: int) -> dict[str, Any]:
    """The colour and marker of one of several unordered series."""
    return {"color": COLOURS[position % len(COLOURS)], "marker": MARKERS[position % len(MARKERS)]}


def shade(position: int, count: int) -> dict[str, Any]:
    """The colour and marker of one of `count` ordered series, from light to dark."""
    return look(position) | {
        "color": matplotlib.colormaps["viridis"](0.85 * (1 - position / max(count - 1, 1)))
    }


def panels(
    count: int, columns: int = 4, height: float = PANEL_HEIGHT, share_y: bool = False
) -> tuple[Figure, list[Axes]]:
    """`count` empty panels, in rows of at most `columns`."""
    rows = -(-count // columns)
    columns = -(-count // rows)
    figure = Plot((min(PAGE_WIDTH, PANEL_WIDTH * columns), height * rows + 0.6), layout="constrained")
    grid = list(figure.subplots(rows, columns, squeeze=False, sharey=share_y).flat)
    for spare in grid[count:]:
        spare.remove()
    for axes in grid[:count]:
        axes.spines[["top", "right"]].set_visible(False)
        axes.spines[:].set(linewidth=0.6, in_layout=False)  # they are slow to measure, and within the labels
        axes.tick_params(labelsize=SMALL, length=2.5, width=0.6)
        for axis in (axes.xaxis, axes.yaxis):
            axis.get_offset_text().set_fontsize(SMALL)
    return figure, grid[:count]


def label_row(axes: Axes, label: str) -> None:
    """Panels that share a measure name it once, at the left."""
    if axes.get_subplotspec().is_first_col():  # type: ignore[union-attr]
        axes.set_ylabel(label)


def finished(figure: Figure, title: str = "", legend_title: str | None = None) -> Figure:
    """Add the title and one legend for all panels, and keep every label as plain text."""
    width, entries = figure.get_figwidth(), dict[str, Any]()
    for axes in figure.axes:
        fits = int(14 * width / axes.get_gridspec().ncols)  # type: ignore[union-attr]
        for label, most in [(axes.title, fits), (axes.xaxis.label, max(fits, 20)), (axes.yaxis.label, 30)]:
            lines = (textwrap.fill(line, most) for line in label.get_text().split("\n"))
            label.set(text="\n".join(lines), size=NORMAL)
        axes.set_title(axes.get_title(), size=NORMAL, y=1)  # left to find its place, it measures every tick
        entries |= {str(line.get_label()): line for line in axes.lines if line.get_gid()}
    if entries:
        across = max(1, int(17 * width) // (max(map(len, entries)) + 8))
        legend = figure.legend(
            entries.values(),
            [" "] * len(entries),  # Matplotlib would drop a label that starts with an underscore
            loc="outside lower center",
            ncols=min(across, len(entries)),
            frameon=False,
            fontsize=SMALL,
            title=legend_title,
            title_fontsize=SMALL,
        )
        for text, name in zip(legend.get_texts(), entries, strict=True):
            text.set_text(name)
    if title:
        figure.suptitle(textwrap.fill(title, int(14 * width)), size=LARGE)
    for text in figure.findobj(Text):
        text.set(parse_math=False, usetex=False)
    return figure


def laid_out(figure: Figure) -> Figure:
    """Fix the panels' places. Otherwise each saving works them out again, and draws the figure twice."""
    for axis in (axis for axes in figure.axes for axis in (axes.xaxis, axes.yaxis)):
        if not axis.get_label_text():
            axis.set_label_coords(0, 0)  # or every tick is measured again, to place an empty label
    if engine := figure.get_layout_engine():
        engine.execute(figure)
    figure.set_layout_engine(None)
    return figure


def save_figure(figure: Figure, path: str | os.PathLike[str] | io.StringIO) -> None:
    """Write a PDF or SVG whose text can be edited, or a PNG. The same figure gives the same bytes."""
    kind = "svg" if isinstance(path, io.StringIO) else Path(path).suffix[1:]
    undated = {"pdf": {"CreationDate": None}, "svg": {"Date": None}}.get(kind)
    editable: Any = {"pdf.fonttype": 42, "svg.fonttype": "none", "svg.hashsalt": "cogassay"}
    with matplotlib.rc_context(editable), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # the figure shows the gap itself
        figure.savefig(path, format=kind or None, dpi=300, metadata=undated)
