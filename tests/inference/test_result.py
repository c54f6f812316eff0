import json
import shutil
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest

import cogassay
from cogassay import InputError

RELEASED = Path(__file__).parent / "released" / "simulated_fit_0.1.0"
NAMES = ["007", "7", "=1+1", "<b>", "NA", 'a,"b"', "Zoë", "'=quoted", "-1"]


@pytest.fixture(scope="module")
def fit():
    table = cogassay.simulate("gambling", "prospect", len(NAMES)).table
    table["participant"] = table["participant"].map(
        dict(zip(table["participant"].unique(), NAMES, strict=True))
    )
    return cogassay.fit(cogassay.read("gambling", table), ["prospect", "no_risk_aversion"], seed=5)


def test_a_saved_fit_reopens_as_it_was(fit, tmp_path):
    fit.save(tmp_path)
    again = cogassay.load(tmp_path)
    assert list(again.tables) == list(fit.tables)
    for name, table in fit.tables.items():
        pd.testing.assert_frame_equal(again.tables[name], table, check_exact=True, check_dtype=False)
    pd.testing.assert_frame_equal(again.trials.table, fit.trials.table)
    assert set(again.participants["participant"]) == set(NAMES)
    assert repr(again) == repr(fit)
    assert again.trials.settings == fit.trials.settings
    assert again.model() is cogassay.get_model("gambling", fit.best)
    assert again.provenance["options"]["seed"] == 5
    assert {"cogassay", "jax", "python"} <= set(again.provenance["versions"])


def test_a_spreadsheet_would_run_no_name(fit, tmp_path):
    fit.save(tmp_path)
    written = pd.read_csv(tmp_path / "participants.csv", dtype=str, keep_default_na=False)["participant"]
    assert {"007", "'=1+1"} <= set(written)
    assert not written.str.startswith("=").any()


def test_saving_again_removes_only_the_earlier_fits_files(fit, tmp_path):
    fit.save(tmp_path)
    (tmp_path / "notes.csv").write_text("mine")
    assert (tmp_path / "averaged.csv").exists()
    replace(fit, tables={name: table for name, table in fit.tables.items() if name != "averaged"}).save(
        tmp_path
    )
    assert not (tmp_path / "averaged.csv").exists()
    assert (tmp_path / "notes.csv").read_text() == "mine"


def rewrite(path, **changes):
    path.write_text(json.dumps(json.loads(path.read_text(encoding="utf-8")) | changes))


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda folder: rewrite(folder / "fit.json", format=2), "newer cogassay"),
        (lambda folder: rewrite(folder / "fit.json", tables=[]), "whole saved fit"),
        (lambda folder: (folder / "fit.json").write_text("{"), "whole saved fit"),
        (lambda folder: (folder / "fit.json").write_text("1"), "whole saved fit"),
        (lambda folder: (folder / "fit.json").unlink(), "whole saved fit"),
        (lambda folder: (folder / "population.csv").unlink(), "whole saved fit"),
        (lambda folder: (folder / "population.csv").write_text("a,b\n1,2\n"), "whole saved fit"),
        (lambda folder: (folder / "trials.parquet").write_text("cut short"), "whole saved fit"),
    ],
)
def test_a_folder_that_cannot_be_read_is_explained(fit, tmp_path, damage, message):
    fit.save(tmp_path)
    damage(tmp_path)
    with pytest.raises(InputError, match=message):
        cogassay.load(tmp_path)


def test_tables_reopen_after_the_models_file_has_gone(fit, tmp_path):
    path = tmp_path / "mine.py"
    path.write_text(
        "import cogassay\nmine = cogassay.get_model('gambling', 'prospect').fix('mine', loss_aversion=2)"
    )
    cogassay.fit(fit.trials, f"{path}:mine").save(tmp_path / "fit")
    assert cogassay.load(tmp_path / "fit").model().implied["loss_aversion"].value == 2
    path.unlink()
    again = cogassay.load(tmp_path / "fit")
    assert "Model mine" in repr(again)
    with pytest.raises(InputError, match=r"no file .*mine\.py"):
        again.model()


def test_a_fit_saved_by_the_first_release_opens_whole_and_can_be_used():
    fit = cogassay.load(RELEASED)
    assert set(fit.tables) == {path.stem for path in RELEASED.glob("*.csv")}
    assert (
        f"{fit!r}\n".split("\n\n")[1:]
        == (RELEASED / "summary.txt").read_text(encoding="utf-8").split("\n\n")[1:]
    )
    assert len(cogassay.score(fit.trials, fit.best, fit.participants)) == 5
    assert "comparison" in cogassay.report_of(fit).tables


def test_saving_over_a_fit_of_the_first_release_removes_its_tables(fit, tmp_path):
    shutil.copytree(RELEASED, tmp_path, dirs_exist_ok=True)
    replace(fit, tables={name: table for name, table in fit.tables.items() if name != "averaged"}).save(
        tmp_path
    )
    assert (RELEASED / "averaged.csv").exists() and not (tmp_path / "averaged.csv").exists()


def test_damaged_draws_are_explained_when_they_are_asked_for(fit, tmp_path):
    replace(fit, draws_files={"prospect": b"cut short"}).save(tmp_path)
    with pytest.raises(InputError, match="draws are damaged"):
        _ = cogassay.load(tmp_path).draws
