"""Model formulas. They name columns and nothing else, so none is ever run as code."""

import re
from dataclasses import dataclass

import pandas as pd

from cogassay.errors import InputError
from cogassay.quoting import has_bare_power, quote_names
from cogassay.stats.columns import groups_of_one, is_factor, require_columns
from cogassay.stats.linear import Term

EXAMPLE = "Write it as 'outcome ~ group * session + age', with C(name) for a factor coded in numbers."


@dataclass(frozen=True)
class Formula:
    outcome: str
    terms: list[Term]
    factors: list[str]  # written as C(name)
    others: list[str]

    def remarks(self, rows: pd.DataFrame) -> tuple[list[str], list[str]]:
        """The notes and warnings that any model with these terms needs."""
        crossed = dict.fromkeys(name for term in self.terms if len(term) > 1 for name in term)
        notes = [
            f"'{name}' is a number in an interaction: the terms that it is crossed with are effects at "
            f"{name} = 0. Centre it, or write C({name}) if it is a factor."
            for name in crossed
            if not is_factor(rows[name])
        ]
        return notes, groups_of_one(rows, self.factors + self.others)


def parse(text: str, data: pd.DataFrame) -> Formula:
    import formulaic  # slow to import

    require_columns(data, [])
    try:
        parsed = formulaic.Formula(quoted := quote_names(text, data.columns))
    except (formulaic.errors.FormulaicError, SyntaxError) as error:
        raise InputError(f"The formula '{text}' cannot be read. {EXAMPLE}") from error
    sides = [getattr(parsed, side, None) for side in ("lhs", "rhs")]
    if not all(isinstance(side, formulaic.SimpleFormula) for side in sides):
        raise InputError(f"The formula '{text}' needs one outcome, a ~ and predictors. {EXAMPLE}")
    left, right = ([tuple(factor.expr for factor in term.factors) for term in side or ()] for side in sides)
    if [len(term) for term in left] != [1] or ("1",) not in right or len(right) < 2:
        raise InputError(f"The formula '{text}' needs one outcome, an intercept and a predictor. {EXAMPLE}")
    right.remove(("1",))
    column = {written: _column(written, data) for term in (*left, *right) for written in term}
    if has_bare_power(quoted):
        raise InputError(f"A formula cannot compute the power in '{text}'. Add it to the table as a column.")
    terms = [tuple(column[written] for written in term) for term in right]
    _require_margins(terms)
    predictors = dict.fromkeys(written for term in right for written in term)
    factors = [column[written] for written in predictors if column[written] != written]
    return Formula(column[left[0][0]], terms, factors, [name for name in predictors if column[name] == name])


def _column(written: str, data: pd.DataFrame) -> str:
    if written in data:
        return written
    if factor := re.fullmatch(r"C\(`?(.+?)`?\)", written):
        return factor[1]
    if "(" in written:
        raise InputError(f"A formula cannot compute '{written}'. Add it to the table as a column.")
    return written


def _require_margins(terms: list[Term]) -> None:
    present = {frozenset(term) for term in terms}
    for term in terms:
        if len(term) > 1 and any(frozenset(term) - {name} not in present for name in term):
            raise InputError(f"'{':'.join(term)}' needs its simpler terms too. Write {' * '.join(term)}.")
