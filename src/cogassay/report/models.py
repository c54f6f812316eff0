"""Which model won, and by how much."""

from collections.abc import Sequence
from functools import partial

import pandas as pd

from cogassay.inference.fitting import FEW_PARTICIPANTS
from cogassay.report import figures
from cogassay.report.compared import Compared, change_in_words, methods_of
from cogassay.report.parts import COMPARISON, Answer, Part, Picture, Table
from cogassay.report.words import capital, counted, grid, if_varied, joined, numbers

CRITERIA = {"ibic": "iBIC", "looic": "LOOIC"}


def comparison(
    stem: str, subject: str, question: str, routes: Sequence[Compared], expected: str | None = None
) -> Part:
    """The first route gives the answer. `stem` starts the names of files."""
    whole = pd.concat([one.table.assign(route=one.route) for one in routes], ignore_index=True)
    rows = pd.concat([_totals(one.table).assign(route=one.route) for one in routes], ignore_index=True)
    part = Part(COMPARISON, capital(subject), methods=[methods_of(subject, one) for one in routes])
    part.notes = [f"{one.route}: " * (len(routes) > 1) + note for one in routes for note in one.notes]
    own = rows[rows["route"] == routes[0].route]
    best, close = _best(own), _too_close(own)
    if own["name"].nunique() > 1:
        sentences = [_lead(own, best), *_disagreements(rows, best)]
        part.answer = Answer(question, capital(f"the best is {best}"), sentences, not close, expected)
        part.blocks.append(_picture(stem, rows))
    caption = "Lower criteria are better. PXP is the protected probability of being the commonest model."
    shown = _shown(rows)
    if rows["name"].nunique() == 1:
        caption, shown = (
            "One model was fitted, so nothing is compared.",
            shown.filter(regex="^(?!Behind|PXP)"),
        )
    part.blocks.append(Table(f"{stem}comparison", caption, whole, shown))
    # On a published route, a model that lost anyway decides nothing, and its note says enough.
    mattering = (rows["route"] == routes[0].route) | (rows["name"] == best) | (rows["ibic_difference"] == 0)
    if len(failed := rows[~rows["converged"].astype(bool) & mattering]):
        names = (f"{row.name} ({row.route.lower()})" for row in failed.itertuples())
        part.cautions.append(
            f"{capital(subject)}: no convergence for {joined(dict.fromkeys(names))}. "
            "Do not rely on those fits."
        )
    if close and own.loc[own["ibic_difference"] == 0, "name"].nunique() > 1:
        why = "as the sessions differ in their best model"
    else:
        why = "which lie within two standard errors" if own["n"].min() > 1 else "with one participant"
    if close:
        part.cautions.append(
            f"{capital(subject)}: too close to call between {joined([best, *close])}, {why}."
        )
    if (fewest := int(own["n"].min())) < FEW_PARTICIPANTS:
        part.cautions.append(
            f"{capital(subject)}: a fit has only {counted(fewest, 'participant')}, so it leans on the priors."
        )
    return part


def _totals(table: pd.DataFrame) -> pd.DataFrame:
    """A row for each session and model, summed over groups that were fitted apart."""
    table = table.assign(name=table["change"].map(change_in_words) if "change" in table else table["model"])
    if "group" not in table:
        return table
    summed = [
        name for name in ("ibic", "looic", "conditional_looic", "population_parameters", "n") if name in table
    ]
    how = dict.fromkeys(summed, "sum") | {"converged": "all"}
    totals = table.groupby(["session", "name"], sort=False).agg(how).reset_index()
    for name in CRITERIA.keys() & summed:
        totals[f"{name}_difference"] = totals[name] - totals.groupby("session")[name].transform("min")
    return totals.sort_values(["session", "ibic"])


def _best(rows: pd.DataFrame, criterion: str = "ibic") -> str:
    return str(rows.groupby("name")[criterion].sum().idxmin())


def _too_close(rows: pd.DataFrame) -> list[str]:
    """Those that no session puts clearly behind its best, and any that wins a session."""
    behind = (
        (rows["ibic_difference"] > 2 * rows["ibic_difference_se"]).groupby(rows["name"], sort=False).any()
    )
    rivals = [*behind.index[~behind], *rows.loc[rows["ibic_difference"] == 0, "name"]]
    return [name for name in dict.fromkeys(rivals) if name != _best(rows)]


def _lead(rows: pd.DataFrame, best: str) -> str:
    totals = rows.groupby("name")["ibic"].sum().sort_values()
    second, sessions = rows[rows["name"] == totals.index[1]], rows["session"].nunique()
    error = second["ibic_difference_se"].iloc[0]
    how = f" (standard error {error:.0f})" if pd.notna(error) else ""
    how = f" (summed over {sessions} sessions)" if sessions > 1 else how
    return f"It leads {totals.index[1]} by {totals.iloc[1] - totals[best]:.0f} in iBIC{how}."


def _disagreements(rows: pd.DataFrame, best: str) -> list[str]:
    winners = [
        (f"{name} ({route.lower()})" if rows["route"].nunique() > 1 else name, _best(own, criterion))
        for route, own in rows.groupby("route", sort=False)
        for criterion, name in (CRITERIA | {"conditional_looic": "conditional LOOIC"}).items()
        if criterion in own and own[criterion].notna().all() and own["name"].nunique() > 1
    ][1:]
    agreeing, others = [how for how, winner in winners if winner == best], dict[str, list[str]]()
    for how, winner in winners:
        others.setdefault(winner, []).append(how)
    told = [
        f"By {joined(ways)}, {winner} leads instead." for winner, ways in others.items() if winner != best
    ]
    if not told:
        return ["Every other criterion and route agrees."] * bool(agreeing)
    return [f"It also leads by {joined(agreeing)}."] * bool(agreeing) + told


def _picture(stem: str, rows: pd.DataFrame) -> Picture:
    parts = []
    for criterion, name in CRITERIA.items():
        if criterion in rows:
            own = rows.dropna(subset=criterion)
            # Sums over groups that were fitted apart have no standard error.
            gap, error = own[f"{criterion}_difference"], own.get(f"{criterion}_difference_se", float("nan"))
            panel = name + (", session " + own["session"] if rows["session"].nunique() > 1 else "")
            columns = {"label": own["name"], "panel": panel, "series": own["route"], "estimate": gap}
            parts.append(pd.DataFrame(columns | {"lower": gap - 2 * error, "upper": gap + 2 * error}))
    caption = "Each model's distance from the best, with two standard errors over participants."
    return Picture(f"{stem}comparison", caption, partial(figures.forest, pd.concat(parts), "Behind the best"))


def _shown(rows: pd.DataFrame) -> pd.DataFrame:
    def column(name: str, form: str = ",.0f") -> list[str]:
        return numbers(rows.reindex(columns=[name])[name], form)

    def behind(name: str) -> list[str]:
        pairs = zip(column(f"{name}_difference"), column(f"{name}_difference_se"), strict=True)
        return [f"{gap} ({error})" if error not in ("", "0") else gap for gap, error in pairs]

    return grid(
        {
            "Route": if_varied(rows["route"]),
            "Session": if_varied(rows["session"]),
            "Model": rows["name"] + rows["converged"].map({True: "", False: " (not converged)"}),
            "Population parameters": column("population_parameters"),
            "iBIC": column("ibic"),
            "Behind (SE)": behind("ibic"),
            "LOOIC": column("looic"),
            "Behind (SE) ": behind("looic"),
            "Conditional LOOIC": column("conditional_looic"),
            "PXP": column("protected_exceedance", ".2f"),
        },
        2,
    )
