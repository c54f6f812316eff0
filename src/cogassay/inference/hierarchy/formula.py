"""From a formula and a participants table to a design, with a message for whatever would spoil it."""

import keyword
import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from cogassay.errors import InputError, listed
from cogassay.inference.hierarchy.covariates import covariates_of
from cogassay.inference.hierarchy.design import Design
from cogassay.modelling.trials import Trials
from cogassay.quoting import has_bare_power, quote_names

FEWEST_FOR_OWN_SD = 8
NAME = r"""`[^`]*`|"[^"]*"|'[^']*'|[\w.]++(?!\s*[(=])"""  # strings match with their quotes, so name nothing


def design_of(formula: str | None, trials: Trials, table: pd.DataFrame | None) -> tuple[Design, list[str]]:
    """The design for those who have every covariate, and notes on who or what was left out."""
    if formula is None:
        return Design.one_mean(trials.participants), []
    from formulaic import Formula, SimpleFormula
    from formulaic.errors import FormulaicError

    try:
        columns = [*trials.table, *([] if table is None else table)]
        quoted = quote_names(formula, columns)
        parsed = Formula(quoted)
        if not isinstance(parsed, SimpleFormula) or "1" not in map(str, parsed) or len(parsed) == 1:
            raise InputError(
                "Write the formula as in '~ group + age', with a covariate and the intercept, "
                f"not as '{formula}'."
            )
        if has_bare_power(quoted):
            raise InputError(f"Write the power in '{formula}' as in poly(age, 2) or I(age**2).")
        # formulaic does not report the variables of transforms such as poly(age, 2).
        mentioned = {word.strip("`") for word in re.findall(NAME, quoted)} & set(columns)
        covariates, notes = covariates_of(sorted(mentioned | parsed.required_variables), trials, table)
        with np.errstate(all="ignore"):
            matrix = parsed.get_model_matrix(covariates, na_action="raise", context={})
    except InputError:
        raise
    except (FormulaicError, SyntaxError, ValueError) as error:
        raise InputError(f"The formula '{formula}' cannot be used: {str(error).splitlines()[0]}") from None
    _check_factors(matrix.model_spec, covariates)
    check_rank(matrix, "")
    labels, groups = pd.factorize(_sd_groups(covariates, factors(matrix.model_spec, covariates)), sort=True)
    design = Design(
        list(covariates.index),
        matrix.to_numpy(float),
        tuple(matrix.columns),
        tuple(groups),
        labels,
        formula,
        covariates,
        matrix.model_spec,
    )
    return design, notes + _coded_groups(design)


def formula_of(terms: Sequence[str | Sequence[str]]) -> str:
    """A term is a variable, or several that interact. A variable is a column's name, or C(name)."""

    def written(variable: str) -> str:
        name = column_of(variable)
        quoted = name if name.isidentifier() and not keyword.iskeyword(name) else f"`{name}`"
        return quoted if name == variable else f"C({quoted})"

    return "~ " + " + ".join(":".join(map(written, [t] if isinstance(t, str) else t)) for t in terms)


def column_of(variable: str) -> str:
    """The column that a variable of `formula_of` names."""
    return variable[2:-1].strip("`") if variable.startswith("C(") and variable.endswith(")") else variable


def with_factors(design: Design) -> pd.DataFrame:
    """The covariates, with those that form groups as categories."""
    return design.covariates.astype(dict.fromkeys(factors(design.spec, design.covariates), "category"))


def factors(spec: Any, covariates: pd.DataFrame) -> list[str]:
    """The variables that form groups: categories, and numbers with only two values."""
    categorical = {str(name) for factor in spec.factor_contrasts for name in spec.factor_variables[factor]}
    return [name for name in covariates if name in categorical or covariates[name].nunique() == 2]


def _check_factors(spec: Any, covariates: pd.DataFrame) -> None:
    for factor, contrasts in spec.factor_contrasts.items():
        name, *others = (str(name) for name in spec.factor_variables[factor] if name in covariates)
        if others or covariates[name].nunique() > len(contrasts.levels):
            raise InputError(
                f"A formula cannot form groups, as {factor} does. Add them to the table as a column."
            )
    for name in factors(spec, covariates):
        if len(single := covariates[name].value_counts().loc[lambda count: count == 1]):
            raise InputError(
                f"Only one participant has the {name} {listed(single.index)}. Merge or leave out such levels."
            )


def check_rank(matrix: pd.DataFrame, among: str) -> None:
    values = matrix.to_numpy(float)
    if not np.isfinite(values).all():
        bad = matrix.columns[~np.isfinite(values).all(axis=0)]
        raise InputError(f"The formula's {listed(bad)} is not a finite number for everybody.")
    if len(values) <= values.shape[1]:
        raise InputError(
            f"The formula has {values.shape[1]} coefficients ({listed(matrix.columns)}), but there are only "
            f"{len(values)} participants{among}."
        )
    centred = values[:, 1:] - values[:, 1:].mean(axis=0)
    if (constant := np.ptp(values[:, 1:], axis=0) == 0).any():
        raise InputError(
            f"Nobody{among} differs in {listed(matrix.columns[1:][constant])}: a level or cell is empty."
        )
    _, strengths, directions = np.linalg.svd(centred / np.linalg.norm(centred, axis=0), full_matrices=False)
    if (tied := (np.abs(directions[strengths < 1e-7]) > 1e-5).any(axis=0)).any():
        raise InputError(
            f"The formula is collinear{among}: {listed(matrix.columns[1:][tied])} determine one "
            "another. Drop one."
        )


def _sd_groups(covariates: pd.DataFrame, names: Sequence[str]) -> pd.Series:
    """Groups get their own SDs: the cells of as many factors as leave every cell large enough.

    A pooled SD makes the test of a small group with a large spread reject too often.
    """
    groups = pd.Series("", covariates.index)
    for name in names:
        finer = (groups + ", " + f"{name}=" + covariates[name].astype(str)).str.removeprefix(", ")
        if finer.value_counts().min() >= FEWEST_FOR_OWN_SD:
            groups = finer
    return groups


def _coded_groups(design: Design) -> list[str]:
    return [
        f"{name} is taken as a quantity. If its values ({listed(sorted(values.unique()))}) stand for groups, "
        f"write C({name})."
        for name, values in design.covariates.items()
        if name not in factors(design.spec, design.covariates) and values.nunique() <= 6
    ]
