import shutil
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from small_study import ABSENT, FORMULA, HOSTILE, WHOLE, N, hypothesis

import cogassay
from cogassay.pipeline import running
from cogassay.report.parts import SECTIONS


@pytest.fixture(scope="module")
def done(data, tmp_path_factory):
    folder = shutil.copytree(data, tmp_path_factory.mktemp("done"), dirs_exist_ok=True)
    (folder / "study.toml").write_text(WHOLE, encoding="utf-8")
    return folder, cogassay.run(folder / "study.toml", folder / "out", progress=False)


@pytest.fixture
def again(done, tmp_path):
    """Runs a changed study file on a copy of the finished folder."""
    shutil.copytree(done[0], tmp_path, dirs_exist_ok=True)

    def run(text, **keywords):
        (tmp_path / "study.toml").write_text(text, encoding="utf-8")
        return cogassay.run(tmp_path / "study.toml", tmp_path / "out", **{"progress": False} | keywords)

    return run


def contents(folder):
    paths = (path for path in folder.rglob("*") if path.is_file() and ".finished-steps" not in path.parts)
    return {path.relative_to(folder): path.read_bytes() for path in paths}


def main_rows(report, number, route="Default"):
    return report.tables[f"hypothesis_{number}"].query("role == 'main' and route == @route")


def test_it_finds_the_generating_model_and_the_planted_effects_with_their_signs(done):
    _, report = done
    assert report.answers[0].verdict == "The best is no_risk_aversion"
    for number, sign in [(1, 1), (2, -1), (3, -1), (4, -1)]:
        rows = main_rows(report, number)
        assert (np.sign(rows["estimate"]) == sign).all()
        assert (rows["p"] < 0.01).all()
        assert report.answers[number].verdict == "Evidence of an effect"
    assert f"higher in {HOSTILE} than in waiting" in report.answers[1].sentences[0]
    assert not report.answers[5].found
    truth = 2 * cogassay.get_model("gambling", "no_risk_aversion").typical["loss_aversion"][1]
    assert all(row.lower < truth < row.upper for row in main_rows(report, 1).itertuples())


def test_classical_results_equal_scipys_on_the_raw_files(done):
    folder, report = done
    visits, people = (
        pd.read_csv(folder / "visits.csv"),
        pd.read_csv(folder / "people.csv").set_index("participant"),
    )
    totals = (
        visits.set_index(["participant", "session"])
        .sum(axis=1)
        .unstack()
        .join(people)
        .query("age < 90")
        .dropna()
    )
    change, treated = totals[2] - totals[1], totals["arm"] == HOSTILE
    expected = stats.ttest_ind(change[treated], change[~treated], equal_var=False)
    complete, imputed = main_rows(report, 2).itertuples()
    assert (complete.statistic, complete.p) == pytest.approx(tuple(expected))
    assert (complete.n, imputed.n) == (N - 1 - ABSENT, N - 1)
    within = main_rows(report, 6).query("outcome == 'mood_change' and term == 'waiting'")
    assert within["p"].item() == pytest.approx(stats.ttest_1samp(change[~treated], 0).pvalue)
    assert main_rows(report, 6)["p_fdr"].tolist() == pytest.approx(
        stats.false_discovery_control(main_rows(report, 6)["p"])
    )


def test_both_routes_equal_the_functions_that_they_stand_for(done):
    folder, report = done
    trials, people = report.fits["gambling"].trials, cogassay.read_table(folder / "people.csv")
    asked = {"participants": people, "tolerance": 2, "progress": False}
    first = trials.where(trials.table["session"] == "1")
    effects = cogassay.fit(first, "no_risk_aversion", formula="~ age", **asked).effects
    assert main_rows(report, 5)["p"].tolist() == pytest.approx(effects["p"].tolist())
    assert main_rows(report, 5)["effect_size"].tolist() == pytest.approx(
        (effects["d"] / np.hypot(1, effects["d"])).tolist()
    )
    change = {
        "change": "loss_aversion",
        "change_form": "published",
        "participants": people,
        "progress": False,
    }
    tests = cogassay.two_step(trials, "no_risk_aversion", "arm", **change).tests.set_index("parameter")
    assert main_rows(report, 1, "Published")["p"].iloc[0] == pytest.approx(
        tests.at["change_loss_aversion", "p"]
    )


def test_every_table_and_figure_is_a_file_and_one_call_away(done):
    folder, report = done
    assert {path.stem for path in (folder / "out/tables").iterdir()} == set(report.tables)
    assert {path.stem for path in (folder / "out/figures").iterdir()} == set(report.figures)
    for path in (folder / "out/figures").iterdir():
        assert not [node for node in ElementTree.parse(path).iter() if node.tag.endswith(("script", "img"))]
    dots = report.figure("hypothesis_2").axes[0].collections
    assert sum(len(one.get_offsets()) for one in dots if one.get_zorder() == 1) == N - 1 - ABSENT
    assert FORMULA not in cogassay.load(folder / "out/fits/gambling").trials.participants
    assert f",'{FORMULA}" in (folder / "out/tables/exclusions.csv").read_text(encoding="utf-8-sig")


def test_the_page_works_offline_in_a_browser_and_hostile_text_stays_text(done, browser):
    page, asked, errors = browser.new_page(viewport={"width": 390, "height": 800}), [], []
    page.on("request", lambda request: asked.append(request.url))
    page.on("console", lambda message: errors.append(message.text))
    page.goto(address := (done[0] / "out/report.html").as_uri())
    assert [url for url in asked if not url.startswith("data:")] == [address]
    assert errors == []
    assert page.locator("h2").all_inner_texts() == ["Answers", *SECTIONS, "Methods"]
    assert "simulated" in page.locator("header p").first.inner_text()
    assert page.evaluate("[window.hacked, document.scripts.length]") == [None, 0]
    assert page.title().startswith("</title><script>")
    assert all(text in page.inner_text("main") for text in (HOSTILE, FORMULA))
    assert page.evaluate("[...document.images].filter(image => image.naturalWidth).length") == len(
        done[1].figures
    )
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    assert page.evaluate("[...document.links].every(link => document.querySelector(link.hash))")
    page.set_viewport_size({"width": 672, "height": 1000})  # an A4 page within its margins
    page.emulate_media(media="print")
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_an_unchanged_rerun_fits_and_draws_nothing(done, again, fitted, tmp_path, monkeypatch):
    monkeypatch.setattr(running, "as_svg", lambda picture: pytest.fail(f"{picture.name} was drawn again"))
    again(WHOLE)
    assert fitted == []
    assert contents(tmp_path / "out") == contents(done[0] / "out")


def test_a_new_hypothesis_costs_only_its_own_fit_and_a_removed_one_leaves_nothing(again, fitted, tmp_path):
    steps = set((tmp_path / "out/.finished-steps").iterdir())
    again(WHOLE.replace("groups?", "Reworded?") + hypothesis("correlation", predictors="phq9"))
    assert [job.population.design.formula for job in fitted] == ["~ phq9"]
    (tmp_path / "out/tables/mine.csv").write_text("kept")
    again(WHOLE)
    assert not list(tmp_path.glob("out/*/hypothesis_8*"))
    assert set((tmp_path / "out/.finished-steps").iterdir()) == steps
    assert (tmp_path / "out/tables/mine.csv").exists()


def test_even_a_single_change_is_compared_with_no_change_on_each_route(again, fitted):
    report = again(WHOLE.replace("recovery = 0", 'recovery = 0\nchanges = "+loss_aversion"'))
    compared = report.tables["gambling_change_comparison"].groupby("route")["change"].agg(set)
    assert compared.to_dict() == {route: {"loss_aversion", "none"} for route in ("Default", "Published")}
    assert report.answers[1].verdict == "The best is a change in loss aversion"
    assert report.answers[1].sentences[0].startswith("It leads no change by")
    assert len(fitted) == 2 * 3  # everybody, then each arm: the hypotheses reuse these


def test_a_changed_variable_refits_only_what_uses_it(again, fitted, tmp_path):
    people = pd.read_csv(tmp_path / "people.csv")
    people.loc[5, "age"] += 1
    people.to_csv(tmp_path / "people.csv", index=False)
    again(WHOLE)
    assert sorted(job.population.design.formula for job in fitted) == ["~ age", "~ mood_change + age"]


def test_an_interrupted_run_leaves_earlier_results_whole_and_resumes(done, again, fitted, tmp_path):
    def interrupt(message):
        if message.startswith("drawing hypothesis_8"):
            raise KeyboardInterrupt

    longer = WHOLE + hypothesis("correlation", predictors="phq9")
    with pytest.raises(KeyboardInterrupt):
        again(longer, progress=interrupt)
    earlier = {name: data for name, data in contents(done[0] / "out").items() if name.name != ".roster.json"}
    assert contents(tmp_path / "out/outdated") == earlier
    assert not any((tmp_path / "out" / name).exists() for name in earlier)
    assert "hypothesis_8" in again(longer).tables
    assert len(fitted) == 1
    assert not (tmp_path / "out/outdated").exists()


def test_someone_removed_from_the_trials_leaves_the_results_and_steps_though_the_run_fails(again, tmp_path):
    trials = pd.read_csv(tmp_path / "trials.csv")
    trials[trials["participant"] != "sim002"].to_csv(tmp_path / "trials.csv", index=False)
    with pytest.raises(
        cogassay.InputError, match=r"deleted, as they held people who have left tasks\.gambling"
    ):
        again(WHOLE.replace('where = "age>90"', 'participants = "nobody"'))
    assert {path.name for path in (tmp_path / "out").rglob("*") if path.is_file()} <= {"lock", ".roster.json"}
