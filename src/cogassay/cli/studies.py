"""Commands for a whole study."""

from pathlib import Path
from typing import Annotated

import typer

import cogassay
from cogassay.cli.options import OutFolder, Seed, StudyFile, argument, option


def run(study: StudyFile, out: OutFolder) -> None:
    """Run a study file, and write its report. Steps that are already finished are reused."""
    cogassay.cache_compilation()
    report = cogassay.run(study, out)
    print(f"{report!r}\n\nThe report is {out / 'report.html'}")


def init(
    files: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="[FILE]...", help="Trial and participant files, or folders.", show_default="."
        ),
    ] = None,
    task: Annotated[
        str | None, option("--task", "TASK", "The task, if the files' headers do not show it.")
    ] = None,
    out: Annotated[Path, typer.Option(metavar="FILE", help="The study file to write.")] = Path("study.toml"),
) -> None:
    """Draft a study file from your own files."""
    for remark in cogassay.init(files or [Path()], out, task=task):
        print(remark)
    print(f"\nRead and edit {out}, then: cogassay run {out} --out results")


def example(
    name: Annotated[str, argument("NAME", "pruning, remission or activation.")],
    folder: Annotated[Path, argument("DIR", "Where to write it.")],
    seed: Seed = 1,
) -> None:
    """Write a published study's design as a study file, with simulated data."""
    cogassay.cache_compilation()
    study = cogassay.example(name, folder, seed=seed)
    print(f"Wrote {study} and its simulated data. Next: cogassay run {study} --out {folder / 'results'}")


def demo(out: OutFolder, seed: Seed = 1) -> None:
    """Simulate a trial of behavioural activation, analyse it, and write its report."""
    cogassay.cache_compilation()
    run(cogassay.example("activation", out / "study", seed=seed), out)


COMMANDS = (demo, init, run, example)
