import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from command_line import run
from hypothesis import given, settings
from hypothesis import strategies as st
from manual import text_of

import cogassay
from cogassay import stats
from cogassay.pipeline.data import Data
from cogassay.pipeline.examples.making import responses
from cogassay.pipeline.rehearsal import Rehearsal
from cogassay.pipeline.steps import Steps
from cogassay.progress import silent
from cogassay.study import hypotheses, people, tasks
from cogassay.study.file import Study, read_study

ROOT = Path(__file__).parents[2]


def checked(path):
    data = Data(read_study(path))
    Rehearsal(data, Steps(path.parent), silent).check()
    return data


@pytest.mark.parametrize(
    ("name", "sizes"), [("pruning", [31, 30]), ("remission", [60, 36, 50, 49]), ("activation", [78, 74])]
)
def test_an_example_has_its_papers_design_and_passes_every_check(name, sizes, tmp_path):
    run("example", name, tmp_path)
    data = checked(tmp_path / "study.toml")
    assert data.study.simulated
    assert data.groups.value_counts(sort=False).tolist() == sizes
    if name == "activation":
        counts = data.flow.groupby(["status", "stage", "arm"], sort=False)["n"].sum()
        assert counts[["assessed", "excluded", "seen"]].tolist() == [239, 87, 50, 35, 37, 23, 31, 24]
        assert data.scores["gonogo"]["session"].value_counts().tolist() == [85, 60]
    if name == "remission":
        assert (data.people[list(data.study.factors.indicators)].corr() > 0).all(axis=None)
    if name == "pruning":
        assert data.people.groupby("group")["bdi"].mean().tolist() == pytest.approx([3, 25], abs=4)


def test_an_example_never_overwrites_an_edited_study(tmp_path):
    (tmp_path / "study.toml").write_text("# mine")
    with pytest.raises(cogassay.InputError, match="would be lost"):
        cogassay.example("pruning", tmp_path)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["# mine"]


@settings(max_examples=15)
@given(st.sampled_from([name for name in stats.read_keys() if name != "shaps"]), st.floats(0, 1))
def test_simulated_responses_score_to_the_total_asked_for(name, share):
    key, rng = stats.read_keys()[name], np.random.default_rng(0)

    def total(wanted):
        items = responses("item", name, rng, total=np.array([wanted]))
        return stats.score(items, name, "item_{}", coding=key.range)[f"{name}_total"].item()

    wanted = round(total(-1) + share * (total(1e3) - total(-1)))
    assert total(wanted) == wanted


@pytest.mark.parametrize(("name", "people"), [("ahn", 129), ("zorowitz", 110)])
def test_the_real_studies_pass_every_check(shared, name, people):
    assert len(checked(ROOT / f"benchmarks/studies/{name}.toml").people) == people


def test_init_drafts_a_study_that_passes_every_check(data, tmp_path):
    run("init", data, "--out", tmp_path / "study.toml")
    drafted = checked(tmp_path / "study.toml")
    assert (list(drafted.trials), drafted.study.participants.group) == (["gambling"], "arm")
    assert "phq9_session2" in drafted.people
    assert len(drafted.study.hypotheses) == 1
    with pytest.raises(cogassay.InputError, match="would be lost"):
        cogassay.init(data, tmp_path / "study.toml")


def test_init_says_what_only_the_researcher_can_settle(tmp_path):
    cogassay.simulate("bandit", "lapse", 2).table.rename(columns={"choice": "deck"}).to_csv(
        tmp_path / "a b.csv"
    )
    pd.DataFrame({"id": ["sim001"], **{f"GAD-7 q{item:02}": 2 for item in range(1, 8)}}).to_csv(
        tmp_path / "q.csv"
    )
    remarks = " ".join(cogassay.init(tmp_path, tmp_path / "study.toml"))
    assert 'columns = { choice = "HEADER" }' in remarks
    assert "questionnaires.gad7: add its coding" in remarks
    assert read_study(tmp_path / "study.toml").questionnaires["gad7"].items == "GAD-7 q{:02}"


def test_the_manual_explains_every_key():
    text = text_of("studies.md")
    modules = (hypotheses, people, tasks)
    sections = [Study, *(one for module in modules for one in vars(module).values() if isinstance(one, type))]
    keys = {key for section in sections for key in getattr(section, "model_fields", ())}
    assert [key for key in sorted(keys) if not re.search(rf"`\[*{key}\b", text)] == []
