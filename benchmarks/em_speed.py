"""Time hierarchical fits of simulated studies: whole commands, a large study, and other tools side by side.

    python benchmarks/em_speed.py [--only commands|scale|peers] [--n 195]

The peers need numba and cpm-toolbox beside cogassay, in a throw-away environment: see README.md here.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import cogassay
from cogassay.tables import text_table

MODELS = {
    "bandit": "lapse",
    "gambling": "prospect",
    "gonogo": "two_pavlovian",
    "pruning": "pruning_pavlovian",
}
CPM_CHAINS = 4  # its default


def timed(function, *arguments, **keywords):
    """The result, seconds on the clock, and CPU seconds over all threads."""
    clock, cpu = time.perf_counter(), time.process_time()
    result = function(*arguments, **keywords)
    return result, time.perf_counter() - clock, time.process_time() - cpu


def command(cache, *arguments):
    """Seconds and peak gigabytes of one command in a new process."""
    environment = os.environ | {"JAX_COMPILATION_CACHE_DIR": str(cache)}
    words, start = [sys.executable, "-m", "cogassay", *map(str, arguments)], time.perf_counter()
    process = subprocess.Popen(words, env=environment, stdout=subprocess.DEVNULL)
    _, process.returncode, usage = os.wait4(process.pid, 0)
    if process.returncode:
        sys.exit(f"This failed: {' '.join(words)}")
    return time.perf_counter() - start, usage.ru_maxrss / 1e6


def cold_and_warm(folder, task, n):
    trials, model = folder / f"{task}{n}.csv", MODELS[task]
    command(folder / "simulation", "simulate", task, "--model", model, "--n", n, "--out", trials)
    fit = (tempfile.mkdtemp(dir=folder), "fit", task, trials, "--model", model, "--out", folder / "fit")
    (cold, peak), (warm, _) = command(*fit), command(*fit)
    return {"task": task, "model": model, "n": n, "cold_s": cold, "warm_s": warm, "peak_gb": peak}


def api_seconds(trials, model, **options):
    """The median over three seeds, once the model is compiled. Returns a fit too."""
    cogassay.fit(trials.where(trials.table.index < 500), model, progress=False, **options)
    runs = [timed(cogassay.fit, trials, model, seed=seed, progress=False, **options) for seed in (1, 2, 3)]
    return sorted(runs, key=lambda run: run[1])[1]


def commands(studies):
    with tempfile.TemporaryDirectory() as folder:
        # First, while this process is small: a child's peak memory starts from its parent's.
        rows = [cold_and_warm(Path(folder), task, n) for task, n in studies]
        for row in rows:
            trials = cogassay.read(row["task"], Path(folder, f"{row['task']}{row['n']}.csv"))
            row["rows"], row["api_s"] = len(trials.table), api_seconds(trials, row["model"])[1]
    return pd.DataFrame(rows)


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
    parser.add_argument("--only", choices=["commands", "scale", "peers"])
    parser.add_argument("--n", type=int, default=195)
    asked = parser.parse_args()
    studies = [(task, asked.n) for task in MODELS] * (asked.only in (None, "commands"))
    studies += [("bandit", 2000)] * (asked.only in (None, "scale"))
    if studies:
        print(text_table(commands(studies), "{:.2f}"), end="\n\n", flush=True)
    if asked.only in (None, "peers"):
        print(text_table(peers(asked.n), "{:.2f}"))


if __name__ == "__main__":
    main()
