"""Scoring questionnaires from item responses."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from cogassay.errors import InputError, listed
from cogassay.stats.columns import Names, read
from cogassay.stats.keys import Key, find_key


def score(
    data: pd.DataFrame,
    key: str | Key,
    items: Names,
    *,
    coding: Sequence[int],
    max_missing: float | None = None,
) -> pd.DataFrame:
    """The total, subscales, severity band and number of missing items, for each row of the table.

    `items` are the columns in the questionnaire's order, or a pattern such as "phq_{}". `coding` is the
    table's code for the key's first and last response, such as (1, 4). A scale is prorated if at most the
    share `max_missing` of its items is missing, and is otherwise left empty.
    """
    key = find_key(key)
    if max_missing is not None:
        key = replace(key, max_missing=max_missing)
    points = _points(data, key, items, coding)
    scores = pd.DataFrame(index=points.index)
    for name, numbers in key.scales.items():
        scores[name] = _prorated(points[numbers], key)
    if key.bands:
        whole = np.floor(scores["total"] + 0.5)
        scores["band"] = pd.cut(whole, [*key.bands.values(), np.inf], right=False, labels=list(key.bands))
    scores["missing"] = points[key.scales["total"]].isna().sum(axis=1)
    return scores.add_prefix(f"{key.name}_").set_axis(data.index)


def score_items(data: pd.DataFrame, key: str | Key, items: Names, *, coding: Sequence[int]) -> pd.DataFrame:
    """The points that each item adds to the total, after reversal: the input for `cronbach_alpha`."""
    key = find_key(key)
    points = _points(data, key, items, coding)[key.scales["total"]]
    return points.add_prefix(f"{key.name}_").set_axis(data.index)


def item_columns(key: Key, items: Names) -> list[str]:
    try:
        columns = [items.format(item) for item in key.numbers] if isinstance(items, str) else list(items)
    except (LookupError, ValueError, AttributeError, TypeError) as error:
        raise InputError(f"'{items}' is not a pattern such as 'item_{{}}' or 'item_{{:02}}'.") from error
    if not len(columns) == len(set(columns)) == key.items:
        raise InputError(
            f"{key.name} has {key.items} items, but {len(set(columns))} different column(s) were given. "
            "List them in order, or give a pattern such as 'item_{}'."
        )
    return columns


def _points(data: pd.DataFrame, key: Key, items: Names, coding: Sequence[int]) -> pd.DataFrame:
    """One column for each item number."""
    low, high = key.range
    if np.shape(coding) != (2,) or np.array(coding).dtype.kind not in "if" or np.ptp(coding) != high - low:
        raise InputError(
            f"{key.name} has {high - low + 1} responses, so `coding` is the codes of the first and the last, "
            f"such as (0, {high - low}) or (1, {high - low + 1}), not {coding!r}."
        )
    responses = read(data, numbers=item_columns(key, items), published=False)
    direction = np.sign(coding[1] - coding[0])
    people = np.asarray(data.get("participant", data.index))
    points = {}
    for item, (column, given) in zip(key.numbers, responses.items(), strict=True):
        steps, last = (given - coding[0]) * direction, key.top(item) - low
        wrong = given.notna() & ~steps.isin(range(last + 1))
        if wrong.any():
            raise InputError(
                f"'{column}' has {listed(f'{value:g}' for value in given[wrong].unique())} (for "
                f"{listed(people[wrong], 5)}), but item {item} of {key.name} is coded {coding[0]} to "
                f"{coding[0] + direction * last}. Check `coding`, and leave unanswered items empty."
            )
        points[item] = (last - steps if item in key.reversed else steps).map(
            dict(enumerate(_worth(key, item)))
        )
    table = pd.DataFrame(points, dtype=float)
    for group in key.either:
        table[group[0]] = table[list(group)].max(axis=1)
    return table


def _worth(key: Key, item: int) -> list[float]:
    """The points for each of an item's responses."""
    low, high = key.range
    return list(key.points or range(low, high + 1))[: key.top(item) - low + 1]


def _prorated(points: pd.DataFrame, key: Key) -> pd.Series:
    """The share of the answered items' range that was reached, applied to the whole scale's range."""
    least, most = (np.array([end(_worth(key, item)) for item in points]) for end in (min, max))
    reached, reachable = (points - least).sum(axis=1), points.notna() @ (most - least)
    enough = points.isna().mean(axis=1) <= key.max_missing + 1e-12
    return least.sum() + reached * (most - least).sum() / reachable.where(enough)
