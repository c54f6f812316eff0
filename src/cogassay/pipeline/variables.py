"""Participants' tables, questionnaires and formulas -> one table of variables, with a row a participant."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from cogassay import stats
from cogassay.errors import InputError, listed, unknown
from cogassay.inference.hierarchy.covariates import check_spelling
from cogassay.inference.plan import ordered
from cogassay.modelling.trials import WHO
from cogassay.stats.columns import label
from cogassay.stats.questionnaires import item_columns
from cogassay.study.collecting.scoring import key_of
from cogassay.study.people import QuestionnaireEntry
from cogassay.tables import natural_key
from cogassay.tables.layout import meets, parts_of


def in_order(sessions: pd.Series, baseline: str | None) -> list[str]:
    names = sorted(sessions.dropna().unique(), key=natural_key)
    return ordered(names, baseline if baseline in names else None) if len(names) > 1 else names


def of_session(name: str, session: str) -> str:
    return f"{name}_session{session}" if session.isdigit() else f"{name}_{session}"


def widened(table: pd.DataFrame, baseline: str | None) -> pd.DataFrame:
    """A column for each session, and under the plain name the first's, or a value that never varies."""
    if "session" not in table:
        return table.set_index("participant")
    by_person, sessions = (
        table.drop(columns="session").groupby("participant", sort=False),
        in_order(table["session"], baseline),
    )
    steady = by_person.first()
    each = {
        s: table[table["session"] == s].set_index("participant").reindex(steady.index)[steady.columns]
        for s in sessions
    }
    varying = steady.columns[by_person.nunique().max() > 1]
    plain = pd.concat([steady.drop(columns=varying), *(each[s][varying] for s in sessions[:1])], axis=1)[
        steady.columns
    ]
    return pd.concat(
        [plain, *(one.rename(columns=partial(of_session, session=s)) for s, one in each.items())], axis=1
    )


def merged(people: pd.DataFrame, more: pd.DataFrame) -> pd.DataFrame:
    """Everybody in either. A variable may be in both, if they never disagree."""
    shared, everybody = people.columns.intersection(more.columns), people.index.union(more.index, sort=False)
    people, more = people.reindex(everybody), more.reindex(everybody)
    for name in shared:
        ours, theirs = people[name].astype(object), more[name].astype(object)
        if (differs := ours.notna() & theirs.notna() & (ours != theirs)).any():
            raise InputError(
                f"There is already a variable {name}, with other values for {listed(everybody[differs], 5)}. "
                f'Rename one, or leave a file\'s column out with columns = {{ {name} = "" }}. '
                "If the files are sessions, list them all in one table."
            )
        people[name] = ours.where(ours.notna(), theirs).infer_objects()
    return pd.concat([people, more.drop(columns=shared)], axis=1).copy()


def scored(
    name: str, entry: QuestionnaireEntry, tables: Sequence[pd.DataFrame], collected: bool
) -> tuple[pd.DataFrame, pd.DataFrame, list[str]]:
    """A questionnaire's scores, its consistency in each session, and the columns of its items."""
    key = key_of(entry)
    key = key if entry.max_missing is None else replace(key, max_missing=entry.max_missing)
    if not tables:
        raise InputError("Its items must be in one of the [tables], and there is none.")
    items = item_columns(key, entry.items)
    table = max(tables, key=lambda one: one.columns.isin(items).sum())
    if not (coding := entry.coding or (key.range if collected else None)):
        low, high = key.range
        raise InputError(
            f"Say how the first and the last response are coded, as in coding = [{low}, {high}]."
        )
    scores = stats.score(table, key, items, coding=coding).drop(columns=f"{key.name}_missing")
    scores.columns = [name + column.removeprefix(key.name).removesuffix("_total") for column in scores]
    points, rows = stats.score_items(table, key, items, coding=coding), []
    for session, own in points.groupby(table.get("session", pd.Series("", table.index)), sort=False):
        if len(own := own.dropna()) > 2 and own.sum(axis=1).nunique() > 1:
            found = stats.cronbach_alpha(own.loc[:, own.nunique() > 1]).finding()
            rows.append((session, found.n, found.estimate, found.lower, found.upper))
    consistency = pd.DataFrame(rows, columns=["session", "n", "alpha", "lower", "upper"])
    about = {"questionnaire": name, "form": key.version, "max_missing": key.max_missing}
    scores = scores.astype(dict.fromkeys(scores.select_dtypes("category"), object))
    return table.filter(WHO).join(scores), consistency.assign(**about), items


def computed(table: pd.DataFrame, formulas: Mapping[str, str]) -> pd.DataFrame:
    """With a new column for each formula, such as "after - before". Later ones may use earlier ones."""
    for name, formula in formulas.items():
        if name in table:
            raise InputError(f"There is already a variable {name}. Choose another name.")
        try:
            with np.errstate(all="ignore"):
                values = table.eval(formula, engine="python", local_dict={}, global_dict={})
        except pd.errors.UndefinedVariableError as error:
            missing = unknown("variable", str(error).split("'")[1], table.columns)
            raise InputError(f"In {name}: {missing} Put names such as `PHQ-9` in backticks.") from None
        except Exception as error:
            raise InputError(f"In {name}: '{formula}' cannot be worked out ({error}).") from None
        if not isinstance(values, pd.Series):
            raise InputError(f"In {name}: '{formula}' must use at least one variable, and assign nothing.")
        table = table.assign(**{name: values.replace([np.inf, -np.inf], np.nan)})
    return table


def meeting(table: pd.DataFrame, conditions: Sequence[str]) -> np.ndarray:
    """The rows that meet them all. A row without the variable meets none."""
    keep = np.ones(len(table), bool)
    for condition in conditions:
        name, _, _ = parts_of(condition)
        require(table, [name])
        keep &= meets(table.astype({name: object}), name, condition) & table[name].notna().to_numpy()
    return keep


def absent_levels(people: pd.DataFrame, conditions: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Each variable of text that the conditions name, with any level of it that nobody has."""
    for name, sign, levels in map(parts_of, conditions):
        if "=" in sign and name in people and not pd.api.types.is_numeric_dtype(people[name]):
            for level in filter(None, map(str.strip, levels.split(","))):
                if not meeting(people, [f"{name}={level}"]).any():
                    yield name, level


def among(people: pd.DataFrame, conditions: Sequence[str]) -> pd.DataFrame:
    """Those who meet the conditions. A misspelt level is refused, as it would keep the wrong people."""
    keep = meeting(people.reset_index(), conditions)
    for name, level in absent_levels(people, conditions):
        raise unknown(name, level, people[name].dropna().unique())
    if not keep.any():
        raise InputError(f"Nobody has {listed(conditions)}.")
    people = people[keep]
    return people.assign(
        **{n: people[n].cat.remove_unused_categories() for n in people.select_dtypes("category")}
    )


def as_groups(values: pd.Series, levels: Sequence[str] = ()) -> pd.Series:
    """Categories of text, in the order of `levels` or else of their names."""
    if values.dtype == "category" and not levels:
        return values
    text = values.map(label, na_action="ignore").astype(object)
    found = sorted(text.dropna().unique(), key=natural_key)
    check_spelling(values.name, found)
    if levels and (strays := [level for level in found if level not in levels]):
        raise InputError(
            f"{values.name} also holds {listed(strays)}, which is not among the levels: {listed(levels)}."
        )
    return pd.Series(
        pd.Categorical(text, [one for one in dict.fromkeys(levels or found) if one in found]), values.index
    )


def informative(table: pd.DataFrame, given: Sequence[str], candidates: Sequence[str]) -> list[str]:
    """The candidates that the variables before them do not determine."""
    complete, kept = table[list(dict.fromkeys([*given, *candidates]))].dropna(), list[str]()

    def rank(names: Sequence[str]) -> int:
        values = pd.get_dummies(complete[list(names)]).to_numpy(float)
        return int(np.linalg.matrix_rank(np.column_stack([np.ones(len(values)), values])))

    for name in dict.fromkeys(candidates):
        if name not in given and rank([*given, *kept, name]) > rank([*given, *kept]):
            kept.append(name)
    return kept


def require(table: pd.DataFrame, names: Sequence[str]) -> None:
    for name in names:
        if name not in table:
            raise unknown("variable", name, table.columns)
