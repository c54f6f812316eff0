"""One result from the same analysis of several completed tables."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Concatenate

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import special, stats

from cogassay.errors import InputError
from cogassay.stats.association import SYMBOLS
from cogassay.stats.effects import Z, margin, with_effect, with_t_test
from cogassay.stats.factors import FactorModel
from cogassay.stats.mediation_paths import indirect_effect
from cogassay.stats.multiplicity import adjust_pairs
from cogassay.stats.result import Finding, Result

NEARLY_NORMAL_EFFECTS = ("d", "dz", "β")
MOST_DF = 1e9  # as good as infinite


@dataclass(frozen=True)
class Pooled:
    estimate: float
    se: float
    df: float
    lower: float
    upper: float
    p: float
    missing_information: float


def rubin(estimates: ArrayLike, variances: ArrayLike, df: float = np.inf) -> Pooled:
    """Rubin's rules for one quantity, given its estimate and squared standard error in each table.

    `df` is what the analysis would have with complete data. The result has Barnard and Rubin's df.
    """
    values, squares = np.asarray(estimates, dtype=float), np.asarray(variances, dtype=float)
    if values.ndim != 1 or len(values) < 2 or values.shape != squares.shape:
        raise InputError("Rubin's rules need an estimate and a variance from each of at least 2 tables.")
    if not (np.isfinite(np.stack([values, squares])).all() and squares.min() > 0 and df > 0):
        raise InputError("Rubin's rules need finite estimates, positive variances and positive df.")
    m, estimate = len(values), float(values.mean())
    between = (1 + 1 / m) * values.var(ddof=1)
    total = squares.mean() + between
    share = between / total
    inverse_df = share**2 / (m - 1) + (1 + 2 / (df + 1)) / (df * (1 - share))
    pooled_df, se = float(1 / inverse_df) if inverse_df > 1e-12 else np.inf, float(np.sqrt(total))
    half, p = margin(se, pooled_df), float(2 * special.stdtr(pooled_df, -abs(estimate) / se))
    lost = float(share + (1 - share) * 2 / (pooled_df + 3))
    return Pooled(estimate, se, pooled_df, estimate - half, estimate + half, p, lost)


def pool[**Arguments](
    analysis: Callable[Concatenate[pd.DataFrame, Arguments], Result],
    tables: Iterable[pd.DataFrame],
    /,
    *args: Arguments.args,
    **kwargs: Arguments.kwargs,
) -> Result:
    """Run `analysis(table, ...)` on each completed table, and combine the results.

    The tables may be imputations, or hold posterior draws. A single table gives its own result.
    """
    if isinstance(tables, pd.DataFrame):
        raise InputError("pool needs a list of completed tables, such as impute returns, not one data frame.")
    results = [analysis(table, *args, **kwargs) for table in tables]
    if not results:
        raise InputError("There are no tables to pool.")
    first = results[0]
    if len(results) == 1:
        return first
    if len({(result.analysis, *((f.term, f.n) for f in result.findings)) for result in results}) > 1:
        raise InputError("The tables must give the same test, terms and number of people to be pooled.")
    if isinstance(first, FactorModel):
        raise InputError("A factor analysis cannot be pooled. It uses incomplete rows by itself.")

    pooled: dict[str, Finding] = {}
    for versions in zip(*(result.findings for result in results), strict=True):
        bootstrapped = versions[0].measure == "ab"
        pooled[versions[0].term] = (
            _indirect(results, pooled) if bootstrapped else _combine(versions, first.analysis)
        )
    # The same warning with another count in it would otherwise come once a table.
    warnings = {re.sub(r"[\d.]", "", text): text for result in results for text in result.warnings}
    combined = Result(
        analysis=f"{first.analysis}, pooled over {len(results)} data sets",
        findings=tuple(pooled.values()),
        notes=first.notes,
        warnings=tuple(warnings.values()),
        published=first.published,
    )
    return adjust_pairs(combined, first.adjustment)


def _combine(versions: Sequence[Finding], analysis: str) -> Finding:
    first = versions[0]
    blank = Finding(term=first.term, subject=first.subject, n=first.n)
    if first.measure in SYMBOLS.values():
        return _correlation(blank, versions)
    if first.measure and first.se is not None:
        df = _each(versions, "df").mean()
        pooled = rubin(_each(versions, "estimate"), _each(versions, "se") ** 2, df)
        return _with_mean_effect(_tested(blank, first.measure, pooled), versions)
    if first.test in ("F", "χ²") and first.measure is None:
        return _with_mean_effect(_omnibus(blank, versions), versions)
    raise InputError(
        f"The {analysis} cannot be pooled: it has no standard error. Use a t test or regression."
    )


def _each(versions: Sequence[Finding], name: str) -> np.ndarray:
    return np.array([getattr(version, name) for version in versions], dtype=float)


def _tested(blank: Finding, measure: str, pooled: Pooled) -> Finding:
    finding = with_t_test(blank, measure, pooled.estimate, pooled.se, pooled.df)
    return replace(finding, extra={"missing_information": pooled.missing_information})


def _with_mean_effect(finding: Finding, versions: Sequence[Finding]) -> Finding:
    name = versions[0].effect
    if name is None:
        return finding
    sizes = _each(versions, "effect_size")
    if name not in NEARLY_NORMAL_EFFECTS:
        return replace(finding, effect=name, effect_size=sizes.mean())
    if name == "β" and finding.measure:  # a multiple of the slope, so that its interval agrees with p
        scale = np.linalg.norm(sizes) / np.linalg.norm(_each(versions, "estimate"))
        limits = np.array([finding.estimate, finding.lower, finding.upper], dtype=float)
        return with_effect(finding, name, *scale * limits)
    errors = (_each(versions, "effect_upper") - _each(versions, "effect_lower")) / (2 * Z)
    pooled = rubin(sizes, errors**2)
    return with_effect(finding, name, pooled.estimate, pooled.lower, pooled.upper)


def _correlation(blank: Finding, versions: Sequence[Finding]) -> Finding:
    """Rubin's rules on Fisher's scale."""
    df, symbol = _each(versions, "df"), str(versions[0].measure)
    pooled = rubin(np.arctanh(_each(versions, "estimate")), 1 / (df - 1), df.mean())
    r, lower, upper = np.tanh([pooled.estimate, pooled.lower, pooled.upper])
    finding = replace(_tested(blank, symbol, pooled), estimate=r, se=None, lower=lower, upper=upper)
    return with_effect(finding, symbol, r, lower, upper)


def _omnibus(blank: Finding, versions: Sequence[Finding]) -> Finding:
    """The D2 rule for chi-square statistics.

    An F becomes the chi-square with the same p, which keeps its small-sample df and sphericity correction.
    """
    m, k = len(versions), _each(versions, "df1" if versions[0].test == "F" else "df").mean()
    squares = stats.chi2.isf(np.maximum(_each(versions, "p"), 1e-300), k)
    increase = (1 + 1 / m) * np.sqrt(squares).var(ddof=1)
    f = max(0.0, (squares.mean() / k - (m + 1) / (m - 1) * increase) / (1 + increase))
    if increase < 1e-9:  # nothing that this test uses was missing
        return versions[0]
    df = min(k ** (-3 / m) * (m - 1) * (1 + 1 / increase) ** 2, MOST_DF)
    return replace(blank, test="F", statistic=f, df1=k, df=df, p=stats.f.sf(f, k, df))


def _indirect(results: Sequence[Result], paths: dict[str, Finding]) -> Finding:
    """The interval is from all the tables' resamples together; p is from the pooled paths a and b."""
    versions = [result.finding("indirect") for result in results]
    resamples = pd.concat([result.details["resamples"] for result in results])
    scale = resamples["standardised"].std() / resamples["indirect"].std()
    estimate, draws = _each(versions, "estimate").mean(), resamples["indirect"].to_numpy()
    return indirect_effect(versions[0], estimate, draws, scale, paths["a"], paths["b"])
