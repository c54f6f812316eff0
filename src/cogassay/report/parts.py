"""What a report is made of."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

import pandas as pd
from matplotlib.figure import Figure

PARTICIPANTS, BEHAVIOUR, COMPARISON, CHECKS, PARAMETERS, HYPOTHESES = SECTIONS = (
    "Participants and exclusions",
    "Behaviour",
    "Model comparison",
    "Fit against data",
    "Parameters",
    "Hypotheses",
)


class Table(NamedTuple):
    """`frame` goes into a CSV file in full. `shown`, if there is one, goes on the page."""

    name: str
    caption: str
    frame: pd.DataFrame
    shown: pd.DataFrame | None = None


class Picture(NamedTuple):
    name: str
    caption: str
    draw: partial[Figure]  # of plain data, so that an unchanged figure need not be drawn again


class Answer(NamedTuple):
    question: str
    verdict: str
    sentences: Sequence[str]
    found: bool  # whether the verdict is a positive one
    expected: str | None = None


Block = str | Table | Picture


@dataclass
class Part:
    """One piece of a section, with what it adds to the report's opening and to its methods."""

    section: str
    heading: str
    blocks: list[Block] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    cautions: list[str] = field(default_factory=list)  # what undermines the answers
    methods: list[str] = field(default_factory=list)
    answer: Answer | None = None
