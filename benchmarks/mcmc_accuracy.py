"""MCMC on real data: agreement with hBayesDM, convergence by default, and LOO against refitting.

python benchmarks/mcmc_accuracy.py hbayesdm
python benchmarks/mcmc_accuracy.py convergence [DATA_SET[:MODEL]...]
python benchmarks/mcmc_accuracy.py loo
"""

import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd

import cogassay

ROOT = Path(__file__).parents[1]
sys.path.insert(0, str(ROOT / "tests"))
from mcmc_checks import against_hbayesdm, loo_and_refits  # noqa: E402
from real_data import DATA_SETS, read_data_set  # noqa: E402

SHARED = ROOT.parent / "shared"


def hbayesdm():
    reference = pd.read_csv(SHARED / "reference" / "hbayesdm_posteriors.csv")
    parts = []
    for data, model in reference[["data", "model"]].drop_duplicates().to_numpy():
        parts.append(against_hbayesdm(SHARED, data, model))
        print(data, model, _agreement(parts[-1]), flush=True)
    print("all", _agreement(pd.concat(parts)))


def _agreement(rows):
    errors = rows["errors"].abs()
    return (
        f"{len(rows)} means, {(errors < 3).mean():.1%} within 3 errors, largest {errors.max():.1f}; "
        f"median SD off by {(rows['sd_ratio'] - 1).abs().median():.1%}"
    )


def convergence(*names):
    for name, *models in (name.split(":") for name in names or DATA_SETS):
        trials = read_data_set(name, SHARED)
        for model in models or cogassay.get_models(trials.task):
            started = time.process_time()
            fit = cogassay.fit(trials, model, method="mcmc", progress=False)
            rows = pd.concat([fit.population, fit.participants])
            print(
                f"{name} {model}: converged {fit.comparison['converged'].all()}, "
                f"R-hat {rows['rhat'].max():.3f}, "
                f"ESS {rows[['ess', 'ess_tail']].min().min():.0f}, "
                f"{fit.comparison['refitted'].sum()} refitted, "
                f"{time.process_time() - started:.0f} CPU-s",
                flush=True,
            )


def loo():
    trials = read_data_set("bandit_example", SHARED)
    table = loo_and_refits(trials, "4par")
    if outliers := table.query("pareto_k > 0.7")["participant"].tolist():
        # An outlier's density comes from rare populations, which plain Monte Carlo needs long chains to meet.
        table.update(loo_and_refits(trials, "4par", outliers, draws=20_000))
    print(table.round(2).to_string(index=False))
    print(f"Largest difference: {np.abs(table['elpd'] - table['refit']).max():.2f}")


if __name__ == "__main__":
    cogassay.cache_compilation()
    {"hbayesdm": hbayesdm, "convergence": convergence, "loo": loo}[sys.argv[1]](*sys.argv[2:])
