"""A paper's first table: each group's characteristics, and whether they differ."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from cogassay import apa
from cogassay.errors import InputError
from cogassay.stats.analysis_of_variance import anova
from cogassay.stats.association import chi_square
from cogassay.stats.columns import Names, is_factor, names, read, select
from cogassay.stats.differences import t_test
from cogassay.stats.result import Finding, Result
from cogassay.stats.trials import has_values


def baseline_table(data: pd.DataFrame, group: str, columns: Names, *, published: bool = False) -> Result:
    """Each column compared between groups: Welch's t test or ANOVA for numbers, and chi-square for text.

    `details["summary"]` is the table to print, with M (SD) or n (%) for each group.
    """
    rows = read(data, factors=[group], either=columns, published=published)
    sample = select(data, factors=[group], published=published)
    rows[group] = sample.rows[group]
    if not names(columns):
        raise InputError("A baseline table needs at least one column to compare.")
    findings, summary = [], []
    warnings: list[str] = []
    for name in names(columns):
        subject = f"The difference in {name} by {group}"
        try:
            result = _difference(rows, name, group)
            findings.append(replace(result.finding(), term=name, subject=subject, bf10=None))
            warnings += result.warnings
        except InputError as error:  # a trial of women only still has a baseline table
            findings.append(Finding(term=name, subject=subject, n=len(rows[[name, group]].dropna())))
            warnings.append(f"'{name}' was not tested. {error}")
        p = "not tested" if findings[-1].p is None else apa.p_value(findings[-1].p)
        summary += [[name, *cells, findings[-1].n, p] for cells in summaries_of(rows[name], rows[group])]
    headings = [f"{level} (n = {size})" for level, size in rows[group].value_counts(sort=False).items()]
    details = {"summary": pd.DataFrame(summary, columns=["variable", "shown", *headings, "n", "p"])}
    return sample.result("baseline comparison", findings, warnings=warnings, details=details)


def compare_completers(
    data: pd.DataFrame, outcomes: Names, columns: Names, *, published: bool = False
) -> Result:
    """The baseline table for completers, who have all of `outcomes`, against drop-outs."""
    completed = has_values(data, outcomes)
    if completed.all() or not completed.any():
        raise InputError(
            f"{'Everyone' if completed.all() else 'Nobody'} completed, so there is no comparison."
        )
    marked = data.assign(**{"completion status": np.where(completed, "completer", "drop-out")})
    return baseline_table(marked, "completion status", columns, published=published)


def _difference(rows: pd.DataFrame, name: str, group: str) -> Result:
    if is_factor(rows[name]):
        return chi_square(rows, name, group)
    return (
        t_test(rows, name, group)
        if rows[group].nunique() == 2
        else anova(rows, name, group, equal_variance=False)
    )


def summaries_of(values: pd.Series, groups: pd.Series | None = None) -> Iterator[list[str]]:
    """Rows of a printed table: what is shown, then a cell for each group, or one for everybody."""
    values = (
        read(values.to_frame(), either=[str(values.name)], published=False).iloc[:, 0].set_axis(values.index)
    )
    members = [values.notna()] if groups is None else [groups == level for level in groups.cat.categories]
    parts = [values[who].dropna() for who in members]
    if not is_factor(values):
        yield [
            "M (SD)",
            *(f"{apa.number(v.mean())} ({apa.number(v.std())})" if len(v) > 1 else "–" for v in parts),
        ]
        return
    for level in values.cat.categories:
        cells = (f"{(v == level).sum()} ({(v == level).mean():.0%})" if len(v) else "–" for v in parts)
        yield [f"{level}, n (%)", *cells]
