import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from command_line import attempt, run
from real_data import DATA_SETS

import cogassay
from cogassay.tasks.catalogue import task_names

pytestmark = pytest.mark.usefixtures("in_an_empty_folder")

COLUMNS = {
    "comparison": ["model", "deviance", "ibic", "ibic_mcse"],
    "participants": ["model", "participant", "parameter", "estimate", "lower", "upper"],
    "population": ["model", "parameter", "term", "estimate", "lower", "upper"],
    "quality": ["participant", "flags"],
}


def results():
    tables = {name: pd.read_csv(f"out/{name}.csv")[columns] for name, columns in COLUMNS.items()}
    for name in ("comparison", "participants", "population"):
        assert np.isfinite(tables[name].select_dtypes("float")).all(axis=None)
    return tables


@pytest.mark.parametrize("task", task_names())
def test_models_lists_every_model_and_parameter(task):
    overview, detail = run("models"), run("models", task)
    for model in cogassay.get_models(task).values():
        assert model.name in overview
        assert all(name in detail for name in model.parameters)


def test_simulate_check_and_fit_find_the_truth():
    run("simulate", "gambling", "--model", "prospect", "--n", 30, "--out", "trials.csv")
    assert "30 participants" in run("check", "gambling", "trials.csv", "--out", "checked")
    assert len(pd.read_csv("checked/summaries.csv")) == len(pd.read_csv("checked/quality.csv")) == 30
    assert "best model by iBIC is prospect" in run("fit", "gambling", "trials.csv", "--out", "out")
    tables = results()
    assert len(tables["comparison"]) == 3
    truth = pd.read_csv("trials_parameters.csv").melt("participant", var_name="parameter")
    both = tables["participants"].query("model == 'prospect'").merge(truth)
    assert len(both) == 90
    assert both["value"].between(both["lower"], both["upper"]).mean() > 0.85


@pytest.mark.parametrize(
    ("name", "model", "counts"),
    [
        ("bandit_example", "lapse", [10]),
        ("ahn", "pvl_delta", [129]),
        ("sokol_hessner", "prospect", [30, 30]),
        ("tom", "prospect", [16]),
        ("guitart_masip", "pavlovian", [30]),
        ("zorowitz", "base", [156, 97, 99]),
        ("zorowitz_jspsych", "base", [2]),
    ],
)
def test_real_data_fit_as_they_are(shared, name, model, counts):
    data = DATA_SETS[name]
    run("fit", data.task, *data.paths(shared), *data.options, "--model", model, "--out", "out")
    comparison = cogassay.load("out").comparison
    assert comparison["n"].tolist() == counts
    assert comparison["converged"].all()
    assert (results()["comparison"]["ibic_mcse"] < 0.5).all()
    options = len(cogassay.get_task(data.task).response.values)
    assert (comparison["deviance"] < 2 * comparison["choices"] * np.log(options)).all()


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("models bandits", "Did you mean 'bandit'"),
        ("models --model lapse", "Name the task too"),
        ("simulate bandit --model lapses --out out.csv", "Did you mean 'lapse'"),
        ("simulate bandit --model lapse --n 0 --out out.csv", "--n must lie"),
        ("simulate bandit --model lapse --out out.xlsx", "must name a .csv"),
        ("simulate bandit --model lapse --set trails=9 --out out.csv", "Did you mean 'trials'"),
        (
            "simulate pruning --model pruning_pavlovian --set choice_rule=sequence --out out.csv",
            "choice_rule=move",
        ),
        ("check bandit absent.csv --out out", "absent.csv"),
        ("fit gambling trials.csv --out out", "--constant sure=VALUE"),
        ("fit bandit trials.csv --method newton --out out", "no method 'newton'"),
        ("fit bandit trials.csv --set unit=0 --out out", "unit must lie"),
        ("fit bandit trials.csv --out trials.csv", "not a folder"),
        ("score bandit trials.csv --model lapse --parameters absent.csv", "absent.csv"),
    ],
)
def test_bad_input_gets_a_message_and_writes_nothing(command, message):
    Path("trials.csv").write_text("participant,choice,gain,loss\na,1,1,0\na,2,0,-1\n")
    outcome = attempt(*command.split())
    assert (outcome.status, outcome.out) == (1, "")
    assert message in outcome.err
    assert [path.name for path in Path().iterdir()] == ["trials.csv"]


def test_a_plain_fit_imports_no_slow_library_that_it_does_not_use(tmp_path):
    run("simulate", "gambling", "--model", "prospect", "--n", "3", "--out", "trials.csv")
    words = ["fit", "gambling", "trials.csv", "--model", "prospect", "--out", "results"]
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "cogassay", *words],
        capture_output=True,
        text=True,
        check=True,
        env=os.environ | {"JAX_COMPILATION_CACHE_DIR": str(tmp_path / "cache")},
    )
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "jax" in loaded
    assert not loaded & {"bs4", "formulaic", "pyreadstat", "scipy.stats._stats_py", "statsmodels", "xarray"}
