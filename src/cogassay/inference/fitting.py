"""`fit`: every job of a plan, gathered into one result."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import numpy as np
import pandas as pd

from cogassay.errors import InputError
from cogassay.inference.averaging import averaged_table, contribution
from cogassay.inference.comparison import Evidence, comparison_table
from cogassay.inference.em.importance import TOLERANCE
from cogassay.inference.jobs import Outcome, examine_job
from cogassay.inference.plan import Contest, Options, plan
from cogassay.inference.result import Fit, versions
from cogassay.inference.sampling.loo import loo_table
from cogassay.modelling.model import Model
from cogassay.modelling.trials import Trials
from cogassay.progress import Report, prefixed, showing
from cogassay.tables import Source, read_table
from cogassay.tasks.catalogue import get_model, get_models, own_mistakes, reference
from cogassay.tasks.quality import quality

FEW_PARTICIPANTS = 5


def fit(
    trials: Trials,
    models: str | Model | Sequence[str | Model] | None = None,
    *,
    participants: Source | None = None,
    tolerance: float = TOLERANCE,
    progress: bool | Report = True,
    **options: Any,
) -> Fit:
    """Fit models hierarchically: all of the task's if none is named. See `Options` for the other keywords."""
    asked, chosen = Options.of(options), chosen_models(trials, models)
    if participants is not None and not asked.formula:
        raise InputError(
            "A participants table is used through a formula: add one, as in --formula '~ group'."
        )
    contests, notes = plan(trials, chosen, asked, None if participants is None else read_table(participants))
    with own_mistakes(trials.task):
        flags = quality(trials)
    results = _Results(asked, notes, len(contests) > 1, tolerance)
    with showing(progress) as report:
        for contest in contests:
            results.add(contest, report)
    provenance = {
        "task": reference(trials.task),
        "settings": dict(trials.settings),
        "models": {job.model.name: reference(job.model) for job in contests[0].jobs},
        "options": asdict(asked),
        "notes": list(dict.fromkeys(results.notes)),
        "versions": versions(),
    }
    tables = {name: pd.concat(parts, ignore_index=True) for name, parts in results.tables.items()}
    return Fit(tables | {"quality": flags}, provenance, trials.table, results.draws, (trials.task, *chosen))


def chosen_models(trials: Trials, models: str | Model | Sequence[str | Model] | None) -> list[Model]:
    if models:
        named = [models] if isinstance(models, str | Model) else models
        return list(dict.fromkeys(get_model(trials.task, model) for model in named))
    if suitable := [model for model in get_models(trials.task).values() if model.suits(trials.settings)]:
        return suitable
    raise InputError(f"The task {trials.task.name} comes with no models. Name one with --model FILE.py:NAME.")


class _Results:
    """Jobs are fitted one at a time, and only what the tables need outlives each."""

    def __init__(self, options: Options, notes: list[str], several_sessions: bool, tolerance: float) -> None:
        self.tolerance = tolerance
        self.options, self.notes, self.several_sessions = options, notes, several_sessions
        self.tables: dict[str, list[pd.DataFrame]] = defaultdict(list)
        self.draws: dict[str, bytes] = {}

    def add(self, contest: Contest, report: Report) -> None:
        design, rows, evidence, loos, contributions = contest.design, [], [], [], []
        for number, job in enumerate(contest.jobs, start=1):
            heading = f"{job.model.name} {job.change}".strip() + f" ({number} of {len(contest.jobs)})"
            outcome = examine_job(
                job, contest.trials, self.options, prefixed(report, heading), self.tolerance, loo=True
            )
            posterior, estimate = outcome.posterior, outcome.posterior.estimate
            rows.append(self._keep(outcome) | {"session": posterior.session, "converged": estimate.converged})
            choices = int(posterior.cohort.choices.sum())
            evidence.append(
                Evidence(estimate.log_marginal, estimate.variance.sum(), job.population.count, choices)
            )
            loos += [outcome.loo] if outcome.loo else []
            if len(contest.jobs) > 1:
                contributions.append(contribution(posterior, self.options.averaging))
            del outcome, posterior, estimate

        labels, comparison = pd.DataFrame(rows), comparison_table(evidence)
        parts = [labels.drop(columns="converged"), comparison, loo_table(loos), labels["converged"]]
        self.tables["comparison"].append(pd.concat(parts, axis=1).sort_values("ibic"))
        if contributions:
            frequencies = comparison["frequency"].to_numpy()
            averaged = averaged_table(contributions, frequencies, design.participants, self.options.averaging)
            if len(averaged):
                marker = {"shrunk_toward": ",".join(design.covariates)} if design.formula else {}
                self.tables["averaged"].append(averaged.assign(**marker))
        if design.formula:
            self.tables["covariates"].append(
                design.covariates.reset_index().assign(session=rows[0]["session"])
            )
        if (count := len(design.participants)) < FEW_PARTICIPANTS:
            self.notes.append(
                f"With {count} participant{'s' * (count > 1)}, the population is barely estimated: "
                "the results lean on the prior."
            )

    def _keep(self, outcome: Outcome) -> dict[str, Any]:
        """Keep one job's tables, notes and draws. Returns the columns that name it."""
        posterior, tables = outcome.posterior, dict(outcome.tables)
        label = {"model": posterior.model.name} | (
            {"change": posterior.change} if self.options.change else {}
        )
        if outcome.loo:
            who = {
                "participant": np.array(posterior.cohort.participants, object),
                "session": posterior.session,
            }
            tables["loo"] = pd.DataFrame(who | outcome.loo._asdict())
        for name, table in tables.items():
            self.tables[name].append(pd.concat([pd.DataFrame(label, table.index), table], axis=1))
        name = posterior.label + f", session {posterior.session}" * self.several_sessions
        self.notes += [f"{name}: {caveat}" for caveat in outcome.caveats]
        if posterior.chains:
            from cogassay.inference.sampling.export import draws_file

            file_name = re.sub(r"\W+", "_", name).strip("_")
            self.draws[file_name + f"_{len(self.draws)}" * (file_name in self.draws)] = draws_file(
                posterior, posterior.chains
            )
        return label
