"""Four chains that advance together, so that their draws share the likelihood's lanes."""

from collections import defaultdict
from copy import copy

import numpy as np

from cogassay.inference.estimates.posterior import Chains, Draws, Posterior, spaced
from cogassay.inference.sampling.anchors import Anchors
from cogassay.inference.sampling.centred import Centred
from cogassay.inference.sampling.glides import Glides
from cogassay.inference.sampling.jumps import Jumps, path
from cogassay.inference.sampling.outline import Outline
from cogassay.inference.sampling.pool import Pools
from cogassay.inference.sampling.scouting import COPIES, POOLS, Snags, enveloping, scouted
from cogassay.inference.sampling.sites import sites_of
from cogassay.inference.sampling.weighing import CHAINS

Draw = tuple[np.ndarray, ...]  # for every chain: the fields of `Chains`, with those of its `Draws` first
EACH_CHAIN = np.arange(CHAINS)
KEEP_RATE = 0.22  # how often a participant may keep their draw
MOST_ROWS = 32  # for one participant
SCOUTING_ROWS = 3
WIDENING = 1.4  # of the population's SDs, for those pools
SLOW = 0.2  # a glide's travel, at or below which jumps are at their most frequent
SURE_LOG_SD = 0.18  # a log SD whose posterior is wider than this counts as slow
JUMPS_A_STEP, JUMP_ROWS = (0.25, 2), 60  # when glides are slow: so many over the rows, within those limits
FEWEST_JUMPS = 0.005


class Sampler:
    """Starts from an EM fit, at populations spread more widely than its uncertainty."""

    def __init__(self, start: Posterior) -> None:
        self.cohort, self.population, self.rng = start.cohort, start.population, start.rng
        estimate, count = start.estimate, len(self.cohort.participants)
        self.centred = Centred(self.population)
        outline = Outline.normal(self.population.sds, estimate.vector, estimate.covariance)
        self.glides = Glides(Anchors(self.population, *outline.moments()))
        self.jumps = Jumps(self.population, outline, np.ones(self.population.count))
        self.slowness = 0.05  # from 0 to 1: how much glides need the help of jumps
        self._with_slopes = _with_slopes(start)
        self.counts = self._least = np.ones(count, int)

        self.vectors = self.rng.multivariate_normal(estimate.vector, 2 * estimate.covariance, CHAINS)
        self.vectors[:, self.population.sds] = self.vectors[:, self.population.sds].clip(-6)
        average = enveloping(self.population, spaced(start.draws.vectors, POOLS), 1)
        self.sites = sites_of(
            spaced(start.draws.individual, 512), self.population, average, self._with_slopes, self.rng
        )
        self._fit_sites(start.draws, spaced(start.draws.individual, POOLS // 2))
        self._restart()
        self.individual, _ = self.pools.around(None, self.vectors[None], self.rng).pick(EACH_CHAIN, self.rng)
        self._snags = Snags(self.individual)

    def run(self, draws: int, thin: int = 1) -> Chains:
        found: list[Draw] = []
        while len(found) < draws * thin:
            found += self._step()
        kept = zip(*found[: draws * thin : thin], strict=True)
        vectors, individual, *others = (np.stack(part, axis=1) for part in kept)
        return Chains(Draws(vectors, individual), *others)

    def _step(self) -> list[Draw]:
        self.vectors = self.centred.move(self.vectors, self.individual, self.rng)
        found = [self._glide()]
        share = max(self.slowness * np.clip(JUMP_ROWS / self.counts.sum(), *JUMPS_A_STEP), FEWEST_JUMPS)
        while len(self._seen["jumped"]) < len(self._seen["glided"]) * share:
            found += self._jump()
        return found

    def _glide(self) -> Draw:
        anchor = self.glides.anchors.drop(self.vectors, self.rng)
        pool = self.pools.around(self.individual, anchor.vectors[None], self.rng)
        vectors, pool, accepted = self.glides.move(pool, anchor, self.vectors, self.rng)
        self._note("keeps", pool.keeps())
        self._seen["squared moves"].append(((vectors - self.vectors) ** 2).mean(axis=0))
        self._seen["glided"].append(accepted.mean())
        self.vectors, (self.individual, log_likelihood) = vectors, pool.pick(EACH_CHAIN, self.rng)
        return vectors, self.individual, log_likelihood, pool.log_marginal.astype(np.float32)

    def _jump(self) -> list[Draw]:
        candidates, log_ratio = self.jumps.propose(self.vectors, self.rng)
        pool = self.pools.around(self.individual, candidates, self.rng)
        places = path(log_ratio + pool.log_marginal.sum(axis=-1).reshape(log_ratio.shape), self.rng)
        self._note("jump keeps", pool.keeps())
        self._seen["jumped"].append((np.diff(places, axis=0) > 0).mean())
        every = 2 if self.jumps.rate > 1 / 3 else 4  # candidates for each draw that is kept
        at = (places[every::every] * CHAINS + EACH_CHAIN).ravel()
        parts = np.concatenate(candidates)[at], *pool.pick(at, self.rng), np.float32(pool.log_marginal[at])
        found = list(zip(*(part.reshape(-1, CHAINS, *part.shape[1:]) for part in parts), strict=True))
        self.vectors, self.individual = found[-1][:2]
        return found

    def _note(self, name: str, keeps: np.ndarray) -> None:
        self._seen[name].append(keeps.mean(axis=0))
        self._snags.note(self.individual, keeps)

    def tune(self, draws: Draws, lagging: np.ndarray | None = None) -> None:
        """Learn from draws, and from the steps since the last tuning.

        With `lagging`, a mask of participants whose chains mix badly, there are enough draws for new sites.
        """
        seen = {name: np.mean(values, axis=0) for name, values in self._seen.items()}
        outline, sds = self.jumps.outline.refitted(draws.vectors), self.population.sds
        anchors = Anchors(self.population, *outline.moments())
        variances = np.diag(anchors.covariance)
        travel = seen["squared moves"] / (2 * variances)  # 1 is as far as an independent draw would go
        # An uncertain SD will at times come near 0, where glides stall.
        travel[sds] = np.minimum(travel[sds], SURE_LOG_SD**2 / variances[sds])
        travel = travel.clip(SLOW / 2, 1)
        self.slowness = min(1, (SLOW / travel.min()) ** 3)
        self.jumps = self.jumps.refitted(outline, travel**-3, seen["jumped"])
        self.glides = self.glides.refitted(anchors, seen["keeps"].mean(), seen["glided"])

        counts, keeps = self.counts, np.minimum(seen["jump keeps" if self.slowness > 0.5 else "keeps"], 0.95)
        if lagging is not None:
            self._least = np.where(
                lagging,
                counts + np.clip(len(counts) // (10 * lagging.sum() + 1), counts, 7).clip(counts),
                self._least,
            )
            self._fit_sites(draws, self._snags.draws())
        # The odds that a participant keeps their draw fall in proportion to their rows.
        wanted = np.round(counts * keeps / (1 - keeps) * (1 - KEEP_RATE) / KEEP_RATE)
        wanted = np.maximum(np.clip(wanted, (counts + 1) // 2, 3 * counts), self._least)
        self.counts = wanted.clip(1, MOST_ROWS).astype(int)
        self._restart()

    def without(self, index: int) -> "Sampler":
        """A copy that goes on from here, with one participant's choices unknown."""
        other = copy(self)
        other.cohort, other.sites = self.cohort.ignoring(index), self.sites.ignoring(index)
        other._restart()
        return other

    def _fit_sites(self, draws: Draws, snags: np.ndarray) -> None:
        """To draws under a wide population, so that they serve in the tails too."""
        wide = enveloping(self.population, spaced(draws.vectors, POOLS), WIDENING)
        held = np.concatenate([spaced(draws.individual, POOLS - len(snags)), snags])
        sample = scouted(self._pools(SCOUTING_ROWS * self.counts.clip(1, 4)), held, wide, self.rng)
        sample = np.concatenate([sample, np.repeat(snags, COPIES, axis=0)])
        self.sites = sites_of(sample, self.population, wide, self._with_slopes, self.rng)

    def _pools(self, counts: np.ndarray) -> Pools:
        return Pools(self.cohort, self.population, self.sites, counts, np.arange(len(counts)))

    def _restart(self) -> None:
        """Take up the present sites and rows, and forget the steps so far."""
        self.pools = self._pools(self.counts)
        self._seen: dict[str, list[np.ndarray]] = defaultdict(list)


def _with_slopes(start: Posterior) -> np.ndarray:
    """Each posterior's covariance with the likelihood's slopes: (participants, individual, shifts)."""
    population, bank = start.population, start.estimate.bank
    if not population.layout.shifts:
        return np.zeros((*bank.centre.shape, 0))
    covariance = bank.moments(bank.weigh(population.at(start.estimate.vector)).of_draws).covariance
    return covariance[:, : population.size, population.size + len(population.products[0]) :]
