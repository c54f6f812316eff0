"""Multiple imputation by chained equations, with predictive mean matching."""

from collections.abc import Mapping, Sequence
from itertools import combinations

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist

from cogassay.errors import InputError, unknown
from cogassay.stats.columns import Names, checked, generator, has_repeats, is_factor, names, read, varies
from cogassay.stats.linear import build_design, main_effects

ITERATIONS = 20
DONORS = 5
RIDGE = 1e-5
Pairs = Sequence[tuple[str, str]]


def impute(
    data: pd.DataFrame,
    columns: Names,
    *,
    crossed: Names = (),
    imputations: int = 50,
    iterations: int = ITERATIONS,
    seed: int = 0,
    published: bool = False,
) -> list[pd.DataFrame]:
    """Copies of the table, in which each of `columns` is filled in from all the others.

    A missing value is copied from one of the five people with the nearest prediction, so it is always a
    possible value, for text columns too. The table has one row a participant. To keep an interaction,
    name its columns and its outcome as `crossed`: the products of each two then predict the rest.
    """
    if imputations < 2 or iterations < 1:
        raise InputError("Multiple imputation needs at least 2 imputations and 1 iteration.")
    return filled(data, columns, crossed, generator(seed).spawn(imputations), published, iterations)


def filled(
    data: pd.DataFrame,
    columns: Names,
    crossed: Names,
    rngs: Sequence[np.random.Generator],
    published: bool,
    iterations: int = ITERATIONS,
) -> list[pd.DataFrame]:
    """A completed table for each generator."""
    rows = checked(read(data, either=columns, published=published))
    if has_repeats(data):
        raise InputError("Imputation needs one row a participant, with a column for each session's value.")
    coded = {str(name): _standardised(values) for name, values in rows.items()}
    gaps = {str(name): values.isna().to_numpy() for name, values in rows.items() if values.hasnans}
    if strangers := [name for name in names(crossed) if name not in coded]:
        raise unknown("imputed column", strangers[0], coded)
    pairs = list(combinations(dict.fromkeys(names(crossed)), 2))
    _require_estimable(rows, _predictors(coded, pairs).shape[1] - 1)

    tables = []
    for rng in rngs:
        table = data.copy()
        for name, source in _chain(coded, gaps, pairs, iterations, rng).items():
            table[name] = data[name].array.take(source)
        tables.append(table)
    return tables


def _standardised(values: pd.Series) -> np.ndarray:
    block = (pd.get_dummies(values, drop_first=True) if is_factor(values) else values.to_frame()).to_numpy(
        float
    )
    seen = block[values.notna()]
    return (block - seen.mean(axis=0)) / seen.std(axis=0)


def _require_estimable(rows: pd.DataFrame, width: int) -> None:
    seen = rows.count()
    if seen.min() < width + DONORS:
        raise InputError(
            f"'{seen.idxmin()}' has only {seen.min()} values, too few to impute from {width - 1} predictors."
        )
    # A change score beside both of its parts would hold the chain at its starting values.
    numbers = rows.select_dtypes("number").dropna()
    if len(numbers) > width + 1:
        build_design(numbers, main_effects(name for name in numbers if varies(numbers[name])))


def _chain(
    coded: dict[str, np.ndarray],
    gaps: dict[str, np.ndarray],
    pairs: Pairs,
    iterations: int,
    rng: np.random.Generator,
) -> dict[str, np.ndarray]:
    """For each incomplete column, the row that each row takes its value from."""
    sources = {
        name: np.where(gap, rng.choice(np.flatnonzero(~gap), len(gap)), np.arange(len(gap)))
        for name, gap in gaps.items()
    }
    for _ in range(iterations):
        for name, gap in gaps.items():
            others = {other: block[sources.get(other, slice(None))] for other, block in coded.items()}
            predictors = _predictors(others, pairs, without=name)
            sources[name][gap] = _donors(predictors, coded[name], gap, rng)
    return sources


def _predictors(blocks: Mapping[str, np.ndarray], pairs: Pairs, without: str | None = None) -> np.ndarray:
    """An intercept, each column's block, and each pair's products."""
    n = len(next(iter(blocks.values())))
    products = [
        (blocks[a][:, :, None] * blocks[b][:, None]).reshape(n, -1) for a, b in pairs if without not in (a, b)
    ]
    return np.column_stack([np.ones(n), *(blocks[name] for name in blocks if name != without), *products])


def _donors(
    predictors: np.ndarray, target: np.ndarray, gap: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """Match predictions under a posterior draw of the coefficients to the fitted values of those seen."""
    seen = rng.permutation(np.flatnonzero(~gap))  # so that row order does not settle ties
    known, values = predictors[seen], target[seen]
    width = known.shape[1]
    unscaled = np.linalg.inv(known.T @ known + RIDGE * len(seen) * np.eye(width))
    coefficients = unscaled @ known.T @ values
    fitted = known @ coefficients
    sd = np.sqrt(((values - fitted) ** 2).sum(axis=0) / rng.chisquare(len(seen) - width, values.shape[1]))
    drawn = coefficients + np.linalg.cholesky(unscaled) @ rng.standard_normal(coefficients.shape) * sd
    distances = cdist(predictors[gap] @ drawn, fitted)
    nearest = np.argpartition(distances, DONORS - 1, axis=1)
    return seen[nearest[np.arange(len(nearest)), rng.integers(DONORS, size=len(nearest))]]
