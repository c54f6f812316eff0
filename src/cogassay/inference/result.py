"""A fit's results: plain tables and their provenance, which save to a folder and reopen from it."""

import io
import json
import os
import platform
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache, partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

import pandas as pd

from cogassay.errors import InputError, unknown
from cogassay.modelling.model import Model
from cogassay.modelling.settings import Settings
from cogassay.modelling.task import Task
from cogassay.modelling.trials import Trials
from cogassay.tables import read_result
from cogassay.tables.writing import Content, write_listed
from cogassay.tasks.catalogue import get_model, get_task

FORMAT = 1
MANIFEST, TRIALS = "fit.json", "trials.parquet"
UNREADABLE = (OSError, AttributeError, KeyError, TypeError, ValueError)


@lru_cache(maxsize=1)
def versions() -> dict[str, str]:
    libraries = ("cogassay", "jax", "numpy", "scipy", "pandas")
    return {"python": platform.python_version()} | {name: version(name) for name in libraries}


@dataclass(frozen=True, eq=False, repr=False)
class Fit:
    """Each table is also an attribute, as in `fit.comparison`."""

    tables: Mapping[str, pd.DataFrame]
    provenance: Mapping[str, Any]  # the task, its settings, the models, options, notes and versions
    table: pd.DataFrame  # the checked trials
    draws_files: Mapping[str, bytes] = field(default_factory=dict)  # under MCMC, netCDF for each model
    # The task and models themselves, while this is the program that fitted them; they need not have a file.
    at_hand: Sequence[Task | Model] = ()

    def __getattr__(self, name: str) -> pd.DataFrame:
        if name not in self.__dict__.get("tables", {}):
            raise AttributeError(f"This fit has no '{name}'.")
        return self.tables[name]

    def __repr__(self) -> str:
        from cogassay.inference.summary import summary

        return summary(self)

    @cached_property
    def draws(self) -> dict[str, Any]:
        """Under MCMC, an xarray DataTree for each model."""
        from xarray import load_datatree  # slow to import

        try:
            return {
                name: load_datatree(io.BytesIO(content), engine="h5netcdf")
                for name, content in self.draws_files.items()
            }
        except UNREADABLE as error:
            raise InputError(f"This fit's draws are damaged: {error}") from None

    @property
    def notes(self) -> list[str]:
        """Anything that limits the results."""
        return list(self.provenance["notes"])

    @property
    def best(self) -> str:
        """The model with the lowest iBIC, summed over sessions."""
        comparison = self.tables["comparison"]
        return str(comparison.groupby(["model", "session"])["ibic"].min().groupby("model").sum().idxmin())

    @property
    def trials(self) -> Trials:
        task = next((item for item in self.at_hand if isinstance(item, Task)), None) or get_task(
            self.provenance["task"]
        )
        return Trials(task, self.table, Settings.resolve(task.all_settings, self.provenance["settings"]))

    def model(self, name: str | None = None) -> Model:
        """A fitted model's definition; by default, the best one's."""
        name = name or self.best
        if name not in self.provenance["models"]:
            raise unknown("fitted model", name, self.provenance["models"])
        held = (item for item in self.at_hand if isinstance(item, Model) and item.name == name)
        return next(held, None) or get_model(self.trials.task, self.provenance["models"][name])

    def save(self, folder: str | os.PathLike[str], beside: Mapping[str, Content] | None = None) -> None:
        """Write everything or nothing. Files of an earlier fit in the folder are replaced or removed."""
        files: dict[str, Content] = {f"{name}.csv": table for name, table in self.tables.items()}
        files |= {
            f"draws/{name}.nc": partial(Path.write_bytes, data=content)
            for name, content in self.draws_files.items()
        }
        files |= {TRIALS: self.table.to_parquet, "summary.txt": f"{self!r}\n"}
        kinds = {name: {str(c): table[c].dtype.kind for c in table} for name, table in self.tables.items()}
        manifest = {"format": FORMAT, **self.provenance, "tables": kinds, "draws": list(self.draws_files)}
        write_listed(folder, files | dict(beside or {}), MANIFEST, manifest, _tables_and_draws(Path(folder)))


def load(folder: str | os.PathLike[str]) -> Fit:
    """Reopen a saved fit. No model file is needed, or run, until a model is asked for."""
    path = Path(folder)
    try:
        provenance = json.loads((path / MANIFEST).read_text(encoding="utf-8"))
        if (found := provenance.pop("format")) > FORMAT:
            raise InputError(
                f"The fit in {folder} has format {found}, from a newer cogassay. Upgrade to open it."
            )
        tables = {
            name: read_result(path / f"{name}.csv", kinds) for name, kinds in provenance.pop("tables").items()
        }
        provenance.pop("files", None)
        draws = {name: (path / "draws" / f"{name}.nc").read_bytes() for name in provenance.pop("draws")}
        return Fit(tables, provenance, pd.read_parquet(path / TRIALS), draws)
    except InputError:
        raise
    except UNREADABLE as error:
        raise InputError(f"{folder} does not hold a whole saved fit: {error}") from None


def _tables_and_draws(folder: Path) -> list[str]:
    """The files of an earlier fit by release 0.1, whose manifest has no list of them."""
    try:
        earlier = json.loads((folder / MANIFEST).read_text(encoding="utf-8"))
        tables, draws = ([Path(name).name for name in earlier[key]] for key in ("tables", "draws"))
    except UNREADABLE:
        return []
    return [f"{name}.csv" for name in tables] + [f"draws/{name}.nc" for name in draws]
