"""What people did, before any model."""

from functools import partial

import pandas as pd

from cogassay.modelling.trials import WHO, Trials
from cogassay.report import figures
from cogassay.report.parts import BEHAVIOUR, Part, Picture, Table
from cogassay.report.words import Labels, capital, counted, grid, joined, means_by, session_label
from cogassay.tables import natural_key
from cogassay.tasks.quality import ON_A_CURVE

EVERYBODY, NO_GROUP = "All", "No group"
MOST_PANELS = 12


def by_group(values: pd.DataFrame, groups: pd.Series | None, baseline: str | None) -> pd.DataFrame:
    """Rows with a `participant` and `session`, given their `group` and put in its order."""
    named = pd.Series(EVERYBODY, values.index) if groups is None else values["participant"].map(groups)
    order = [*([] if groups is None else groups.cat.categories), EVERYBODY, NO_GROUP]
    table = values.assign(group=named.astype(object).fillna(NO_GROUP))
    sessions = sorted(table["session"].unique(), key=lambda name: (name != baseline, natural_key(name)))
    places = {"session": sessions.index, "group": order.index}
    return table.sort_values(list(places), key=lambda column: column.map(places[column.name]), kind="stable")


def points_of(values: pd.DataFrame, panel: str) -> pd.DataFrame:
    """For `figures.dots`: groups along the axis, or side by side in each session if there are several."""
    x = values["session"].map(session_label) if values["session"].nunique() > 1 else values["group"]
    columns = {
        "panel": values[panel].map(capital),
        "x": x,
        "series": values["group"],
        "value": values["value"],
    }
    return pd.DataFrame(columns).dropna()


def behaviour(
    name: str,
    trials: Trials,
    scores: pd.DataFrame,
    quality: pd.DataFrame,
    groups: pd.Series | None,
    baseline: str,
    label: Labels,
) -> Part:
    sessions, unit = quality["session"].nunique(), trials.settings.get("unit")
    text = (
        f"{counted(quality['participant'].nunique(), 'participant')} faced "
        f"{quality['trials'].sum():,} choices"
        + f" in {sessions} sessions" * (sessions > 1)
        + f", of which {quality['missed'].sum():,} were missed."
    )
    part = Part(BEHAVIOUR, capital(label(name)), [text], notes=list(scores.attrs.get("notes", [])))
    part.methods.append(
        f"In the task “{label(name)}” ({trials.task.name}), {text[:-1]}; "
        f"{trials.table['scored'].sum():,} were scored."
        + (f" Amounts were divided by {unit:g}." if unit else "")
    )
    plain = scores.drop(columns=WHO).select_dtypes("number").dropna(axis=1, how="all")
    if shown := list(plain.columns[~plain.columns.astype(str).str.contains(ON_A_CURVE)][:MOST_PANELS]):
        each = (scores[WHO].assign(score=capital(label(one)), value=scores[one]).dropna() for one in shown)
        values = pd.concat([by_group(one, groups, baseline) for one in each])
        caption = "Model-free scores. Grey dots are participants; marks are means with 95% intervals."
        means = means_by(values, {"Score": "score", "Session": "session"}, "group")
        part.blocks += [
            Picture(f"{name}_behaviour", caption, partial(figures.dots, points_of(values, "score"))),
            Table(
                f"{name}_summaries", "Model-free scores, M (SD). The file has each person's.", scores, means
            ),
        ]
    return with_flags(part, f"{name}_quality", quality, label(name))


def with_flags(part: Part, table_name: str, quality: pd.DataFrame, task: str) -> Part:
    flags = (
        quality.assign(flag=quality["flags"].fillna("").str.split("; ")).explode("flag").query("flag != ''")
    )
    people = flags.groupby("flag", sort=False)["participant"].unique()
    shown = grid(
        {"Flag": people.index, "Participants": map(len, people), "Who": (joined(w, 20) for w in people)}
    )
    caption = "Quality flags of those who were kept." if len(people) else "Nobody has a quality flag."
    part.blocks.append(Table(table_name, caption, quality, shown if len(people) else None))
    if len(people):
        part.cautions.append(
            f"{capital(task)}: the fits include "
            f"{counted(flags['participant'].nunique(), 'flagged participant')} "
            f"of {quality['participant'].nunique()} "
            f"({joined(f'{flag}: {len(who)}' for flag, who in people.items())})."
        )
    return part
