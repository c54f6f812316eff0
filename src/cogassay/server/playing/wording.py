"""A task's words: the defaults, and a researcher's changes to them."""

import re
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from cogassay.errors import InputError, unknown
from cogassay.modelling.task import Screen, Task
from cogassay.study.parsing import read_toml
from cogassay.tasks.catalogue import get_task

GAP = re.compile(r"\{(\w+)\}")


def screen_of(task: Task) -> Screen:
    if not (task.screen and task.design):
        raise InputError(f"The task {task.name} needs a design and a screen to be played in a browser.")
    return task.screen


def default_wording(task: str | Task) -> dict[str, Any]:
    """What all tasks say, and what this one says."""
    folders = Path(__file__).parent, screen_of(get_task(task)).folder
    shared, own = (read_toml(folder / "wording.toml", "wording file") for folder in folders)
    return shared | own


def wording(task: Task, changes: Mapping[str, Any]) -> dict[str, Any]:
    return _changed(
        default_wording(task), changes, task.name, [setting.name for setting in task.all_settings]
    )


def _changed(default: Any, change: Any, place: str, settings: Collection[str]) -> Any:
    if isinstance(default, str):
        if not isinstance(change, str):
            raise InputError(f"The wording {place} must be text in quotes.")
        known = [*GAP.findall(default), *settings]
        for gap in GAP.findall(change):
            if gap not in known:
                raise unknown(f"value for the wording {place} called", gap, dict.fromkeys(known))
        return change
    if not isinstance(change, Mapping):
        raise InputError(f"The wording {place} must be a table, with any of: {', '.join(default)}.")
    for key in change:
        if key not in default:
            raise unknown(f"wording in {place} called", key, default)
    return default | {key: _changed(default[key], change[key], f"{place}.{key}", settings) for key in change}
