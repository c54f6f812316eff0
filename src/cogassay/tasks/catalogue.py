"""Tasks and models by name: built-in ones, or `file.py:name` for a user's own."""

import importlib
import pkgutil
from collections.abc import Mapping
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

from cogassay import tasks
from cogassay.errors import InputError, unknown
from cogassay.modelling.mistakes import blaming, well_defined
from cogassay.modelling.model import Model
from cogassay.modelling.task import Task
from cogassay.modelling.trials import Trials
from cogassay.tables import Source, read_trials
from cogassay.tasks.own_files import run_file

# Where each of users' own tasks and models came from, so that a saved fit can name them again.
_references: dict[Task | Model, str] = {}
_fingerprints: dict[Task | Model, str] = {}


def task_names() -> list[str]:
    return [module.name for module in pkgutil.iter_modules(tasks.__path__) if module.ispkg]


def get_task(task: str | Task) -> Task:
    """A task from its name, or from `file.py:name`."""
    if isinstance(task, Task):
        return well_defined(task)
    if ".py" in task:
        return well_defined(_from_file(task, Task))
    if task not in task_names():
        raise unknown("task", task, task_names())
    return importlib.import_module(f"cogassay.tasks.{task}.task").task


def read(task: str | Task, source: Source, **options: Any) -> Trials:
    """Read and check a task's trials. The options are those of `tables.read_trials`."""
    task = get_task(task)
    with own_mistakes(task):
        return read_trials(task, source, **options)


def own_mistakes(task: Task) -> AbstractContextManager[None]:
    """A context in which an error in a user's own task becomes an InputError with its file and line."""
    return blaming([_file_of(task)] if task in _references else [])


def get_models(task: str | Task) -> dict[str, Model]:
    """All the models that come with a task: for a user's own task, those in its file."""
    task = get_task(task)
    if task in _references:
        path = _file_of(task)
        found = [_from_file(f"{path}:{m.name}", Model) for m in _instances(run_file(Path(path)).names, Model)]
    elif _built_in(task):
        found = _instances(vars(importlib.import_module(f"cogassay.tasks.{task.name}.models")), Model)
    else:
        found = []
    return {model.name: model for model in found if model.task is task}


def get_model(task: str | Task, model: str | Model) -> Model:
    """A model from its name, or from `file.py:name`."""
    task = get_task(task)
    if isinstance(model, Model):
        found = model
    elif ".py" in model:
        found = _from_file(model, Model)
    elif model in (models := get_models(task)):
        found = models[model]
    else:
        raise unknown(f"{task.name} model", model, models)
    found.check_task(task)
    return found


def reference(item: Task | Model) -> str:
    """The text that finds a task or model again."""
    return _references.get(item, item.name)


def fingerprint(item: Task | Model) -> str:
    """It changes with the code of a user's own. A built-in one changes only with the package."""
    return _fingerprints.get(item, "")


def _file_of(task: Task) -> str:
    return _references[task].rpartition(":")[0]


def _built_in(item: Task | Model) -> bool:
    if isinstance(item, Model):
        return _built_in(item.task) and item in get_models(item.task).values()
    return item.name in task_names() and get_task(item.name) is item


def _instances(namespace: Mapping[str, Any], kind: type) -> list[Any]:
    """A namespace's tasks or models; a list named `models` sets their order."""
    listed = namespace.get("models")
    candidates = [*(listed if isinstance(listed, list) else []), *namespace.values()]
    return list(dict.fromkeys(item for item in candidates if isinstance(item, kind)))


def _from_file(text: str, kind: type) -> Any:
    noun = kind.__name__.lower()
    stem, _, name = text.rpartition(".py")
    path, name = Path(f"{stem}.py").resolve(), name.removeprefix(":")
    if not name:
        raise InputError(f"Say which {noun} of the file to use, as in {text.rstrip(':')}:name.")
    namespace, code = run_file(path)
    known: dict[str, Any] = {variable: item for variable, item in namespace.items() if isinstance(item, kind)}
    # A file that extends a built-in model holds that one too, perhaps under the name of its own.
    known |= {item.name: item for item in _instances(namespace, kind) if not _built_in(item)}
    if name not in known:
        raise unknown(f"{noun} in {path.name} called", name, known)
    if not _built_in(known[name]):
        _references[known[name]], _fingerprints[known[name]] = f"{path}:{name}", code
    return known[name]
