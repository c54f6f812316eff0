"""Four chains that advance together, so that their draws share the likelihood's lanes."""

from collections import defaultdict
from copy import copy

import numpy as np

from cogassay.inference.em.rows import Rows
from cogassay.inference.estimates.posterior import Chains, Draws, Posterior, spaced
from cogassay.inference.sampling import ensemble, pool
from cogassay.inference.sampling.centred import Centred
from cogassay.inference.sampling.clusters import clusters
from cogassay.inference.sampling.glides import Glides
from cogassay.inference.sampling.jumps import Jumps
from cogassay.inference.sampling.sites import Average, Sites, parts_in, sites_of
from cogassay.inference.sampling.weighing import CHAINS

KEEP_RATE = 0.2  # how often a participant may keep their draw
FEWEST_ROWS = 64  # in all: below this, most of a step's cost is fixed
MOST_ROWS = 64  # for one participant
SAMPLE = 1024  # draws a participant, to fit sites to
# Pools' sites are also fitted to each posterior at this power, which brings out its tails and lesser peaks.
TEMPERING, SCOUTING_ROWS = 0.65, 16
SLOW = 0.22  # the travel at which every step has one jump
JUMPS_A_STEP = (0.1, 3)  # the fewest and the most
SURE_LOG_SD = 0.18  # a log SD whose posterior is wider than this counts as slow


class Sampler:
    """Starts from an EM fit, at populations spread more widely than its uncertainty."""

    def __init__(self, start: Posterior) -> None:
        self.cohort, self.population, self.rng = start.cohort, start.population, start.rng
        estimate, count = start.estimate, len(self.cohort.participants)
        self.centred = Centred(self.population)
        self.glides = Glides.around(self.population, estimate.covariance)
        self.jumps = Jumps.around(self.population, estimate.vector, estimate.covariance)
        self.jumps_a_step = 0.3
        self._with_slopes = _with_slopes(start)
        self._least = np.full(count, np.clip(FEWEST_ROWS // count, 1, 8))
        self.rows = Rows(self._least)

        self.vectors = self.rng.multivariate_normal(estimate.vector, 2 * estimate.covariance, CHAINS)
        self.vectors[:, self.population.sds] = self.vectors[:, self.population.sds].clip(-6)
        self.individual = spaced(start.draws.individual, CHAINS)
        self._fit_sites(start.draws, first=True)
        self._restart()
        first = self.ensembles.around(None, self.vectors[None], self.rng)
        self.individual, _ = self.ensembles.pick(first, np.zeros(CHAINS, int), self.rng)

    def run(self, draws: int, thin: int = 1) -> Chains:
        kept = [[self._step() for _ in range(thin)][-1] for _ in range(draws)]
        vectors, individual, *others = (np.stack(part, axis=1) for part in zip(*kept, strict=True))
        return Chains(Draws(vectors, individual), *others)

    def _step(self) -> tuple[np.ndarray, ...]:
        """Jumps come last: where an SD is near 0, their marginal likelihoods are steadier than a pool's."""
        self.vectors = self.centred.move(self.vectors, self.individual, self.rng)
        log_likelihood, log_marginal = self._glide()
        self._steps += 1
        while len(self._seen["jumped"]) < self._steps * self.jumps_a_step:
            log_likelihood, log_marginal = self._jump()
        return self.vectors, self.individual, log_likelihood, log_marginal.astype(np.float32)

    def _glide(self) -> tuple[np.ndarray, np.ndarray]:
        held = self.pools.around(self.individual, self.vectors, self.rng)
        glide = self.glides.move(held, self.vectors, self.rng)
        self._keeps += glide.weights[held.present].mean(axis=0)
        self._seen["squared moves"].append((glide.vectors - self.vectors) ** 2)
        self._seen["slopes"].append(glide.first_slope)
        self._seen["glided"].append(glide.accepted)
        self.vectors, (self.individual, log_likelihood) = glide.vectors, held.pick(glide.weights, self.rng)
        return log_likelihood, glide.log_marginal

    def _jump(self) -> tuple[np.ndarray, np.ndarray]:
        candidates, log_ratio = self.jumps.propose(self.vectors, self.rng)
        carried = self.ensembles.around(self.individual, candidates, self.rng)
        staying, leaving = log_ratio + carried.log_marginal.sum(axis=-1)
        chosen = (leaving - staying > -self.rng.exponential(size=CHAINS)).astype(int)
        self._seen["jumped"].append(chosen)
        self.vectors = candidates[chosen, np.arange(CHAINS)]
        self.individual, log_likelihood = self.ensembles.pick(carried, chosen, self.rng)
        return log_likelihood, carried.log_marginal[chosen, np.arange(CHAINS)]

    def tune(self, draws: Draws, lagging: np.ndarray | None = None) -> None:
        """Learn from draws, and from the steps since the last tuning.

        With `lagging`, a mask of participants whose chains mix badly, there are enough draws for new sites.
        """
        seen, counts = {name: np.concatenate(values) for name, values in self._seen.items()}, self.rows.counts
        travel = self._travel(seen["squared moves"], draws.vectors)
        keeps = np.minimum(self._keeps / self._steps, 0.95)
        worth = draws.vectors[..., 0].size * travel.mean() / 3
        self.glides = self.glides.refitted(seen["slopes"], seen["glided"].mean())
        self.jumps = self.jumps.refitted(draws.vectors, worth, seen["jumped"].mean(), travel.min() / travel)
        affordable = counts.sum() / len(self.ensembles.rows.owner)  # as many likelihoods as the pool takes
        self.jumps_a_step = min(np.clip((SLOW / travel.min()) ** 2, *JUMPS_A_STEP), affordable)
        if lagging is not None:
            # A small study that mixes slowly doubles its rows, which costs it little.
            more = (travel.min() < 0.5) & (counts.sum() < 1.5 * FEWEST_ROWS)
            self._least = np.where(lagging, 3 * counts, self._least * (1 + more))
            self._fit_sites(draws)
        # The odds that a participant keeps their draw fall in proportion to their rows.
        wanted = np.round(counts * keeps / (1 - keeps) * (1 - KEEP_RATE) / KEEP_RATE)
        wanted = np.maximum(np.clip(wanted, (counts + 1) // 2, 4 * counts), self._least)
        self.rows = Rows(wanted.clip(1, MOST_ROWS).astype(int))
        self._restart()

    def _travel(self, squared_moves: np.ndarray, vectors: np.ndarray) -> np.ndarray:
        """How far glides take each of the population's numbers: 1 is as far as independent draws would."""
        variances, sds = vectors.var(axis=(0, 1)) + 1e-30, self.population.sds
        travel = squared_moves.mean(axis=0) / (2 * variances)
        # An uncertain SD will at times come near 0, where glides stall.
        travel[sds] = np.minimum(travel[sds], SURE_LOG_SD**2 / variances[sds])
        return travel.clip(SLOW / 3, 1)

    def without(self, index: int) -> "Sampler":
        """A copy that goes on from here, with one participant's choices unknown."""
        other = copy(self)
        other.cohort = self.cohort.ignoring(index)
        other.sites, other.pool_sites = self.sites.ignoring(index), self.pool_sites.ignoring(index)
        other._restart()
        return other

    def log_marginal(self, index: int, vectors: np.ndarray) -> np.ndarray:
        """Unbiased estimates of one participant's marginal likelihood under each of `vectors`, as logs."""
        counts, who = np.array([32]), np.array([index])
        alone = ensemble.Ensembles(self.cohort, self.population, self.sites, counts, who)
        parts = np.array_split(vectors, -(-len(vectors) // 64))
        return np.concatenate(
            [alone.around(None, part[None], self.rng).log_marginal.ravel() for part in parts]
        )

    def _fit_sites(self, draws: Draws, first: bool = False) -> None:
        self.average = Average.of(self.population, draws.vectors)
        sample = spaced(draws.individual, min(SAMPLE, draws.vectors[..., 0].size))

        def fitted(sample: np.ndarray, width: int) -> Sites:
            return sites_of(clusters(sample, parts_in(width), self.rng), self.average, self._with_slopes)

        self.sites = fitted(sample, ensemble.WIDTH)
        if first:
            self.pool_sites = fitted(sample, pool.WIDTH)
        rows = Rows(SCOUTING_ROWS * self.rows.counts.clip(1, 8))
        for _ in range(1 + first):
            scouts = self._pools(rows).around(self.individual, self.vectors, self.rng)
            far = scouts.tempered(self.vectors, TEMPERING, len(sample) // (2 * CHAINS), self.rng)
            self.pool_sites = fitted(np.concatenate([sample, far]), pool.WIDTH)

    def _pools(self, rows: Rows) -> pool.Pools:
        return pool.Pools(self.cohort, self.population, pool.Mixture.of(self.pool_sites, self.average), rows)

    def _restart(self) -> None:
        """Take up the present sites and rows, and forget the steps so far."""
        fewer, everybody = -(-self.rows.counts // 4), np.arange(len(self.rows.counts))
        self.pools = self._pools(self.rows)
        self.ensembles = ensemble.Ensembles(self.cohort, self.population, self.sites, fewer, everybody)
        self._steps, self._keeps = 0, np.zeros(len(everybody))
        self._seen: dict[str, list[np.ndarray]] = defaultdict(list)


def _with_slopes(start: Posterior) -> np.ndarray:
    """Each posterior's covariance with the likelihood's slopes: (participants, individual, shifts)."""
    population, bank = start.population, start.estimate.bank
    if not population.layout.shifts:
        return np.zeros((*bank.centre.shape, 0))
    covariance = bank.moments(bank.weigh(population.at(start.estimate.vector)).of_draws).covariance
    return covariance[:, : population.size, population.size + len(population.products[0]) :]
