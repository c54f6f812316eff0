"""Whom, or which sessions, a rule of exclusion applies to."""

from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd

from cogassay.errors import InputError, listed, unknown
from cogassay.modelling.trials import WHO, Trials
from cogassay.pipeline.variables import absent_levels, meeting
from cogassay.study.people import Exclusion
from cogassay.tasks.catalogue import own_mistakes
from cogassay.tasks.quality import quality, summaries


def check(rule: Exclusion, tasks: Collection[str], everybody: Sequence[str]) -> None:
    if rule.task not in (None, *tasks):
        raise unknown("task", rule.task, tasks)
    if rule.flags and not tasks:
        raise InputError("Flags come from a task, and the study has none.")
    if strangers := sorted(set(rule.participants) - set(everybody)):
        raise unknown("participant", strangers[0], everybody)


def doubts(rule: Exclusion, people: pd.DataFrame) -> list[str]:
    """A level that nobody has may be misspelt. It is no error, as rules are often written before the data."""
    return [
        f"The exclusion “{rule.reason}” names the {name} {level}, which nobody has. "
        f"Its values are {listed(people[name].dropna().unique())}."
        for name, level in absent_levels(people, rule.where)
    ]


def sessions_meeting(rule: Exclusion, trials: Trials, people: pd.DataFrame) -> pd.DataFrame:
    with own_mistakes(trials.task):
        flags = quality(trials)
        sessions, known = flags.merge(summaries(trials)), flags.attrs["flags"]
    for flag in rule.flags:
        if flag not in (*known, "any"):
            raise unknown(f"{trials.task.name} flag", flag, [*known, "any"])
    sessions = sessions.join(people.drop(columns=sessions.columns, errors="ignore"), on="participant")
    return sessions.loc[rows_meeting(rule, sessions), WHO]


def rows_meeting(rule: Exclusion, rows: pd.DataFrame) -> np.ndarray:
    if rule.flags:
        raised = rows["flags"].str.split("; ").map(lambda flags: set(flags) - {""})
        return raised.map(
            lambda flags: bool(flags if "any" in rule.flags else flags & set(rule.flags))
        ).to_numpy()
    return meeting(rows, rule.where) if rule.where else rows["participant"].isin(rule.participants).to_numpy()
