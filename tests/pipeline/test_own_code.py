"""Studies of a researcher's own task and model."""

import sys

import pandas as pd
import pytest

import cogassay
from cogassay.pipeline import running

OWN = """
from cogassay import Column, Logistic, Model, Real, Setting, Step, Task
from lab_code.rules import preference

def design(settings, n, rng, session):
    for trial in range(settings.trials):
        yield Step({"trial": trial + 1})

columns = (Column("press", "response", values=(0, 1)),)
task = Task("pressing", columns, settings=(Setting("trials", int, 40),), design=design)
keen = Model("keen", task, {"keenness": Real()}, lambda p, _, offer: Logistic(preference(p)))
"""
RULES = "from .constants import SIGN\ndef preference(p):\n    return SIGN * p.keenness"


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.setattr(running, "as_svg", lambda picture: "<svg/>")
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "lab_code").mkdir()
    for name, text in {"own": OWN, "lab_code/rules": RULES, "lab_code/constants": "SIGN = 1"}.items():
        (tmp_path / f"{name}.py").write_text(text)
    presses = [(f"p{k}", int(trial < k)) for k in range(40, 76, 3) for trial in range(80)]
    pd.DataFrame(presses, columns=["participant", "press"]).to_csv(tmp_path / "trials.csv", index=False)

    def ran(keys):
        (tmp_path / "s.toml").write_text(f'[tasks.own]\ntask = "own.py:task"\nfiles = "trials.csv"\n{keys}')
        return cogassay.run(tmp_path / "s.toml", tmp_path / "out", progress=False)

    yield ran
    for name in [name for name in sys.modules if name.startswith("lab_code")]:
        del sys.modules[name]


def test_editing_a_module_that_the_model_imports_fits_it_again(run, fitted, tmp_path):
    def estimates():
        return run("recovery = 0").tables["own_estimates"]["estimate"].to_numpy()

    before = estimates()
    assert (estimates() == before).all()
    assert len(fitted) == 1
    (tmp_path / "lab_code/constants.py").write_text("SIGN = -1")
    assert estimates() == pytest.approx(-before, abs=0.05)


def test_without_a_replay_recovery_and_sweeps_play_the_design(run):
    keys = 'recovery = 2\nsweeps = "keenness"\n'
    report = run(keys)
    assert any("simulated with 40 choices each, but participants made 80" in one for one in report.cautions)
    assert len(report.tables["own_sweep"])
    report = run(keys + "settings.trials = 80")
    assert report.cautions == []
    assert report.tables["own_recovery"]["correlation"].item() > 0.7
    assert any("on the task's design of 80 choices" in text for part in report.parts for text in part.methods)


def test_without_a_design_either_sweeps_are_refused_at_once_and_recovery_says_why(run, fitted, tmp_path):
    (tmp_path / "own.py").write_text(OWN.replace(", design=design", ""))
    with pytest.raises(cogassay.InputError, match="sweeps need the study's own schedule"):
        run('sweeps = "keenness"')
    assert fitted == []
    (caution,) = run("").cautions
    assert "recovery could not be checked" in caution
    assert "A `design` would do" in caution
