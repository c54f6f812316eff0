"""Smallest bulk ESS a second of the whole command, run to an ESS of 1,000, beside NumPyro and nutpie.

    python benchmarks/mcmc_speed.py [CASE...]      (needs numpyro and nutpie)
    python benchmarks/mcmc_speed.py seven          (all bandit models on 195 people, with LOO and averaging)
    python benchmarks/mcmc_speed.py formula        (what `~ group + age` adds)

Each peer samples for a fixed time, from which nuts.py works out what it would need for cogassay's ESS. It
is first aided by cogassay's posterior. Then NumPyro runs unaided, but for the largest case, whose warm-up is
too long; and so does nutpie, where cogassay was under 5 times as fast.
"""

import json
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
from cogassay.tables import write_table

ROOT = Path(__file__).parents[1]
sys.path.insert(0, str(ROOT / "tests"))
from real_data import read_data_set  # noqa: E402

TARGET = 1000
SEEDS = (1, 2, 3)  # cogassay's rate is its total ESS over its total time
BOTH = ("numpyro", "nutpie")
# name: task or real data set, model, simulated participants, peers, seconds for each peer
CASES = {
    "bandit": ("bandit", "lapse", 195, ("numpyro",), 90),
    "largest_bandit": ("bandit", "lapse_decay", 40, BOTH, 40),
    "pruning": ("pruning", "pruning_pavlovian_rho", 40, BOTH, 15),
    "bandit_example": ("bandit_example", "lapse_decay", None, BOTH, 30),
    "sokol_hessner": ("sokol_hessner", "prospect", None, BOTH, 8),
    "tom": ("tom", "prospect", None, BOTH, 8),
    "guitart_masip": ("guitart_masip", "initial_value", None, BOTH, 12),
    "ahn": ("ahn", "pvl_decay", None, BOTH, 60),
    "zorowitz": ("zorowitz", "initial_value", None, BOTH, 20),
}


def trials_of(source, model, count):
    if count:
        return cogassay.simulate(source, model, count, seed=1).trials
    trials = read_data_set(source, ROOT.parent / "shared")
    return trials.where(trials.table["session"] == trials.table["session"].min())


def timed_fit(trials, folder, *options):
    """Seconds and peak gigabytes of one `cogassay fit` in a new process."""
    columns = ["participant", "trial", "training", *(column.name for column in trials.task.columns)]
    table = trials.table[[name for name in columns if name in trials.table]]
    write_table(
        table if trials.task.countdown else table.drop(columns="trial", errors="ignore"),
        folder / "trials.csv",
    )
    unit = [f"--set=unit={trials.settings.unit}"] if trials.task.amounts else []
    command = [
        "fit",
        trials.task.name,
        folder / "trials.csv",
        "--method=mcmc",
        "--out",
        folder / "fit",
        *unit,
        *options,
    ]
    started = time.perf_counter()
    process = subprocess.Popen(
        [sys.executable, "-m", "cogassay", *command], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, command
    return time.perf_counter() - started, usage.ru_maxrss / 1e6


def compare(name, folder):
    source, model, count, peers, allowed = CASES[name]
    trials = trials_of(source, model, count)
    # The first run compiles, and its draws do not matter; the same again shows what compiling cost.
    cold, again = (timed_fit(trials, folder, "--model", model, "--method=em")[0] for _ in range(2))
    runs = []
    for seed in SEEDS:
        seconds, _ = timed_fit(trials, folder, "--model", model, f"--min-ess={TARGET}", f"--seed={seed}")
        fit = cogassay.load(folder / "fit")
        assert fit.comparison["converged"].all()
        runs.append((seconds, min(fit.population["ess"].min(), fit.participants["ess"].min())))
    seconds, ess = np.mean(runs, axis=0)
    each = ", ".join(f"{found:.0f} in {taken:.1f} s" for taken, found in runs)
    line = f"{name} {model}: {seconds:.1f} s (cold +{cold - again:.1f}), {ess / seconds:.1f}/s (ESS {each})"
    pd.to_pickle((trials.task.name, trials.table, trials.settings), folder / "trials.pickle")
    for peer in peers:
        for way, limit in ("aided", allowed), ("unaided", 2 * allowed):
            arguments = [peer, folder / "fit", folder / "trials.pickle", model, str(limit), str(ess), way]
            script = [sys.executable, ROOT / "benchmarks" / "nuts.py", *arguments]
            run = json.loads(subprocess.check_output(script, text=True).splitlines()[-1])
            ratio = run["seconds"] / seconds
            line += f" | {peer} {way} {ess / run['seconds']:.2f}/s (ESS {run['ess']:.0f} from {run['draws']} "
            line += f"draws a chain, {run['set_up']:.1f} s to get ready): {ratio:.1f} times"
            if name == "bandit" or (peer == "nutpie" and ratio >= 5):
                break
    print(line, flush=True)


def seven(folder):
    seconds, memory = timed_fit(trials_of("bandit", "lapse", 195), folder)
    print(
        cogassay.load(folder / "fit")
        .comparison[["model", "looic", "refitted", "converged"]]
        .to_string(index=False)
    )
    print(f"Seven models: {seconds:.0f} s, {memory:.2f} GB")


def formula(folder):
    trials = trials_of("bandit", "lapse", 195)
    group, age = np.repeat(list("abcd"), [60, 36, 50, 49]), np.random.default_rng(0).normal(40, 10, 195)
    write_table(
        pd.DataFrame({"participant": trials.participants, "group": group, "age": age}), folder / "people.csv"
    )
    timed_fit(trials, folder, "--model=lapse", "--method=em")
    plain, _ = timed_fit(trials, folder, "--model=lapse")
    seconds, _ = timed_fit(
        trials, folder, "--model=lapse", "--formula=~ group + age", "--participants", folder / "people.csv"
    )
    print(f"Plain {plain:.1f} s, with the formula {seconds:.1f} s: {seconds / plain:.1f} times")


if __name__ == "__main__":
    for case in sys.argv[1:] or CASES:
        with tempfile.TemporaryDirectory() as scratch:
            os.environ["JAX_COMPILATION_CACHE_DIR"] = str(Path(scratch, "cache"))
            {"seven": seven, "formula": formula}.get(case, partial(compare, case))(Path(scratch))
