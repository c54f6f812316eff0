"""Running the sampler until everything that is reported has converged."""

from collections.abc import Callable, Mapping
from dataclasses import replace

import numpy as np
import pandas as pd
from jax import tree

from cogassay.inference.estimates.posterior import Chains, Posterior
from cogassay.inference.sampling.sampler import Sampler
from cogassay.inference.sampling.tuning import SHORT
from cogassay.inference.sampling.weighing import CHAINS
from cogassay.progress import Report

Tables = Mapping[str, pd.DataFrame]
R_HAT = 1.01
WARM_UP = (15, 20, 30)  # draws between tunings
LONGER_WARM_UP = 120
FIRST_DRAWS = (300, 400)  # the least and the most before the first check
NEARLY = 1.3  # a shortfall so small that new sites would not repay their cost
GLIDES, GLIDES_IN_ALL = (3, 6), 360  # on a pool: so many over all participants, within those limits
LEAST_WORTH = 0.2  # of a draw, in effective draws; below this, each pool gives fewer
BUDGET = 25_000  # draws for each chain, at the default effective sample size
MOST_NUMBERS = 10**8  # of participants' draws held; past this, chains are thinned


def sample(
    start: Posterior,
    sampler: Sampler,
    tabulate: Callable[[Posterior], Tables],
    min_ess: int,
    draws: int | None,
    report: Report,
) -> tuple[Posterior, Tables]:
    """The posterior with its chains, and its tables. With `draws`, each chain keeps exactly so many."""
    chains = sampler.run(5)
    report("warming up")
    for length in WARM_UP:
        chains = _joined(_part(chains, slice(_length(chains) // 4, None)), sampler.run(length))
        sampler.tune(chains.draws)
    # Either no check will refit the sites, or they matter more than usual.
    if draws or sampler.tuning.travel < SHORT:
        sampler.tune(sampler.run(LONGER_WARM_UP).draws, np.zeros(len(start.cohort.participants), bool))

    most_draws = int(np.clip(MOST_NUMBERS // sampler.individual.size, 1000, 4000)) * max(1, min_ess / 1000)
    budget, drawn, thin = int(BUDGET * max(1, min_ess / 400)), 0, 1
    wanted, chains = draws or int(np.clip(0.6 * min_ess, *FIRST_DRAWS)), _part(chains, slice(0))
    glides = 1 if draws else _glides_a_pool(sampler)
    while True:
        parts = [chains]
        for done in range(0, wanted, 100):
            report(f"sampling, {(drawn + done * thin):,} draws a chain")
            parts.append(sampler.run(min(100, wanted - done), thin, glides))
        chains, drawn = _joined(*parts), drawn + wanted * thin
        posterior = replace(start, chains=chains)
        tables = tabulate(posterior)
        shortfall = max(shortfalls(table, min_ess).max() for table in tables.values())
        if shortfall <= 1 or draws or drawn >= budget:
            return posterior, tables
        lagging = _lagging(tables, min_ess).loc[start.cohort.participants].to_numpy()
        sampler.tune(chains.draws, lagging if shortfall > NEARLY else None)
        worth = min_ess / shortfall / (CHAINS * _length(chains) * thin)
        glides = int(np.clip(glides * worth / LEAST_WORTH, 1, glides))
        wanted = int(_length(chains) * np.clip(1.1 * shortfall - 1, 0.15, 0.75))
        if shortfall > 4:  # so far off that the earliest draws count as more warm-up
            chains = _part(chains, slice(_length(chains) // 3, None))
        wanted = min(wanted, -((drawn - budget) // thin))
        while _length(chains) + wanted > most_draws:
            chains, wanted, thin = _part(chains, slice(None, None, 2)), -(-wanted // 2), 2 * thin


def shortfalls(table: pd.DataFrame, min_ess: int) -> pd.Series:
    """For each row, roughly how many times longer the chains must be: at most 1 once it has converged."""
    if "rhat" not in table:
        return pd.Series(0.0, table.index)
    ratios = [min_ess / table["ess"], min_ess / table["ess_tail"], (table["rhat"] - 1) / (R_HAT - 1)]
    return pd.concat(ratios, axis=1).max(axis=1).fillna(0)


def _glides_a_pool(sampler: Sampler) -> int:
    """Draws that share a pool cost less, but are worth less: above all for a participant who sticks."""
    most = np.clip(GLIDES_IN_ALL / len(sampler.cohort.participants), *GLIDES)
    return max(1, round(most * sampler.tuning.travel**2))


def _lagging(tables: Tables, min_ess: int) -> pd.Series:
    """Whether each participant mixes worse than the population and most others do."""
    own = shortfalls(tables["participants"], min_ess).groupby(tables["participants"]["participant"]).max()
    return own > max(1, 0.7 * shortfalls(tables["population"], min_ess).max(), 2 * own.median())


def _length(chains: Chains) -> int:
    return chains.log_likelihood.shape[1]


def _part(chains: Chains, draws: slice) -> Chains:
    return tree.map(lambda values: values[:, draws], chains)


def _joined(*parts: Chains) -> Chains:
    return tree.map(lambda *values: np.concatenate(values, axis=1), *parts)
