"""Importance-sampled EM: small banks find the posteriors, then one large bank gives the answer."""

from dataclasses import dataclass

import numpy as np

from cogassay.errors import InputError, listed
from cogassay.inference.em.adapting import adapted
from cogassay.inference.em.bank import Bank, Weights, fill
from cogassay.inference.em.newton import maximise
from cogassay.inference.em.peaks import far_peaks, first_peaks
from cogassay.inference.em.proposal import Gaussians
from cogassay.inference.em.shifts import with_slopes
from cogassay.inference.em.warp import Warp
from cogassay.inference.hierarchy.cohort import Cohort
from cogassay.inference.hierarchy.population import Population
from cogassay.progress import Report, silent

TOLERANCE = 0.27
SEARCH_WIDTH, FINAL_WIDTH = 256, 512
MOST_ROUNDS, MOST_FINAL_ROUNDS = 40, 12
MOST_ROWS = 64  # a participant on average in a large study, which bounds the memory
# Past this many participants, precision is held for each of them, so that time grows in step with the study.
LARGE_STUDY = 200


@dataclass(frozen=True, eq=False)
class Estimate:
    """The population's posterior mode, and the participants' posteriors there."""

    vector: np.ndarray
    covariance: np.ndarray
    bank: Bank
    log_marginal: np.ndarray  # (participants,)
    variance: np.ndarray  # its Monte Carlo variance
    converged: bool
    modes: Gaussians | None = None  # Laplace EM's individual estimates


def fit_em(
    cohort: Cohort,
    population: Population,
    rng: np.random.Generator,
    tolerance: float = TOLERANCE,
    report: Report = silent,
) -> Estimate:
    """`tolerance` is the largest Monte Carlo SD of the deviance to accept."""
    vector, fitted, log_marginal = _search(cohort, population, rng, report)
    count = len(cohort.participants)
    budget = (tolerance / 2) ** 2 * max(1, count / LARGE_STUDY)
    most = MOST_ROWS * np.clip(LARGE_STUDY / count, 0.25, 8)
    # The spread between rows measures the error, and a small study's few rows would understate it.
    least = max(2 * _least_rows(population), min(int(32 / tolerance**2 / count), 16))
    report("looking for second peaks")
    effort = 28e3 / tolerance**2 / min(count, LARGE_STUDY)
    peaks = far_peaks(cohort, population, population.at(vector), fitted.affine, log_marginal, effort, rng)
    rows = np.full(count, least)
    for number in range(MOST_FINAL_ROUNDS):
        report(f"integrating with {rows.sum() * FINAL_WIDTH:,} draws")
        normal = population.at(vector)
        bank = fill(cohort, population, normal, fitted, peaks, rows, FINAL_WIDTH, rng)
        bank = with_slopes(bank, cohort, normal, rng)
        vector, information, weights, gain, to_gain = maximise(bank, vector, steps=8)
        influence = _influence(bank, vector, information, weights)
        variance = bank.variance(influence)
        # Aim well below the budget: a bank that falls short is wasted, and the variance is itself uncertain.
        wanted = _rows_wanted(bank, influence, variance, budget / 2, least)
        settled = bool(gain < 1 + _chance_gain(bank, weights) and to_gain < 0.5)
        # Where the population is barely informed, the bank's noise never lets the last steps vanish.
        polished = to_gain < tolerance**2 / 8 or number > 3
        precise = variance.sum() < budget and (wanted < 10 * rows).all()
        if settled and polished and (precise or rows.mean() >= most):
            break
        # While proposals still improve, a moderate bank is a better buy than the full one.
        growth = 1.5 if not (settled and polished) else 8 if wanted.sum() < 8 * rows.sum() else 3
        share = min(1, min(growth * rows.mean(), 1.05 * most) / wanted.mean())
        fitted = adapted(bank, weights.of_draws, fitted, normal)
        rows = np.maximum(np.round(wanted * share), least).astype(int)
        if number + 1 < MOST_FINAL_ROUNDS:
            del bank, weights, influence  # or two banks would be in memory at once
    return Estimate(vector, np.linalg.inv(information), bank, weights.log_marginal, variance, settled)


def _search(
    cohort: Cohort, population: Population, rng: np.random.Generator, report: Report
) -> tuple[np.ndarray, Warp, np.ndarray]:
    """The population, proposals and log marginal likelihoods, once the first two stand still.

    The population starts wide. A narrow one can settle on a lower peak, at which a parameter that would
    explain a few unusual participants is never tried far enough out.
    """
    vector, count, least = population.start(), len(cohort.participants), _least_rows(population)
    vector[population.sds] += np.log(2)
    fitted = Warp.straight(first_peaks(cohort, population, population.at(vector), rng))
    rows = np.full(count, least)
    for number in range(MOST_ROUNDS):
        report(f"finding posteriors, round {number + 1}")
        normal = population.at(vector)
        bank = fill(cohort, population, normal, fitted, None, rows, SEARCH_WIDTH, rng)
        _check_likelihoods(cohort, bank)
        weights, gain = bank.weigh(normal), np.inf
        # Steps taken on a handful of draws would leave it to chance which of several modes is reached.
        if np.median(bank.effective_draws(weights.of_draws)) > 2 * population.size or number >= 8:
            bank = with_slopes(bank, cohort, normal, rng)
            vector, _, weights, gain, _ = maximise(bank, vector, steps=2, weights=weights)
        before, fitted = fitted, adapted(bank, weights.of_draws, fitted, population.at(vector))
        narrowing = np.mean(before.affine.log_volume - fitted.affine.log_volume) / population.size
        if abs(narrowing) < 0.04 and gain < 1 + count / 100 + _chance_gain(bank, weights):
            break
        sparse = bank.effective_draws(weights.of_draws) < 5 * population.size * rows / least
        rows = np.where(sparse & (number > 0), 4 * least, least)
    return vector, fitted, weights.log_marginal


def _least_rows(population: Population) -> int:
    """A proposal's covariance has about size ** 2 / 2 entries to learn."""
    return -(-(population.size**2) // 64)


def _chance_gain(bank: Bank, weights: Weights) -> float:
    """A generous bound on what maximising gains from a new bank's noise alone."""
    return float(bank.population.count * np.mean(5 / bank.effective_draws(weights.of_draws)))


def _influence(bank: Bank, vector: np.ndarray, information: np.ndarray, weights: Weights) -> np.ndarray:
    """Each draw's share in the log marginal likelihood, directly and by moving the mode.

    The second part does not vanish, because at the mode the likelihood still pulls against the prior.
    """
    population, nudges = bank.population, 1e-5 * np.eye(len(vector))
    pull = (population.log_prior(vector + nudges) - population.log_prior(vector - nudges)) / 2e-5
    moved = bank.weigh(population.at(vector + 0.01 * np.linalg.solve(information, pull)))
    return weights.of_draws - (moved.of_draws - weights.of_draws) / 0.01


def _rows_wanted(
    bank: Bank, influence: np.ndarray, variance: np.ndarray, budget: float, least: int
) -> np.ndarray:
    """The cheapest allocation whose variances sum to the budget.

    Shares follow the effective sizes. The measured variances only set the total, since picking out
    participants by their own would bias the error that is reported.
    """
    counts, draws = bank.rows.counts, bank.rows.counts * FINAL_WIDTH
    independent = np.maximum(draws / bank.effective_draws(influence) - 1, 1e-6)
    # A lattice removes most of a small variance, which is smooth, and little of a large one, which is not.
    expected = independent**2 / (independent + 7) / draws
    spread = np.sqrt(expected * counts * np.clip(variance.sum() / expected.sum(), 0.3, 3))
    return np.clip(np.round(spread * spread.sum() / budget), least, 16 * MOST_ROWS).astype(int)


def _check_likelihoods(cohort: Cohort, bank: Bank) -> None:
    impossible = np.flatnonzero(bank.rows.max(bank.log_ratio.max(axis=1)) < -1e29)
    if len(impossible):
        raise InputError(
            f"The model {cohort.likelihood.model.name} gives no probability to the choices of "
            f"{listed(cohort.participants[index] for index in impossible)}, whatever its parameters. "
            "Check it for a division by 0, or for the log or root of a negative number."
        )
