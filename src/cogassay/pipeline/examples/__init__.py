"""The example studies. Each is a study file, and a module that simulates the data that it names."""

import importlib
import os
from importlib.resources import files
from pathlib import Path

import numpy as np

from cogassay.errors import InputError, unknown
from cogassay.tables import write_folder

STUDY = "study.toml"


def example(name: str, folder: str | os.PathLike[str], *, seed: int = 1) -> Path:
    """Write an example's study file and simulated data. Returns the study file's path."""
    known = sorted(
        item.name.removesuffix(".toml") for item in files(__name__).iterdir() if ".toml" in item.name
    )
    if name not in known:
        raise unknown("example", name, known)
    if seed < 0:
        raise InputError(f"The seed must be 0 or more, not {seed}.")
    text = files(__name__).joinpath(f"{name}.toml").read_text(encoding="utf-8")
    path = Path(folder, STUDY)
    tables = importlib.import_module(f"{__name__}.{name}").simulated(np.random.default_rng(seed))
    untouched = path.is_file() and path.read_bytes() == text.encode()
    if not untouched and (taken := [one for one in (STUDY, *tables) if Path(folder, one).exists()]):
        raise InputError(f"{Path(folder, taken[0])} exists, and would be lost. Choose another folder.")
    write_folder(folder, {STUDY: text, **tables})
    return path
