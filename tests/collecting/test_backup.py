"""A backup of a running study, and its restoring."""

import os

from command_line import attempt, run
from online_study import Lab, write_study


def test_a_backup_restores_a_study_as_it_was_in_the_middle_of_a_task(lab, tmp_path):
    person = lab.enrol()
    person.fill()
    due = person.play(trials=3)
    exported, copy = lab.export(), tmp_path / "elsewhere" / "study.sqlite"
    run("backup", lab.study.path, "--out", copy)
    person.play()

    assert list(copy.parent.iterdir()) == [copy]
    assert os.name == "nt" or copy.stat().st_mode & 0o077 == 0
    with Lab(write_study(copy.parent)) as restored:
        assert restored.export() == exported != lab.export()
        assert restored.get(f"{person.link}/tasks/bandit/scene").json()["scene"] == due


def test_a_backup_replaces_nothing(lab, tmp_path):
    lab.enrol()
    assert "exists" in attempt("backup", lab.study.path, "--out", tmp_path / "study.sqlite").err
    assert len(lab.data().participants) == 1


def test_there_is_no_backup_of_nothing(tmp_path):
    refusal = attempt("backup", write_study(tmp_path), "--out", tmp_path / "copy.sqlite")
    assert "Nothing has been collected" in refusal.err
    assert not list(tmp_path.glob("*.sqlite"))
