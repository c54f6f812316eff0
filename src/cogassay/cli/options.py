"""Arguments and options that several commands share."""

import inspect
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

import typer

GROUPS = "Groups and symptoms"
Command = Callable[..., None]
Keywords = dict[str, Any]


def option(flag: str, form: str, about: str, panel: str | None = None, default: bool | str = False) -> Any:
    return typer.Option(flag, metavar=form, help=about, rich_help_panel=panel, show_default=default)


def argument(form: str, about: str) -> Any:
    return typer.Argument(metavar=form, help=about, show_default=False)


def with_options(**groups: Callable[..., Keywords]) -> Callable[[Command], Command]:
    """Give a command the options of each group's function. It gets their result under that name."""

    def decorated(command: Command) -> Command:
        members = {name: inspect.signature(group).parameters for name, group in groups.items()}

        @wraps(command)
        def called(**given: Any) -> None:
            made = {
                name: groups[name](**{key: given.pop(key) for key in own}) for name, own in members.items()
            }
            command(**given, **made)

        own = [one for name, one in inspect.signature(command).parameters.items() if name not in groups]
        every = [*own, *(one for group in members.values() for one in group.values())]
        called.__signature__ = inspect.Signature([one.replace(kind=one.KEYWORD_ONLY) for one in every])  # type: ignore[attr-defined]
        called.__annotations__ = {one.name: one.annotation for one in every}
        return called

    return decorated


TaskName = Annotated[str, argument("TASK", "A built-in task (see `cogassay models`), or FILE.py:NAME.")]
StudyFile = Annotated[Path, argument("STUDY.toml", "The study file.")]
ModelName = Annotated[str, option("--model", "NAME", "A model of the task, or FILE.py:NAME.")]
ModelNames = Annotated[
    list[str] | None,
    option("--model", "NAME", "A model of the task, or FILE.py:NAME. Repeatable.", default="all"),
]
Seed = Annotated[int, typer.Option(min=0, help="The same seed gives the same results.")]
OutFolder = Annotated[Path, option("--out", "DIR", "The folder for the results.")]
Participants = Annotated[
    Path | None, option("--participants", "FILE", "A table of covariates, a row a participant.", GROUPS)
]
