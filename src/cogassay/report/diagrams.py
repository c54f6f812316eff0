"""Boxes and arrows: the flow of participants, and a mediation's paths."""

import textwrap
from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from cogassay.plotting import INK, finished, panels
from cogassay.plotting.style import NORMAL, PAGE_WIDTH, SMALL
from cogassay.report.words import capital

BOX: dict[str, Any] = {"boxstyle": "square,pad=0.5", "facecolor": "white", "edgecolor": INK, "linewidth": 0.7}
LOST = {"excluded": "Excluded", "left": "Left", "missed": "Missed this stage", "ongoing": "Still taking part"}
LINE = 0.135  # inches
Point = tuple[float, float]


def consort(flow: pd.DataFrame) -> Figure:
    """From the counts of `stats.consort`. Those who leave the flow stand beside the arrow that they miss."""
    arms = list(flow.loc[flow["stage"] == "allocation", "arm"])
    column, stages = PAGE_WIDTH / max(len(arms), 1), list(flow.groupby("stage", sort=False))
    across = {arm: (position + 0.27) * column for position, arm in enumerate(arms)}
    middle, wrap = sum(across.values()) / len(arms) if arms else 2.0, int(column * 11)
    boxes, arrows, asides = list[tuple[Point, str]](), list[tuple[Point, Point]](), list[tuple[Point, str]]()

    def step(top: float, places: Mapping[str, float], rows: pd.DataFrame, texts: Mapping[str, str]) -> float:
        lost = {arm: _lost(rows[rows["arm"] == arm], wrap) for arm in places}
        bottom = top + 0.62 + LINE * max(text.count("\n") + 1 for text in lost.values())
        for arm, x in places.items():
            arrows.append(((x, top), (x, bottom - 0.2)))
            boxes.append(((x, bottom), texts[arm]))
            asides.extend([((x + 0.12, (top + bottom) / 2), lost[arm])] * bool(lost[arm]))
        return bottom

    (_, enrolment), *later = stages
    boxes.append(((middle, 0.25), f"Assessed\nn = {enrolment['n'].iloc[0]}"))
    included = flow.loc[flow["stage"] == "allocation", "n"].sum()
    y = step(
        0.25,
        {"all": middle},
        enrolment,
        {"all": f"{'Randomised' if len(arms) > 1 else 'Enrolled'}\nn = {included}"},
    )
    for stage, rows in later:
        counts = rows[~rows["status"].isin(list(LOST))].set_index("arm")["n"]
        if stage != "allocation":
            y = step(
                y, across, rows, {a: f"{capital(textwrap.shorten(stage, 30))}\nn = {counts[a]}" for a in arms}
            )
        elif len(arms) > 1:
            arrows.extend(((middle, y), (x, y + 0.55)) for x in across.values())
            y += 0.75
            boxes.extend(((x, y), f"{capital(arm[:30])}\nn = {counts[arm]}") for arm, x in across.items())
    figure, axes = _canvas(PAGE_WIDTH, y + 0.3, boxes, arrows)
    for place, text in asides:
        axes.text(*place, text, size=SMALL, va="center")
    return finished(figure)


def mediation(variables: Sequence[str], paths: Mapping[str, str]) -> Figure:
    """`variables` are the treatment, mediator and outcome. `paths` labels a, b, c, c' and indirect."""
    places = [(0.85, 1.75), (3.0, 0.35), (5.15, 1.75)]
    names = (textwrap.fill(textwrap.shorten(name, 60), 20) for name in variables)
    arrows = [((0.85, 1.75), (2.45, 0.68)), ((3.0, 0.35), (4.75, 1.45)), ((0.85, 1.75), (4.4, 1.75))]
    figure, axes = _canvas(6.0, 2.5, list(zip(places, names, strict=True)), arrows)
    for x, y, side, text in [
        (1.7, 0.95, "right", paths["a"]),
        (4.25, 0.95, "left", paths["b"]),
        (3.0, 1.55, "center", paths["c'"]),
        (3.0, 1.95, "center", paths["c"]),
        (3.0, 2.33, "center", paths["indirect"]),
    ]:
        axes.text(x, y, text, size=SMALL, ha=side, va="center")
    return finished(figure)


def _lost(rows: pd.DataFrame, width: int) -> str:
    lines = []
    for status, own in rows[rows["status"].isin(list(LOST))].groupby("status", sort=False):
        lines.append(f"{LOST[status]}: {own['n'].sum()}")
        told = own[~own["reason"].isin(["", "not recorded"])]
        reasons = zip(told["reason"], told["n"], strict=True)
        lines += [textwrap.fill(f"– {textwrap.shorten(reason, 90)}: {n}", width) for reason, n in reasons]
    return "\n".join(lines)


def _canvas(
    width: float, height: float, boxes: Sequence[tuple[Point, str]], arrows: Sequence[tuple[Point, Point]]
) -> tuple[Figure, Axes]:
    """A panel measured in inches from its top left. Boxes hide the starts of their arrows."""
    figure, (axes,) = panels(1)
    figure.set_size_inches(width, height)
    axes.set(xlim=(0, width), ylim=(height, 0))
    axes.set_axis_off()
    for start, end in arrows:
        style = {"arrowstyle": "-|>", "color": INK, "linewidth": 0.7, "mutation_scale": 8, "shrinkB": 0}
        axes.annotate("", end, start, arrowprops=style, zorder=1)
    for place, text in boxes:
        axes.text(*place, text, size=NORMAL, ha="center", va="center", bbox=BOX)
    return figure, axes
