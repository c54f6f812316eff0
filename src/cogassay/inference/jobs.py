"""Fitting one model: its posterior, its tables, and what limits them."""

import zlib
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from cogassay.errors import listed
from cogassay.inference.effects.tables import effects_tables
from cogassay.inference.em.importance import TOLERANCE, fit_em
from cogassay.inference.em.laplace import fit_laplace
from cogassay.inference.estimates.identification import unidentified
from cogassay.inference.estimates.individuals import participants_table
from cogassay.inference.estimates.posterior import Posterior
from cogassay.inference.estimates.terms import population_table
from cogassay.inference.hierarchy.cohort import Cohort
from cogassay.inference.plan import Job, Options
from cogassay.inference.sampling.loo import Loo, leave_one_out
from cogassay.inference.sampling.running import R_HAT, Tables, sample, shortfalls
from cogassay.inference.sampling.sampler import Sampler
from cogassay.modelling.likelihood import Likelihood
from cogassay.modelling.trials import Trials
from cogassay.modelling.workers import small_algebra
from cogassay.progress import Report, silent

TOLERANCE_BEFORE_SAMPLING = 0.6


class Outcome(NamedTuple):
    posterior: Posterior
    tables: Tables
    caveats: list[str]
    loo: Loo | None = None


def fit_job(
    job: Job,
    trials: Trials,
    options: Options,
    report: Report = silent,
    tolerance: float = TOLERANCE,
    likelihood: Likelihood | None = None,
) -> Posterior:
    """One model's posterior alone, for studies that fit many."""
    with small_algebra():
        posterior = _estimated(job, trials, options, report, tolerance, likelihood)
        return (
            _sampled(posterior, Sampler(posterior), options, report).posterior
            if options.method == "mcmc"
            else posterior
        )


def examine_job(
    job: Job,
    trials: Trials,
    options: Options,
    report: Report = silent,
    tolerance: float = TOLERANCE,
    loo: bool = False,
) -> Outcome:
    """One model's posterior with its tables and caveats, and with `loo` any chains' predictive accuracy."""
    with small_algebra():
        posterior = _estimated(job, trials, options, report, tolerance)
        centre = job.population.coefficient_matrix(posterior.estimate.vector)[0, : len(job.model.parameters)]
        posterior.unidentified = unidentified(posterior.cohort, centre)
        if options.method == "mcmc":
            sampler = Sampler(posterior)
            outcome = _sampled(posterior, sampler, options, report)
            if loo and outcome.posterior.chains:
                outcome = outcome._replace(loo=leave_one_out(outcome.posterior.chains, sampler, report))
        else:
            caveats = (
                [] if posterior.estimate.converged else ["EM did not converge. Do not rely on this fit."]
            )
            outcome = Outcome(posterior, _tables(posterior, options), caveats)
    if posterior.unidentified:
        outcome.caveats.append(
            f"these data cannot identify {listed(posterior.unidentified)}. Some change in them leaves "
            "every choice as likely, so their estimates rest on the prior."
        )
    return outcome


def _estimated(
    job: Job,
    trials: Trials,
    options: Options,
    report: Report,
    tolerance: float,
    likelihood: Likelihood | None = None,
) -> Posterior:
    """The random numbers depend on the seed and the job, and on nothing else that is being fitted."""
    layout = job.population.layout
    name = repr((job.model.name, job.change, layout.sessions))
    rng = np.random.default_rng([options.seed, zlib.crc32(name.encode())])
    cohort = Cohort(likelihood or Likelihood(job.model, trials), layout, job.population.design.participants)
    if options.method == "laplace":
        estimate = fit_laplace(cohort, job.population, rng, report)
    else:
        if options.method == "mcmc":
            tolerance = max(tolerance, TOLERANCE_BEFORE_SAMPLING)
        estimate = fit_em(cohort, job.population, rng, tolerance, report)
    return Posterior(cohort, job.population, estimate, rng, job.change)


def _tables(posterior: Posterior, options: Options) -> Tables:
    tables = {"participants": participants_table(posterior), "population": population_table(posterior)}
    return tables | effects_tables(posterior, options.fdr_over)


def _sampled(start: Posterior, sampler: Sampler, options: Options, report: Report) -> Outcome:
    posterior, tables = sample(
        start, sampler, lambda p: _tables(p, options), options.min_ess, options.draws, report
    )
    marked = {
        name: table.assign(converged=shortfalls(table, options.min_ess) <= 1) if "rhat" in table else table
        for name, table in tables.items()
    }
    failed = pd.concat(
        [table.loc[~table["converged"], "parameter"] for table in marked.values() if "rhat" in table]
    )
    posterior.estimate = replace(posterior.estimate, converged=failed.empty)
    caveat = (
        f"the chains did not reach R-hat < {R_HAT} and an effective sample size of {options.min_ess} for "
        f"{listed(failed.unique())}. Do not rely on rows whose `converged` is False."
    )
    return Outcome(posterior, marked, [] if failed.empty else [caveat])
