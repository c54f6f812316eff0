"""Tests, effect sizes and group means for a formula's terms."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import special

from cogassay.false_discovery import fdr
from cogassay.inference.effects.bayes_factors import SCALE, SENSITIVITY, bayes_factors
from cogassay.inference.effects.contrasts import Group, Term, groups_of, terms_of
from cogassay.inference.effects.omnibus import omnibus
from cogassay.inference.estimates.individuals import Reported, changes, parameters
from cogassay.inference.estimates.posterior import Posterior, Quantities
from cogassay.inference.estimates.terms import pooled_sd

ROUTINE = ["estimate", "lower", "upper", "p"]


def effects_tables(posterior: Posterior, fdr_over: Sequence[str] = ()) -> dict[str, pd.DataFrame]:
    """`tests` and `effects`, and `group_means` if there are groups. Changes come before baselines."""
    population, layout = posterior.population, posterior.cohort.layout
    tested = sorted(
        np.flatnonzero(population.free[1:].any(axis=0)).tolist(),
        key=lambda at: layout.coordinates[at].name in layout.parameters,
    )
    if not tested:
        return {}
    terms = terms_of(population.design)
    tests = pd.DataFrame(
        {"at": at, "term": term.name, **omnibus(posterior, term.hypothesis, at)._asdict()}
        for at in tested
        for term in terms
    )
    tables = {
        name: _with_fdr(_named(table, posterior), posterior, fdr_over)
        for name, table in [("tests", tests), ("effects", _effects(posterior, terms, tested))]
    }
    if groups := groups_of(population.design):
        items = [item for item in (*changes(posterior), *parameters(posterior)) if item.loading[tested].any()]
        tables["group_means"] = pd.concat(
            [_means(posterior, item, groups) for item in items], ignore_index=True
        )
    return tables


def _effects(posterior: Posterior, terms: Sequence[Term], tested: Sequence[int]) -> pd.DataFrame:
    population, layout = posterior.population, posterior.cohort.layout
    rows = [(at, term.name, *contrast) for at in tested for term in terms for contrast in term.contrasts]
    table = pd.DataFrame(rows, columns=["at", "term", "contrast", "weights", "per", "quantities"])
    at, weights, per = table["at"].to_numpy(), np.stack(table["weights"]), table["per"].to_numpy()
    # A shift has no spread, so its yardstick is the baseline SD of the parameter that it moves.
    yardstick = np.where(at < population.size, at, np.abs(layout.loadings).sum(axis=0).argmax(axis=0)[at])

    def contrasts(vectors: np.ndarray) -> np.ndarray:
        return (population.coefficient_matrix(vectors)[..., at] * weights.T).sum(axis=-2)

    def log_unit(vectors: np.ndarray) -> np.ndarray:
        return np.log(pooled_sd(population, vectors)[..., yardstick] / per)

    summary = posterior.summarise(contrasts)
    sizes = pd.DataFrame(_standardised(posterior, contrasts, log_unit), columns=["d", "d_lower", "d_upper"])
    parts = [table[["at", "term", "contrast"]], summary.drop(columns="p"), sizes, summary["p"]]
    if posterior.chains:
        vectors = posterior.vectors.reshape(-1, population.count)
        priors = [layout.coordinates[index].prior.sd_scale for index in at] * np.linalg.norm(weights, axis=1)
        scales = SCALE / 2.0 ** table["quantities"].to_numpy()
        freedom = posterior.freedom(posterior.linearised(contrasts)[1])
        each = (
            contrasts(vectors).T,
            np.exp(log_unit(vectors)).T,
            priors,
            np.outer(scales, SENSITIVITY),
            freedom,
        )
        factors = pd.DataFrame(
            map(bayes_factors, *each, strict=True), columns=["bf10", "bf10_narrow", "bf10_wide"]
        )
        parts.append(factors.assign(bf_prior_scale=scales))
    return pd.concat(parts, axis=1)


def _standardised(posterior: Posterior, contrasts: Quantities, log_unit: Quantities) -> np.ndarray:
    """(contrasts, 3): d and its interval, which allows for the doubt about the SD."""
    if posterior.chains:
        vectors = posterior.vectors.reshape(-1, posterior.population.count)
        return np.quantile(contrasts(vectors) / np.exp(log_unit(vectors)), [0.5, 0.025, 0.975], axis=0).T
    (value, slopes), (unit, unit_slopes) = map(posterior.linearised, (contrasts, log_unit))
    covariance = posterior.covariance(np.vstack([slopes, unit_slopes]))
    error, unit_error = np.split(np.sqrt(np.diag(covariance)), 2)
    linked = np.diag(covariance, len(value)) / error
    # A grid over both errors. The ratio is skewed, so a symmetric interval would disagree with p.
    first = special.stdtrit(posterior.freedom(slopes), (np.arange(200)[:, None, None] + 0.5) / 200)
    second = special.ndtri((np.arange(20)[:, None] + 0.5) / 20)
    units = unit + linked * first + np.sqrt(np.maximum(unit_error**2 - linked**2, 0)) * second
    limits = np.quantile((value + error * first) / np.exp(units), [0.025, 0.975], axis=(0, 1))
    return np.column_stack([value / np.exp(unit), *limits])


def _means(posterior: Posterior, item: Reported, groups: Sequence[Group]) -> pd.DataFrame:
    weights = np.array([group.weights for group in groups])
    summary = posterior.summarise(
        lambda vectors: posterior.population.coefficient_matrix(vectors) @ item.loading @ weights.T,
        item.transform.natural,
    )
    labels = {"session": item.session, "parameter": item.parameter, "group": [group.name for group in groups]}
    table = pd.DataFrame(labels | {"n": [(group.members & item.who).sum() for group in groups]})
    is_level = item.parameter in posterior.cohort.layout.parameters  # for which 0 is no hypothesis
    return table.join(summary[ROUTINE].assign(p=np.nan) if is_level else summary[ROUTINE])


def _named(table: pd.DataFrame, posterior: Posterior) -> pd.DataFrame:
    owners = [posterior.cohort.layout.coordinates[at] for at in table["at"]]
    labels = pd.DataFrame([(owner.session, owner.name) for owner in owners], columns=["session", "parameter"])
    return labels.join(table.drop(columns="at"))


def _with_fdr(table: pd.DataFrame, posterior: Posterior, fdr_over: Sequence[str]) -> pd.DataFrame:
    """A family is one term over the chosen parameters. By default, changes and baselines form one each."""
    chosen = table[table["parameter"].isin(fdr_over)] if fdr_over else table
    is_level = chosen["parameter"].isin(list(posterior.cohort.layout.parameters)) | bool(fdr_over)
    adjusted, families = pd.Series(np.nan, table.index), pd.Series("", table.index)
    for (term, _), family in chosen.groupby(["term", is_level]):
        adjusted[family.index] = fdr(family["p"])
        count, names = len(family), ", ".join(family["parameter"].unique())
        families[family.index] = f"{count} test{'s' * (count > 1)} of {term}, on {names}"
    table.insert(list(table).index("p") + 1, "p_fdr", adjusted)
    return table.assign(fdr_family=families, identified=~table["parameter"].isin(posterior.unidentified))
