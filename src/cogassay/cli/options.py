"""Arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated, Any

import typer

GROUPS, CHANGE, FITTING = "Groups and symptoms", "Change between sessions", "Fitting"


def option(flag: str, form: str, about: str, panel: str | None = None) -> Any:
    return typer.Option(flag, metavar=form, help=about, rich_help_panel=panel, show_default=False)


TaskName = Annotated[
    str,
    typer.Argument(
        metavar="TASK", help="A built-in task (see `cogassay models`), or FILE.py:NAME.", show_default=False
    ),
]
ModelName = Annotated[
    str,
    typer.Option("--model", metavar="NAME", help="A model of the task, or FILE.py:NAME.", show_default=False),
]
ModelNames = Annotated[
    list[str] | None,
    typer.Option(
        "--model",
        metavar="NAME",
        help="A model of the task, or FILE.py:NAME. Repeatable.",
        show_default="all",
    ),
]
Seed = Annotated[int, typer.Option(min=0, help="The same seed gives the same results.")]
OutFolder = Annotated[
    Path, typer.Option("--out", metavar="DIR", help="The folder for the results.", show_default=False)
]
Participants = Annotated[
    Path | None, option("--participants", "FILE", "A table of covariates, a row a participant.", GROUPS)
]
Method = Annotated[
    str, option("--method", "em|laplace|mcmc", "em by default; laplace is the published EM.", FITTING)
]
Priors = Annotated[str, option("--priors", "default|hbayesdm", "The set of priors.", FITTING)]
Correlated = Annotated[
    bool, option("--correlated", "", "Estimate correlations between all parameters.", FITTING)
]
Change = Annotated[
    list[str] | None,
    option(
        "--change",
        "PARAMETER",
        "What changes. +one,-other couples two; `each` and 'one or other' compare models. Repeatable.",
        CHANGE,
    ),
]
ChangeForm = Annotated[
    str, option("--change-form", "default|published", "published holds all other parameters fixed.", CHANGE)
]
Baseline = Annotated[
    str | None, option("--baseline", "SESSION", "The first session, if they are not numbered.", CHANGE)
]
