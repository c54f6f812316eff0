"""A hypothesis's findings in plain words."""

import re
from collections.abc import Iterator
from itertools import compress
from typing import Any

import pandas as pd

from cogassay import apa
from cogassay.apa import ALPHA
from cogassay.report.findings import POPULATIONS, WAY, scope_of, statistic_of, term_of
from cogassay.report.parts import Answer
from cogassay.report.words import UNBROKEN, Labels, capital, joined

MOST_TOLD, MODERATE = 6, 3
SIGNED = ("difference", "change", "slope", "indirect")  # the kinds of finding that have a direction


def answer(question: str, expected: str | None, findings: pd.DataFrame, label: Labels) -> Answer:
    """From the first route and population. The others are mentioned where they disagree."""
    (first, rows), *others = findings.groupby(WAY, sort=False)
    main = rows[rows["role"] == "main"]
    found, rest, corrected = main[_significant(main)], main[~_significant(main)], len(main) > 1
    if len(found):
        verdict = "Evidence of an effect" if rest.empty else "Evidence of some effects"
    else:
        verdict = "Evidence of no effect" if _absent(rest).all() else "No clear evidence of an effect"
    sentences = [
        *_of_found(found, rows, corrected, label),
        *_of_rest(rest, bool(len(found)), corrected, label),
        *_other_ways(first, found, others, label),
    ]
    return Answer(question, verdict, sentences, bool(len(found)), expected)


def _of_found(found: pd.DataFrame, rows: pd.DataFrame, corrected: bool, label: Labels) -> Iterator[str]:
    test = (rows["role"] == "main").cumsum()  # contrasts follow their own test
    pairs = (rows["role"] == "pair") & _significant(rows)
    for row in found.head(MOST_TOLD).itertuples():
        yield _claim(row, label, corrected)
        for pair in rows[pairs & (test == test[row.Index])].head(MOST_TOLD).itertuples():
            yield _claim(pair, label, corrected=True)
    if len(found) > MOST_TOLD:
        yield f"{len(found) - MOST_TOLD} more tests were significant."


def _of_rest(rest: pd.DataFrame, some_found: bool, corrected: bool, label: Labels) -> Iterator[str]:
    def told(row: Any) -> str:
        return f"{_subject(row, label)} ({_figures(row, corrected)})"

    if len(rest) <= 2:
        yield from (f"No clear {told(row)}." for row in rest.itertuples())
        return
    nearest, absent = next(rest.nsmallest(1, "p").itertuples()), _absent(rest).sum()
    yield (
        f"None of the {'other ' * some_found}{len(rest)} tests was significant. "
        f"The nearest was the {told(nearest)}."
        + f" Bayes factors favour no effect in {absent} of them."
        * bool(absent)
    )


def _absent(rows: pd.DataFrame) -> pd.Series:
    return rows["bf10"] < 1 / MODERATE


def _significant(rows: pd.DataFrame) -> pd.Series:
    return rows["p_fdr"] < ALPHA


def _other_ways(
    first: tuple[Any, ...], found: pd.DataFrame, others: list[tuple[Any, pd.DataFrame]], label: Labels
) -> Iterator[str]:
    def signs(rows: pd.DataFrame) -> dict[str, bool]:
        return {_subject(row, label): row.kind in SIGNED and _is_up(row) for row in rows.itertuples()}

    ours, differing = signs(found), dict[str, list[str]]()
    for (route, population), rows in others:
        theirs = signs(rows[(rows["role"] == "main") & _significant(rows)])
        departures = {
            "finds": [one for one in theirs if one not in ours],
            "misses": [one for one in ours if one not in theirs],
            "reverses": [one for one in ours if one in theirs and ours[one] != theirs[one]],
        }
        told = [
            f"{verb} {joined((f'the {one}' for one in what), 4)}" for verb, what in departures.items() if what
        ]
        if told:
            way = ", ".join(filter(None, [route.lower(), POPULATIONS[population]]))
            differing.setdefault(", and ".join(told), []).append(way)
    for what, ways in differing.items():
        yield f"Another analysis ({'; '.join(ways)}) {what}."
    if others and not differing:
        varied = [any(way[at] != first[at] for way, _ in others) for at in range(len(WAY))]
        kinds = compress(["published route", "other populations"], varied)
        yield f"The {' and the '.join(kinds)} give{'s' * (not varied[1])} the same answer."


def _is_up(row: Any) -> bool:
    return bool((row.effect_size if pd.isna(row.estimate) else row.estimate) > 0)


def _subject(row: Any, label: Labels) -> str:
    outcome, term = label(row.outcome), term_of(row, label)
    subjects = {
        "difference": f"difference in {outcome} between {label(row.group)} and {label(row.reference)}",
        "change": f"{'change in ' * ('change' not in outcome.casefold())}{outcome} in {term}",
        "slope": f"link of {outcome} with {term}",
        "indirect": f"effect on {outcome} through {term}",
    }
    return subjects.get(row.kind, f"effect of {term} on {outcome}") + scope_of(row, label)


def _claim(row: Any, label: Labels, corrected: bool) -> str:
    outcome, term = label(row.outcome), term_of(row, label)
    up = _is_up(row)
    claims = {
        "difference": (
            f"was {'higher' if up else 'lower'} in {label(row.group)} than in {label(row.reference)}"
        ),
        "change": f"was {'above' if up else 'below'} zero in {term}",
        "slope": f"was {'higher' if up else 'lower'} with higher {term}",
        "indirect": f"was {'raised' if up else 'lowered'} through {term}",
    }
    claim = claims.get(row.kind, f"depended on {term}") + scope_of(row, label)
    return f"{capital(outcome)} {claim} ({_figures(row, corrected)})."


def _figures(row: Any, corrected: bool) -> str:
    if pd.notna(row.effect_lower):
        size = apa.quantity(row.effect, row.effect_size, row.effect_lower, row.effect_upper)
    elif pd.notna(row.lower):
        size = apa.quantity(row.measure, row.estimate, row.lower, row.upper)
    else:
        size = statistic_of(row)
    evidence = [apa.bayes_factor(row.bf10)] if pd.notna(row.bf10) and row.p_fdr >= ALPHA else []
    p = apa.p_value(row.p_fdr) + " after FDR correction" * corrected
    p += f", {apa.p_value(row.p)} before" * (row.p < ALPHA <= row.p_fdr)
    text = ", ".join(filter(None, [size, p, *evidence]))
    return re.sub(r" ([=<>]) ", rf"{UNBROKEN}\1{UNBROKEN}", text)
