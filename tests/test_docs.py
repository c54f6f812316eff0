import re
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from command_line import run

import cogassay
from cogassay.tasks.catalogue import task_names

ROOT = Path(__file__).parents[1]


def text_of(page):
    return (ROOT / page).read_text(encoding="utf-8")


def follow(page):
    """Do as a reader would: save the blocks that name a file, and run the others. Returns their variables."""
    namespace = {}
    blocks = re.findall(r"```(python|sh|toml)\n(.*?)```", text_of(page), re.DOTALL)
    assert blocks
    for language, code in blocks:
        if named := re.match(r"# (\w+\.(?:py|toml))\n", code):
            Path(named[1]).write_text(code, encoding="utf-8")
        elif language == "python":
            exec(code, namespace)
        elif language == "sh":
            for command in re.findall(r"(?:^|bin/)cogassay ([^&\n]*)", code, re.MULTILINE):
                run(*shlex.split(command))
    return namespace


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_the_readme_fits_a_simulated_study():
    follow("README.md")
    assert cogassay.load("results").best == "lapse"


def test_the_studies_page_runs():
    study = cogassay.simulate("gambling", "no_risk_aversion", 12)
    study.table.to_csv("trials.csv", index=False)
    rng, people = np.random.default_rng(0), pd.DataFrame({"participant": study.trials.participants})
    items = {f"phq9_{item}": rng.integers(0, 4, 12) for item in range(1, 10)}
    people.assign(group=["control", "patient"] * 6, age=rng.integers(18, 65, 12), **items).to_csv(
        "people.csv"
    )
    report = follow("docs/studies.md")["report"]
    assert "gambling_recovery" in report.figures
    assert Path("figure_1.pdf").read_bytes().startswith(b"%PDF")


def test_the_walk_through_recovers_its_model_and_its_task():
    follow("docs/own-models.md")
    assert cogassay.load("sticky").best == "sticky"
    for folder, truth in [("sticky", "simulated"), ("reversal", "reversals")]:
        fit, true = cogassay.load(folder), pd.read_csv(f"{truth}_parameters.csv")
        for name, rows in fit.participants.query("model == @fit.best").groupby("parameter"):
            assert np.corrcoef(rows["estimate"], true[name])[0, 1] > 0.6
        assert fit.model().task is fit.trials.task


def test_the_fitting_page_runs_and_explains_every_column():
    fit = follow("docs/fitting.md")["fit"]
    names = [name for table in ("comparison", "participants", "population") for name in fit.tables[table]]
    assert [name for name in names if f"`{name}`" not in text_of("docs/fitting.md")] == []


def test_the_mcmc_page_runs():
    exec(re.search(r"```python\n(.*?)```", text_of("docs/mcmc.md"), re.DOTALL)[1], namespace := {})
    assert namespace["fit"].comparison["converged"].all()


def test_the_data_page_runs():
    Path("data").mkdir()
    table = cogassay.simulate("bandit", "lapse", 2).table
    table.rename(columns={"choice": "deck"}).to_csv("data/simulated.txt", sep="\t", index=False)
    pd.DataFrame({"participant": ["sim001", "sim002"]}).to_excel("participants.xlsx", index=False)
    follow("docs/data.md")
    assert pd.read_csv("checked.csv")["choice"].tolist() == table["choice"].tolist()


@pytest.mark.parametrize("task", task_names())
def test_the_models_page_has_every_prior_and_typical_value(task):
    section = text_of("docs/models.md").split(f"## {task}\n")[1].split("\n## ")[0]
    for model in cogassay.get_models(task).values():
        assert f"`{model.name}`" in section
        for name, p in model.parameters.items():
            start = f"| `{name}` | {p.transform} | {p.centre:g} | {p.sd_scale:g} |"
            (row,) = (line for line in section.splitlines() if line.startswith(start))
            assert "{:g} ({:g})".format(*model.typical[name]) in row


def test_links_lead_somewhere():
    pages = [ROOT / "README.md", *ROOT.glob("docs/*.md"), *ROOT.glob("benchmarks/*.md")]
    links = [(page, link) for page in pages for link in re.findall(r"\]\(([\w./-]+)[#)]", text_of(page))]
    assert [(page.name, link) for page, link in links if not (page.parent / link).exists()] == []
