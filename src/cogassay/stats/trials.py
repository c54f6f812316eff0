"""Who was in a clinical trial: analysis populations and CONSORT counts."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from cogassay.errors import InputError, unknown
from cogassay.stats.columns import (
    Names,
    blanks_as_missing,
    generator,
    has_repeats,
    names,
    read,
    require_columns,
)
from cogassay.stats.imputation import filled, impute

POPULATIONS = ("complete-case", "mitt", "itt")


def trial_population(
    data: pd.DataFrame | Sequence[pd.DataFrame],
    population: str,
    columns: Names,
    *,
    baseline: Names = (),
    auxiliary: Names = (),
    crossed: Names = (),
    imputations: int = 50,
    seed: int = 0,
    published: bool = False,
) -> list[pd.DataFrame]:
    """The tables to `pool` for an analysis of `columns`, from one row for each randomised participant.

    "complete-case" keeps those with all of `columns`. "mitt" keeps those with all of `baseline`, and "itt"
    keeps everyone; both impute what is missing from `columns`, `baseline` and `auxiliary`. Several tables,
    such as posterior draws, are imputed once each. See `impute` for `crossed`.
    """
    tables = [data] if isinstance(data, pd.DataFrame) else list(data)
    if population not in POPULATIONS:
        raise unknown("trial population", population, POPULATIONS)
    if population == "complete-case":
        return [table[has_values(table, columns)].copy() for table in tables]
    if population == "mitt" and not names(baseline):
        raise InputError("The modified intention-to-treat population needs the `baseline` columns.")
    kept = [table[has_values(table, baseline)] if population == "mitt" else table for table in tables]
    used = list(dict.fromkeys([*names(columns), *names(baseline), *names(auxiliary)]))
    if has_values(kept[0], used).all():
        return [table.copy() for table in kept]
    if len(kept) == 1:
        return impute(kept[0], used, crossed=crossed, imputations=imputations, seed=seed, published=published)
    rngs = generator(seed).spawn(len(kept))
    return [filled(table, used, crossed, [rng], published)[0] for table, rng in zip(kept, rngs, strict=True)]


def consort(
    data: pd.DataFrame, arm: str, stages: Mapping[str, Names], *, reason: str | None = None
) -> pd.DataFrame:
    """The counts of a CONSORT diagram, from one row for each person assessed.

    People without an `arm` were excluded. `stages` gives, in order, the columns that show attendance. At
    each, people were "seen", "missed" it but came back, or "left" for good, for the `reason` given.
    """
    randomised = has_values(data, arm)
    if has_repeats(data):
        raise InputError("CONSORT counts need one row a participant.")
    rows = read(data, factors=[arm, reason] if reason else arm, published=False)
    reasons = (rows[reason] if reason else pd.Series(index=rows.index)).astype(object).fillna("not recorded")
    seen = np.array([has_values(data, columns, attended=True) for columns in stages.values()]).reshape(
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


def has_values(data: pd.DataFrame, columns: Names, *, attended: bool = False) -> np.ndarray:
    """Who has a value in every column. For attendance, False is no value."""
    require_columns(data, names(columns))
    present = np.ones(len(data), dtype=bool)
    for name in names(columns):
        present &= blanks_as_missing(data[name]).notna().to_numpy()
        if attended:
            present &= (data[name].astype(str) != "False").to_numpy()
    return present
