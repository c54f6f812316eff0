"""The gambling task's design: staircases find each indifference point, then a grid of offers surrounds it.

An offer's advantage is the gamble's expected value less the sure amount. Its stake is what gambling puts at
risk: the loss of a mixed gamble, or the sure amount given up for a gain-only one.
"""

from collections.abc import Generator
from dataclasses import dataclass

import numpy as np

from cogassay.errors import InputError
from cogassay.modelling.settings import Settings
from cogassay.modelling.task import Step
from cogassay.tasks.gambling.indifference import indifference_point

STAIRCASE_STAKES = (1, 12)
GRID_LOSSES = np.array([1, 2, 3, 4, 5, 6, 8, 10])


@dataclass(frozen=True)
class Kind:
    """Mixed or gain-only trials."""

    mixed: bool
    starts: tuple[float, float]  # the advantages at which its two staircases begin
    step: float
    gains: tuple[int, int]  # the least and the most that a staircase offers
    points: tuple[float, float]  # bounds on the indifference point

    @property
    def weight(self) -> int:
        """The gain that makes up for one point of stake: a loss comes only half the time."""
        return 1 if self.mixed else 2

    def gain(self, stake: np.ndarray, advantage: np.ndarray) -> np.ndarray:
        return self.weight * stake + 2 * advantage

    def offer(self, gain: np.ndarray, stake: np.ndarray) -> np.ndarray:
        """Gain, loss and sure amount, stacked."""
        return np.array([gain, stake * self.mixed, stake * (not self.mixed)], dtype=int)


MIXED = Kind(mixed=True, starts=(-2, 10), step=0.5, gains=(6, 24), points=(-0.5, 10))
GAIN_ONLY = Kind(mixed=False, starts=(-6, 12), step=1, gains=(6, 34), points=(-2, 8))


class Staircases:
    """One kind's two staircases, taken in turn, for `n` participants."""

    def __init__(self, kind: Kind, trials: int, n: int) -> None:
        self.kind = kind
        self.done = 0
        self.advantage = np.empty((trials + 2, n))
        self.advantage[:2] = np.array(kind.starts)[:, None]
        self.gambled = np.empty((trials, n), dtype=int)
        least, most = STAIRCASE_STAKES
        self.reach = (kind.gains[0] - kind.weight * most) / 2, (kind.gains[1] - kind.weight * least) / 2

    def offer(self, rng: np.random.Generator) -> np.ndarray:
        """A random one of the offers that have the present advantage."""
        kind, advantage = self.kind, self.advantage[self.done]
        least, most = ((np.array(kind.gains)[:, None] - 2 * advantage) / kind.weight).clip(*STAIRCASE_STAKES)
        stake = least + np.floor(rng.random(len(advantage)) * (most - least + 1))
        return kind.offer(kind.gain(stake, advantage), stake)

    def record(self, gambled: np.ndarray) -> None:
        """Step down after a gamble and up after a refusal; stay after a missed trial."""
        direction = (gambled == 0).astype(int) - (gambled == 1)
        moved = self.advantage[self.done] + self.kind.step * direction
        self.advantage[self.done + 2] = moved.clip(*self.reach)
        self.gambled[self.done] = gambled
        self.done += 1

    def point(self) -> np.ndarray:
        """The indifference point, to the nearest half."""
        return np.round(2 * indifference_point(self.advantage[:-2], self.gambled, *self.kind.points)) / 2


def design(settings: Settings, n: int, rng: np.random.Generator, session: int) -> Generator[Step, np.ndarray]:
    sure = np.arange(settings.smallest_sure, settings.largest_sure + 2)
    if len(sure) < 2:
        raise InputError("The setting smallest_sure must not be above largest_sure.")
    mixed = Staircases(MIXED, settings.mixed_staircase_trials, n)
    gain_only = Staircases(GAIN_ONLY, settings.gain_only_staircase_trials, n)

    phase_one = [mixed] * len(mixed.gambled) + [gain_only] * len(gain_only.gambled)
    for trial, position in enumerate(rng.permutation(len(phase_one)), start=1):
        staircases = phase_one[position]
        staircases.record(np.asarray((yield step(trial, 1, staircases.offer(rng)))))

    phase_two = [
        *grid(MIXED, GRID_LOSSES, GRID_LOSSES, mixed.point(), settings.smallest_gain),
        *grid(GAIN_ONLY, sure[:-1], sure, gain_only.point(), settings.smallest_gain),
    ]
    for trial, position in enumerate(rng.permutation(len(phase_two)), start=len(phase_one) + 1):
        yield step(trial, 2, phase_two[position])


def phase_two_trials(settings: Settings) -> int:
    sure = settings.largest_sure - settings.smallest_sure + 1
    return len(GRID_LOSSES) ** 2 + sure * (sure + 1)


def with_trials(settings: Settings, trials: int) -> dict[str, int]:
    """A longer session has longer staircases, in the same proportion."""
    phase_two = phase_two_trials(settings)
    if (phase_one := trials - phase_two) < 4:
        raise InputError(
            f"Phase two alone has {phase_two} trials, so a session needs {phase_two + 4} or more."
        )
    share = settings.mixed_staircase_trials / (
        settings.mixed_staircase_trials + settings.gain_only_staircase_trials
    )
    mixed = round(share * phase_one)
    return {"mixed_staircase_trials": mixed, "gain_only_staircase_trials": phase_one - mixed}


def grid(
    kind: Kind, stakes: np.ndarray, matched: np.ndarray, point: np.ndarray, smallest_gain: int
) -> list[np.ndarray]:
    """Every one of `stakes` with every gain that leaves people indifferent at one of the `matched` stakes."""
    floor = smallest_gain + np.arange(len(matched))[:, None]  # rising, so that raised gains stay distinct
    gains = np.maximum(kind.gain(matched[:, None], point), floor)
    return [kind.offer(gain, np.full(len(gain), stake)) for stake in stakes for gain in gains]


def step(trial: int, phase: int, offer: np.ndarray) -> Step:
    gain, loss, sure = offer
    return Step({"trial": trial, "phase": phase, "gain": gain, "loss": loss, "sure": sure})
