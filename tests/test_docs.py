import re
import shlex
from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import typer
from command_line import run
from manual import DOCS, run_python, text_of

import cogassay
from cogassay.cli import app
from cogassay.tasks.catalogue import task_names

pytestmark = pytest.mark.usefixtures("in_an_empty_folder")

PAGES = [DOCS.parent / "README.md", DOCS.parent / "benchmarks/README.md", *DOCS.glob("*.md")]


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


def test_the_readme_fits_a_simulated_study():
    follow("../README.md")
    assert cogassay.load("results").best == "lapse"


def test_the_studies_page_runs():
    study = cogassay.simulate("gambling", "no_risk_aversion", 12)
    study.table.to_csv("trials.csv", index=False)
    rng, people = np.random.default_rng(0), pd.DataFrame({"participant": study.trials.participants})
    items = {f"phq9_{item}": rng.integers(0, 4, 12) for item in range(1, 10)}
    people.assign(group=["control", "patient"] * 6, age=rng.integers(18, 65, 12), **items).to_csv(
        "people.csv"
    )
    report = follow("studies.md")["report"]
    assert "gambling_recovery" in report.figures
    assert Path("figure_1.pdf").read_bytes().startswith(b"%PDF")


def test_the_walk_through_recovers_its_model_and_its_task():
    follow("own-models.md")
    assert cogassay.load("sticky").best == "sticky"
    for folder, truth in [("sticky", "simulated"), ("reversal", "reversals")]:
        fit, true = cogassay.load(folder), pd.read_csv(f"{truth}_parameters.csv")
        for name, rows in fit.participants.query("model == @fit.best").groupby("parameter"):
            assert np.corrcoef(rows["estimate"], true[name])[0, 1] > 0.6
        assert fit.model().task is fit.trials.task


def test_the_fitting_page_runs_and_explains_every_column():
    fit = follow("fitting.md")["fit"]
    names = [name for table in ("comparison", "participants", "population") for name in fit.tables[table]]
    assert [name for name in names if f"`{name}`" not in text_of("fitting.md")] == []


def test_the_mcmc_page_runs():
    assert run_python("mcmc.md")["fit"].comparison["converged"].all()


def test_the_tasks_page_runs():
    assert len(run_python("tasks.md")["trials"].participants) == 3


def test_the_data_page_runs():
    Path("data").mkdir()
    table = cogassay.simulate("bandit", "lapse", 2).table
    table.rename(columns={"choice": "deck"}).to_csv("data/simulated.txt", sep="\t", index=False)
    pd.DataFrame({"participant": ["sim001", "sim002"]}).to_excel("participants.xlsx", index=False)
    follow("data.md")
    assert pd.read_csv("checked.csv")["choice"].tolist() == table["choice"].tolist()


@pytest.mark.parametrize("task", task_names())
def test_the_models_page_has_every_prior_and_typical_value(task):
    section = text_of("models.md").split(f"## {task}\n")[1].split("\n## ")[0]
    for model in cogassay.get_models(task).values():
        assert f"`{model.name}`" in section
        for name, p in model.parameters.items():
            start = f"| `{name}` | {p.transform} | {p.centre:g} | {p.sd_scale:g} |"
            (row,) = (line for line in section.splitlines() if line.startswith(start))
            assert "{:g} ({:g})".format(*model.typical[name]) in row


def test_every_command_that_is_shown_parses_and_names_real_models():
    text = "".join(map(text_of, PAGES)).replace("\\\n", "")
    code = "".join(re.findall(r"```(?:ba)?sh\n.*?```\n|^    .*?\n", text, re.DOTALL | re.MULTILINE))
    lines = re.findall(r"(?:^ *|bin/)cogassay (.*)", code, re.MULTILINE)
    commands = typer.main.get_command(app).commands
    shown = [shlex.split(line, comments=True) for line in lines]
    assert {name for name, *_ in shown} == set(commands)
    for name, *words in shown:
        commands[name].make_context(name, list(words))
        for flag, model in pairwise(words):
            if flag == "--model" and words[0] in task_names() and ".py" not in model:
                assert model in cogassay.get_models(words[0])


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", text_of(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def test_links_lead_somewhere():
    for page in PAGES:
        for file, anchor in re.findall(r"\]\(([\w./-]*)(?:#([^)]*))?\)", text_of(page)):
            target = page.parent / file if file else page
            assert target.exists(), (page.name, file)
            assert not anchor or anchor in anchors_of(target), (page.name, file, anchor)
