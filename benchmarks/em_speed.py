"""Time a hierarchical fit of a simulated bandit study, beside other tools.

    python benchmarks/em_speed.py [--n 195]

The peers need numba and cpm-toolbox beside cogassay, in a throw-away environment: see README.md here.
"""

import argparse
import time
from functools import partial

import numpy as np
import pandas as pd

import cogassay
from cogassay.tables import text_table

CPM_CHAINS = 4  # its default


def timed(function, *arguments, **keywords):
    """The result, seconds on the clock, and CPU seconds over all threads."""
    clock, cpu = time.perf_counter(), time.process_time()
    result = function(*arguments, **keywords)
    return result, time.perf_counter() - clock, time.process_time() - cpu


def api_seconds(trials, model, **options):
    """The median over three seeds, once the model is compiled. Returns a fit too."""
    cogassay.fit(trials.where(trials.table.index < 500), model, progress=False, **options)
    runs = [timed(cogassay.fit, trials, model, seed=seed, progress=False, **options) for seed in (1, 2, 3)]
    return sorted(runs, key=lambda run: run[1])[1]


def integrator(trials):
    """The starting population, and a function from a population's means and SDs to its deviance."""
    from cogassay.inference.em.bank import fill
    from cogassay.inference.em.warp import Affine, Warp
    from cogassay.inference.jobs import fit_job
    from cogassay.inference.plan import Options, plan

    job = plan(trials, [cogassay.get_model("bandit", "lapse")], Options(), None)[0][0].jobs[0]
    posterior, population = fit_job(job, trials, Options()), job.population
    bank = posterior.estimate.bank

    def deviance(mean, sd):
        normal, rng = population.at(np.append(mean, np.log(sd))), np.random.default_rng(0)
        centre, covariance = bank.posteriors(bank.weigh(normal).of_draws)
        proposals, rows = (
            Warp.straight(Affine.of(centre, np.linalg.cholesky(covariance))),
            np.full(len(centre), 16),
        )
        fresh = fill(posterior.cohort, population, normal, proposals, None, rows, 512, rng)
        return -2 * fresh.weigh(normal).log_marginal.sum()

    return (population.coefficient_location, population.sd_scale), deviance


def peers(n):
    import em_peers

    trials = cogassay.simulate("bandit", "lapse", n).trials
    table, (start, deviance) = trials.table, integrator(trials)
    rows = {}
    for method in ("em", "laplace"):
        fit, *seconds = api_seconds(trials, "lapse", method=method)
        found = fit.population.groupby("term")["estimate"]
        rows[f"cogassay --method {method}"] = (*seconds, deviance(*map(found.get_group, ("mean", "sd"))))

    em_peers.laplace_em(table[:400], *start, most_rounds=1)  # Numba's compilation is not counted
    for name, method in [
        ("Laplace EM on SciPy, Numba likelihood", partial(em_peers.laplace_em, tuned=False)),
        ("Laplace EM on SciPy, Numba gradient too", em_peers.laplace_em),
        ("cpm-toolbox, tuned, one chain", em_peers.cpm_empirical_bayes),
    ]:
        (mean, sd, rounds), *seconds = timed(method, table, *start)
        rows[f"{name} ({rounds} rounds)"] = (*seconds, deviance(mean, sd))

    some = trials.participants[: max(n // 5, 2)]
    fewer = table[table["participant"].isin(some)]
    _, *seconds = timed(em_peers.cpm_empirical_bayes, fewer, *start, most_rounds=2, tuned=False)
    scale = n / len(some) * rounds / 2 * CPM_CHAINS
    name = f"cpm-toolbox, defaults (2 rounds on {len(some)} people, scaled to {CPM_CHAINS} x {rounds} rounds)"
    rows[name] = (*(scale * np.array(seconds)), np.nan)

    result = pd.DataFrame(rows, ["seconds", "cpu_seconds", "deviance"]).T
    ours = result.iloc[0]
    return result.assign(
        times_ours=result["seconds"] / ours["seconds"],
        deviance_worse_by=result["deviance"] - ours["deviance"],
    ).reset_index(names="method")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--n", type=int, default=195)
    print(text_table(peers(parser.parse_args().n), "{:.2f}"))


if __name__ == "__main__":
    main()
