"""Commands for clinical questions beyond `fit`."""

from typing import Annotated

import typer

from cogassay.cli.fitting_options import fitting_options, on_trials
from cogassay.cli.options import Keywords, ModelName, OutFolder, Participants, TaskName, option, with_options
from cogassay.cli.running import analyse
from cogassay.cli.table_options import Files, reading_options

Covariates = Annotated[
    list[str] | None, option("--covariate", "COLUMN", "A column to adjust for. Repeatable.")
]
Session = Annotated[
    str | None, option("--session", "SESSION", "Whose parameters, if there are several sessions.")
]
Imputations = Annotated[
    int, option("--imputations", "N", "How many posterior draws are analysed.", default=True)
]


@with_options(fitting=fitting_options, reading=reading_options)
def reliability(
    task: TaskName,
    files: Files,
    out: OutFolder,
    reading: Keywords,
    fitting: Keywords,
    model: Annotated[
        str | None, option("--model", "NAME", "Without one, only the summaries are assessed.")
    ] = None,
    split_half: Annotated[bool, typer.Option(help="Also compare the halves of each session.")] = True,
) -> None:
    """Estimate the test-retest and split-half reliability of parameters and model-free summaries."""
    analyse("reliability", **locals())


@on_trials
def mediate(
    task: TaskName,
    files: Files,
    model: ModelName,
    treatment: Annotated[str, option("--treatment", "COLUMN", "The arm, or a quantity such as a dose.")],
    mediator: Annotated[
        str, option("--mediator", "PARAMETER", "A parameter, or a change such as change_lapse.")
    ],
    outcome: Annotated[str, option("--outcome", "COLUMN", "The outcome, such as a symptom score.")],
    out: OutFolder,
    reading: Keywords,
    fitting: Keywords,
    changing: Keywords,
    participants: Participants = None,
    covariates: Covariates = None,
    session: Session = None,
    imputations: Imputations = 50,
) -> None:
    """Test whether a treatment works through a parameter, with its uncertainty carried through."""
    analyse("mediate", **locals())


@on_trials
def regress(
    task: TaskName,
    files: Files,
    model: ModelName,
    formula: Annotated[str, option("--formula", "TEXT", 'As in "phq9 ~ loss_aversion + age".')],
    out: OutFolder,
    reading: Keywords,
    fitting: Keywords,
    changing: Keywords,
    participants: Participants = None,
    session: Session = None,
    imputations: Imputations = 50,
) -> None:
    """Predict an outcome from parameters, with their uncertainty carried through."""
    analyse("regress", **locals())


@on_trials
def two_step(
    task: TaskName,
    files: Files,
    model: ModelName,
    variable: Annotated[str, option("--variable", "COLUMN", "The groups or the symptom score to test.")],
    out: OutFolder,
    reading: Keywords,
    fitting: Keywords,
    changing: Keywords,
    participants: Participants = None,
    group_priors: Annotated[
        str, option("--group-priors", "each|one", "A prior for each group (default), or one.")
    ] = "each",
    covariates: Covariates = None,
    scale: Annotated[
        str, option("--scale", "natural|unconstrained", "The scale on which estimates are tested.")
    ] = "natural",
) -> None:
    """Replicate the published two-step route: fit, then test the estimates. To compare groups, use fit."""
    analyse("two_step", **locals())


COMMANDS = (reliability, mediate, regress, two_step)
