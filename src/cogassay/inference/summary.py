"""A fit in a screenful of plain text."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import pandas as pd

from cogassay.errors import listed
from cogassay.inference.analyses.analysis import prose
from cogassay.inference.estimates.terms import centres_of
from cogassay.modelling.changes import NONE
from cogassay.tables import text_table
from cogassay.tasks.description import describe_trials

if TYPE_CHECKING:
    from cogassay.inference.result import Fit

METHODS = {"em": "importance-sampled EM", "laplace": "Laplace EM, as published", "mcmc": "MCMC"}
COMPARED = {
    "model": "model",
    "change": "change",
    "ibic": "iBIC",
    "ibic_mcse": "MC error",
    "ibic_difference": "behind best",
    "ibic_difference_se": "SE",
    "looic": "LOOIC",
    "looic_difference": "behind best ",
    "looic_difference_se": "SE ",
    "frequency": "frequency",
    "protected_exceedance": "PXP",
}

OF_A_FORMULA = {
    "tests": ("Tests of {formula}:", ["term", "statistic", "p", "p_fdr"]),
    "effects": (
        "Effects, on the unconstrained scale:",
        ["contrast", "estimate", "lower", "upper", "d", "p", "p_fdr", "bf10"],
    ),
    "group_means": ("Each group's centre:", ["group", "n", "estimate", "lower", "upper"]),
}


def summary(fit: Fit) -> str:
    options, settings, quality = fit.provenance["options"], fit.provenance["settings"], fit.tables["quality"]
    parts = [
        f"{describe_trials(fit.provenance['task'], settings, quality)}\n"
        f"Fitted by {METHODS[options['method']]}; seed {options['seed']}."
    ]
    sessions = fit.tables["comparison"].groupby("session", sort=False)
    for session, comparison in sessions:
        heading = f"Session {session}: " if len(sessions) > 1 else ""
        parts += [
            f"{heading}{_verdict(comparison)}",
            _compared(comparison),
            *_best_model(fit, comparison.iloc[0]),
        ]
    notes = fit.notes
    if len(flagged := quality.loc[quality["flags"].fillna("") != "", "participant"].unique()):
        notes.append(f"Flagged in quality.csv, and kept in the fit: {listed(flagged)}.")
    return "\n\n".join([*parts, *(prose(f"Note: {note}") for note in notes)])


def _verdict(comparison: pd.DataFrame) -> str:
    names = comparison["model"]
    if "change" in comparison:
        changes = comparison["change"]
        names = names + (" with a change in " + changes).mask(changes == NONE, " with no change")
    if len(names) == 1:
        return f"Model {names.iloc[0]}, n = {comparison['n'].iloc[0]}."
    close = ~(comparison["ibic_difference"] > 2 * comparison["ibic_difference_se"]).to_numpy()[1:]
    doubt = f" Too close to call (within 2 SEs): {listed(names.iloc[1:][close])}." if close.any() else ""
    return f"The best model by iBIC is {names.iloc[0]}, n = {comparison['n'].iloc[0]}.{doubt}"


def _compared(comparison: pd.DataFrame) -> str:
    shown = comparison[[column for column in COMPARED if column in comparison]]
    if len(shown) == 1:
        shown = shown.drop(
            columns=[c for c in shown if c not in ("model", "change", "ibic", "ibic_mcse", "looic")]
        )
    return text_table(shown.rename(columns=COMPARED), "{:.2f}")


def _best_model(fit: Fit, best: pd.Series) -> list[str]:
    def own(table: pd.DataFrame) -> pd.DataFrame:
        keys = [key for key in ("model", "change", "session") if key in table and best[key] != "joint"]
        return table[(table[keys] == best[keys]).all(axis=1)]

    where = ["parameter", "session"] if best["session"] == "joint" else ["parameter"]
    centres = centres_of(own(fit.tables["population"])).rename(columns={"estimate": "centre", "sd": "SD"})
    scales = "SDs, changes and shifts" if best["session"] == "joint" else "SDs"
    parts = [
        f"Population of {best['model']}, with 95% intervals ({scales} are on the unconstrained scale):",
        _shown(centres, [*where, "centre", "lower", "upper", "SD", *["p"] * (best["session"] == "joint")]),
    ]
    for name, (heading, columns) in OF_A_FORMULA.items():
        if name in fit.tables and len(table := own(fit.tables[name])):
            parts += [heading.format(**fit.provenance["options"]), _shown(table, [*where, *columns])]
    return parts


def _shown(table: pd.DataFrame, columns: Sequence[str]) -> str:
    """The table's own among the columns, with a remark on any row that is not to be trusted."""
    remarks = pd.Series("", table.index)
    for column in ("converged", "identified"):
        if column in table:
            remarks = remarks.where(table[column].astype(bool), f"not {column}")
    return text_table(table[[column for column in columns if column in table]].assign(**{"": remarks}))
