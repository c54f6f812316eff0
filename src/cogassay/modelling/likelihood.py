"""A model's log-likelihood on a study's trials, for any number of parameter draws."""

from collections.abc import Sequence

import jax
import numpy as np
import pandas as pd

from cogassay.modelling.agent import Agent, encode
from cogassay.modelling.kernel import LANES, compiled
from cogassay.modelling.model import Model
from cogassay.modelling.trials import WHO, Trials
from cogassay.modelling.workers import cores, in_parallel


def answered_rows(trials: Trials) -> pd.DataFrame:
    """What the model sees of each answered trial, in the order in which it learns from them.

    `_record` numbers each participant's sessions, and `_fresh` marks where learning starts afresh.
    """
    task, table = trials.task, trials.table
    rows = pd.DataFrame(encode(task, trials.settings, table), index=table.index)
    rows["_choice"] = pd.Index(task.response.values).get_indexer(table[task.response.name]).astype(np.int32)
    rows["_scored"] = table["scored"]
    rows["_record"] = stretch = table.groupby(WHO, sort=False).ngroup()
    if task.learned_apart:
        stretch = table.groupby([stretch, task.learned_apart], sort=False).ngroup()
    stretch = stretch[~table["missed"]].sort_values(kind="stable")
    return rows.loc[stretch.index].assign(_fresh=~stretch.duplicated())


class Likelihood:
    """The log-likelihood of each record: one participant's trials in one session."""

    def __init__(self, model: Model, trials: Trials) -> None:
        model.check_suits(trials.task, trials.settings)
        self.model = model
        self.records = trials.table[WHO].drop_duplicates().reset_index(drop=True)
        rows = answered_rows(trials)
        if model.learn is None:
            rows = rows[rows["_scored"]]
        record = rows.pop("_record").to_numpy()
        edges = np.searchsorted(record, np.arange(len(self.records) + 1)).astype(np.int32)
        self.bounds = np.column_stack([edges[:-1], edges[1:]])
        self.choices = np.bincount(record[rows["_scored"]], minlength=len(self.records))

        self._window = _rounded_up(int(np.diff(edges).max()), 2**9)
        length = _rounded_up(len(rows) + self._window, 2**16)
        self._columns = {str(name): np.resize(column.to_numpy(), length) for name, column in rows.items()}
        self._on_device: dict[bool, dict[str, jax.Array]] = {}
        # One study's calls are too small to repay a GPU, so the CPU takes them unless JAX may not use it.
        self.serial = "cpu" in (jax.config.values["jax_platforms"] or "cpu")
        self._agent = Agent.of(model, trials.settings)

    def __call__(self, draws: Sequence[np.ndarray], records: np.ndarray) -> np.ndarray:
        """(rows, draws) log-likelihoods in single precision, from one such array for each parameter."""
        return self.between(draws, self.bounds[records])

    def between(self, draws: Sequence[np.ndarray], bounds: np.ndarray) -> np.ndarray:
        """Likewise, for trials that start where a record does, and may stop early."""
        values = self._evaluate(draws, bounds, double=False)[0]
        return np.where(values < np.inf, values, -np.inf)  # overflow far out in a proposal's tails

    def exact(self, points: np.ndarray, bounds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Log-likelihoods (rows, points) and their gradients (rows, points, parameters) in double precision.

        `points` is (rows, points, parameters) on the natural scale, and `bounds` rows of `self.bounds`.
        """
        rows, count, size = points.shape
        repeated = np.repeat(points, size, axis=1).transpose(2, 0, 1)
        directions = np.broadcast_to(np.tile(np.eye(size), count)[:, None], repeated.shape)
        values, slopes = self._evaluate([*repeated, *directions], bounds, double=True)
        return values[:, ::size], slopes.reshape(rows, count, size)

    def _evaluate(self, draws: Sequence[np.ndarray], bounds: np.ndarray, double: bool) -> np.ndarray:
        rows, count = draws[0].shape
        if spare := -count % LANES:
            draws = [np.pad(draw, ((0, 0), (0, spare)), mode="edge") for draw in draws]
        blocks = [draw.reshape(-1, LANES) for draw in draws]
        bounds = np.repeat(bounds, (count + spare) // LANES, axis=0)
        most = 128 if self.serial else min(_rounded_up(len(bounds), 128), 2**13)
        kernel, columns = compiled(self._agent, self._window, self.serial), self._device_columns(double)

        def run(part: np.ndarray) -> np.ndarray:
            used, span = len(part), slice(part[0], part[-1] + 1)
            padded = np.zeros((len(blocks), most, LANES), np.float64 if double else np.float32)
            for target, block in zip(padded, blocks, strict=True):
                target[:used] = block[span]
            padded_bounds = np.zeros((most, 2), np.int32)
            padded_bounds[:used] = bounds[span]
            with jax.enable_x64(double):
                return np.asarray(kernel(columns, padded, padded_bounds, np.int32(used)))[:, :used]

        calls = min(cores() * -(-len(bounds) // (most * cores())), len(bounds))
        results = in_parallel(run, np.array_split(np.arange(len(bounds)), calls))
        return np.concatenate(results, axis=1).reshape(-1, rows, count + spare)[..., :count]

    def _device_columns(self, double: bool) -> dict[str, jax.Array]:
        if double not in self._on_device:
            device = jax.local_devices(backend="cpu")[0] if self.serial else None
            with jax.enable_x64(double):
                self._on_device[double] = jax.device_put(self._columns, device)
        return self._on_device[double]


def _rounded_up(size: int, least: int) -> int:
    """Arrays come in a few sizes only, so that studies share compiled code."""
    return least if size <= least else _rounded_up(size, 8 * least)
