"""Commands that check a model and plan a study."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import cogassay
from cogassay.cli import table_options as reading
from cogassay.cli.options import Keywords, ModelNames, OutFolder, Seed, argument, option
from cogassay.errors import InputError

FINISHED = ".finished-studies"
STUDY, WORK = "The planned study", "Sharing the work"


Source = Annotated[
    str, argument("TASK|FIT_DIR", "A task, to simulate from typical values; or the folder of a saved fit.")
]
OneModel = Annotated[
    str | None, option("--model", "NAME", "A model, or FILE.py:NAME.", default="a fit's best")
]
Session = Annotated[
    str | None, option("--session", "NAME", "The session of a saved fit.", default="the first")
]
Method = Annotated[str, option("--method", "em|laplace", "laplace is the published EM.", default=True)]
Workers = Annotated[int | None, option("--workers", "N", "Processes on this computer.", WORK, "one a core")]
Scheduler = Annotated[
    str | None, option("--scheduler", "ADDRESS", "Run on the Dask cluster with this scheduler.", WORK)
]


def recover(
    source: Source,
    out: OutFolder,
    model: ModelNames = None,
    n: Annotated[
        int | None, option("--n", "N", "Participants in a study.", default="60, or the fit's")
    ] = None,
    repeats: Annotated[int, option("--repeats", "N", "Simulated studies for each model.", default=True)] = 20,
    seed: Seed = 1,
    method: Method = "em",
    session: Session = None,
    setting: reading.Set = None,
    workers: Workers = None,
    scheduler: Scheduler = None,
) -> None:
    """Check that parameters, and models, can be recovered from simulated studies."""
    shared = _shared(setting, session, seed) | _running(out, workers, scheduler)
    _run(out, lambda: cogassay.recover(source, model, n=n, repeats=repeats, method=method, **shared))


def predict(
    fit: Annotated[Path, argument("FIT_DIR", "The folder of a saved fit.")],
    out: OutFolder,
    model: Annotated[
        list[str] | None, option("--model", "NAME", "A fitted model. Repeatable.", default="all")
    ] = None,
    by: Annotated[
        str | None, option("--by", "COLUMN", "What forms the groups.", default="the formula's groups")
    ] = None,
    participants: Annotated[
        Path | None, option("--participants", "FILE", "The table with that column, if the fit lacks it.")
    ] = None,
    simulations: Annotated[
        int, option("--simulations", "N", "Free-running simulations of the study.", default=True)
    ] = 100,
    seed: Seed = 1,
) -> None:
    """Check a fit against its data: one step ahead, and by free-running simulation."""
    _run(
        out,
        lambda: cogassay.predict(
            fit, model, by=by, participants=participants, simulations=simulations, seed=seed
        ),
    )


def sweep(
    source: Source,
    out: OutFolder,
    model: OneModel = None,
    parameter: Annotated[
        list[str] | None, option("--parameter", "NAME", "What to change. Repeatable.", default="each")
    ] = None,
    values: Annotated[
        list[str] | None, option("--values", "X,X,...", "Its values.", default="five across the population")
    ] = None,
    n: Annotated[int, option("--n", "N", "Simulated participants for each value.", default=True)] = 300,
    seed: Seed = 1,
    session: Session = None,
    setting: reading.Set = None,
) -> None:
    """Show what changing one parameter does to simulated behaviour."""
    asked: Keywords = _shared(setting, session, seed) | _lists(values=(values, float))
    _run(out, lambda: cogassay.sweep(source, model, parameter, n=n, **asked))


def power(
    source: Source,
    out: OutFolder,
    parameter: Annotated[
        str, option("--parameter", "NAME", "The parameter with the effect; +one,-other for a coupled change.")
    ],
    model: OneModel = None,
    question: Annotated[
        str, option("--question", "KIND", "group, correlation or change.", STUDY, True)
    ] = "group",
    effect: Annotated[
        list[str] | None,
        option(
            "--effect", "X,X,...", "Cohen's d, or r. 0 gives the false-positive rate.", STUDY, "d 0.5, r 0.3"
        ),
    ] = None,
    n: Annotated[
        list[str] | None, option("--n", "N,N,...", "Participants in all.", STUDY, "40,80,160")
    ] = None,
    trials: Annotated[
        list[str] | None, option("--trials", "N,N,...", "Trials in a session.", STUDY, "the design's")
    ] = None,
    share: Annotated[
        float, option("--share", "X", "The second group's share of the participants.", STUDY, True)
    ] = 0.5,
    change_sd: Annotated[
        float, option("--change-sd", "X", "The SD of people's changes, in baseline SDs.", STUDY, True)
    ] = 1.0,
    dropout: Annotated[
        float, option("--dropout", "X", "The share who miss the second session.", STUDY, True)
    ] = 0.0,
    analysis: Annotated[
        list[str] | None,
        option("--analysis", "NAME", "default, one_prior or separate_priors. Repeatable.", STUDY),
    ] = None,
    alpha: Annotated[float, option("--alpha", "X", "The level of the two-sided test.", STUDY, True)] = 0.05,
    repeats: Annotated[
        int, option("--repeats", "N", "Simulated studies for each combination.", default=True)
    ] = 200,
    seed: Seed = 1,
    method: Method = "em",
    session: Session = None,
    setting: reading.Set = None,
    workers: Workers = None,
    scheduler: Scheduler = None,
) -> None:
    """Find a planned study's power, or an analysis's false-positive rate, by simulating whole studies."""
    asked = _shared(setting, session, seed) | _running(out, workers, scheduler)
    asked |= _lists(effect=(effect, float), n=(n, int), trials=(trials, int), analysis=(analysis, str.strip))
    asked |= {
        "question": question,
        "share": share,
        "change_sd": change_sd,
        "dropout": dropout,
        "alpha": alpha,
    }
    _run(
        out,
        lambda: cogassay.power(source, model, parameter=parameter, repeats=repeats, method=method, **asked),
    )


def _shared(setting: list[str] | None, session: str | None, seed: int) -> dict[str, Any]:
    return {"settings": reading.pairs(setting, "--set", "trials=100"), "session": session, "seed": seed}


def _running(out: Path, workers: int | None, scheduler: str | None) -> dict[str, Any]:
    return {"workers": workers, "client": scheduler, "resume": out / FINISHED}


def _lists(**options: tuple[list[str] | None, Callable[[str], Any]]) -> dict[str, list[Any]]:
    """The options that were given, each repeated or with commas."""
    found: dict[str, list[Any]] = {}
    for name, (given, kind) in options.items():
        try:
            found |= {name: [kind(item) for item in ",".join(given).split(",")]} if given else {}
        except ValueError:
            wanted = "whole numbers" if kind is int else "numbers"
            raise InputError(
                f"--{name} takes {wanted} with commas between them, not '{' '.join(given or ())}'."
            ) from None
    return found


def _run(out: Path, check: Callable[[], Any]) -> None:
    from cogassay.tables import check_writable

    check_writable(out)
    cogassay.cache_compilation()
    result = check()
    result.save(out)
    print(f"{result!r}\n\nThe tables and figures are in {out}.")


COMMANDS = (recover, predict, sweep, power)
