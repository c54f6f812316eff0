"""How the sampler divides its effort: between glides and jumps, and among participants."""

from typing import NamedTuple

import numpy as np

from cogassay.inference.hierarchy.population import Population
from cogassay.inference.sampling.anchors import Anchors
from cogassay.inference.sampling.glides import Glides
from cogassay.inference.sampling.jumps import Jumps
from cogassay.inference.sampling.outline import Outline

KEEP_RATE = 0.22  # how often a participant may keep their draw
MOST_ROWS, MOST_ADDED = 32, 7  # for one participant; the second is for one who lags, beyond doubling theirs
SLOW = 0.2  # a glide's travel, at or below which jumps are at their most frequent
SURE_LOG_SD = 0.18  # a log SD whose posterior is wider than this counts as slow
JUMP_ROWS, JUMPS_A_STEP = 60, (0.25, 2)  # when glides are slow: so many over all rows, within those limits
FEWEST_JUMPS = 0.005


class Record(NamedTuple):
    """A row for each move since the last tuning."""

    glided: list[float]  # the share of chains that moved
    squared_moves: list[np.ndarray]
    glide_keeps: list[np.ndarray]  # each participant's chance of keeping their draw
    jumped: list[float]  # the share of candidates that were taken
    jump_keeps: list[np.ndarray]


class Tuning(NamedTuple):
    glides: Glides
    jumps: Jumps
    slowness: float  # from 0 to 1: how much glides need the help of jumps
    counts: np.ndarray  # each participant's rows in a pool
    least: np.ndarray  # likewise, for those who have lagged

    @classmethod
    def first(cls, population: Population, vector: np.ndarray, covariance: np.ndarray) -> "Tuning":
        outline, ones = Outline.normal(population.sds, vector, covariance), np.ones_like(population.group)
        jumps = Jumps(population, outline, np.ones(population.count))
        return cls(Glides(Anchors(population, *outline.moments())), jumps, 0.05, ones, ones)

    @property
    def jumps_a_step(self) -> float:
        """A glide's cost is mostly fixed, so the smaller the study, the more it leans on jumps."""
        return max(self.slowness * np.clip(JUMP_ROWS / self.counts.sum(), *JUMPS_A_STEP), FEWEST_JUMPS)

    def refitted(self, record: Record, vectors: np.ndarray, lagging: np.ndarray | None) -> "Tuning":
        glided, squared_moves, glide_keeps, jumped, jump_keeps = (np.mean(rows, axis=0) for rows in record)
        outline, population = self.jumps.outline.refitted(vectors), self.jumps.population
        anchors = Anchors(population, *outline.moments())
        variances, sds = np.diag(anchors.covariance), population.sds
        travel = squared_moves / (2 * variances)  # 1 is as far as an independent draw would go
        # An uncertain SD will at times come near 0, where glides stall.
        travel[sds] = np.minimum(travel[sds], SURE_LOG_SD**2 / variances[sds])
        travel = travel.clip(SLOW / 2, 1)
        slowness = min(1, (SLOW / travel.min()) ** 3)
        return Tuning(
            self.glides.refitted(anchors, glide_keeps.mean(), glided),
            self.jumps.refitted(outline, travel**-3, jumped),
            slowness,
            *self._rows(np.minimum(jump_keeps if slowness > 0.5 else glide_keeps, 0.95), lagging),
        )

    def _rows(self, keeps: np.ndarray, lagging: np.ndarray | None) -> tuple[np.ndarray, np.ndarray]:
        counts, least = self.counts, self.least
        if lagging is not None:
            affordable = min(len(counts) // (10 * lagging.sum() + 1), MOST_ADDED)
            least = np.where(lagging, counts + np.maximum(counts, affordable), least)
        # The odds that a participant keeps their draw fall in proportion to their rows.
        wanted = np.round(counts * keeps / (1 - keeps) * (1 - KEEP_RATE) / KEEP_RATE)
        wanted = np.maximum(np.clip(wanted, (counts + 1) // 2, 3 * counts), least)
        return wanted.clip(1, MOST_ROWS).astype(int), least
