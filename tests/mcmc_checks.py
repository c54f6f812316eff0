"""Checks of the sampler that the tests run small, and the benchmarks in full."""

import numpy as np
import pandas as pd
from scipy import special, stats

import cogassay
from cogassay.inference.hierarchy.cohort import Cohort
from cogassay.inference.jobs import fit_job
from cogassay.inference.plan import Options, plan
from cogassay.modelling.likelihood import Likelihood
from cogassay.modelling.settings import Settings
from cogassay.modelling.simulation import natural
from cogassay.tasks.simulate import simulate_from

HBAYESDM_DATA = {
    "bandit_example": ("bandit", "bandit4arm_exampleData.txt", {}, 1),
    "gambling_sokolhessner2009": ("gambling", "ra_data_attend.txt", {}, 1),
    "igt_ahn2014": ("bandit", "IGTdata_healthy_control.txt", {"choice": "deck"}, 100),
}


def posterior_of(trials, model, **options):
    options = Options(method="mcmc", **options)
    contest = plan(trials, [cogassay.get_model(trials.task, model)], options, None)[0][0]
    return fit_job(contest.jobs[0], contest.trials, options)


def against_hbayesdm(shared, data, model):
    """Each reference mean's distance from ours in combined Monte Carlo errors, and the ratio of the SDs."""
    from arviz_stats.base import array_stats

    task, file, columns, unit = HBAYESDM_DATA[data]
    trials = cogassay.read(task, shared / "data" / data / file, columns=columns, settings={"unit": unit})
    posterior = (
        cogassay.fit(trials, model, method="mcmc", priors="hbayesdm", progress=False).draws[model].posterior
    )
    reference = pd.read_csv(shared / "reference" / "hbayesdm_posteriors.csv", dtype={"participant": str})
    rows = []
    for row in reference.query("data == @data and model == @model").itertuples():
        if isinstance(row.term, str):
            draws = posterior[f"population_{row.term}"].sel(parameter=row.parameter)
        else:
            draws = posterior[row.parameter].sel(participant=row.participant)
        draws = draws.to_numpy().astype(float)
        error = np.hypot(row.mcse, array_stats.mcse(draws, chain_axis=0, draw_axis=1))
        rows.append({"errors": (draws.mean() - row.mean) / error, "sd_ratio": draws.std() / row.sd})
    return pd.DataFrame(rows)


def loo_and_refits(trials, model, who=None, draws=None):
    """The fit's LOO table, beside a separate fit without each participant, by plain Monte Carlo."""
    table = cogassay.fit(trials, model, method="mcmc", progress=False).loo
    table, rng = table[table["participant"].isin(who or trials.participants)], np.random.default_rng(1)
    refits = []
    for name in table["participant"]:
        own = trials.table["participant"] == name
        others = posterior_of(trials.where(~own), model, draws=draws)
        vectors = others.chains.draws.vectors.reshape(-1, others.population.count)
        normal = others.population.at(vectors)
        mean, sd = normal.mean[:, 0, :, None], others.population.sd(vectors)[:, 0, :, None]
        points = rng.normal(mean, sd, (*mean.shape[:2], 256)).astype(np.float32)
        alone = Cohort(Likelihood(others.model, trials.where(own)), others.cohort.layout, [name])
        values = alone.log_likelihood(points, np.zeros(len(points), int)).astype(float)
        refits.append(special.logsumexp(values) - np.log(values.size))
    return table[["participant", "pareto_k", "elpd"]].assign(refit=refits)


def calibration_ranks(task, model, count, seed, settings, draws=100):
    """One study simulated from the prior: where the truth falls among the draws, from 0 to 1.

    Ranked are each population mean and SD, the first participant's parameters, and the log-likelihood.
    """
    model, rng = cogassay.get_model(task, model), np.random.default_rng([seed, count])
    priors = model.parameters.values()
    mean = np.array([rng.normal(prior.location, prior.mean_scale) for prior in priors])
    sd = np.abs([rng.normal(0, prior.sd_scale) for prior in priors])
    truth = rng.normal(mean, sd, (count, len(mean)))
    trials = simulate_from(
        model, natural(model, truth)[None], rng, Settings.resolve(model.task.all_settings, settings)
    ).trials
    posterior = posterior_of(trials, model, seed=seed, draws=draws)
    (vectors, individual), log_likelihood, _ = posterior.chains
    of_truth = posterior.cohort.log_likelihood(truth[..., None].astype(np.float32), np.arange(count)).sum()
    found = np.concatenate(
        [vectors, individual[:, :, 0], log_likelihood.sum(axis=-1, keepdims=True)], axis=-1
    )
    below = (found < np.concatenate([mean, np.log(sd), truth[0], [of_truth]])).sum(axis=(0, 1))
    names = [f"{kind} {name}" for kind in ("mean", "sd", "first") for name in model.parameters] + [
        "log-likelihood"
    ]
    return pd.Series((below + rng.random(len(below))) / (found[..., 0].size + 1), names)


def uniformity(ranks):
    """For each column, p-values that would catch a bias (Kolmogorov-Smirnov) or a wrong spread."""
    return pd.DataFrame(
        {
            "location": ranks.apply(lambda r: stats.kstest(r, "uniform").pvalue),
            "spread": ranks.apply(lambda r: stats.kstest(2 * np.abs(r - 0.5), "uniform").pvalue),
        }
    )
