"""What the analyses beyond `fit` share: their fits, and a result that prints and saves."""

import os
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

import pandas as pd

from cogassay.errors import InputError
from cogassay.inference.em.importance import TOLERANCE
from cogassay.inference.estimates.posterior import Posterior
from cogassay.inference.jobs import examine_job
from cogassay.inference.plan import Job, Options, plan
from cogassay.inference.result import versions
from cogassay.modelling.model import Model
from cogassay.modelling.trials import Trials
from cogassay.progress import Report, prefixed, silent
from cogassay.tables.writing import Content, write_listed
from cogassay.tasks.catalogue import reference

FORMAT = 1


@dataclass(frozen=True, eq=False, repr=False)
class Analysis:
    """Each table is also an attribute, as in `result.tests`."""

    name: str
    tables: Mapping[str, pd.DataFrame]
    paragraphs: Sequence[str]
    notes: Sequence[str]
    provenance: Mapping[str, Any]

    def __getattr__(self, name: str) -> pd.DataFrame:
        if name not in self.__dict__.get("tables", {}):
            raise AttributeError(f"This result has no '{name}'.")
        return self.tables[name]

    def __repr__(self) -> str:
        notes = (prose(f"Note: {note}") for note in dict.fromkeys(self.notes))
        return "\n\n".join([*self.paragraphs, *notes])

    def files(self) -> dict[str, Content]:
        """Each starts with the analysis's name, so that a folder can hold a fit as well."""
        return {f"{self.name}_{name}.csv": table for name, table in self.tables.items()}

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Write everything or nothing. Files of an earlier analysis of this kind are replaced or removed."""
        files = self.files() | {f"{self.name}.txt": f"{self!r}\n"}
        about = {"format": FORMAT, "analysis": self.name, **self.provenance, "versions": versions()}
        write_listed(folder, files, f"{self.name}.json", about | {"notes": list(dict.fromkeys(self.notes))})


def prose(text: str) -> str:
    return textwrap.fill(text, 110, break_on_hyphens=False)


def provenance(trials: Trials, model: Model | None, options: Options, **asked: Any) -> dict[str, Any]:
    return {
        "task": reference(trials.task),
        "settings": dict(trials.settings),
        "model": model and reference(model),
        **asked,
        "options": asdict(options),
    }


class Fitter:
    """Fits one model as often as an analysis needs, and gathers what limits the results in `notes`."""

    def __init__(self, model: Model, report: Report = silent, tolerance: float = TOLERANCE) -> None:
        self.model, self.report, self.tolerance = model, report, tolerance
        self.notes: list[str] = []

    def planned(
        self, trials: Trials, options: Options, covariates: pd.DataFrame | None = None
    ) -> list[tuple[Job, Trials]]:
        """A job for each session, or one for them all in a change model."""
        if options.compares_changes:
            raise InputError(
                f"This analysis takes one model: name what changes, in place of '{options.change[0]}'."
            )
        contests, notes = plan(trials, [self.model], options, covariates)
        self.notes += notes
        return [(contest.jobs[0], contest.trials) for contest in contests]

    def fit(self, job: Job, trials: Trials, options: Options, about: str) -> Posterior:
        outcome = examine_job(job, trials, options, prefixed(self.report, about), self.tolerance)
        self.notes += [f"{about}: {caveat}" for caveat in outcome.caveats]
        return outcome.posterior

    def each(self, trials: Trials, options: Options, about: str) -> Iterator[Posterior]:
        for job, within in self.planned(trials, options):
            sessions = job.population.layout.sessions
            yield self.fit(job, within, options, f"{about}, session {' and '.join(sessions)}")
