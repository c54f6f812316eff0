"""A formula's variables for each participant, from a participants table or from the trials."""

from collections.abc import Sequence

import pandas as pd

from cogassay.errors import InputError, listed, unknown
from cogassay.modelling.trials import Trials


def covariates_of(
    names: Sequence[str], trials: Trials, table: pd.DataFrame | None
) -> tuple[pd.DataFrame, list[str]]:
    """A row for each participant who has them all, and notes on who was left out."""
    who, notes = pd.Index(trials.participants, name="participant"), []
    if table is not None and "session" in table:
        table = table[table["session"].isin(trials.table["session"].unique()) | table["session"].isna()]
    sources = [source for source in (table, trials.table) if source is not None]
    covariates = pd.DataFrame(index=who)
    for name in names:
        source = next((source for source in sources if name in source), None)
        if source is None:
            error = unknown("column", name, dict.fromkeys(c for source in sources for c in source.columns))
            raise InputError(f"{error} Covariates come from --participants FILE, or from the trials.")
        by_person = source.groupby("participant", sort=False, observed=True)[name]
        if len(varying := by_person.nunique().loc[lambda n: (n > 1) & n.index.isin(who)]):
            raise InputError(
                f"{name} takes several values for {listed(varying.index)}, but a formula needs one for each "
                "participant. For a condition within people, make it the session and use --change."
            )
        covariates[name] = by_person.first().reindex(who)

    if (
        table is not None
        and len(absent := who.difference(table["participant"], sort=False))
        and any(n in table for n in names)
    ):
        if len(absent) == len(who):
            raise InputError(
                f"Nobody in the trials ({listed(who, 3)}) is in the participants table "
                f"({listed(table['participant'], 3)}). Identifiers must match exactly."
            )
        notes.append(
            f"{len(absent)} left out, as they are not in the participants table: {listed(absent, 50)}."
        )
        covariates = covariates.drop(absent)
    for name in names:
        if len(lacking := covariates.index[covariates[name].isna()]):
            notes.append(f"{len(lacking)} left out, as they have no {name}: {listed(lacking, 50)}.")
    covariates = covariates.dropna()
    for name in names:
        covariates[name] = _checked(
            covariates[name], notes, table[name] if table is not None and name in table else None
        )
    return covariates, notes


def check_spelling(name: object, levels: Sequence[str]) -> None:
    spellings = pd.Series(levels, dtype=str)
    if (alike := spellings.str.casefold().duplicated(keep=False)).any():
        raise InputError(
            f"{name} has levels that differ only in case: {listed(spellings[alike])}. Spell each one way."
        )


def _checked(values: pd.Series, notes: list[str], declared: pd.Series | None) -> pd.Series:
    name, levels = values.name, values.unique()
    is_number = pd.api.types.is_numeric_dtype(values) and not pd.api.types.is_bool_dtype(values)
    empty = (
        []
        if is_number or declared is None
        else [v for v in declared.dropna().unique() if v not in list(levels)]
    )
    if empty:
        notes.append(f"Nobody who was fitted has the {name} {listed(empty)}.")
    if len(levels) < 2:
        raise InputError(
            " ".join([f"{name} does not vary: it is {listed(levels) or 'empty'} for everybody.", *notes])
        )
    if is_number:
        return values
    text = values.astype(str)
    numbers = pd.to_numeric(text, errors="coerce")
    if numbers.notna().all() and not isinstance(values.dtype, pd.CategoricalDtype):
        return numbers
    if 0.5 < numbers.notna().mean() < 1:
        raise InputError(
            f"{name} holds numbers, but also {listed(text[numbers.isna()].unique())}. "
            "Correct or empty those cells."
        )
    check_spelling(name, spellings := list(text.unique()))
    order = (
        values.cat.categories.astype(str)
        if isinstance(values.dtype, pd.CategoricalDtype)
        else sorted(spellings)
    )
    return pd.Series(
        pd.Categorical(text, [level for level in order if level in set(spellings)]), values.index
    )
