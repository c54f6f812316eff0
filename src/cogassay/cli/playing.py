"""The command that lets a researcher try a task."""

import webbrowser
from pathlib import Path
from typing import Annotated

import typer

import cogassay
from cogassay.cli import table_options as reading
from cogassay.cli.collecting import collect_extra
from cogassay.cli.options import ModelNames, Seed, TaskName, option
from cogassay.errors import InputError

LINGER_SECONDS = 30


def play(
    task: TaskName,
    models: ModelNames = None,
    setting: reading.Set = None,
    wording: Annotated[
        Path | None, option("--wording", "FILE", "A study's wording file, to try out.")
    ] = None,
    out: Annotated[Path | None, option("--out", "DIR", "Keep your trials and their fit here.")] = None,
    seed: Seed = 1,
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any that is free.")] = 0,
    browser: Annotated[bool, typer.Option(help="Open the task in your browser.")] = True,
) -> None:
    """Play a task in your browser as a participant would, and then see your own fit."""
    with collect_extra():
        from cogassay.server.playing.own_fit import OwnFit
        from cogassay.server.playing.tryout import tryout
    from cogassay.storage.runs import COMPLETED
    from cogassay.study.collecting.wording import read_wording
    from cogassay.tables import check_writable, write_folder

    settings = reading.pairs(setting, "--set", "trials=20")
    chosen = [cogassay.get_model(task, name) for name in models or ()]
    words = read_wording(wording).for_task(cogassay.get_task(task).name) if wording else {}
    if out:
        check_writable(out)
    with tryout(task, settings, words, seed, port) as attempt:
        print(f"Play at {attempt.address}\nCtrl-C stops without a fit.", flush=True)
        if browser:
            webbrowser.open(attempt.address)
        try:
            if (ending := attempt.wait()) != COMPLETED:
                raise InputError(f"The task ended before its trials began: {ending.replace('_', ' ')}.")
            if out:
                write_folder(out, {"trials.csv": attempt.table()})
            cogassay.cache_compilation()
            fit = cogassay.fit(cogassay.read(task, attempt.table(), settings=settings), chosen, seed=seed)
            attempt.show(fit=(own := OwnFit.of(fit)))
            print(own, flush=True)
            if out:
                fit.save(out)
                print(f"\nYour trials and their fit are in {out}.", flush=True)
        except InputError as error:
            attempt.show(problem=str(error))
            attempt.linger(LINGER_SECONDS)
            raise
        attempt.linger(LINGER_SECONDS)


COMMANDS = (play,)
