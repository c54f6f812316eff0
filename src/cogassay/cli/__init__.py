"""Thin commands over the Python API. Each imports what it needs when it runs, so --help is instant."""

import atexit
import gc
import io
import sys

import typer

from cogassay.cli import clinical, collecting, fitting, playing, studies, tasks, validation
from cogassay.errors import InputError

app = typer.Typer(
    help="Run decision-making tasks, fit learning models to the choices, and test clinical questions.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,  # they would print local variables, and so patients' data
)
for panel, modules in {
    "A whole study": [studies],
    "Collecting data": [playing, collecting],
    "One step at a time": [tasks, fitting, clinical],
    "Checking models and planning": [validation],
}.items():
    for command in (command for module in modules for command in module.COMMANDS):
        app.command(rich_help_panel=panel)(command)


def main() -> None:
    atexit.register(gc.freeze)  # or Python spends a third of a second tidying libraries as it exits
    gc.set_threshold(1_000_000)  # and as long searching them for garbage while they load
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # on Windows, a file or pipe would refuse Greek letters
    try:
        app()
    except InputError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(1)
