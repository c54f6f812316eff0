"""Four chains that advance together, so that their draws share the likelihood's lanes."""

from copy import copy

import numpy as np

from cogassay.inference.estimates.posterior import Chains, Draws, Posterior, spaced
from cogassay.inference.sampling.centred import Centred
from cogassay.inference.sampling.glides import reweighted
from cogassay.inference.sampling.jumps import visits
from cogassay.inference.sampling.pool import Pools
from cogassay.inference.sampling.scouting import POOLS, Snags, first_sites, scouted_sites, slope_covariance
from cogassay.inference.sampling.tuning import Record, Tuning
from cogassay.inference.sampling.weighing import CHAINS, LEAST_LOG_SD

Draw = tuple[np.ndarray, ...]  # for every chain: the fields of `Chains`, with those of its `Draws` first
EACH_CHAIN = np.arange(CHAINS)
DRAWS_A_JUMP = (2, 5)  # as many as the candidates that are worth taking, within these limits
SCOUTING_ROWS = 3  # for each of a participant's usual ones, up to six of those


class Sampler:
    """Starts from an EM fit, at populations spread more widely than its uncertainty."""

    def __init__(self, start: Posterior) -> None:
        self.cohort, self.population, self.rng = start.cohort, start.population, start.rng
        estimate, self._with_slopes = start.estimate, slope_covariance(start)
        self.centred = Centred(self.population)
        self.tuning = Tuning.first(self.population, estimate.vector, estimate.covariance)
        self.vectors = self.rng.multivariate_normal(estimate.vector, 2 * estimate.covariance, CHAINS)
        self.vectors[:, self.population.sds] = self.vectors[:, self.population.sds].clip(LEAST_LOG_SD + 4)

        self.sites = first_sites(start, self._with_slopes)
        self._scout(start.draws, spaced(start.draws.individual, POOLS // 2))
        self._restart()
        pool = self.pools.around(None, self.vectors[None], self.rng)
        self.individual, _ = pool.pick(EACH_CHAIN, self.rng.random((*pool.places.shape, 1)))
        self._snags = Snags(self.individual)

    def run(self, draws: int, thin: int = 1, glides_a_pool: int = 1) -> Chains:
        found: list[Draw] = []
        while len(found) < draws * thin:
            self.vectors = self.centred.move(self.vectors, self.individual, self.rng)
            found += self._glide(glides_a_pool)
            while len(self._record.jumped) < len(self._record.glided) * self.tuning.jumps_a_step:
                found += self._jump()
        kept = zip(*found[: draws * thin : thin], strict=True)
        vectors, individual, *others = (np.stack(part, axis=1) for part in kept)
        return Chains(Draws(vectors, individual), *others)

    def _glide(self, count: int) -> list[Draw]:
        """One pool gives several draws, each after a glide of its own."""
        glides, rng = self.tuning.glides, self.rng
        anchor = glides.anchors.drop(self.vectors, rng)
        pool = self._glide_pools.around(self.individual, anchor.vectors[None], rng)
        start = reweighted(pool, self.population, self.vectors)
        ends = zip(glides.moves(start, anchor, count, rng), start.pool.spots(count, rng), strict=True)
        found = [
            (end.vectors, *end.pool.pick(EACH_CHAIN, spots), end.pool.log_marginal.astype(np.float32))
            for end, spots in ends
        ]
        moves = found[0][0] - self.vectors
        self._snags.note(self.individual, keeps := start.pool.keeps())
        self._record.glide_keeps.append(keeps.mean(axis=0))
        self._record.squared_moves.append((moves**2).mean(axis=0))
        self._record.glided.append(moves.any(axis=1).mean())
        self.vectors, self.individual = found[-1][:2]
        return found

    def _jump(self) -> list[Draw]:
        """One jump gives several draws, each at a candidate that is picked by weight."""
        jumps, rng = self.tuning.jumps, self.rng
        candidates, log_ratio = jumps.propose(self.vectors, rng)
        pool = self.pools.around(self.individual, candidates, rng)
        log_weights = log_ratio + pool.log_marginal.sum(axis=-1).reshape(log_ratio.shape)
        self._snags.note(self.individual, keeps := pool.keeps())
        self._record.jump_keeps.append(keeps.mean(axis=0))
        self._record.jumped.append(np.exp(np.minimum(log_weights[1:] - log_weights[0], 0)).mean())
        count = round(np.clip(len(candidates) * jumps.rate, *DRAWS_A_JUMP))
        at = (visits(log_weights, count, rng) * CHAINS + EACH_CHAIN).ravel()
        picks = pool.pick(at, np.concatenate(pool.spots(count, rng)))
        parts = np.concatenate(candidates)[at], *picks, pool.log_marginal[at].astype(np.float32)
        found = list(zip(*(part.reshape(-1, CHAINS, *part.shape[1:]) for part in parts), strict=True))
        self.vectors, self.individual = found[-1][:2]
        return found

    def tune(self, draws: Draws, lagging: np.ndarray | None = None) -> None:
        """Learn from draws, and from the moves since the last tuning.

        With `lagging`, a mask of participants whose chains mix badly, there are enough draws for new sites.
        """
        if lagging is not None:
            self._scout(draws, self._snags.draws())
        self.tuning = self.tuning.refitted(self._record, draws.vectors, lagging)
        self._restart()

    def without(self, index: int) -> Sampler:
        """A copy that goes on from here, with one participant's choices unknown."""
        other = copy(self)
        other.cohort, other.sites = self.cohort.ignoring(index), self.sites.ignoring(index)
        other._snags = Snags(self.individual)
        other._restart()
        return other

    def _scout(self, draws: Draws, snags: np.ndarray) -> None:
        pools = self._pools(SCOUTING_ROWS * np.maximum(self.tuning.counts, self.tuning.least).clip(1, 6))
        self.sites = scouted_sites(pools, draws, snags, self._with_slopes, self.rng)

    def _pools(self, counts: np.ndarray, each: int = 2) -> Pools:
        return Pools(self.cohort, self.population, self.sites, counts, np.arange(len(counts)), each)

    def _restart(self) -> None:
        """Take up the present sites and rows, and forget the moves so far."""
        self.pools = self._pools(self.tuning.counts, each=1)  # a jump's errors largely cancel
        self._glide_pools = self._pools(self.tuning.glide_counts)
        self._record = Record([], [], [], [], [])
