"""The figure style and generic plots. They need no pyplot, and change no Matplotlib setting."""

from cogassay.plotting.plots import agreement, curve, estimates, individuals, matrix
from cogassay.plotting.style import (
    FAINT,
    INK,
    SLANTED,
    finished,
    label_row,
    laid_out,
    look,
    panels,
    save_figure,
    shade,
)

__all__ = [
    "FAINT",
    "INK",
    "SLANTED",
    "agreement",
    "curve",
    "estimates",
    "finished",
    "individuals",
    "label_row",
    "laid_out",
    "look",
    "matrix",
    "panels",
    "save_figure",
    "shade",
]
