"""Commands about tasks and their tables: models, simulate and check."""

from pathlib import Path
from typing import Annotated

import typer

import cogassay
from cogassay.cli.options import Keywords, ModelName, ModelNames, OutFolder, Seed, TaskName, with_options
from cogassay.cli.table_options import Files, Set, pairs, reading_options
from cogassay.errors import InputError


def models(
    task: Annotated[str | None, typer.Argument(metavar="[TASK]", help="One task, in detail.")] = None,
    model: ModelNames = None,
) -> None:
    """List the tasks and their models, or one task's columns, settings and parameters."""
    from cogassay.tasks.description import describe_task, list_tasks

    if task:
        shown = [cogassay.get_model(task, name) for name in model or cogassay.get_models(task)]
        print(describe_task(cogassay.get_task(task), shown))
    elif model:
        raise InputError("Name the task too, as in: cogassay models TASK --model NAME")
    else:
        print(list_tasks())


def simulate(
    task: TaskName,
    model: ModelName,
    out: Annotated[
        Path, typer.Option(metavar="FILE", help="The CSV file for the trials.", show_default=False)
    ],
    n: Annotated[int, typer.Option(help="How many participants.")] = 60,
    seed: Seed = 1,
    setting: Set = None,
) -> None:
    """Simulate a study, and write the true parameters beside its trials."""
    from cogassay.tables import write_folder
    from cogassay.tasks.catalogue import own_mistakes

    if out.suffix.lower() != ".csv":
        raise InputError(f"--out must name a .csv file, not {out}.")
    cogassay.cache_compilation()
    with own_mistakes(cogassay.get_task(task)):
        study = cogassay.simulate(task, model, n, seed=seed, settings=pairs(setting, "--set", "trials=100"))
    truth = out.with_stem(f"{out.stem}_parameters")
    write_folder(out.parent, {out.name: study.table, truth.name: study.parameters})
    print(
        f"Wrote {len(study.trials.table):,} simulated trials of {n} participants to {out}, "
        f"and their true parameters to {truth}."
    )
    if unit := study.trials.settings.get("unit"):
        print(f"The parameters are for amounts in units of {unit:g} (--set unit={unit:g}).")


@with_options(reading=reading_options)
def check(task: TaskName, files: Files, out: OutFolder, reading: Keywords) -> None:
    """Check trial files, and write each participant's model-free summaries and quality flags."""
    from cogassay.tables import write_folder
    from cogassay.tasks.catalogue import own_mistakes
    from cogassay.tasks.description import describe_trials

    trials = cogassay.read(task, files, **reading)
    with own_mistakes(trials.task):
        summaries, quality = cogassay.summaries(trials), cogassay.quality(trials)
    write_folder(out, {"summaries.csv": summaries, "quality.csv": quality})
    print(describe_trials(trials.task.name, trials.settings, quality))
    for flag, count in (
        quality["flags"].str.split("; ").explode().loc[lambda f: f != ""].value_counts().items()
    ):
        print(f"  {flag}: {count} of {len(quality)}")
    for note in summaries.attrs["notes"]:
        print(f"Note: {note}")
    print(f"Wrote summaries.csv and quality.csv to {out}.")


COMMANDS = (models, simulate, check)
