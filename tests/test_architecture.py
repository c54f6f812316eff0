import ast
import inspect
import os
import subprocess
import sys
from pathlib import Path

import pytest

import cogassay
from cogassay.tasks.catalogue import task_names

SOURCE = Path(cogassay.__file__).parent
# Each may import only those before it. Modules beside them, such as errors.py, come first of all.
LAYERS = ["stats", "plotting", "modelling", "tables", "tasks", "inference", "validation"]
LAYERS += ["study", "storage", "report", "pipeline", "server", "cli"]
MODULES = {
    path.relative_to(SOURCE): ast.parse(path.read_text(encoding="utf-8"))
    for path in SOURCE.rglob("*.py")
    if path != SOURCE / "__main__.py"
}
PUBLIC = ast.parse((SOURCE / "__init__.pyi").read_text(encoding="utf-8")).body
HOME_OF = {alias.name: node.module or alias.name for node in PUBLIC for alias in node.names}


def rank(name):
    """Of a folder, a module beside the folders, or a public name."""
    name = HOME_OF.get(name, name).partition(".")[0]
    return LAYERS.index(name) if (SOURCE / name).is_dir() else -1


def imported(tree):
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, "Imports are absolute."
            yield from ([*node.module.split("."), alias.name] for alias in node.names)
        elif isinstance(node, ast.Attribute) and getattr(node.value, "id", None) == "cogassay":
            yield ["cogassay", node.attr]


def test_imports_point_one_way():
    backward = [
        (str(path), ".".join(name))
        for path, tree in MODULES.items()
        for name in imported(tree)
        if name[0] == "cogassay" and name[1:] and rank(name[1]) > rank(path.parts[0])
    ]
    assert backward == []


def test_no_code_outside_tasks_names_a_task():
    def words(tree):
        yield from (part for name in imported(tree) for part in name)
        yield from (node.value for node in ast.walk(tree) if isinstance(node, ast.Constant))

    outside = {path: tree for path, tree in MODULES.items() if not {"tasks", "examples"} & {*path.parts}}
    names = task_names()
    assert [(str(path), w) for path, tree in outside.items() for w in words(tree) if w in names] == []


def test_notebooks_can_read_every_public_signature():
    names = set(cogassay.__all__) - {"stats", "InputError"}
    signatures = {name: inspect.signature(getattr(cogassay, name)) for name in names}
    assert "policy" in signatures["Model"].parameters


def python(code, **environment):
    done = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, env=os.environ | environment
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.parametrize(
    "code",
    [
        "from cogassay.cli import app; app(['--help'], standalone_mode=False)",
        "from cogassay.cli import app; app(['fit', '--help'], standalone_mode=False)",
        "from cogassay.stats import *",
    ],
)
def test_help_and_statistics_load_neither_jax_nor_matplotlib(code):
    loaded = python(f"{code}\nimport sys; print(*sys.modules)").split()
    assert "cogassay" in loaded
    assert not {"jax", "matplotlib"} & set(loaded)


def test_importing_and_computing_change_no_global_setting():
    code = """
import os, jax, matplotlib, numpy, pandas
def settings():
    return dict(jax.config.values), dict(dict.items(matplotlib.rcParams)), numpy.geterr(), dict(os.environ)
before = settings()
from cogassay import *
simulate("gambling", "prospect", 1)
print([name for old, new in zip(before, settings()) for name in old | new if old.get(name) != new.get(name)])
"""
    assert python(code).strip() == "[]"


def test_the_command_keeps_compiled_models_on_disk(tmp_path):
    words = ["simulate", "gambling", "--model", "prospect", "--n", "1", "--out", str(tmp_path / "trials.csv")]
    python(f"from cogassay.cli import app; app({words})", JAX_COMPILATION_CACHE_DIR=str(tmp_path / "cache"))
    assert list((tmp_path / "cache").iterdir())
