"""Type III analysis of variance and covariance, between and within participants."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import stats

from cogassay.errors import InputError, listed, unknown
from cogassay.stats.columns import (
    Names,
    checked,
    groups_of_one,
    is_factor,
    names,
    require_groups,
    select,
    varies,
)
from cogassay.stats.effects import with_estimate, with_f_test
from cogassay.stats.linear import Design, Term, build_design, crossed, least_squares, main_effects, wald_f
from cogassay.stats.result import Finding, Result

CORRECTIONS = ("greenhouse-geisser", "huynh-feldt", "none")


def anova(
    data: pd.DataFrame,
    outcome: str,
    between: Names = (),
    *,
    within: Names = (),
    covariates: Names = (),
    participant: str = "participant",
    correction: str = "greenhouse-geisser",
    equal_variance: bool = True,
    published: bool = False,
) -> Result:
    """One-way, factorial, repeated or mixed ANOVA, or ANCOVA with `covariates`.

    With `within` factors, the table has a row for each participant and condition, and the degrees of
    freedom get the sphericity `correction`. Without `equal_variance`, a one-way design gets Welch's ANOVA, or
    with covariates HC3 errors.
    """
    between, within, covariates = names(between), names(within), names(covariates)
    if correction not in CORRECTIONS:
        raise unknown("sphericity correction", correction, CORRECTIONS)
    if not between + within:
        raise InputError("An ANOVA needs a factor, in `between` or `within`.")
    if not equal_variance and (within or len(between) > 1):
        raise InputError("Unequal variances are allowed for with one factor only. Use a robust regression.")
    factors = [*between, *within, participant] if within else between
    sample = select(
        data,
        numbers=[outcome],
        factors=factors,
        either=covariates,
        published=published,
        repeated=bool(within),
    )
    rows = sample.rows
    notes: list[str] = []
    people, scores = rows, rows[[outcome]].to_numpy()
    if within:
        people, scores, notes = _one_row_each(rows, outcome, within, between + covariates, participant)
    require_groups(people, between)
    centred = people.apply(lambda values: values if is_factor(values) else values - values.mean())
    design = build_design(centred, crossed(between) + main_effects(covariates), centred=True)

    findings: list[Finding] = []
    for repeated in [(), *crossed(within)]:
        contrasts = _contrasts({name: rows[name].nunique() for name in within}, repeated)
        findings += _tests(design, scores, contrasts, repeated, outcome, correction)
    kind = ("mixed " if between else "repeated-measures ") if within else ""
    analysis = f"{kind}{'ANCOVA' if covariates else 'ANOVA'}"
    if any("epsilon" in finding.extra for finding in findings):
        analysis += f" with the {correction.title()} correction"
    warnings = groups_of_one(people, covariates)
    if not equal_variance and covariates:
        analysis, findings = "ANCOVA with robust errors", list(_robust(findings, design, scores, outcome))
    elif not equal_variance:
        groups = [values.to_numpy() for _, values in rows.groupby(between, observed=True)[outcome]]
        if all(map(varies, groups)):
            analysis, findings = "Welch's ANOVA", [_welch(findings[0], groups)]
        else:
            warnings.append(f"'{outcome}' is constant in a group, so its ANOVA assumes equal variances.")
    used = rows[rows[participant].isin(people.index)] if within else rows
    cells = used.groupby(between + within, observed=True)[outcome].agg(n="count", mean="mean", sd="std")
    details = {"cells": cells.reset_index(allow_duplicates=True)}
    return sample.result(analysis, findings, notes=notes, warnings=warnings, details=details)


def effect_of(term: Term, outcome: str, n: int) -> Finding:
    """A finding about a term of a model, yet to be tested."""
    what = f"{' × '.join(term)} interaction" if len(term) > 1 else f"effect of {term[0]}"
    return Finding(term=":".join(term), subject=f"The {what} on {outcome}", n=n)


def _retested(finding: Finding, f: float, df1: float, df: float) -> Finding:
    """Another F test. The effect size follows from the ordinary one only, and stays."""
    untested = replace(finding, measure=None, estimate=None, se=None, lower=None, upper=None)
    return replace(untested, statistic=f, df1=df1, df=df, p=stats.f.sf(f, df1, df))


def _welch(finding: Finding, groups: list[np.ndarray]) -> Finding:
    sizes, means, variances = np.array([(len(one), one.mean(), one.var(ddof=1)) for one in groups]).T
    weights, k = sizes / variances, len(groups)
    doubt = ((1 - weights / weights.sum()) ** 2 / (sizes - 1)).sum() / (k**2 - 1)
    spread = weights @ (means - np.average(means, weights=weights)) ** 2 / (k - 1)
    return _retested(finding, spread / (1 + 2 * (k - 2) * doubt), k - 1, 1 / (3 * doubt))


def _robust(findings: list[Finding], design: Design, scores: np.ndarray, outcome: str) -> Iterator[Finding]:
    fit = least_squares(design.matrix, scores[:, 0], outcome)
    covariance, spans = fit.covariance(robust=True), [span for term, span in design.spans.items() if term]
    for finding, span in zip(findings, spans, strict=True):
        f = wald_f(fit.coefficients[span], covariance[span, span])
        yield _retested(finding, f, span.stop - span.start, fit.df)


def _one_row_each(
    rows: pd.DataFrame, outcome: str, within: list[str], traits: list[str], participant: str
) -> tuple[pd.DataFrame, np.ndarray, list[str]]:
    """The participants seen in every condition, their scores with one column a condition, and notes."""
    by_person = rows.groupby(participant, observed=True)
    if changing := [name for name in traits if by_person[name].nunique().max() > 1]:
        raise InputError(
            f"'{changing[0]}' changes within a participant. Put it in `within`, or use mixed_model."
        )
    means = rows.groupby([participant, *within], observed=False)[outcome].mean()
    scores = means.to_numpy().reshape(by_person.ngroups, -1)
    whole = ~np.isnan(scores).any(axis=1)
    if whole.sum() < 2:
        raise InputError(f"Fewer than 2 participants have '{outcome}' at every level of {listed(within)}.")
    people = rows.drop_duplicates(participant).set_index(participant).sort_index()[traits]
    notes = []
    if not whole.all():
        notes.append(
            f"Left out for lacking a condition (mixed_model keeps them): {listed(people.index[~whole])}."
        )
    if means.count() < len(rows):
        notes.append("Rows for the same participant and condition were averaged.")
    return checked(people[whole]), scores[whole], notes


def _contrasts(levels: dict[str, int], term: Term) -> np.ndarray:
    """Conditions by contrasts: each level against the first for the term's factors, averaged over others."""
    contrasts: np.ndarray = np.ones((1, 1))
    for name, count in levels.items():
        differences = np.vstack([-np.ones(count - 1), np.eye(count - 1)])
        contrasts = np.kron(contrasts, differences if name in term else np.full((count, 1), 1 / count))
    return contrasts


def _tests(
    design: Design, scores: np.ndarray, contrasts: np.ndarray, repeated: Term, outcome: str, correction: str
) -> Iterator[Finding]:
    """One within-participant term, crossed with each between-participant term."""
    orthonormal, lengths = np.linalg.qr(contrasts)
    fit = least_squares(design.matrix, scores @ orthonormal, outcome)
    error, width = fit.residuals.T @ fit.residuals, contrasts.shape[1]
    mean_square = np.trace(error) / (width * fit.df)
    extra = _sphericity(error, fit.df, correction) if width > 1 else {}
    epsilon = extra.get("epsilon", 1)
    for term, span in design.spans.items():
        if not term + repeated:
            continue
        effects, unscaled = fit.coefficients[span], fit.unscaled[span, span]
        f = np.sum(effects * np.linalg.solve(unscaled, effects)) / effects.size / mean_square
        blank = replace(effect_of(term + repeated, outcome, len(scores)), extra=extra)
        finding = with_f_test(blank, f, effects.size * epsilon, width * fit.df * epsilon)
        if effects.size == 1:
            se = np.sqrt(unscaled.item() * mean_square) * abs(lengths.item())
            finding = with_estimate(finding, "b", effects.item() * lengths.item(), se, fit.df)
        yield finding


def _sphericity(error: np.ndarray, df: int, correction: str) -> dict[str, float]:
    """The correction's epsilon, and Mauchly's test where the error matrix has full rank."""
    k = len(error)
    variances = np.linalg.eigvalsh(error) * k / np.trace(error)
    epsilon = k / (variances @ variances)
    if correction == "huynh-feldt":
        room = k * (df - k * epsilon)
        epsilon = min(1, ((df + 1) * k * epsilon - 2) / room) if room > 1e-9 else 1
    found = {} if correction == "none" else {"epsilon": epsilon}
    if variances.min() < 1e-12:
        return found
    size = df - (2 * k**2 + k + 2) / (6 * k)
    statistic, degrees = -size * np.log(variances).sum(), k * (k + 1) / 2 - 1
    first, second = stats.chi2.sf(statistic, [degrees, degrees + 4])
    weight = (k + 2) * (k - 1) * (k - 2) * (2 * k**3 + 6 * k**2 + 3 * k + 2) / (288 * (k * size) ** 2)
    return found | {"mauchly_w": variances.prod(), "mauchly_p": min(1, first + weight * (second - first))}
