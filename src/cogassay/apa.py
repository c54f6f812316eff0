"""Numbers written as the APA manual asks."""

import math

ALPHA = 0.05  # below which a p is called significant
# These cannot exceed 1, so they lose the zero before the decimal point.
BOUNDED = {"r", "rₛ", "rank-biserial r", "partial η²", "R²", "V", "ICC", "α", "RMSEA", "CFI", "SRMR", "ε"}
THREE_DECIMALS = {"RMSEA", "CFI", "SRMR"}


def number(value: float, symbol: str = "") -> str:
    """Two decimals, or two significant digits where an estimate would otherwise round away."""
    if symbol in BOUNDED:
        text = f"{value:z.{3 if symbol in THREE_DECIMALS else 2}f}"
        text = text.replace("0.", ".", 1) if text.lstrip("-").startswith("0.") else text
    elif 1e-12 < abs(value) < 0.01:
        text = f"{value:.{1 - math.floor(math.log10(abs(value)))}f}"
    else:
        text = f"{value:z.2f}"
    return text.replace("-", "−").replace("inf", "∞")


def p_value(p: float) -> str:
    if p < 0.001:
        return "p < .001"
    return "p > .999" if p > 0.999 else "p = " + f"{p:.3f}"[1:]


def quantity(symbol: str, value: float, lower: float | None = None, upper: float | None = None) -> str:
    """A named value, with its interval if it has one."""
    text = f"{symbol} = {number(value, symbol)}"
    if lower is None or upper is None:
        return text
    level = 90 if symbol == "RMSEA" else 95
    return f"{text}, {level}% CI [{number(lower, symbol)}, {number(upper, symbol)}]"


def statistic(symbol: str, value: float, *degrees: float | None) -> str:
    """A test statistic, with whichever degrees of freedom it has."""
    shown = ", ".join(f"{df:.2f}".removesuffix(".00").replace("inf", "∞") for df in degrees if df is not None)
    return f"{symbol}{f'({shown})' if shown else ''} = " + f"{value:z.2f}".replace("-", "−")


def bayes_factor(bf10: float) -> str:
    if bf10 > 1e300:
        return "BF₁₀ > 1e+300"
    return "BF₁₀ = " + (f"{bf10:.3f}" if bf10 < 1000 else f"{bf10:.2e}")
