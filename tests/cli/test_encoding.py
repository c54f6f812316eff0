import os
import subprocess
import sys


def test_any_letter_can_be_printed_to_a_pipe_with_the_encoding_that_windows_gives_it(tmp_path):
    (tmp_path / "trials.csv").write_text("participant,choice,gain,loss\na,1,1,0\na,2,0,1\n")
    command = [sys.executable, "-m", "cogassay", "check", "bandit", "trials.csv", "--out", "Łódź"]
    western = os.environ | {"PYTHONIOENCODING": "cp1252"}
    assert "Łódź" in subprocess.check_output(command, cwd=tmp_path, env=western).decode()
