"""What formulaic would misread in a formula as researchers write it."""

import re
from collections.abc import Iterable


def quote_names(formula: str, columns: Iterable[object]) -> str:
    """Put backticks round names such as PHQ-9, which would otherwise read as arithmetic."""
    awkward = [name for name in columns if isinstance(name, str) and re.search(r"[^\W\d]", name)]
    longest_first = sorted((name for name in awkward if not name.isidentifier()), key=len, reverse=True)
    pattern = "|".join(["`[^`]*`", *(rf"(?<![\w.]){re.escape(name)}(?![\w.])" for name in longest_first)])
    return re.sub(pattern, lambda match: f"`{match[0].strip('`')}`", formula)


def has_bare_power(quoted: str) -> bool:
    """Whether one variable is raised to a power, which formulaic silently reads as the variable alone."""
    plain, calls = re.sub(r"`.*?`|\{.*?\}", "name", quoted), 1
    while calls:
        plain, calls = re.subn(r"\w+\([^()]*\)|\([^()+*]*\)", "name", plain)
    return bool(re.search(r"\w\s*(\*\*|\^)", plain))
