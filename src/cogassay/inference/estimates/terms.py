"""The population's table: means, coefficients, SDs and correlations."""

import numpy as np
import pandas as pd

from cogassay.inference.estimates.posterior import Posterior
from cogassay.inference.hierarchy.population import Population


def pooled_sd(population: Population, vectors: np.ndarray) -> np.ndarray:
    """(..., individual): the root of the participants' average variance around the formula's prediction."""
    return np.sqrt(population.members.mean(axis=1) @ population.sd(vectors) ** 2)


def correlations(posterior: Posterior, first: np.ndarray, second: np.ndarray) -> pd.DataFrame:
    """The population's correlations between pairs of individual coordinates."""

    def fisher_z(vectors: np.ndarray) -> np.ndarray:
        factor = posterior.population.correlation_factor(vectors)
        return np.arctanh((factor @ factor.mT)[..., first, second])

    return posterior.summarise(fisher_z, np.tanh)


def population_table(posterior: Posterior) -> pd.DataFrame:
    """`mean` is the average over the fitted participants; `natural` is that mean on the natural scale."""
    population, coordinates = posterior.population, posterior.cohort.layout.coordinates
    design, size = population.design, population.size

    def means(vectors: np.ndarray) -> np.ndarray:
        return population.coefficient_matrix(vectors)[..., 0, :]

    def natural(values: np.ndarray) -> np.ndarray:
        return np.stack(
            [c.prior.transform.natural(values[..., i]) for i, c in enumerate(coordinates)], axis=-1
        )

    centres = posterior.summarise(means, natural)[["estimate", "lower", "upper"]]
    mean = posterior.summarise(means).assign(term="mean", at=range(len(coordinates)))
    # Only a change has a mean for which 0 means "nothing".
    is_change = np.array([c.name not in posterior.cohort.layout.parameters for c in coordinates])
    mean[["natural", "natural_lower", "natural_upper"]] = centres.where(
        ~pd.Series(is_change), axis=0
    ).to_numpy()
    parts = [mean.assign(p=mean["p"].where(is_change))]

    if design.formula:
        term, at = np.argwhere(population.free & population.free[1:].any(axis=0)).T
        part = posterior.summarise(
            lambda v: (design.to_terms @ population.coefficient_matrix(v))[..., term, at]
        )
        parts.append(
            part.assign(
                term=np.array(design.terms)[term], at=at, p=part["p"].where((term > 0) | is_change[at])
            )
        )

    sds = [
        posterior.summarise(lambda v: np.log(pooled_sd(population, v)), np.exp).assign(
            term="sd", at=range(size)
        )
    ]
    if len(design.sd_groups) > 1:
        group, at = np.nonzero(
            np.tile(population.sd_index[0] != population.sd_index[1], (len(design.sd_groups), 1))
        )
        part = posterior.summarise(lambda v: np.log(population.sd(v))[..., group, at], np.exp)
        sds.append(part.assign(term=[f"sd[{design.sd_groups[index]}]" for index in group], at=at))
    parts += [part.assign(p=np.nan) for part in sds]

    later, earlier = population.pairs
    if len(later):
        several = posterior.session == "joint"
        others = [coordinates[i].name + f", session {coordinates[i].session}" * several for i in earlier]
        parts.append(
            correlations(posterior, later, earlier).assign(
                term=[f"correlation[{o}]" for o in others], at=later
            )
        )

    table = pd.concat(parts).sort_values("at", kind="stable").reset_index(drop=True)
    owners = [coordinates[index] for index in table.pop("at")]
    table.insert(0, "term", table.pop("term"))
    table.insert(0, "parameter", [owner.name for owner in owners])
    table.insert(0, "session", [owner.session for owner in owners])
    return table.assign(
        identified=~table["parameter"].isin(posterior.unidentified), n=len(design.participants)
    )


def centres_of(table: pd.DataFrame) -> pd.DataFrame:
    """The means of a `population_table` as they are shown, each with its `sd`.

    The estimate and interval are on the natural scale, except for a change, which has only the other.
    """
    sds = table.loc[table["term"] == "sd", ["session", "parameter", "estimate"]]
    means = table[table["term"] == "mean"].merge(sds.rename(columns={"estimate": "sd"}), how="left")
    shown = {"estimate": "natural", "lower": "natural_lower", "upper": "natural_upper"}
    return means.assign(**{plain: means[natural].fillna(means[plain]) for plain, natural in shown.items()})
