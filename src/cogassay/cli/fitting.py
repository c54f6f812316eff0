"""Commands that fit and score models."""

import sys
from pathlib import Path
from typing import Annotated, Any

import typer

import cogassay
from cogassay.cli import table_options as reading
from cogassay.cli.options import (
    FITTING,
    GROUPS,
    Baseline,
    Change,
    ChangeForm,
    Correlated,
    Method,
    ModelName,
    ModelNames,
    OutFolder,
    Participants,
    Priors,
    Seed,
    TaskName,
    option,
)
from cogassay.cli.running import analyse
from cogassay.errors import InputError


def fit(
    task: TaskName,
    files: reading.Files,
    out: OutFolder,
    models: ModelNames = None,
    seed: Seed = 1,
    column: reading.Columns = None,
    code: reading.Codes = None,
    constant: reading.Constants = None,
    where: reading.Where = None,
    setting: reading.Set = None,
    file_column: reading.FileColumn = None,
    method: Method = "em",
    priors: Priors = "default",
    prior: Annotated[
        list[str] | None,
        option(
            "--prior", "NAME:PART=VALUE", "One prior, as in lapse:centre=0.05,scale=1. Repeatable.", FITTING
        ),
    ] = None,
    correlated: Correlated = False,
    averaging: Annotated[
        str, option("--averaging", "default|published", "How to average over models.", FITTING)
    ] = "default",
    min_ess: Annotated[
        int,
        option("--min-ess", "N", "MCMC runs until every effective sample size passes this (400).", FITTING),
    ] = 400,
    draws: Annotated[
        int | None, option("--draws", "N", "A fixed number of MCMC draws a chain instead.", FITTING)
    ] = None,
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
    change: Change = None,
    change_form: ChangeForm = "default",
    baseline: Baseline = None,
    report: Annotated[bool, typer.Option(help="Write report.html and its figures too.")] = True,
) -> None:
    """Fit models hierarchically, compare them, and estimate each participant's parameters."""
    given: dict[str, Any] = {**locals(), "prior": _priors(prior)}
    analyse("fit", **given)


def score(
    task: TaskName,
    files: reading.Files,
    model: ModelName,
    parameters: Annotated[
        Path,
        typer.Option(
            metavar="FILE", help="A row a participant, with natural-scale parameters.", show_default=False
        ),
    ],
    column: reading.Columns = None,
    code: reading.Codes = None,
    constant: reading.Constants = None,
    where: reading.Where = None,
    setting: reading.Set = None,
    file_column: reading.FileColumn = None,
) -> None:
    """Print each participant's log-likelihood under given parameters, as CSV."""
    from cogassay.tables import write_table

    trials = cogassay.read(
        task, files, **reading.reading_options(column, code, constant, where, setting, file_column)
    )
    cogassay.cache_compilation()
    write_table(cogassay.score(trials, model, parameters), sys.stdout)
    if unit := trials.settings.get("unit"):
        print(f"Amounts are in units of {unit:g}.", file=sys.stderr)


def _priors(given: list[str] | None) -> dict[str, dict[str, str]]:
    example, priors = "lapse:centre=0.05,scale=1", dict[str, dict[str, str]]()
    for item in given or ():
        name, colon, parts = item.partition(":")
        if not colon:
            raise InputError(f"--prior cannot use '{item}'. Write it as in --prior {example}")
        priors.setdefault(name.strip(), {}).update(reading.pairs(parts.split(","), "--prior", example))
    return priors


COMMANDS = (fit, score)
