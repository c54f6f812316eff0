"""Comparisons between every pair of groups."""

import itertools
from dataclasses import replace

import numpy as np
import pandas as pd

from cogassay.stats.columns import Names, names, require_groups, select
from cogassay.stats.differences import describe, difference, split, two_sample_t
from cogassay.stats.effects import with_cohens_d, with_t_test
from cogassay.stats.linear import build_design, least_squares, main_effects
from cogassay.stats.multiplicity import adjust_pairs
from cogassay.stats.result import Finding, Result


def post_hoc(
    data: pd.DataFrame,
    outcome: str,
    group: str,
    *,
    covariates: Names = (),
    adjust: str = "tukey",
    equal_variance: bool = True,
    published: bool = False,
) -> Result:
    """t tests between all pairs of groups, on the ANOVA's error term, or Welch's without `equal_variance`.

    `adjust` is "tukey" (Games-Howell for Welch's tests), "holm", "bonferroni", "fdr" or "none". It changes
    the p values, and not the intervals. With covariates, unequal variances are allowed for by HC3 errors.
    """
    sample = select(data, numbers=[outcome], factors=[group], either=covariates, published=published)
    require_groups(sample.rows, [group])
    values = split(sample.rows, outcome, group)
    if equal_variance or names(covariates):
        findings = _from_model(sample.rows, outcome, group, names(covariates), robust=not equal_variance)
    else:
        findings = [
            two_sample_t(difference(outcome, a, b, len(x) + len(y)), x, y, equal_variance=False)
            for (a, x), (b, y) in itertools.combinations(values.items(), 2)
        ]
    unequal = "t test with robust errors" if names(covariates) else "Welch's t test"
    analysis = f"post-hoc {'t test' if equal_variance else unequal}"
    # A Bayes factor for one pair would ignore the others.
    findings = [replace(finding, bf10=None) for finding in findings]
    return adjust_pairs(sample.result(analysis, findings, details={"groups": describe(values)}), adjust)


def _from_model(
    rows: pd.DataFrame, outcome: str, group: str, covariates: list[str], robust: bool
) -> list[Finding]:
    design = build_design(rows, main_effects([group, *covariates]))
    fit = least_squares(design.matrix, rows[outcome].to_numpy(), outcome)
    levels = rows[group].cat.categories
    offsets = np.eye(len(levels), len(design.names))
    offsets[0] = 0  # the first level is the reference, and the others follow the intercept
    findings = []
    for (a, first), (b, second) in itertools.combinations(zip(levels, offsets, strict=True), 2):
        weights = second - first
        shift, se = weights @ fit.coefficients, np.sqrt(weights @ fit.covariance() @ weights)
        tested = np.sqrt(weights @ fit.covariance(robust) @ weights)  # d rests on the ordinary error
        finding = with_t_test(difference(outcome, a, b, len(rows)), "difference", shift, tested, fit.df)
        findings.append(
            with_cohens_d(finding, "d", shift / se, fit.df, np.sqrt(weights @ fit.unscaled @ weights))
        )
    return findings
