"""The result of a check: tables, figures and a summary, which save to a folder all at once."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial

from matplotlib.figure import Figure

from cogassay.errors import unknown
from cogassay.inference.analyses.analysis import Analysis
from cogassay.plotting import laid_out, save_figure
from cogassay.tables.writing import Content

FIGURE_FORMATS = ("pdf", "png")


@dataclass(frozen=True, eq=False, repr=False)
class Check(Analysis):
    """Each table is also an attribute. A figure is drawn only when it is asked for."""

    figures: Mapping[str, Callable[[], Figure]]

    def figure(self, name: str | None = None) -> Figure:
        """One of `figures`; by default, the first."""
        if name is not None and name not in self.figures:
            raise unknown("figure", name, self.figures)
        return self.figures[name or next(iter(self.figures))]()

    def files(self) -> dict[str, Content]:
        files: dict[str, Content] = {f"{name}.csv": table for name, table in self.tables.items()}
        for name, draw in self.figures.items():
            figure, stem = laid_out(draw()), re.sub(r"[^\w-]", "_", name)[:100]
            while any(f"{stem}.png".casefold() == taken.casefold() for taken in files):
                stem += "_"
            files |= {f"{stem}.{kind}": partial(save_figure, figure) for kind in FIGURE_FORMATS}
        return files
