"""Commands that fit and score models."""

import sys
from pathlib import Path
from typing import Annotated

import typer

import cogassay
from cogassay.cli.fitting_options import FITTING, on_trials
from cogassay.cli.options import (
    GROUPS,
    Keywords,
    ModelName,
    ModelNames,
    OutFolder,
    Participants,
    TaskName,
    option,
    with_options,
)
from cogassay.cli.running import analyse
from cogassay.cli.table_options import Files, reading_options


@on_trials
def fit(
    task: TaskName,
    files: Files,
    out: OutFolder,
    reading: Keywords,
    fitting: Keywords,
    changing: Keywords,
    models: ModelNames = None,
    report: Annotated[bool, typer.Option(help="Write report.html and its figures too.")] = True,
    averaging: Annotated[
        str, option("--averaging", "default|published", "How to average over models.", FITTING)
    ] = "default",
    participants: Participants = None,
    formula: Annotated[
        str | None,
        option("--formula", "TEXT", 'What sets the population mean, as in "~ group + iq".', GROUPS),
    ] = None,
    formula_for: Annotated[
        list[str] | None,
        option("--formula-for", "PARAMETER", "Apply the formula to these only. Repeatable.", GROUPS),
    ] = None,
    fdr_over: Annotated[
        list[str] | None,
        option("--fdr-over", "PARAMETER", "The family for FDR; by default all. Repeatable.", GROUPS),
    ] = None,
) -> None:
    """Fit models hierarchically, compare them, and estimate each participant's parameters."""
    analyse("fit", **locals())


@with_options(reading=reading_options)
def score(
    task: TaskName,
    files: Files,
    model: ModelName,
    parameters: Annotated[
        Path, option("--parameters", "FILE", "A row a participant, with natural-scale parameters.")
    ],
    reading: Keywords,
) -> None:
    """Print each participant's log-likelihood under given parameters, as CSV."""
    from cogassay.tables import write_table

    trials = cogassay.read(task, files, **reading)
    cogassay.cache_compilation()
    write_table(cogassay.score(trials, model, parameters), sys.stdout)
    if unit := trials.settings.get("unit"):
        print(f"Amounts are in units of {unit:g}.", file=sys.stderr)


COMMANDS = (fit, score)
