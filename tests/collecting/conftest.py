import contextlib

import pytest
from online_study import STUDY, WORDING, Lab, write_study


@pytest.fixture
def open_lab(tmp_path, jspsych):
    """Starts the server of a study, by default the trial in online_study.py."""
    with contextlib.ExitStack() as stack:
        yield lambda study=STUDY, wording=WORDING: stack.enter_context(
            Lab(write_study(tmp_path, study, wording))
        )


@pytest.fixture
def lab(open_lab):
    return open_lab()
