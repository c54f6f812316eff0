import csv
import io
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from cogassay.errors import InputError
from cogassay.tables import check_writable, read_table, write_folder, write_table

NAMES = st.text("07aNAéŁ李=+-@'\",;<> \n", min_size=1, max_size=6).filter(lambda name: name == name.strip())


@given(st.dictionaries(NAMES, st.floats(allow_nan=False), min_size=1, max_size=8))
@example({"007": -1.5, "7": 1.125, "=1+1": 0.1 + 0.2, "'=1+1": 1e-300, "NA": 0, "-1": 2, "<b>": 3, "Zoë": 4})
def test_a_table_comes_back_as_written(tmp_path_factory, estimates):
    path = tmp_path_factory.mktemp("round") / "trip.csv"
    frame = pd.DataFrame({"participant": list(estimates), "=estimate": list(estimates.values())})
    write_table(frame, path)
    pd.testing.assert_frame_equal(read_table(path), frame, check_exact=True, check_dtype=False)


def test_formulas_stay_text_and_numbers_stay_numbers():
    stream = io.StringIO()
    write_table(pd.DataFrame({"who": pd.Categorical(["=1+1", "@a", "-1", None]), "x": -0.5}), stream)
    rows = list(csv.reader(io.StringIO(stream.getvalue())))
    assert rows == [["who", "x"], ["'=1+1", "-0.5"], ["'@a", "-0.5"], ["-1", "-0.5"], ["", "-0.5"]]


def test_excel_is_told_of_utf8_when_it_matters(tmp_path):
    write_folder(tmp_path, {f"{n}.csv": pd.DataFrame({"who": [who]}) for n, who in enumerate(["Zoe", "Zoë"])})
    assert (tmp_path / "0.csv").read_bytes() == b"who\nZoe\n"
    assert (tmp_path / "1.csv").read_bytes() == "who\nZoë\n".encode("utf-8-sig")


def contents(folder):
    return {path.name: path.read_text() for path in folder.iterdir()}


def test_a_write_replaces_only_its_own_files(tmp_path):
    write_folder(tmp_path, {"a": "old", "b": "old", "notes": "mine"})
    write_folder(tmp_path, {"a": "new", "c": lambda path: path.write_text("made")}, stale=["a", "b", "d"])
    assert contents(tmp_path) == {"a": "new", "c": "made", "notes": "mine"}


def test_a_stale_name_may_be_another_spelling_of_a_new_one(tmp_path):
    """As A.csv is of a.csv, on Windows and macOS."""
    write_folder(tmp_path, {"a": "old"})
    write_folder(tmp_path, {"a": "new"}, stale=["./a"])
    assert contents(tmp_path) == {"a": "new"}


def test_a_failed_write_changes_nothing(tmp_path):
    write_folder(tmp_path, {"a": "old", "b": "old"})
    for folder in (tmp_path, tmp_path / "new" / "results"):
        with pytest.raises(ZeroDivisionError):
            write_folder(folder, {"a": "new", "c": lambda path: 1 / 0}, stale=["b"])
    assert contents(tmp_path) == {"a": "old", "b": "old"}


def test_a_locked_file_leaves_earlier_results_whole(tmp_path, monkeypatch):
    write_folder(tmp_path, {"a": "old", "b": "old"})
    replace = Path.replace

    def locked(path, destination):
        if path == tmp_path / "b":
            raise PermissionError(13, "The file is in use")
        return replace(path, destination)

    monkeypatch.setattr(Path, "replace", locked)
    with pytest.raises(InputError, match="in use"):
        write_folder(tmp_path, {"a": "new", "b": "new"})
    assert contents(tmp_path) == {"a": "old", "b": "old"}


def test_unusable_destinations(tmp_path):
    check_writable(tmp_path / "new" / "results")
    assert contents(tmp_path) == {}
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match="is a file"):
        check_writable(tmp_path / "file" / "results")
    with pytest.raises(InputError, match="not an ordinary file"):
        write_table(pd.DataFrame({"a": [1]}), tmp_path)
