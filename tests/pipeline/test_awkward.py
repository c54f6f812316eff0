"""Studies as newcomers write them. None of these needs a fit."""

import re
import tomllib
from unittest.mock import Mock

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from small_study import BASE, hypothesis
from statsmodels.stats.oneway import anova_oneway

import cogassay
from cogassay.pipeline import running
from cogassay.pipeline.asking import asked_of
from cogassay.pipeline.data import Data
from cogassay.pipeline.fits import Fits
from cogassay.pipeline.in_model import partial_r
from cogassay.pipeline.rehearsal import Rehearsal
from cogassay.pipeline.steps import Steps
from cogassay.progress import silent
from cogassay.report.answers import answer
from cogassay.report.behaviour import behaviour
from cogassay.report.findings import of_formula
from cogassay.report.words import Labels
from cogassay.study.file import read_study
from cogassay.study.options import as_keys

LEVELS = ["HC: none", "MDD - current", "MDD - past"]


@pytest.fixture
def people():
    rng, level = np.random.default_rng(0), np.repeat([0, 1, 2], [20, 8, 12])
    age = rng.normal(40, 10, 40) + 5 * level
    y = rng.normal(0, 1 + (level == 1)) + 6 * (level == 1) + age / 10
    return pd.DataFrame({"participant": range(40), "dx": np.array(LEVELS)[level], "age": age, "y": y})


@pytest.fixture
def run(people, tmp_path, monkeypatch):
    monkeypatch.setattr(running, "as_svg", lambda picture: "<svg/>")

    def ran(text, file="people.csv", out="out", table=people):
        (tmp_path / file).parent.mkdir(exist_ok=True)
        table.to_csv(tmp_path / file, index=False)
        (tmp_path / "s.toml").write_text(f'tables.p.files = "{file}"\nparticipants.group = "dx"\n{text}')
        return cogassay.run(tmp_path / "s.toml", tmp_path / out, progress=False)

    return ran


def test_groups_of_unequal_spread_get_robust_tests_and_keep_their_names(run, people):
    report = run(
        hypothesis("groups", outcomes=["y", "y"]) + hypothesis("groups", outcomes="y", covariates="age")
    )
    plain, adjusted = (report.tables[f"hypothesis_{n}"] for n in (1, 2))
    welch = anova_oneway(people["y"], people["dx"])
    assert plain.query("role == 'main'")[["statistic", "df"]].values.tolist() == [
        pytest.approx([welch.statistic, welch.df[1]])
    ]
    robust = smf.ols("y ~ dx + age", people).fit(cov_type="HC3", use_t=True)
    assert adjusted["statistic"][0] == pytest.approx(float(robust.f_test(np.eye(4)[1:3]).fvalue))
    assert adjusted.query("role == 'pair'")["statistic"].tolist()[:2] == pytest.approx(
        robust.tvalues.tolist()[1:3]
    )
    assert report.answers[0].sentences[1].startswith("Y was higher in MDD - current than in HC: none (")
    assert report.answers[0].sentences[-1].startswith("Y was lower in MDD - past than in MDD - current (")


def test_a_term_within_an_interaction_says_for_whom_it_holds(run, people):
    report = run(
        hypothesis("regression", formula="y ~ dx * age") + hypothesis("regression", formula="y ~ dx")
    )
    rows = report.tables["hypothesis_1"].set_index("term")
    first = people[people["dx"] == LEVELS[0]]
    assert rows.at["age", "estimate"] == pytest.approx(np.polyfit(first["age"], first["y"], 1)[0])
    assert rows.loc["age", ["role", "among"]].tolist() == ["main", LEVELS[0]]
    assert rows.loc[f"dx[T.{LEVELS[1]}]", ["role", "among"]].tolist() == ["detail", "age = 0"]
    assert f"age among {LEVELS[0]}" in " ".join(report.answers[0].sentences)
    assert report.answers[1].sentences[0].startswith("Y was higher in MDD - current than in HC: none")


def test_imputation_keeps_the_interaction_that_is_tested(run, monkeypatch):
    rng, dx = np.random.default_rng(0), np.tile(["a", "b"], 200)
    table = pd.DataFrame({"participant": range(400), "dx": dx, "age": rng.normal(size=400)})
    table["y"] = ((dx == "b") * table["age"] + rng.normal(0, 0.5, 400)).mask(table.index % 3 == 0)
    asked = hypothesis("regression", formula="y ~ dx * age", populations="itt")

    def holds_the_truth(out):
        rows = run("participants.imputations = 10\n" + asked, out=out, table=table).tables["hypothesis_1"]
        lower, upper = rows.set_index("term").loc["dx[T.b]:age", ["lower", "upper"]]
        return lower < 1 < upper

    assert holds_the_truth("crossed")
    monkeypatch.setattr("cogassay.pipeline.examining.crossed_in", lambda *_: [])
    assert not holds_the_truth("plain")


@pytest.mark.parametrize("power", ["age^2", "age ** 2"])
def test_a_power_in_a_formula_is_not_taken_for_the_plain_variable(run, power):
    with pytest.raises(cogassay.InputError, match="cannot compute the power"):
        run(hypothesis("regression", formula=f"y ~ age + {power}"))


def test_groups_with_long_numbers_stay_apart_and_two_spellings_of_one_are_refused(run, people):
    people["dx"] = people["dx"].map(dict(zip(LEVELS, [20240101, 20240102, np.nan], strict=True)))
    assert "20 in dx 20240101, 8 in dx 20240102" in run("").parts[0].methods[0]
    people["dx"] = ["mdd", "MDD"] * 20
    with pytest.raises(cogassay.InputError, match="differ only in case"):
        run("")


def test_people_without_a_group_are_counted_and_drawn_and_a_misspelt_exclusion_is_noticed(run, people):
    people.loc[:2, "dx"] = None
    rule = '[[exclusions]]\nreason = "Remitted"\nwhere = "dx=MDD - pats"\n'
    report = run(rule + hypothesis("correlation", outcomes="y", predictors="age"))
    assert report.parts[0].methods[0].endswith("12 in MDD - past and 3 without a group.")
    assert len(report.parts[-1].blocks[0].draw.args[0]) == report.tables["hypothesis_1"]["n"].item() == 40
    assert "MDD - pats, which nobody has" in report.cautions[0]


def test_results_neither_replace_the_data_nor_become_it(run, tmp_path):
    with pytest.raises(cogassay.InputError, match="might be lost"):
        run("", "tables/participants.csv", ".")
    run("", "data/people.csv", "data")
    assert len(cogassay.read_table(tmp_path / "data")) == 40
    with pytest.raises(cogassay.InputError, match="might be lost"):
        run("", "data/tables/participants.csv", "data")
    assert (tmp_path / "data/tables/participants.csv").exists()


def test_after_a_mistake_earlier_results_are_kept_but_do_not_pass_for_current_ones(run, people, tmp_path):
    run("")
    page, steps = (tmp_path / "out/report.html").read_bytes(), set(tmp_path.glob("out/.finished-steps/*"))
    people["participant"] += 100  # another file altogether, which nobody has left
    for mistake in ("title = “curly”", hypothesis("groups", outcomes="misspelt")):
        with pytest.raises(cogassay.InputError, match=r"an earlier run are in .*outdated"):
            run(mistake)
        assert [path.relative_to(tmp_path).parts[1] for path in tmp_path.rglob("report.html")] == ["outdated"]
        assert (tmp_path / "out/outdated/report.html").read_bytes() == page
        assert set(tmp_path.glob("out/.finished-steps/*")) == steps
    (tmp_path / "out/outdated/mine.txt").write_text("kept")
    run("")
    assert [path.name for path in (tmp_path / "out/outdated").iterdir()] == ["mine.txt"]


def test_someone_seen_only_by_an_interrupted_run_is_forgotten_too(run, people, tmp_path, monkeypatch):
    def naming():
        return [
            path for path in tmp_path.glob("out/**/*") if path.is_file() and b"leaver" in path.read_bytes()
        ]

    people["participant"] = people["participant"].astype(str)
    run("")
    people.loc[40] = ["leaver", LEVELS[0], 30, 1]
    monkeypatch.setattr(running, "as_svg", Mock(side_effect=KeyboardInterrupt))
    with pytest.raises(KeyboardInterrupt):
        run(hypothesis("groups", outcomes="y"))
    assert naming()
    people.loc[40, "participant"] = "newcomer"
    with pytest.raises(cogassay.InputError, match="were deleted"):
        run('[[exclusions]]\nreason = "Withdrew"\nparticipants = "leaver"')
    assert naming() == []


def test_a_second_run_into_a_folder_is_refused_while_the_first_lasts(run, tmp_path):
    with Steps(tmp_path / "out").alone(), pytest.raises(cogassay.InputError, match="Another run"):
        run("")
    assert run("").tables


def test_a_study_is_checked_again_only_if_it_or_its_data_change(run, people, monkeypatch):
    checks = []
    monkeypatch.setattr(Rehearsal, "check", lambda self: checks.append(1))
    run("")
    run("")
    people.loc[0, "age"] = 1
    run("")
    run("participants.imputations = 20")
    assert len(checks) == 3


def test_a_session_moves_the_variables_that_vary_but_not_those_that_explain_a_change(study, tmp_path):
    visits = pd.read_csv(tmp_path / "visits.csv")
    visits.assign(iq=np.where(visits["session"] == 1, 100 + visits.index, np.nan)).to_csv(
        tmp_path / "visits.csv", index=False
    )
    keys = {"covariates": ["phq9", "iq"], "session": 2}
    text = "".join(
        hypothesis("groups", outcomes=name, **keys) for name in ("loss_aversion", "change_loss_aversion")
    )
    data = Data(read_study(study(BASE + text)))
    level, change = (
        asked_of(one, Fits(data, Steps(tmp_path), silent)).people for one in data.study.hypotheses
    )
    assert level["phq9"].equals(data.people["phq9_session2"])
    assert level["iq"].notna().all()
    assert change["phq9"].equals(data.people["phq9_session1"])


def test_d_becomes_the_partial_correlation(people):
    fit = smf.ols("y ~ age + dx", people).fit()
    d = pd.DataFrame([fit.params["age"] * people["age"].std() / fit.resid.std()])
    left = [smf.ols(f"{name} ~ dx", people).fit().resid for name in ("y", "age")]
    assert partial_r(d, people[["age", "dx"]], "age").iloc[0, 0] == pytest.approx(np.corrcoef(left)[0, 1])


def test_numbered_groups_are_named_and_a_route_with_the_other_sign_does_not_agree():
    tests = pd.DataFrame({"parameter": ["rate"], "term": "smokes"})
    effects = tests.assign(
        contrast="smokes 1 - 0", estimate=1.0, d=1.0, d_lower=0.5, d_upper=2, p=0.01, p_fdr=0.01
    )
    ours = of_formula(tests, effects, pd.DataFrame({"group": ["smokes=0", "smokes=1"]})).assign(population="")
    both = pd.concat(
        [ours.assign(route="Default"), ours.assign(route="Published", estimate=-1.0)], ignore_index=True
    )
    first, second = answer("?", None, both, Labels()).sentences
    assert first.startswith("Rate was higher in smokes 1 than in smokes 0")
    assert second.startswith("Another analysis (published) reverses the difference in rate")


def test_behaviour_starts_at_the_baseline_whatever_its_scores_are_called(data):
    trials = cogassay.read("gambling", data / "trials.csv")
    who = {"participant": "a", "session": ["post", "pre"]}
    scores, quality = (
        pd.DataFrame(who | {"value": 1, "group": 2}),
        pd.DataFrame(who | {"trials": 1, "missed": 0, "flags": ""}),
    )
    points = behaviour("task", trials, scores, quality, None, "pre", Labels()).blocks[1].draw.args[0]
    assert points[["x", "value"]].to_numpy().tolist() == [["Pre", 1], ["Post", 1], ["Pre", 2], ["Post", 2]]


@pytest.mark.parametrize(
    ("option", "key"),
    [
        ("--code go:=0.", {"codes": {"go": {"": "0"}}}),
        ('--code "go:too slow=,yes=1";', {"codes": {"go": {"too slow": "", "yes": "1"}}}),
        ("--code action:1=2 --code action:2=1.", {"codes": {"action": {"1": "2", "2": "1"}}}),
        ("--column trial=", {"columns": {"trial": ""}}),
        ("--set schedule=decks", {"settings": {"schedule": "decks"}}),
        ("--set large_loss=-70.", {"settings": {"large_loss": -70}}),
        ("--where trial_type=go-nogo,other.", {"where": ["trial_type=go-nogo,other"]}),
        ('--where "block!=".', {"where": ["block!="]}),
    ],
)
def test_a_suggested_option_becomes_a_key_that_can_be_pasted(option, key):
    assert tomllib.loads(re.sub("[.;]$", "", as_keys(option))) == key


def test_init_tells_a_sheet_of_people_from_trials_with_unknown_headers(tmp_path):
    pd.DataFrame({"Subject": ["a"] * 20, "Win": 1}).to_csv(tmp_path / "export.csv", index=False)
    items = {f"PHQ{item}": [0, 3] for item in range(1, 10)}
    pd.DataFrame({"ID": ["a", "b"], **items}).to_csv(tmp_path / "people.csv", index=False)
    assert "add --task" in cogassay.init(tmp_path, tmp_path / "first.toml")[0]
    cogassay.init(tmp_path, tmp_path / "study.toml", task="gambling")
    drafted = read_study(tmp_path / "study.toml")
    assert drafted.tasks["gambling"].files == (tmp_path / "export.csv",)
    assert {name: one.items for name, one in drafted.questionnaires.items()} == {"phq9": "PHQ{}"}
