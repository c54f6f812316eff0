"""One hypothesis: its answer, its data in a figure, and every route's findings."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial

import pandas as pd

from cogassay import apa
from cogassay.report import diagrams, figures
from cogassay.report.answers import answer
from cogassay.report.findings import IN_MODEL, WAY, shown, term_of, way_of
from cogassay.report.parts import HYPOTHESES, Answer, Part, Picture, Table
from cogassay.report.words import Labels, capital

MOST_PANELS, MOST_ROWS = 24, 48


@dataclass
class Examined:
    """What came of a hypothesis. At most one of `groups`, `pairs` and `paths` says how to draw its data."""

    findings: pd.DataFrame
    methods: list[str]
    notes: list[str] = field(default_factory=list)
    cautions: list[str] = field(default_factory=list)
    groups: pd.DataFrame | None = None  # the points of `figures.dots`
    centres: pd.DataFrame | None = None
    measure: str = ""
    pairs: pd.DataFrame | None = None  # the points of `figures.scatter`
    paths: Sequence[str] = ()  # a treatment, mediator and outcome
    estimated: bool = False  # whether any of the points are a model's estimates


def hypothesis(number: int, question: str, expected: str | None, examined: Examined, label: Labels) -> Part:
    stem, findings = f"hypothesis_{number}", examined.findings
    said = answer(f"{number}. {question}", expected, findings, label)
    scale = " Estimates from the model are on the unconstrained scale." * bool(
        (findings["analysis"] == IN_MODEL).any()
    )
    caption = f"Findings, with 95% intervals.{scale} The file has every contrast and column."
    return Part(
        HYPOTHESES,
        said.question,
        [
            *_data(stem, examined, label),
            *_effects(stem, findings, label),
            Table(stem, caption, findings, shown(findings, label)),
        ],
        examined.notes,
        [f"Hypothesis {number}: {caution}" for caution in examined.cautions],
        [f"Hypothesis {number}. {' '.join(examined.methods)}"],
        said,
    )


def postponed(number: int, question: str, why: str) -> Part:
    sentence = f"The study is still under way. {why.partition(' Choose from: ')[0]}"
    said = Answer(f"{number}. {question}", "Not tested yet", [sentence], found=False)
    return Part(HYPOTHESES, said.question, answer=said)


def _data(stem: str, examined: Examined, label: Labels) -> Iterator[Picture]:
    def labelled(table: pd.DataFrame, columns: Sequence[str]) -> pd.DataFrame:
        return table.assign(**{name: table[name].map(label).map(capital) for name in columns})

    drawn = (
        " Parameters are estimates from a fit that does not know the variables tested." * examined.estimated
    )
    if (points := examined.groups) is not None and points["panel"].nunique() <= MOST_PANELS:
        centres = None if examined.centres is None else labelled(examined.centres, ["panel"])
        marks = "means" if centres is None else "means, or for parameters the model's medians,"
        caption = f"Grey dots are participants; marks are {marks} with 95% intervals.{drawn}"
        measure = capital(label(examined.measure))
        yield Picture(stem, caption, partial(figures.dots, labelled(points, ["panel"]), centres, measure))
    if (pairs := examined.pairs) is not None and pairs.groupby(
        ["outcome", "predictor"]
    ).ngroups <= MOST_PANELS:
        caption = f"Each mark is a participant, and the line is their unadjusted regression.{drawn}"
        yield Picture(stem, caption, partial(figures.scatter, labelled(pairs, ["outcome", "predictor"])))
    if examined.paths:
        (_, rows), *_ = examined.findings.groupby(WAY, sort=False)
        names = ["a", "b", "c", "c'", "indirect"]
        texts = {
            name: f"{name} = {apa.number(row.estimate)}, {apa.p_value(row.p)}"
            for name, row in zip(names, rows.itertuples(), strict=True)
        }
        boxes = [capital(label(name)) for name in examined.paths]
        caption = "The paths of the first analysis below: c is the total effect, and c' the direct one."
        yield Picture(stem, caption, partial(diagrams.mediation, boxes, texts))


def _effects(stem: str, findings: pd.DataFrame, label: Labels) -> Iterator[Picture]:
    """Worth a figure where routes or populations can be set side by side."""
    rows = findings[(findings["role"] != "detail") & findings["effect"].isin(["d", "dz", "r", "β"])]
    rows = rows.dropna(subset="effect_lower")
    if rows.groupby(WAY).ngroups < 2 or rows.groupby(["outcome", "term"]).ngroups > MOST_ROWS:
        return
    outcomes, terms = (
        rows["outcome"].map(label).map(capital),
        [capital(term_of(row, label)) for row in rows.itertuples()],
    )
    by_term = len(set(terms)) < outcomes.nunique()  # whichever there are fewer of form the panels
    columns = {
        "label": outcomes if by_term else terms,
        "panel": terms if by_term else outcomes,
        "series": way_of(rows),
        "estimate": rows["effect_size"],
        "lower": rows["effect_lower"],
        "upper": rows["effect_upper"],
    }
    measure = " or ".join(rows["effect"].unique())
    caption = "Effect sizes with 95% intervals, by each route and population."
    yield Picture(f"{stem}_effects", caption, partial(figures.forest, pd.DataFrame(columns), measure))
