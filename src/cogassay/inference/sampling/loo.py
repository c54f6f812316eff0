"""Leave-one-participant-out predictive accuracy."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import special

from cogassay.inference.comparison import differences, total_error
from cogassay.inference.estimates.posterior import Chains
from cogassay.inference.sampling.sampler import Sampler
from cogassay.progress import Report

HIGH_K = 0.7
REFIT_DRAWS, MOST_ROUNDS = 120, 4  # a chain and round
REFIT_ERROR, DRAWS_AN_ESS = 0.1, 4  # the aim for a log density, and a cautious allowance for slow mixing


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
        elpd[index] = refit(sampler, index)
    return Loo(elpd, pareto_k, *smoothed(chains.log_likelihood))


def smoothed(log_likelihood: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    from arviz_stats.base import array_stats

    values = log_likelihood.reshape(-1, log_likelihood.shape[-1]).T.astype(float)
    # A tiny ramp parts tied values, which would stop the tail's fit.
    log_weights, pareto_k = array_stats.psislw(values + 1e-9 * np.linspace(0, 1, values.shape[1]))
    return special.logsumexp(log_weights + values, axis=1), pareto_k


def refit(sampler: Sampler, index: int, draws: int = REFIT_DRAWS) -> float:
    """One participant's log predictive density, from chains that ignore their choices."""
    others = sampler.without(index)
    for steps in (15, 25):
        others.tune(others.run(steps).draws)
    estimates = np.empty(0)
    for _ in range(MOST_ROUNDS):  # an outlier's density comes from rare populations, and so takes more draws
        vectors = others.run(draws).draws.vectors
        estimates = np.append(estimates, sampler.log_marginal(index, vectors.reshape(-1, vectors.shape[-1])))
        shares = special.softmax(estimates)
        if DRAWS_AN_ESS * (shares @ shares - 1 / len(shares)) < REFIT_ERROR**2:
            break
    return float(special.logsumexp(estimates) - np.log(len(estimates)))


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
