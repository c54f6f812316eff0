"""Test-retest and split-half reliability, of a model's parameters and of the model-free summaries."""

from collections.abc import Iterator, Mapping
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from cogassay.errors import InputError
from cogassay.inference.analyses.analysis import Analysis, Fitter, prose, provenance
from cogassay.inference.estimates.individuals import participants_table
from cogassay.inference.estimates.terms import correlations
from cogassay.inference.hierarchy.design import Design
from cogassay.inference.hierarchy.population import Population
from cogassay.inference.plan import Job, Options
from cogassay.modelling.model import Model
from cogassay.modelling.sessions import apart
from cogassay.modelling.trials import WHO, Trials
from cogassay.progress import Report, showing
from cogassay.tables import natural_key, text_table
from cogassay.tasks.catalogue import get_model
from cogassay.tasks.quality import ON_A_CURVE, summaries
from cogassay.validation.agreement import FEWEST, RETEST, SPLIT_HALF, interval, intraclass, without_noise
from cogassay.validation.halves import HALVES, halved

TOLERANCE = 1.0  # looser than a fit's, as no models are compared
Pair = tuple[str, str]
Row = dict[str, Any]
HEADINGS = {
    "retest": "Test-retest, with 95% intervals. The correlation is that of people's true values, free of the "
    "task's noise. The ICCs (consistency, then agreement) say how well one session's estimates repeat.",
    "split_half": "Split-half, by alternate {}. The correlation is near 1 if both halves measure the same "
    "thing. Spearman-Brown is the reliability of a whole session's estimates.",
}


def reliability(
    trials: Trials,
    model: str | Model | None = None,
    *,
    split_half: bool = True,
    tolerance: float = TOLERANCE,
    progress: bool | Report = True,
    **options: Any,
) -> Analysis:
    """`retest` for each pair of sessions, and `split_half` for each session.

    Without a model, only the summaries are assessed. The other keywords are those of `fit`.
    """
    asked, chosen = Options.of(options), get_model(trials.task, model) if model else None
    if asked.formula or asked.change:
        raise InputError("Reliability takes no formula and no change. Choose a group's rows with --where.")
    if not chosen and not trials.task.summarise:
        raise InputError(f"The task {trials.task.name} has no summaries. Name a model with --model.")
    sessions = sorted(trials.table["session"].unique(), key=natural_key)
    pairs, notes = _pairs(trials, sessions)
    if not pairs and not split_half:
        raise InputError(" ".join(["Without the split halves, two sessions are needed.", *notes]))
    if len(trials.participants) < FEWEST:
        raise InputError(f"Reliability needs at least {FEWEST} participants, not {len(trials.participants)}.")
    split = {session: halved(trials.where(trials.table["session"] == session)) for session in sessions}
    halves = {session: part for session, (part, _) in split.items()}

    retest, within = list[Row](), list[Row]()
    if chosen:
        with showing(progress) as report:
            fitter = Fitter(chosen, report, tolerance)
            if pairs:
                retest += _of_parameters(fitter, trials, asked, pairs, RETEST, chosen.name)
            for session in sessions if split_half else ():
                about = f"{chosen.name} on the halves of session {session}"
                rows = _of_parameters(fitter, halves[session], asked, [HALVES], SPLIT_HALF, about)
                within += [row | {"sessions": session} for row in rows]
        notes += fitter.notes
    of_halves = {session: _summaries(part) for session, part in halves.items()}
    retest += _retest_of_summaries(_summaries(trials), of_halves, pairs, np.random.default_rng(asked.seed))
    within += [
        {
            "kind": "summary",
            "measure": name,
            "sessions": session,
            **intraclass(_by(scores, name, HALVES), SPLIT_HALF),
        }
        for session, scores in (of_halves.items() if split_half else ())
        for name in scores
    ]

    tables = {name: _table(rows) for name, rows in [("retest", retest), ("split_half", within)] if rows}
    alternating = " or ".join(dict.fromkeys(what for _, what in split.values()))
    paragraphs = [
        part
        for name, table in tables.items()
        for part in (prose(HEADINGS[name].format(alternating)), _shown(table))
    ]
    return Analysis("reliability", tables, paragraphs, notes, provenance(trials, chosen, asked))


def _pairs(trials: Trials, sessions: list[str]) -> tuple[list[Pair], list[str]]:
    did = trials.table[trials.table["scored"]].groupby("session")["participant"].unique()
    shared = {(a, b): len(set(did.get(a, [])) & set(did.get(b, []))) for a, b in combinations(sessions, 2)}
    notes = [
        f"Sessions {a} and {b} share {count} participants, too few for a retest. Do identifiers match?"
        for (a, b), count in shared.items()
        if count < FEWEST
    ]
    if not shared:
        notes.append(
            "There is one session, so no retest. Name a column of visits with --column session=HEADER."
        )
    return [pair for pair, count in shared.items() if count >= FEWEST], notes


def _of_parameters(
    fitter: Fitter, trials: Trials, options: Options, pairs: list[Pair], forms: dict[str, str], about: str
) -> Iterator[Row]:
    """Sessions are fitted jointly two at a time, which keeps each participant's posterior small."""
    estimates, converged = [], {}
    for posterior in fitter.each(trials, options, about):
        estimates.append(participants_table(posterior, natural=False))
        converged[posterior.session], priors = (
            posterior.estimate.converged,
            posterior.cohort.layout.parameters,
        )
    separate = pd.concat(estimates).pivot(index=WHO, columns="parameter", values="estimate")

    for pair in pairs:
        both = trials.where(trials.table["session"].isin(pair))
        layout, design = apart(priors, pair), Design.one_mean(both.participants)
        job = Job(
            fitter.model, Population(layout.all_correlated() if options.correlated else layout, design), ""
        )
        posterior, first = (
            fitter.fit(job, both, options, f"{about}, {pair[0]} with {pair[1]}"),
            np.arange(len(priors)),
        )
        joint = correlations(posterior, first, first + len(priors))[["estimate", "lower", "upper"]].to_numpy()
        for name, correlation in zip(priors, joint, strict=True):
            yield {
                "kind": "parameter",
                "measure": name,
                "sessions": " and ".join(pair),
                **interval("correlation", *correlation),
                **intraclass(_by(separate, name, pair), forms),
                "identified": name not in posterior.unidentified,
                "converged": posterior.estimate.converged and all(converged.get(session) for session in pair),
            }


def _summaries(trials: Trials) -> pd.DataFrame:
    """Without the points of learning curves, which are many and rest on a few trials each."""
    scores = summaries(trials).set_index(WHO).dropna(axis=1, how="all")
    return scores.drop(columns=scores.filter(regex=ON_A_CURVE).columns)


def _retest_of_summaries(
    whole: pd.DataFrame, of_halves: Mapping[str, pd.DataFrame], pairs: list[Pair], rng: np.random.Generator
) -> Iterator[Row]:
    for pair in pairs:
        for name in whole:
            four = pd.concat([_by(of_halves[session], name, HALVES) for session in pair], axis=1)
            labels = {"kind": "summary", "measure": name, "sessions": " and ".join(pair)}
            yield labels | without_noise(four, rng) | intraclass(_by(whole, name, pair), RETEST)


def _by(scores: pd.DataFrame, name: str, sessions: Pair) -> pd.DataFrame:
    return scores.reindex(columns=[name])[name].unstack("session").reindex(columns=list(sessions))


def _table(rows: list[Row]) -> pd.DataFrame:
    table = pd.DataFrame({"identified": True, "converged": True} | row for row in rows).astype({"n": int})
    first, last = ["kind", "measure", "sessions", "n"], ["identified", "converged"]
    return table[[*first, *table.columns.drop(first + last), *last]]


def _shown(table: pd.DataFrame) -> str:
    shown = table[["kind", "measure", "sessions", "n"]].copy()
    for name in table.columns.intersection(["correlation", *RETEST, *SPLIT_HALF], sort=False):
        values = table[[name, f"{name}_lower", f"{name}_upper"]].to_numpy()
        shown[name] = [
            "" if np.isnan(row[0]) else "{:5.2f} [{:5.2f}, {:5.2f}]".format(*row) for row in values
        ]
    shown[""] = np.select(
        [~table["converged"], ~table["identified"]], ["not converged", "not identified"], ""
    )
    return text_table(shown)
