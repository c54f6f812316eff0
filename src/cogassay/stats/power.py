"""Power of the classical two-sided tests, from their distributions.

The effect is Cohen's d for "t", dz for "paired", f for "anova" and r for "correlation".
"""

import bisect
from collections.abc import Sequence

import numpy as np
from scipy import optimize, stats

from cogassay.errors import InputError, unknown

TESTS = ("t", "paired", "anova", "correlation")
MOST_PEOPLE = 10**8


def analytic_power(
    test: str, effect: float, n: int | Sequence[int], *, groups: int | None = None, alpha: float = 0.05
) -> float:
    """The chance of detecting an effect. `n` is the total, split evenly, or the size of each group."""
    sizes = _sizes(test, n, groups)
    _require_probability("alpha", alpha)
    total, effect = sizes.sum(), abs(effect)
    if not effect < (1 if test == "correlation" else np.inf):
        raise InputError(f"{effect} is not a possible effect for the test '{test}'.")
    if test == "correlation":
        # Cohen's approximation on Fisher's scale, as in R's pwr.
        t = stats.t.isf(alpha / 2, total - 2)
        critical, centre = np.arcsinh(t / np.sqrt(total - 2)), np.arctanh(effect) + effect / (2 * (total - 1))
        return float(stats.norm.cdf((np.array([centre, -centre]) - critical) * np.sqrt(total - 3)).sum())
    # A two-sided t test is an F test with one degree of freedom.
    information = sizes.prod() / total if test == "t" else total
    df1, df = max(len(sizes) - 1, 1), total - len(sizes)
    shift = effect**2 * information  # at 0, SciPy's noncentral F has a negative tail
    return float(stats.ncf.sf(stats.f.isf(alpha, df1, df), df1, df, shift)) if shift else alpha


def detectable_effect(
    test: str, n: int | Sequence[int], *, groups: int | None = None, power: float = 0.8, alpha: float = 0.05
) -> float:
    """The smallest effect that a study of this size detects with the given power."""
    _require_probability("power", power)

    def shortfall(effect: float) -> float:
        return power - analytic_power(test, effect, n, groups=groups, alpha=alpha)

    if shortfall(0) <= 0:
        raise InputError("The power must be greater than alpha.")
    candidates = 1 - 0.5 ** np.arange(1, 30) if test == "correlation" else 2.0 ** np.arange(-12, 12)
    enough = next((effect for effect in candidates if shortfall(effect) < 0), None)
    if enough is None:
        raise InputError(f"No effect is detected with power {power} in so few people.")
    return optimize.brentq(shortfall, 0, enough)


def required_n(
    test: str, effect: float, *, groups: int | None = None, power: float = 0.8, alpha: float = 0.05
) -> int:
    """The smallest total, in equal groups, that detects an effect with the given power."""
    _require_probability("power", power)
    count = len(_sizes(test, MOST_PEOPLE, groups))

    def enough(total: int) -> bool:
        return analytic_power(test, effect, total, groups=groups, alpha=alpha) >= power

    # Doubling first keeps the search away from sizes where the distribution underflows.
    most = fewest = max(4, 2 * count)
    while not enough(most):
        most *= 2
        if most > MOST_PEOPLE:
            raise InputError(f"No study is large enough to detect an effect of {effect}.")
    totals = range(fewest, most + 1, count)
    return totals[bisect.bisect_left(totals, True, key=enough)]


def _sizes(test: str, n: int | Sequence[int], groups: int | None) -> np.ndarray:
    if test not in TESTS:
        raise unknown("test", test, TESTS)
    sizes = np.array(n, dtype=float, ndmin=1)
    count = (groups or len(sizes)) if test == "anova" else 2 if test == "t" else 1
    if test == "anova" and count < 2:
        raise InputError("Power for an ANOVA needs `groups`, or the size of each group in `n`.")
    if len(sizes) not in (1, count) or groups not in (None, count):
        raise InputError(f"The test '{test}' has {count} group(s) here, which `n` or `groups` contradicts.")
    sizes = np.repeat(sizes / count, count) if len(sizes) == 1 else sizes
    fewest = 4 if test == "correlation" else 2
    if not sizes.min() >= fewest:
        raise InputError(f"The test '{test}' needs at least {fewest} people a group.")
    return sizes


def _require_probability(name: str, value: float) -> None:
    if not 0 < value < 1:
        raise InputError(f"The {name} must lie between 0 and 1, not {value}.")
