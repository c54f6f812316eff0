"""A hypothesis's findings, as a table.

Every test, by any route, gives rows with the same columns. A row's `role` is "main" if it answers the
question, "pair" for a contrast behind such an answer, and otherwise "detail". Its `kind` says how it reads.
A difference names its `group` and `reference`, and a change its `group`. A term that holds only for some says
`among` whom.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import permutations
from typing import Any

import numpy as np
import pandas as pd

from cogassay import apa
from cogassay.apa import ALPHA
from cogassay.report.words import (
    UNBROKEN,
    Labels,
    capital,
    grid,
    group_label,
    if_varied,
    intervals,
    numbers,
    p_values,
)

COLUMNS = ["route", "population", "outcome", "term", "role", "kind", "analysis", "n"]
COLUMNS += ["measure", "estimate", "lower", "upper", "effect", "effect_size", "effect_lower", "effect_upper"]
COLUMNS += ["test", "statistic", "df1", "df", "p", "p_fdr", "bf10", "group", "reference", "among"]
IN_MODEL = "test in the model"
SIZES = {"d": "effect_size", "d_lower": "effect_lower", "d_upper": "effect_upper"}
WAY = ["route", "population"]
POPULATIONS = {"": "", "complete-case": "complete cases", "mitt": "modified ITT", "itt": "ITT"}


def differences(variable: str, levels: Sequence[str]) -> dict[str, dict[str, str]]:
    """How each term "b - a" reads. It cannot be split, as a level's own name may hold a dash."""
    return {
        f"{b} - {a}": {
            "kind": "difference",
            "group": group_label(variable, b),
            "reference": group_label(variable, a),
        }
        for a, b in permutations(levels, 2)
    }


def of_formula(tests: pd.DataFrame, effects: pd.DataFrame, means: pd.DataFrame | None) -> pd.DataFrame:
    """A fit's tests, effects and group means as findings. A term with one contrast has only its row."""
    levels, rows = defaultdict(list), []
    for group in () if means is None else means["group"].unique():
        variable, _, level = group.partition("=")
        levels[variable].append(level)
    for test in tests.itertuples():
        own = effects[(effects["parameter"] == test.parameter) & (effects["term"] == test.term)]
        shared = {"outcome": test.parameter, "analysis": IN_MODEL, "role": "main"}
        if len(own) > 1:
            found = {"test": "F", "statistic": test.statistic, "df1": test.df, "df": test.df_error}
            rows.append(shared | found | {"term": test.term, "p": test.p, "p_fdr": test.p_fdr})
            shared["role"] = "pair"
        variable = max((name for name in levels if name in test.term), key=len, default="")
        pairs = differences(variable, levels.get(variable, []))
        otherwise = {"kind": "" if ":" in re.sub("`.*?`", "", test.term) else "slope"}
        for row in own.rename(columns=SIZES).to_dict("records"):
            name = row["contrast"]
            reading = pairs.get(name) or pairs.get(name.removeprefix(f"{variable} "), otherwise)
            rows.append(row | shared | reading | {"term": name, "measure": "b", "effect": "d", "df": None})
    return pd.DataFrame(rows).reindex(columns=COLUMNS).astype({"df": float})


def way_of(rows: pd.DataFrame) -> pd.Series:
    """Each row's route and population in words, leaving out whichever is the same for all."""
    parts = zip(if_varied(rows["route"]), if_varied(rows["population"].map(POPULATIONS)), strict=True)
    return pd.Series([capital(", ".join(filter(None, pair))) for pair in parts], rows.index)


def term_of(row: Any, label: Labels) -> str:
    if pd.notna(row.group):
        return " − ".join(label(name) for name in (row.group, row.reference) if pd.notna(name))
    crossed = re.sub(r":(?! )| x ", " × ", label(row.term))
    return crossed.replace(" - ", " − ").replace("[T.", " [")


def scope_of(row: Any, label: Labels) -> str:
    return f" among {label(row.among)}" if pd.notna(row.among) else ""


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
            "Term": (term_of(row, label) + scope_of(row, label) for row in rows.itertuples()),
            "n": numbers(rows["n"], ".0f"),
            "Estimate": intervals(rows.mask(rows["measure"] == rows["effect"]), "estimate", "lower", "upper"),
            "Effect size": (f"{name}{UNBROKEN}={UNBROKEN}{size}" if size else "" for name, size in effects),
            "Test": (statistic_of(row).replace(" ", UNBROKEN) for row in rows.itertuples()),
            "p": p_values(rows["p"]),
            f"FDR{UNBROKEN}p": p_values(rows["p_fdr"])
            if (rows["p_fdr"] > rows["p"]).any()
            else [""] * len(rows),
            "BF₁₀": numbers(rows["bf10"], ".3g"),
        },
        2,
    )


def statistic_of(row: Any) -> str:
    if pd.isna(row.statistic):
        return ""
    degrees = ", ".join(f"{df:.1f}".removesuffix(".0") for df in (row.df1, row.df) if np.isfinite(df))
    return apa.statistic(row.test + f"({degrees})" * bool(degrees), row.statistic)
