"""Running a researcher's own file: once for each version of it and of their modules that it imports."""

import ast
import hashlib
import runpy
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from importlib.machinery import ModuleSpec
from importlib.util import find_spec, resolve_name
from pathlib import Path
from typing import Any, NamedTuple

from cogassay.errors import InputError
from cogassay.modelling.mistakes import in_brief, place

LIBRARIES = {"site-packages", "dist-packages"}
_imported: dict[str, tuple[Path, bytes]] = {}  # each own module's file, as it was when Python read it


class Ran(NamedTuple):
    names: dict[str, Any]
    fingerprint: str  # of the code that ran, whatever the files hold by now


def run_file(path: Path) -> Ran:
    if not path.is_file():
        raise InputError(f"There is no file {path}.")
    if not all(file.is_file() and file.read_bytes() == source for file, source in _imported.values()):
        _forget_imports()
    return _run_version(path, path.read_bytes())


@lru_cache(maxsize=32)
def _run_version(path: Path, content: bytes) -> Ran:
    """Remembered, so that the file's models keep their task and their compiled code."""
    try:
        names, modules = runpy.run_path(str(path)), dict[str, tuple[Path, bytes]]()
        _gather(content, None, modules)
    except Exception as error:
        raise InputError(f"{place(error, [str(path)]) or path.name}: {in_brief(error)}") from error
    _imported.update(modules)
    sources = [content, *(source for _, source in modules.values())]
    return Ran(names, hashlib.sha256(repr(sources).encode()).hexdigest())


def _forget_imports() -> None:
    """Python imports a module only once, so a notebook would go on running an edited one as it was."""
    packages = {name.partition(".")[0] for name in _imported}
    for name in [name for name in sys.modules if name.partition(".")[0] in packages]:
        del sys.modules[name]
    _imported.clear()
    _run_version.cache_clear()


def _gather(source: bytes, package: str | None, modules: dict[str, tuple[Path, bytes]]) -> None:
    """Add the researcher's modules that the source imports, and those that they import."""
    for name in _names_imported(source, package):
        if name not in modules and (spec := _own_spec(name)) and str(spec.origin).endswith(".py"):
            file = Path(str(spec.origin))
            modules[name] = file, file.read_bytes()
            _gather(modules[name][1], spec.parent, modules)


def _names_imported(source: bytes, package: str | None) -> Iterator[str]:
    """`from a.b import c` gives a, a.b and a.b.c, as each may be a module."""
    names = list[str]()
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and (package or not node.level):
            module = resolve_name("." * node.level + (node.module or ""), package)
            names += [f"{module}.{alias.name}" for alias in node.names]
    for name in names:
        parts = name.split(".")
        if parts[0] not in (*sys.stdlib_module_names, "cogassay") and _own_spec(parts[0]):
            yield from (".".join(parts[:end]) for end in range(1, len(parts) + 1))


def _own_spec(name: str) -> ModuleSpec | None:
    with suppress(ImportError, ValueError):  # it is no module, but a name in one
        if (spec := find_spec(name)) and not LIBRARIES & set(Path(spec.origin or "").parts):
            return spec
    return None
