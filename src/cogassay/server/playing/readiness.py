"""Whether a task can be played, found out before anybody tries."""

from collections.abc import Mapping
from typing import Any

from cogassay.errors import InputError
from cogassay.modelling.settings import Settings
from cogassay.server.playing.live import Live
from cogassay.server.playing.routes import STATIC
from cogassay.server.playing.wording import screen_of, wording
from cogassay.tasks.catalogue import get_task, own_mistakes

JSPSYCH = STATIC / "jspsych" / "jspsych.js"


def check(name: str, settings: Mapping[str, Any], changes: Mapping[str, Any]) -> None:
    """Raise InputError for a missing screen, bad settings, bad wording, or no jsPsych."""
    task = get_task(name)
    folder = screen_of(task).folder
    if not (folder / "screen.js").is_file():
        raise InputError(f"The screen of {task.name} needs the file {folder / 'screen.js'}.")
    wording(task, changes)
    with own_mistakes(task):
        Live(task, Settings.resolve(task.all_settings, settings), seed=0, session=1)
    if not JSPSYCH.is_file():
        raise InputError(
            "The browser tasks need jsPsych, which npm fetches while cogassay is installed, and it is not "
            "here. Install Node.js, which brings npm. Then repeat this in the project's folder: "
            'pip install ".[collect]"'
        )
