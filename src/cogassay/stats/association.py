"""Association between two columns: correlations and the chi-square test."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import stats

from cogassay import apa
from cogassay.errors import InputError, unknown
from cogassay.stats.bayes import bayes_factor_r
from cogassay.stats.columns import Names, groups_of_one, is_factor, names, select, without_noise
from cogassay.stats.effects import chi_square_limits, fisher_interval, with_effect, with_t_test
from cogassay.stats.linear import build_design, least_squares, main_effects
from cogassay.stats.result import Finding, Result

SYMBOLS = {"pearson": "r", "spearman": "rₛ"}
LEAST_EXPECTED = 5


def correlation(
    data: pd.DataFrame,
    x: str,
    y: str,
    *,
    covariates: Names = (),
    method: str = "pearson",
    published: bool = False,
) -> Result:
    """Pearson's or Spearman's correlation, partial if there are `covariates`."""
    if method not in SYMBOLS:
        raise unknown("correlation method", method, SYMBOLS)
    sample = select(data, numbers=[x, y], either=covariates, published=published)
    rows = sample.rows
    if method == "spearman":
        rows = rows.apply(lambda values: values if is_factor(values) else _ranks(values))
    controls = build_design(rows, main_effects(names(covariates))).matrix
    n, df = len(rows), len(rows) - controls.shape[1] - 1
    if df < 2:
        raise InputError(f"{n} complete rows are too few to correlate '{x}' with '{y}'.")
    r = np.corrcoef([least_squares(controls, rows[name].to_numpy(), name).residuals for name in (x, y)])[0, 1]
    if abs(r) > 1 - 1e-12:
        raise InputError(f"'{x}' and '{y}' are perfectly correlated, which leaves no error to test against.")

    symbol, (lower, upper) = SYMBOLS[method], fisher_interval(r, (df - 1) ** -0.5)
    blank = Finding(term=f"{x}, {y}", subject=f"The correlation between {x} and {y}", n=n)
    finding = with_effect(
        with_t_test(blank, symbol, r, np.sqrt((1 - r**2) / df), df), symbol, r, lower, upper
    )
    bf10 = bayes_factor_r(r, n) if method == "pearson" and not names(covariates) else None
    analysis = f"{method.title()} correlation" + (
        f" given {', '.join(names(covariates))}" if names(covariates) else ""
    )
    finding = replace(finding, se=None, lower=lower, upper=upper, bf10=bf10)
    return sample.result(analysis, [finding], warnings=groups_of_one(rows, names(covariates)))


def chi_square(data: pd.DataFrame, x: str, y: str, *, yates: bool = True, published: bool = False) -> Result:
    """Pearson's test of independence, with Cramér's V. As in R, a 2 by 2 table gets Yates' correction."""
    sample = select(data, factors=[x, y], published=published)
    counts = pd.crosstab(sample.rows[x], sample.rows[y])
    test = stats.chi2_contingency(counts, correction=yates)
    uncorrected = stats.chi2_contingency(counts, correction=False).statistic
    n, df = len(sample.rows), int(test.dof)
    shifts = np.array([uncorrected, *chi_square_limits(uncorrected, df)])
    cramers_v = np.minimum(np.sqrt(shifts / (n * (min(counts.shape) - 1))), 1)

    blank = Finding(term=f"{x}, {y}", subject=f"The association between {x} and {y}", n=n)
    finding = replace(
        with_effect(blank, "V", *cramers_v), test="χ²", statistic=test.statistic, df=df, p=test.pvalue
    )
    warnings = []
    if test.expected_freq.min() < LEAST_EXPECTED:
        exact = (
            f" Fisher's exact test gives {apa.p_value(stats.fisher_exact(counts).pvalue)}." if df == 1 else ""
        )
        warnings.append(
            f"Some expected counts of {x} by {y} are below {LEAST_EXPECTED}, so p is rough.{exact}"
        )
    analysis = "chi-square test" + (" with Yates' correction" if yates and df == 1 else "")
    return sample.result(analysis, [finding], warnings=warnings, details={"counts": counts})


def _ranks(values: pd.Series) -> np.ndarray:
    return stats.rankdata(without_noise(values.to_numpy()))
