"""What a task's pages are told about the link that opened them."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Turn:
    """A task that a link may play now."""

    participant: str
    session: int
    name: str  # the study file's name for the task
    task: str  # what `get_task` takes
    settings: Mapping[str, Any]
    seed: int  # the participant's own, and secret
    wording: Mapping[str, Any]  # the wording file's [tasks.NAME]
    back: str  # where to go afterwards
    study_seed: int = 0
    language: str = "en"
