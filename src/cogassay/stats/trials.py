"""Who was in a clinical trial: analysis populations, the baseline table and CONSORT counts."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from cogassay import apa
from cogassay.errors import InputError, unknown
from cogassay.stats.analysis_of_variance import anova
from cogassay.stats.association import chi_square
from cogassay.stats.columns import (
    Names,
    blanks_as_missing,
    generator,
    has_repeats,
    is_factor,
    names,
    read,
    require_columns,
    select,
)
from cogassay.stats.differences import t_test
from cogassay.stats.imputation import filled, impute
from cogassay.stats.result import Finding, Result

POPULATIONS = ("complete-case", "mitt", "itt")


def trial_population(
    data: pd.DataFrame | Sequence[pd.DataFrame],
    population: str,
    columns: Names,
    *,
    baseline: Names = (),
    auxiliary: Names = (),
    imputations: int = 50,
    seed: int = 0,
    published: bool = False,
) -> list[pd.DataFrame]:
    """The tables to `pool` for an analysis of `columns`, from one row for each randomised participant.

    "complete-case" keeps those with all of `columns`. "mitt" keeps those with all of `baseline`, and "itt"
    keeps everyone; both impute what is missing from `columns`, `baseline` and `auxiliary`. Several tables,
    such as posterior draws, are imputed once each.
    """
    tables = [data] if isinstance(data, pd.DataFrame) else list(data)
    if population not in POPULATIONS:
        raise unknown("trial population", population, POPULATIONS)
    if population == "complete-case":
        return [table[_has(table, columns)].copy() for table in tables]
    if population == "mitt" and not names(baseline):
        raise InputError("The modified intention-to-treat population needs the `baseline` columns.")
    kept = [table[_has(table, baseline)] if population == "mitt" else table for table in tables]
    used = list(dict.fromkeys([*names(columns), *names(baseline), *names(auxiliary)]))
    if _has(kept[0], used).all():
        return [table.copy() for table in kept]
    if len(kept) == 1:
        return impute(kept[0], used, imputations=imputations, seed=seed, published=published)
    rngs = generator(seed).spawn(len(kept))
    return [filled(table, used, [rng], published)[0] for table, rng in zip(kept, rngs, strict=True)]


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
    completed = _has(data, outcomes)
    if completed.all() or not completed.any():
        raise InputError(
            f"{'Everyone' if completed.all() else 'Nobody'} completed, so there is no comparison."
        )
    marked = data.assign(**{"completion status": np.where(completed, "completer", "drop-out")})
    return baseline_table(marked, "completion status", columns, published=published)


def consort(
    data: pd.DataFrame, arm: str, stages: Mapping[str, Names], *, reason: str | None = None
) -> pd.DataFrame:
    """The counts of a CONSORT diagram, from one row for each person assessed.

    People without an `arm` were excluded. `stages` gives, in order, the columns that show attendance. At
    each, people were "seen", "missed" it but came back, or "left" for good, for the `reason` given.
    """
    randomised = _has(data, arm)
    if has_repeats(data):
        raise InputError("CONSORT counts need one row a participant.")
    rows = read(data, factors=[arm, reason] if reason else arm, published=False)
    reasons = (rows[reason] if reason else pd.Series(index=rows.index)).astype(object).fillna("not recorded")
    seen = np.array([_has(data, columns, attended=True) for columns in stages.values()]).reshape(
        len(stages), len(data)
    )
    last_seen = (seen * np.arange(1, len(seen) + 1)[:, None]).max(axis=0, initial=0)

    def by_reason(
        stage: str, group: str, status: str, who: np.ndarray
    ) -> list[tuple[str, str, str, str, int]]:
        return [(stage, group, status, str(why), n) for why, n in reasons[who].value_counts().items()]

    counts = [("enrolment", "all", "assessed", "", len(data))]
    counts += by_reason("enrolment", "all", "excluded", ~randomised)
    arms = {level: (rows[arm] == level).to_numpy() for level in rows[arm].cat.categories}
    counts += [("allocation", level, "randomised", "", members.sum()) for level, members in arms.items()]
    for index, stage in enumerate(stages):
        for level, members in arms.items():
            counts.append((stage, level, "seen", "", (members & seen[index]).sum()))
            if missed := (members & ~seen[index] & (last_seen > index)).sum():
                counts.append((stage, level, "missed", "", missed))
            counts += by_reason(stage, level, "left", members & (last_seen == index))
    return pd.DataFrame(counts, columns=["stage", "arm", "status", "reason", "n"])


def _has(data: pd.DataFrame, columns: Names, *, attended: bool = False) -> np.ndarray:
    """Who has a value in every column. For attendance, False is no value."""
    require_columns(data, names(columns))
    present = np.ones(len(data), dtype=bool)
    for name in names(columns):
        present &= blanks_as_missing(data[name]).notna().to_numpy()
        if attended:
            present &= (data[name].astype(str) != "False").to_numpy()
    return present


def _difference(rows: pd.DataFrame, name: str, group: str) -> Result:
    if is_factor(rows[name]):
        return chi_square(rows, name, group)
    return t_test(rows, name, group) if rows[group].nunique() == 2 else anova(rows, name, group)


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
