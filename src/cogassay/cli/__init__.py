"""Thin commands over the Python API. Each imports what it needs when it runs, so --help is instant."""

import sys

import typer

from cogassay.cli import clinical, collecting, fitting, playing, studies, tasks, validation
from cogassay.errors import InputError

app = typer.Typer(
    help="Fit learning and decision models to task data, and test clinical questions on them.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,  # they would print local variables, and so patients' data
)
for command in (
    *studies.COMMANDS,
    *tasks.COMMANDS,
    *fitting.COMMANDS,
    *clinical.COMMANDS,
    *validation.COMMANDS,
    *collecting.COMMANDS,
    *playing.COMMANDS,
):
    app.command()(command)


def main() -> None:
    try:
        app()
    except InputError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(1)
