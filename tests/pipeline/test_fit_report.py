import io
from dataclasses import asdict

import numpy as np
import pandas as pd
import pytest
from command_line import run

import cogassay
from cogassay.inference.plan import Options
from cogassay.plotting import laid_out
from cogassay.report.compared import Compared
from cogassay.report.figures import dots
from cogassay.report.models import comparison


@pytest.mark.parametrize("options", [[], ["--change", "each or +loss_aversion,-inverse_temperature"]])
def test_fit_writes_a_short_report_of_its_own_tests(data, tmp_path, options):
    fitting = ["fit", "gambling", data / "trials.csv", "--model", "no_risk_aversion", "--out", tmp_path]
    published = ["--method", "laplace", "--change-form", "published"] * bool(options)
    run(*fitting, "--participants", data / "people.csv", "--formula", "~ arm", *options, *published)
    fit, page = cogassay.load(tmp_path), (tmp_path / "report.html").read_text(encoding="utf-8")
    report = cogassay.report_of(tmp_path)
    assert np.isin(report.tables["hypothesis_1"]["p"], fit.effects["p"]).all()
    assert report.answers[-1].found
    assert page.count("<img") == len(report.figures) == len(list(tmp_path.glob("figures/*.svg")))
    if options:
        assert len(fit.comparison) == 4
        assert report.answers[0].verdict == "The best is a change in loss aversion"
    else:
        run(*fitting, "--no-report")
        assert not [*tmp_path.glob("report.html"), *tmp_path.glob("*/*.*")]


def test_the_report_of_one_participant_warns_and_has_no_missing_number(data):
    trials = cogassay.read("gambling", data / "trials.csv", where=["participant=sim002", "session=1"])
    fit = cogassay.fit(trials, ["no_risk_aversion", "no_loss_aversion"], tolerance=2, progress=False)
    report = cogassay.report_of(fit)
    assert "nan" not in repr(report)
    assert any("only 1 participant" in caution for caution in report.cautions)


def test_a_failing_report_never_loses_the_fit(data, tmp_path, monkeypatch):
    monkeypatch.setattr("cogassay.report.document.save_figure", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        run("fit", "gambling", data / "trials.csv", "--model", "no_risk_aversion", "--out", tmp_path)
    assert cogassay.load(tmp_path).best == "no_risk_aversion"


def test_looic_summed_over_groups_stands_beside_a_default_route_that_has_none():
    by_em = pd.DataFrame(
        {"model": ["a", "b"], "session": "1", "ibic": [10.0, 30.0], "n": 9, "converged": True}
    )
    by_em = by_em.assign(ibic_mcse=0.1, ibic_difference=[0.0, 20.0], ibic_difference_se=[0.0, 2.0])
    apart = pd.concat(
        by_em.assign(group=group, looic=looic) for group, looic in [("x", [5, 6]), ("y", [9, 4])]
    )
    options = asdict(Options())
    routes = [Compared("Default", by_em, options, []), Compared("Published", apart, options, [])]
    part = comparison("", "task", "Which?", routes)
    assert "By LOOIC (published), b leads instead." in part.answer.sentences
    assert [axes.get_title() for axes in part.blocks[0].draw().axes] == ["iBIC", "LOOIC"]


def test_a_long_tail_gets_a_logarithmic_axis_and_a_geometric_mean():
    values = {"long": [0.1, 1, 1, 10, 1e5], "short": [-1, 0, 1, 2, 3]}
    points = pd.DataFrame(values).melt(var_name="panel").assign(x="all", series="all")
    long, short = dots(points).axes
    assert (long.get_yscale(), short.get_yscale()) == ("log", "linear")
    assert [axes.lines[0].get_ydata()[0] for axes in (long, short)] == pytest.approx([10, 1])


def test_a_figure_laid_out_once_looks_as_matplotlib_would_have_it():
    points = pd.DataFrame({"panel": np.repeat(list("abcde"), 20), "value": np.arange(100.0) ** 3})
    points = points.assign(x=np.resize(["before a long treatment", "after"], 100), series="all")
    live, fixed = io.BytesIO(), io.BytesIO()
    dots(points, measure="Score").savefig(live, format="raw")
    laid_out(dots(points, measure="Score")).savefig(fixed, format="raw")
    assert fixed.getvalue() == live.getvalue()
