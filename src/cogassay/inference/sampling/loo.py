"""Leave-one-participant-out predictive accuracy."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import special

from cogassay.inference.comparison import differences, total_error
from cogassay.inference.estimates.posterior import Chains, Draws, spaced
from cogassay.inference.sampling.pareto import smoothed
from cogassay.inference.sampling.pool import Pools
from cogassay.inference.sampling.sampler import Sampler
from cogassay.progress import Report

HIGH_K = 0.7
REFIT_WARM_UP, REFIT_DRAWS = (20, 40), 150  # draws a chain
BRIDGE_ROUNDS = 30


class Loo(NamedTuple):
    """Each array is (participants,)."""

    elpd: np.ndarray  # log predictive density of a new participant: their own parameters are integrated out
    pareto_k: np.ndarray
    conditional_elpd: np.ndarray  # hBayesDM's kind, which keeps their fitted parameters
    conditional_pareto_k: np.ndarray


def leave_one_out(chains: Chains, sampler: Sampler, report: Report) -> Loo:
    """By Pareto-smoothed importance sampling, and by a refit wherever that is unreliable.

    The chains' estimates of the marginal likelihoods serve as they are: they are the factors of the density
    that the chains sample, so dividing by one gives exactly the posterior without that participant.
    """
    elpd, pareto_k = smoothed(chains.log_marginal)
    doubtful = np.flatnonzero(pareto_k > HIGH_K).tolist()
    for number, index in enumerate(doubtful, start=1):
        report(f"refitting without a participant, {number} of {len(doubtful)}")
        elpd[index] = refit(sampler, chains.draws, index)
    return Loo(elpd, pareto_k, *smoothed(chains.log_likelihood))


def refit(sampler: Sampler, draws: Draws, index: int, count: int = REFIT_DRAWS) -> float:
    """One participant's log predictive density, from chains that ignore their choices.

    That density is the ratio of the two posteriors' normalising constants. An outlier's comes from
    populations that the new chains seldom visit, so a bridge joins them to `draws` (Meng and Wong 1996).
    """
    others, rng = sampler.without(index), sampler.rng
    for warm_up in REFIT_WARM_UP:
        others.tune(others.run(warm_up).draws)
    alone = Pools(sampler.cohort, sampler.population, sampler.sites, np.array([8]), np.array([index]))
    apart = np.concatenate(others.run(count).draws.vectors)
    own = spaced(draws.individual[:, :, [index]], len(apart))
    without = alone.around(None, apart[None], rng).log_marginal
    within = alone.around(own, spaced(draws.vectors, len(apart))[None], rng).log_marginal
    density = (np.median(without) + np.median(within)) / 2
    for _ in range(BRIDGE_ROUNDS):
        rising, falling = special.logsumexp(special.log_expit([without - density, density - within]), (1, 2))
        density += (rising - falling) / 2
    return float(density)


def loo_table(loos: Sequence[Loo]) -> pd.DataFrame:
    """A row for each model. LOOIC is -2 times the summed log predictive density; lower is better."""
    if not loos:
        return pd.DataFrame()
    elpd, pareto_k, conditional, conditional_k = map(np.array, zip(*loos, strict=True))
    difference, error = differences(elpd)
    return pd.DataFrame(
        {
            "looic": -2 * elpd.sum(axis=1),
            "looic_se": total_error(2 * elpd),
            "looic_difference": difference,
            "looic_difference_se": error,
            "largest_pareto_k": pareto_k.max(axis=1),
            "refitted": (pareto_k > HIGH_K).sum(axis=1),
            "conditional_looic": -2 * conditional.sum(axis=1),
            "conditional_looic_se": total_error(2 * conditional),
            "conditional_high_k": (conditional_k > HIGH_K).sum(axis=1),
        }
    )
