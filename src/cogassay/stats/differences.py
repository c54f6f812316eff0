"""Two groups, or two occasions: t tests, rank tests, and the rule that picks between them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy import stats

from cogassay import apa
from cogassay.errors import InputError, listed, unknown
from cogassay.stats.bayes import bayes_factor_t
from cogassay.stats.columns import (
    Sample,
    label,
    read,
    require_groups,
    require_variation,
    select,
    varies,
    without_noise,
)
from cogassay.stats.effects import fisher_interval, with_cohens_d, with_effect, with_t_test
from cogassay.stats.normality import FEWEST, departure_from_normal
from cogassay.stats.result import Finding, Result

EXACT_BELOW = 50  # R's limit for exact rank tests


@dataclass(frozen=True)
class _Contrast:
    """The values to compare: two groups with the reference first, or one set of differences."""

    sample: Sample
    blank: Finding
    values: dict[str, np.ndarray]

    def result(self, analysis: str, finding: Finding, warnings: Sequence[str] = ()) -> Result:
        details = {"groups": describe(self.values)}
        return self.sample.result(analysis, [finding], warnings=warnings, details=details)


def t_test(
    data: pd.DataFrame,
    outcome: str,
    group: str | None = None,
    *,
    against: str | float | None = None,
    levels: Sequence[object] | None = None,
    equal_variance: bool = False,
    published: bool = False,
) -> Result:
    """Welch's t test between two groups, or Student's with `equal_variance`.

    The difference is the second level minus the first; `levels` picks and orders them. With `against`
    instead of `group`, the test is paired (a column) or of one sample (a number).
    """
    return _t_test(_contrast(data, outcome, group, against, levels, published), equal_variance)


def rank_test(
    data: pd.DataFrame,
    outcome: str,
    group: str | None = None,
    *,
    against: str | float | None = None,
    levels: Sequence[object] | None = None,
    published: bool = False,
) -> Result:
    """Mann-Whitney's test between two groups, or Wilcoxon's signed-rank test `against` a column or number."""
    return _rank_test(_contrast(data, outcome, group, against, levels, published))


def compare(
    data: pd.DataFrame,
    outcome: str,
    group: str | None = None,
    *,
    against: str | float | None = None,
    levels: Sequence[object] | None = None,
    equal_variance: bool = False,
    published: bool = False,
) -> Result:
    """`t_test` if each group (or the differences) passes Lilliefors' test, and otherwise `rank_test`."""
    contrast = _contrast(data, outcome, group, against, levels, published)
    p = {
        name: departure_from_normal(v)[1]
        for name, v in contrast.values.items()
        if len(v) >= FEWEST and varies(v)
    }
    normal = all(p.get(name, 0) >= apa.ALPHA for name in contrast.values)
    result = _t_test(contrast, equal_variance) if normal else _rank_test(contrast)
    checks = (f"{name}, {apa.p_value(p[name]) if name in p else 'not testable'}" for name in contrast.values)
    return replace(result, notes=(*result.notes, f"Chosen by Lilliefors' test: {'; '.join(checks)}."))


def describe(groups: dict[str, np.ndarray]) -> pd.DataFrame:
    rows = [(name, len(v), v.mean(), v.std(ddof=1), np.median(v)) for name, v in groups.items()]
    return pd.DataFrame(rows, columns=["group", "n", "mean", "sd", "median"])


def split(rows: pd.DataFrame, outcome: str, group: str) -> dict[str, np.ndarray]:
    return {str(level): values.to_numpy() for level, values in rows.groupby(group, observed=True)[outcome]}


def difference(outcome: str, reference: str, other: str, n: int) -> Finding:
    """A finding about two groups, yet to be tested."""
    term = f"{other} - {reference}"
    return Finding(term=term, subject=f"The difference in {outcome} ({other} − {reference})", n=n)


def two_sample_t(blank: Finding, reference: np.ndarray, other: np.ndarray, equal_variance: bool) -> Finding:
    """Student's or Welch's test. Cohen's d and the Bayes factor rest on Student's t in both."""
    if not (varies(reference) or varies(other)):
        raise InputError(f"{blank.subject} cannot be tested: the values are constant within both groups.")
    sizes = np.array([len(reference), len(other)])
    variances = np.array([reference.var(ddof=1), other.var(ddof=1)])
    shift, df, scale = other.mean() - reference.mean(), float(sizes.sum() - 2), np.sqrt((1 / sizes).sum())
    se = np.sqrt((sizes - 1) @ variances / df) * scale
    finding = with_cohens_d(
        replace(blank, bf10=bayes_factor_t(shift / se, *sizes)), "d", shift / se, df, scale
    )
    if not equal_variance:
        shares = variances / sizes
        se, df = np.sqrt(shares.sum()), shares.sum() ** 2 / (shares**2 / (sizes - 1)).sum()
    return with_t_test(finding, "difference", shift, se, df)


def _contrast(
    data: pd.DataFrame,
    outcome: str,
    group: str | None,
    against: str | float | None,
    levels: Sequence[object] | None,
    published: bool,
) -> _Contrast:
    if group is not None and against is None:
        return _between(data, outcome, group, levels, published)
    if group is not None or against is None:
        raise InputError("Give either `group`, or `against` (a column for a paired test, or a number).")
    paired = [against] if isinstance(against, str) else []
    sample = select(data, numbers=[outcome, *paired], published=published)
    differences = (sample.rows[outcome] - (sample.rows[against] if paired else against)).to_numpy()
    subject = f"The difference between {outcome} and {against}"
    blank = Finding(term=f"{outcome} - {against}", subject=subject, n=len(differences))
    require_variation(differences, blank.term)
    return _Contrast(sample, blank, {blank.term: differences})


def _between(
    data: pd.DataFrame, outcome: str, group: str, levels: Sequence[object] | None, published: bool
) -> _Contrast:
    if levels is not None:
        given = read(data, factors=[group], published=published)[group]
        wanted = list(dict.fromkeys(map(label, levels)))
        if absent := [level for level in wanted if level not in given.cat.categories]:
            raise unknown(f"level of '{group}' called", absent[0], given.cat.categories)
        data = data.copy()
        data[group] = given.cat.set_categories(wanted).array
        data = data[data[group].notna()]
    sample = select(data, numbers=[outcome], factors=[group], published=published)
    values = split(sample.rows, outcome, group)
    if len(values) != 2:
        raise InputError(f"'{group}' has the levels {listed(values)}. Pick two with `levels`, or use anova.")
    require_groups(sample.rows, [group])
    reference, other = values
    return _Contrast(sample, difference(outcome, reference, other, len(sample.rows)), values)


def _t_test(contrast: _Contrast, equal_variance: bool) -> Result:
    if len(contrast.values) == 2:
        reference, other = contrast.values.values()
        finding = two_sample_t(contrast.blank, reference, other, equal_variance)
        return contrast.result("Student's t test" if equal_variance else "Welch's t test", finding)
    (differences,) = contrast.values.values()
    n, mean, se = len(differences), differences.mean(), stats.sem(differences)
    finding = replace(contrast.blank, bf10=bayes_factor_t(mean / se, n))
    finding = with_cohens_d(
        with_t_test(finding, "difference", mean, se, n - 1), "dz", mean / se, n - 1, n**-0.5
    )
    return contrast.result(
        "paired t test" if contrast.sample.rows.shape[1] == 2 else "one-sample t test", finding
    )


def _rank_test(contrast: _Contrast) -> Result:
    groups = list(contrast.values.values())
    rounded = np.split(without_noise(np.concatenate(groups)), [len(group) for group in groups[:-1]])
    if len(rounded) == 2:
        analysis, symbol, (statistic, p, most, se) = "Mann-Whitney test", "U", _mann_whitney(*rounded)
    else:
        analysis, symbol, (statistic, p, most, se) = "Wilcoxon signed-rank test", "V", _signed_rank(*rounded)
    finding = replace(contrast.blank, test=symbol, statistic=statistic, p=p)
    r = 2 * statistic / most - 1
    if abs(r) == 1:
        finding = replace(finding, effect="rank-biserial r", effect_size=r)
        return contrast.result(analysis, finding, ["Every rank points one way, so r has no interval."])
    return contrast.result(analysis, with_effect(finding, "rank-biserial r", r, *fisher_interval(r, se)))


def _mann_whitney(reference: np.ndarray, other: np.ndarray) -> tuple[float, float, float, float]:
    """U and p, the largest possible U, and the standard error of the rank-biserial correlation."""
    m, n = len(reference), len(other)
    exact = max(m, n) < EXACT_BELOW and len(np.union1d(reference, other)) == m + n
    u, p = stats.mannwhitneyu(other, reference, method="exact" if exact else "asymptotic")
    return u, p, m * n, np.sqrt((m + n + 1) / (3 * m * n))


def _signed_rank(differences: np.ndarray) -> tuple[float, float, float, float]:
    """V and p, the largest possible V, and the standard error of the rank-biserial correlation."""
    moved = differences[differences != 0]
    n = len(moved)
    exact = n < EXACT_BELOW and len(np.unique(np.abs(moved))) == len(differences)
    p = stats.wilcoxon(moved, correction=True, method="exact" if exact else "asymptotic").pvalue
    most = n * (n + 1) / 2
    return stats.rankdata(np.abs(moved))[moved > 0].sum(), p, most, np.sqrt((2 * n + 1) / (3 * most))
