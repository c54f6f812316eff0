"""Power and false-positive rates, by simulating, fitting and testing whole studies."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from cogassay.errors import InputError, unknown
from cogassay.inference.analyses.analysis import prose
from cogassay.modelling.model import Model
from cogassay.modelling.settings import Settings
from cogassay.tables import text_table
from cogassay.validation import figures
from cogassay.validation.origin import TaskOrFit, origin_of
from cogassay.validation.questions import ANALYSES, QUESTIONS, GroupDifference
from cogassay.validation.result import Check
from cogassay.validation.running import Running, check_request, failure_notes
from cogassay.validation.studies import Outcome
from cogassay.validation.truths import Origin

AIM = 0.8
KEYS = ["effect", "analysis", "trials", "n"]
MOST_LENGTHS, MOST_EFFECTS = 8, 12


def power(
    source: TaskOrFit,
    model: str | Model | None = None,
    *,
    parameter: str,
    question: str = "group",
    effect: float | Sequence[float] | None = None,
    n: int | Sequence[int] = (40, 80, 160),
    trials: int | Sequence[int] | None = None,
    analysis: str | Sequence[str] = "default",
    repeats: int = 200,
    alpha: float = 0.05,
    share: float = 0.5,
    change_sd: float = 1.0,
    dropout: float = 0.0,
    seed: int = 1,
    method: str = "em",
    settings: Mapping[str, Any] | None = None,
    session: str | None = None,
    **running: Any,
) -> Check:
    """How often a planned study finds an effect on `parameter`; with an effect of 0, how often it errs.

    `source` is a task, or a pilot's fit, whose population is then used. `n` counts everybody, and `share` is
    the second group's part. `change_sd` is in baseline SDs. See `Running` for the other keywords.
    """
    runner = Running(**running)
    if question not in QUESTIONS:
        raise unknown("question", question, QUESTIONS)
    kind = QUESTIONS[question]
    effects = [float(each) + 0 for each in _several(kind.usual_effect if effect is None else effect)]
    sizes, lengths = sorted(_several(n)), [] if trials is None else sorted(_several(trials))
    analyses = tuple(_several(analysis))
    for name in set(analyses) - set(ANALYSES):
        raise unknown("analysis", name, ANALYSES)
    for wrong, message in [
        (not 0 < alpha < 1 or not 0 < share < 1, "--alpha and --share must lie between 0 and 1."),
        (not 0 <= dropout < 1, "--dropout is a share of the participants, from 0 to under 1."),
        (not 0 < change_sd <= 10, "--change-sd must be above 0, and at most 10."),
        (
            question != "change" and (dropout or change_sd != 1),
            "--dropout and --change-sd need --question change.",
        ),
        (question == "correlation" and share != 0.5, "A correlation has no groups, so leave out --share."),
        (len(lengths) > MOST_LENGTHS, f"Give at most {MOST_LENGTHS} numbers of --trials."),
        (len(effects) > MOST_EFFECTS, f"Give at most {MOST_EFFECTS} effects."),
    ]:
        if wrong:
            raise InputError(message)
    check_request(sizes, repeats, len(effects) * len(sizes) * max(len(lengths), 1), seed, method)

    origin = origin_of(source, model, settings, session, one_model=True, own_schedule=False)
    name, designs = origin.first.model.name, {length: _lengthened(origin, length) for length in lengths}
    experiments = [
        (
            length,
            kind(design, name, size, seed, method, parameter, planted, analyses, share, change_sd, dropout),
        )
        for planted, (length, design), size in product(
            effects, (designs or {_length(origin): origin}).items(), sizes
        )
    ]
    for _, experiment in experiments:
        experiment.check()
    results = runner.run([experiment for _, experiment in experiments], repeats)

    studies = pd.DataFrame(
        row for pair, outcomes in zip(experiments, results, strict=True) for row in _studies(*pair, outcomes)
    )
    naive = {(each.effect, each.n): each.naive_power(alpha) for _, each in experiments}
    table = pd.DataFrame(
        dict(zip(KEYS, key, strict=True)) | _rate(rows, alpha, naive[key[0], key[-1]])
        for key, rows in studies.groupby(KEYS)
    )
    subject = f"{kind.about} {parameter}"
    heading = (
        f"Power for {subject} ({name}), two-sided at {alpha:g}, from {repeats:,} simulated studies a row. "
        f"Simulated from {origin.about}; seed {seed}. n counts everybody. "
        "`naive` is the textbook figure, which "
        "assumes that the task measures the parameter without error."
    )
    notes = failure_notes(results)
    if stuck := table["not_converged"].sum():
        notes.append(
            f"{stuck} of {len(studies):,} tests rest on a fit that did not converge. They are included."
        )
    if set(analyses) != {"default"} and 0 not in effects:
        notes.append(
            "A test on individual estimates may owe its power to false positives. Check with --effect 0."
        )
    asked = {"question": question, "parameter": parameter, "repeats": repeats, "alpha": alpha, "share": share}
    provenance = origin.provenance(**asked, change_sd=change_sd, dropout=dropout, seed=seed, method=method)
    drawn = {"power": partial(figures.power, table, subject, kind.symbol, alpha, AIM)}
    paragraphs = [prose(heading), *_findings(table, kind.symbol, alpha)]
    return Check("power", {"power": table, "studies": studies}, paragraphs, notes, provenance, drawn)


def _several(given: Any) -> list[Any]:
    if not (values := list(dict.fromkeys(np.atleast_1d(given).tolist()))):
        raise InputError("Give at least one value for each of n, trials, effect and analysis.")
    return values


def _lengthened(origin: Origin, trials: int) -> Origin:
    task = origin.first.model.task
    settings = {**origin.settings, **task.with_trials(origin.settings, trials)}
    return replace(origin, settings=Settings.resolve(task.all_settings, settings))


def _length(origin: Origin) -> int:
    """The trials of a session, which may have several choices each."""
    return origin.settings.get("trials") or origin.choices


def _studies(
    length: int, experiment: GroupDifference, outcomes: Sequence[Outcome]
) -> Iterator[dict[str, Any]]:
    for analysis, (repeat, outcome) in product(experiment.analyses, enumerate(outcomes, 1)):
        key = dict(zip(KEYS, (experiment.effect, analysis, length, experiment.n), strict=True))
        test = outcome.get(analysis, {"p": np.nan, "converged": None})
        yield key | {"repeat": repeat} | test | {"error": outcome.get("error", "")}


def _rate(studies: pd.DataFrame, alpha: float, naive: float) -> dict[str, Any]:
    """The share of finished studies that reject, with Wilson's 95% interval."""
    done, found = int(studies["p"].count()), int((studies["p"] < alpha).sum())
    lower, upper = stats.binomtest(found, done).proportion_ci(method="wilson") if done else (np.nan, np.nan)
    return {
        "power": found / done if done else np.nan,
        "lower": lower,
        "upper": upper,
        "naive_power": naive,
        "studies": done,
        "failed": len(studies) - done,
        "not_converged": int(studies["converged"].eq(False).sum()),
    }


def _findings(table: pd.DataFrame, symbol: str, alpha: float) -> Iterator[str]:
    for (effect, analysis), rows in table.groupby(["effect", "analysis"]):
        if effect:
            title, enough = (
                f"Power at {symbol} = {effect:g}",
                rows[rows["power"] >= AIM].groupby("trials")["n"].min(),
            )
            reached = ", ".join(f"n = {n} with {trials} trials" for trials, n in enough.items())
            verdict = (
                f"The first to reach {AIM:.0%}: {reached}."
                if reached
                else f"None of these reaches {AIM:.0%}."
            )
        else:
            # All rows together, since among many one would exceed the level by chance.
            title, done = "False-positive rate, with no true effect", int(rows["studies"].sum())
            found = round((rows["power"] * rows["studies"]).sum())
            too_many = stats.binom.sf(found - 1, done, alpha) < 0.025
            verdict = f"{found:,} false positives in {done:,} studies: " + (
                f"more than {alpha:g} allows. Do not rely on this analysis."
                if too_many
                else f"not clearly above {alpha:g}."
            )
        problems = [name for name in ("failed", "not_converged") if table[name].any()]
        shown = rows[["n", "trials", "power", "lower", "upper", "naive_power", *problems]]
        shown = shown.rename(columns={"naive_power": "naive", "power": "power" if effect else "rate"})
        yield (
            f"{title} ({analysis} analysis), with 95% Monte Carlo "
            f"intervals:\n{text_table(shown, '{:.3f}')}\n{prose(verdict)}"
        )
