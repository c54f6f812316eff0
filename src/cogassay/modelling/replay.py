"""Free-running simulation on a real study's own schedule."""

from collections.abc import Generator, Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from cogassay.errors import InputError
from cogassay.modelling.model import Model
from cogassay.modelling.prediction import Stretches
from cogassay.modelling.simulation import Agents, received
from cogassay.modelling.task import Step
from cogassay.modelling.trials import WHO, Trials

ROWS_AT_ONCE = 2**20


def why_not_replayable(trials: Trials) -> str | None:
    """The reason that the study's own schedule cannot be had, if it cannot."""
    try:
        next(_schedule(trials, _stretches(trials).rows, np.random.default_rng(0)))
    except InputError as error:
        return str(error)
    return None


def replayed(
    model: Model, trials: Trials, parameters: np.ndarray, copies: int, rng: np.random.Generator
) -> Iterator[Trials]:
    """Copies of the study in which agents with `parameters` (records, parameters) make every choice.

    Each agent learns from its own choices, and misses the trials that its participant missed.
    """
    task, table, stretches = trials.task, trials.table, _stretches(trials)
    own = parameters[table.groupby(WHO, sort=False).ngroup().to_numpy()[stretches.rows[0]]]
    present = stretches.within & ~table["missed"].to_numpy()[stretches.rows]
    offers = {
        c.name: table[c.name].to_numpy(float)
        for c in task.columns
        if c.role == "offer" and c.kind != "label" and c.name in table
    }
    options, most = np.array(task.response.values), max(1, ROWS_AT_ONCE // stretches.rows.size)
    for done in range(0, copies, most):
        count = min(most, copies - done)
        rows, agents = (
            np.tile(stretches.rows, count),
            Agents(model, trials.settings, np.tile(own, (count, 1))),
        )
        schedule, choice, history = _schedule(trials, rows, rng), None, []
        for row, here in zip(rows, np.tile(present, count), strict=True):
            step = schedule.send(choice)  # type: ignore[arg-type]
            shown = {name: column[row] for name, column in offers.items()} | dict(step.shown)
            choice = agents.choose(Step(shown, step.outcomes), rng.random(len(row)), here)
            history.append(({task.response.name: options[choice], **received(step, choice)}, step.shown))
        # What was on offer is recorded for a missed trial too.
        changed = [
            (name, np.stack([part[name] for part in parts]).reshape(len(rows), count, -1), where)
            for parts, where in zip(zip(*history, strict=True), (present, stretches.within), strict=True)
            for name in parts[0]
        ]
        for copy in range(count):
            columns = {
                name: _overwritten(table, name, stretches.rows[where], values[:, copy][where])
                for name, values, where in changed
            }
            yield replace(trials, table=table.assign(**columns))


def _stretches(trials: Trials) -> Stretches:
    """An agent for each session or, where values are learned apart, for each thing learned about."""
    apart = [trials.task.learned_apart] if trials.task.learned_apart else []
    return Stretches.of(trials.table.groupby(WHO + apart, sort=False, dropna=False).ngroup().to_numpy())


def _schedule(trials: Trials, rows: np.ndarray, rng: np.random.Generator) -> Generator[Step, np.ndarray]:
    if trials.task.replay is None:
        raise InputError(
            f"The task {trials.task.name} has no `replay`, to say what other choices would give."
        )
    return trials.task.replay(trials.table, trials.settings, rows, rng)


def _overwritten(table: pd.DataFrame, name: str, rows: np.ndarray, values: np.ndarray) -> np.ndarray:
    column = table[name].to_numpy(copy=True) if name in table else np.full(len(table), np.nan)
    column = column.astype(np.result_type(column, values))
    column[rows] = values
    return column
