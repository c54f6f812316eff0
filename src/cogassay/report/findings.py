"""A hypothesis's findings, in a table and in plain words.

Every test, by any route, gives rows with the same columns. A row's `role` is "main" if it answers the
question, "pair" for a contrast behind such an answer, and otherwise "detail". Its `kind` says how it reads.
"""

import re
from collections.abc import Iterator
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd

from cogassay.report.parts import Answer
from cogassay.report.words import (
    UNBROKEN,
    Labels,
    capital,
    grid,
    if_varied,
    intervals,
    joined,
    numbers,
    p_values,
)
from cogassay.stats import apa
from cogassay.stats.result import ALPHA

COLUMNS = ["route", "population", "outcome", "term", "role", "kind", "analysis", "n"]
COLUMNS += ["measure", "estimate", "lower", "upper", "effect", "effect_size", "effect_lower", "effect_upper"]
COLUMNS += ["test", "statistic", "df1", "df", "p", "p_fdr", "bf10"]
IN_MODEL = "test in the model"
WAY = ["route", "population"]
POPULATIONS = {"": "", "complete-case": "complete cases", "mitt": "modified ITT", "itt": "ITT"}
MOST_TOLD, MODERATE = 6, 3


def of_formula(tests: pd.DataFrame, effects: pd.DataFrame) -> pd.DataFrame:
    """A fit's tests as findings. A term with a single contrast has only that contrast's row."""
    rows = []
    for test in tests.itertuples():
        own = effects.loc[lambda t, on=test: (t["parameter"] == on.parameter) & (t["term"] == on.term)]
        shared = {"outcome": test.parameter, "analysis": IN_MODEL}
        if len(own) > 1:
            found = {"test": "F", "statistic": test.statistic, "df1": test.df, "df": test.df_error}
            rows.append(
                shared | found | {"term": test.term, "role": "main", "p": test.p, "p_fdr": test.p_fdr}
            )
        for row in own.to_dict("records"):
            kind = "" if ":" in test.term else "difference" if " - " in row["contrast"] else "slope"
            sizes = {
                "effect": "d",
                "effect_size": row["d"],
                "effect_lower": row["d_lower"],
                "effect_upper": row["d_upper"],
            }
            named = {
                "term": row["contrast"],
                "role": "pair" if len(own) > 1 else "main",
                "kind": kind,
                "measure": "b",
            }
            rows.append(row | shared | sizes | named | {"df": None})
    return pd.DataFrame(rows).reindex(columns=COLUMNS).astype({"df": float})


def answer(question: str, expected: str | None, findings: pd.DataFrame, label: Labels) -> Answer:
    """From the first route and population. The others are mentioned where they disagree."""
    (first, rows), *others = findings.groupby(WAY, sort=False)
    main = rows[rows["role"] == "main"]
    found, rest = main[_significant(main)], main[~_significant(main)]
    several, sentences = len(main) > 1, []
    for row in found.head(MOST_TOLD).itertuples():
        pairs = rows[(rows["role"] == "pair") & (rows["outcome"] == row.outcome) & _significant(rows)]
        claims = [
            _claim(one, label, several or one is not row)
            for one in (row, *pairs.head(MOST_TOLD).itertuples())
        ]
        sentences += claims
    if len(found) > MOST_TOLD:
        sentences.append(f"{len(found) - MOST_TOLD} more tests were significant.")
    absent = rest["bf10"] < 1 / MODERATE
    if 0 < len(rest) <= 2:
        sentences += [
            f"No clear {_subject(row, label)} ({_figures(row, several)})." for row in rest.itertuples()
        ]
    elif len(rest):
        nearest = next(rest.nsmallest(1, "p").itertuples())
        sentences.append(
            f"None of the {'other ' * bool(len(found))}{len(rest)} tests was significant. "
            "The nearest was the "
            f"{_subject(nearest, label)} ({_figures(nearest, several)})."
            + f" Bayes factors favour no effect in {absent.sum()} of them."
            * bool(absent.any())
        )
    verdict = (
        ("Evidence of an effect" if rest.empty else "Evidence of some effects")
        if len(found)
        else ("Evidence of no effect" if absent.all() else "No clear evidence of an effect")
    )
    return Answer(
        question, verdict, [*sentences, *_other_ways(first, found, others, label)], bool(len(found)), expected
    )


def way_of(rows: pd.DataFrame) -> pd.Series:
    """Each row's route and population in words, leaving out whichever is the same for all."""
    parts = zip(if_varied(rows["route"]), if_varied(rows["population"].map(POPULATIONS)), strict=True)
    return pd.Series([capital(", ".join(filter(None, pair))) for pair in parts], rows.index)


def term_of(row: Any, label: Labels) -> str:
    return label(row.term).replace(":", " × ").replace(" - ", " − ").replace("[T.", " [")


def shown(findings: pd.DataFrame, label: Labels) -> pd.DataFrame:
    """For the page. A long table has contrasts only where their test is nominally significant."""
    main = findings[findings["role"] == "main"]
    notable = main.loc[main["p"] < ALPHA, [*WAY, "outcome"]].itertuples(index=False, name=None)
    keep = pd.MultiIndex.from_frame(findings[[*WAY, "outcome"]]).isin(list(notable)) | (
        findings["role"] != "pair"
    )
    rows = findings[(keep | (len(findings) <= 16)) & (findings["term"] != "Intercept")]
    effects = zip(
        rows["effect"].fillna(""), intervals(rows, "effect_size", "effect_lower", "effect_upper"), strict=True
    )
    return grid(
        {
            "Route": way_of(rows),
            "Outcome": rows["outcome"].map(label).map(capital),
            "Term": (term_of(row, label) for row in rows.itertuples()),
            "n": numbers(rows["n"], ".0f"),
            "Estimate": intervals(rows.mask(rows["measure"] == rows["effect"]), "estimate", "lower", "upper"),
            "Effect size": (f"{name}{UNBROKEN}={UNBROKEN}{size}" if size else "" for name, size in effects),
            "Test": (_statistic(row).replace(" ", UNBROKEN) for row in rows.itertuples()),
            "p": p_values(rows["p"]),
            f"FDR{UNBROKEN}p": p_values(rows["p_fdr"])
            if (rows["p_fdr"] > rows["p"]).any()
            else [""] * len(rows),
            "BF₁₀": numbers(rows["bf10"], ".3g"),
        },
        2,
    )


def _significant(rows: pd.DataFrame) -> pd.Series:
    return rows["p_fdr"] < ALPHA


def _other_ways(
    first: tuple[Any, ...], found: pd.DataFrame, others: list[tuple[Any, pd.DataFrame]], label: Labels
) -> Iterator[str]:
    ours, differing = {_subject(row, label) for row in found.itertuples()}, dict[str, list[str]]()
    for (route, population), rows in others:
        main = rows[(rows["role"] == "main") & _significant(rows)]
        theirs = [_subject(row, label) for row in main.itertuples()]
        more, fewer = [one for one in theirs if one not in ours], sorted(ours - set(theirs))
        told = [
            f"{verb} {joined((f'the {one}' for one in what), 4)}"
            for verb, what in [("finds", more), ("misses", fewer)]
            if what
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


def _subject(row: Any, label: Labels) -> str:
    outcome, term = label(row.outcome), term_of(row, label)
    subjects = {
        "difference": f"difference in {outcome} between {term.replace(' − ', ' and ', 1)}",
        "change": f"{outcome} in {term}",
        "slope": f"link of {outcome} with {term}",
        "indirect": f"effect on {outcome} through {term}",
    }
    return subjects.get(row.kind, f"effect of {term} on {outcome}")


def _claim(row: Any, label: Labels, corrected: bool) -> str:
    outcome, term = label(row.outcome), term_of(row, label)
    up = (row.effect_size if pd.isna(row.estimate) else row.estimate) > 0
    claims = {
        "difference": f"was {'higher' if up else 'lower'} in {term.replace(' − ', ' than in ', 1)}",
        "change": f"was {'above' if up else 'below'} zero in {term}",
        "slope": f"was {'higher' if up else 'lower'} with higher {term}",
        "indirect": f"was {'raised' if up else 'lowered'} through {term}",
    }
    return f"{capital(outcome)} {claims.get(row.kind, f'depended on {term}')} ({_figures(row, corrected)})."


def _figures(row: Any, corrected: bool) -> str:
    if pd.notna(row.effect_lower):
        size = apa.quantity(row.effect, row.effect_size, row.effect_lower, row.effect_upper)
    elif pd.notna(row.lower):
        size = apa.quantity(row.measure, row.estimate, row.lower, row.upper)
    else:
        size = _statistic(row)
    evidence = [apa.bayes_factor(row.bf10)] if pd.notna(row.bf10) and row.p_fdr >= ALPHA else []
    p = apa.p_value(row.p_fdr) + " after FDR correction" * corrected
    p += f", {apa.p_value(row.p)} before" * (row.p < ALPHA <= row.p_fdr)
    text = ", ".join(filter(None, [size, p, *evidence]))
    return re.sub(r" ([=<>]) ", rf"{UNBROKEN}\1{UNBROKEN}", text)


def _statistic(row: Any) -> str:
    if pd.isna(row.statistic):
        return ""
    degrees = ", ".join(f"{df:.1f}".removesuffix(".0") for df in (row.df1, row.df) if np.isfinite(df))
    return apa.statistic(row.test + f"({degrees})" * bool(degrees), row.statistic)
