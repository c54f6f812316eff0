"""A report: its page, tables and figures, which save to a folder all at once."""

import base64
import io
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import jinja2
import pandas as pd
from matplotlib.figure import Figure

from cogassay.errors import unknown
from cogassay.inference.analyses.analysis import prose
from cogassay.inference.result import Fit, versions
from cogassay.plotting import laid_out, save_figure
from cogassay.report.parts import SECTIONS, Answer, Part, Picture, Table
from cogassay.tables.writing import Content, write_listed

FORMAT = 1
PAGE, MANIFEST = "report.html", "report.json"
Painter = Callable[[Picture], str]

_templates = jinja2.Environment(
    loader=jinja2.PackageLoader("cogassay.report", "."),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_templates.tests |= {"table": lambda block: isinstance(block, Table)}


def as_svg(picture: Picture) -> str:
    save_figure(laid_out(picture.draw()), svg := io.StringIO())
    return svg.getvalue()


@dataclass(frozen=True, eq=False, repr=False)
class Report:
    """`tables` holds every table by name, `figure(name)` draws a figure, and `fits` has each task's fit."""

    title: str
    parts: Sequence[Part]
    about: str = ""
    simulated: bool = False
    fits: Mapping[str, Fit] = field(default_factory=dict)

    @property
    def answers(self) -> list[Answer]:
        return [part.answer for part in self._ordered() if part.answer]

    @property
    def cautions(self) -> list[str]:
        return list(dict.fromkeys(caution for part in self._ordered() for caution in part.cautions))

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        return {table.name: table.frame for table in self._blocks(Table)}

    @property
    def figures(self) -> list[str]:
        return [picture.name for picture in self._blocks(Picture)]

    def figure(self, name: str) -> Figure:
        if name not in self.figures:
            raise unknown("figure", name, self.figures)
        return next(picture for picture in self._blocks(Picture) if picture.name == name).draw()

    def files(self, paint: Painter = as_svg) -> dict[str, Content]:
        drawn = {picture.name: paint(picture) for picture in self._blocks(Picture)}
        parts = self._ordered()
        page = _templates.get_template("page.html").render(
            report=self,
            parts=parts,
            # An image can run no script, whatever text it holds.
            images={name: base64.b64encode(svg.encode()).decode() for name, svg in drawn.items()},
            versions=versions(),
        )
        files: dict[str, Content] = {f"tables/{name}.csv": t for name, t in self.tables.items()}
        return files | {f"figures/{name}.svg": svg for name, svg in drawn.items()} | {PAGE: page}

    def save(
        self, folder: str | os.PathLike[str], paint: Painter = as_svg, beside: Mapping[str, Content] = {}
    ) -> None:
        """Write everything or nothing. Files of an earlier report in the folder are replaced or removed."""
        write_listed(folder, {**self.files(paint), **beside}, MANIFEST, {"format": FORMAT, **versions()})

    def __repr__(self) -> str:
        heading = self.title + " (simulated data)" * self.simulated
        answers = (f"{a.question}\n{prose(' '.join([f'{a.verdict}.', *a.sentences]))}" for a in self.answers)
        return "\n\n".join([heading, *answers, *(prose(f"Caution: {text}") for text in self.cautions)])

    def _ordered(self) -> list[Part]:
        return sorted(self.parts, key=lambda part: SECTIONS.index(part.section))

    def _blocks(self, kind: type) -> Iterator[Any]:
        return (block for part in self._ordered() for block in part.blocks if isinstance(block, kind))
