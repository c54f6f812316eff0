"""How the sampler divides its effort: between glides and jumps, and among participants."""

from typing import NamedTuple

import numpy as np

from cogassay.inference.estimates.diagnostics import describe
from cogassay.inference.hierarchy.population import Population
from cogassay.inference.sampling.anchors import Anchors
from cogassay.inference.sampling.glides import Glides
from cogassay.inference.sampling.jumps import CANDIDATES, Jumps
from cogassay.inference.sampling.outline import Outline

KEEP_RATE = 0.22  # how often a participant may keep their draw
MOST_ROWS, MOST_ADDED = 64, 15  # for one participant; the second is for one who lags, beyond doubling theirs
SLOW = 0.2  # a glide's travel, at or below which jumps are at their most frequent
SHORT = 0.25  # below this, jumps do most of the mixing
FIRST_TRAVEL = 0.55  # assumed until some is seen
SURE_LOG_SD = 0.18  # a log SD whose posterior is wider than this counts as slow
JUMP_ROWS, JUMPS_A_STEP = 90, (0.35, 3)  # when glides are slow: so many over all rows, within those limits
FEWEST_JUMPS = 0.005


class Record(NamedTuple):
    """A row for each move since the last tuning."""

    glided: list[float]  # the share of chains that moved
    squared_moves: list[np.ndarray]
    glide_keeps: list[np.ndarray]  # each participant's chance of keeping their draw
    jumped: list[float]  # the share of candidates that a Metropolis step would take
    jump_keeps: list[np.ndarray]


class Tuning(NamedTuple):
    glides: Glides
    jumps: Jumps
    travel: float  # of the slowest number in a glide: 1 is as far as an independent draw would go
    counts: np.ndarray  # each participant's rows in a jump's pool
    least: np.ndarray  # in a glide's, for those who have lagged

    @classmethod
    def first(cls, population: Population, vector: np.ndarray, covariance: np.ndarray) -> Tuning:
        outline, ones = Outline.normal(population.sds, vector, covariance), np.ones_like(population.group)
        jumps = Jumps(population, outline, np.ones(population.count))
        return cls(Glides(Anchors(population, *outline.moments())), jumps, FIRST_TRAVEL, ones, ones)

    @property
    def slowness(self) -> float:
        """From 0 to 1: how much glides need the help of jumps."""
        return min(1, (SLOW / self.travel) ** 3)

    @property
    def jumps_a_step(self) -> float:
        """A glide's cost is mostly fixed, so the smaller the study, the more it leans on jumps."""
        return max(self.slowness * np.clip(JUMP_ROWS / self.counts.sum(), *JUMPS_A_STEP), FEWEST_JUMPS)

    @property
    def glide_counts(self) -> np.ndarray:
        """More rows free a participant who sticks. They cost least in a glide, as it has one candidate."""
        return np.maximum(self.counts * (1 + (self.jumps_a_step > 1.5)), self.least)

    def refitted(self, record: Record, vectors: np.ndarray, lagging: np.ndarray | None) -> Tuning:
        glided, squared_moves, glide_keeps, jumped, jump_keeps = (np.mean(rows, axis=0) for rows in record)
        outline, population = self.jumps.outline.refitted(vectors), self.jumps.population
        anchors = Anchors(population, *outline.moments())
        variances, sds = np.diag(anchors.covariance), population.sds
        travel = squared_moves / (2 * variances)
        # An uncertain SD will at times come near 0, where glides stall.
        travel[sds] = np.minimum(travel[sds], SURE_LOG_SD**2 / variances[sds])
        if lagging is not None:  # there are enough draws to show rare stalls, which an average hides
            worth = describe(vectors)[["ess", "ess_tail"]].min(axis=1).to_numpy() / vectors[..., 0].size
            travel = np.minimum(travel, 3 * worth)
        travel = travel.clip(SLOW / 2, 1)
        return Tuning(
            self.glides.refitted(anchors, glide_keeps.mean(), float(glided)),
            self.jumps.refitted(outline, travel**-3, float(jumped)),
            float(travel.min()),
            _rows(self.counts, jump_keeps) if travel.min() < SHORT else _rows(self.glide_counts, glide_keeps),
            self.least if lagging is None else self._raised(lagging),
        )

    def _raised(self, lagging: np.ndarray) -> np.ndarray:
        """Those who lag may add about a tenth to the cost of a step."""
        counts, cost = self.glide_counts, len(lagging) * (1 + CANDIDATES / 2 * self.jumps_a_step)
        affordable = min(int(cost) // (10 * lagging.sum() + 1), MOST_ADDED)
        return np.where(lagging, counts + np.maximum(counts, affordable), self.least).clip(1, MOST_ROWS)


def _rows(counts: np.ndarray, keeps: np.ndarray) -> np.ndarray:
    """The odds that a participant keeps their draw fall in proportion to their rows."""
    wanted = np.round(counts * keeps / (1.001 - keeps) * (1 - KEEP_RATE) / KEEP_RATE)
    return np.clip(wanted, 1, np.minimum(3 * counts, MOST_ROWS // 2)).astype(int)
