"""Parameter and model recovery: fit simulated studies, and compare the answers with the truth."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from cogassay.errors import InputError, listed
from cogassay.inference.analyses.analysis import prose
from cogassay.inference.comparison import Evidence
from cogassay.inference.em.importance import TOLERANCE
from cogassay.inference.estimates.identification import unidentified
from cogassay.inference.estimates.individuals import participants_table
from cogassay.inference.estimates.posterior import Posterior
from cogassay.tables import MOST_ROWS, text_table
from cogassay.validation import figures
from cogassay.validation.origin import Models, TaskOrFit, origin_of
from cogassay.validation.recovery_tables import FAIR, TRADES_OFF, recovery_tables
from cogassay.validation.result import Check
from cogassay.validation.running import Running, check_request, failure_notes
from cogassay.validation.studies import QUICK, Draw, Experiment, Outcome, Study

DEFAULT_N = 60
CLOSE = 7  # Monte Carlo SDs of one fit's iBIC, which are five of a difference
OFTEN_CONFUSED, NARROW = 0.8, 0.85


@dataclass(frozen=True)
class Recovery(Experiment):
    def draw(self, rng: np.random.Generator) -> Draw:
        truth = self.origin.truths[self.model]
        parameters = truth.natural(truth.draw(rng, self.n))
        return Draw(parameters[None], parameters)

    def analyse(self, study: Study) -> Outcome:
        outcome, fits = {}, {}
        for name, truth in self.origin.truths.items():
            posterior = study.fit(truth.model)
            fits[name] = _evidence(posterior)
            if name == self.model:
                outcome = _estimates(posterior, study)
        best = min(fit["ibic"] for fit in fits.values())
        margin = CLOSE * max(QUICK, *(fit["ibic_mcse"] for fit in fits.values()))
        close = [name for name, fit in fits.items() if fit["ibic"] < best + margin]
        if len(close) > 1 and self.method == "em":  # Monte Carlo noise must not pick the winner
            for name in close:
                fits[name] = _evidence(study.fit(self.origin.truths[name].model, tolerance=TOLERANCE))
        return outcome | {"fits": fits}


def _evidence(posterior: Posterior) -> Outcome:
    estimate, choices = posterior.estimate, int(posterior.cohort.choices.sum())
    evidence = Evidence(estimate.log_marginal, estimate.variance.sum(), posterior.population.count, choices)
    return {
        "ibic": float(evidence.penalty - 2 * evidence.log_marginal.sum()),
        "ibic_mcse": float(2 * np.sqrt(evidence.variance)),
        "converged": bool(estimate.converged),
    }


def _estimates(posterior: Posterior, study: Study) -> Outcome:
    table = participants_table(posterior)
    centre = posterior.population.coefficient_matrix(posterior.estimate.vector)[0]
    found = {name: table[name].tolist() for name in ("estimate", "lower", "upper")}
    return found | {
        "true": study.hidden.ravel().tolist(),
        "unidentified": unidentified(posterior.cohort, centre),
    }


def recover(
    source: TaskOrFit,
    models: Models = None,
    *,
    n: int | None = None,
    repeats: int = 20,
    seed: int = 1,
    method: str = "em",
    settings: Mapping[str, Any] | None = None,
    session: str | None = None,
    **running: Any,
) -> Check:
    """Simulate `repeats` studies from each model, and fit each study with every model.

    `source` is a task, or a fit, whose own population, schedule and size are then used.
    See `Running` for the other keywords.
    """
    runner = Running(**running)
    check_request([DEFAULT_N if n is None else n], repeats, 1, seed, method)
    origin = origin_of(source, models, settings, session)
    if origin.schedule and n is not None:
        raise InputError("Recovery from a saved fit has that study's own size, so leave out --n.")
    n = len(origin.schedule.participants) if origin.schedule else n or DEFAULT_N
    check_request([n], repeats, len(origin.truths), seed, method)
    origin.check_size(n)
    if n * repeats * sum(len(truth.priors) for truth in origin.truths.values()) > MOST_ROWS:
        raise InputError(f"That would be more than {MOST_ROWS:,} estimates. Use fewer --repeats.")
    results = runner.run([Recovery(origin, name, n, seed, method) for name in origin.truths], repeats)

    tables = recovery_tables(origin.truths, results)
    drawn = {}
    for name in tables["estimates"]["model"].unique():
        positive = [key for key, prior in origin.truths[name].priors.items() if prior.transform.name == "exp"]
        drawn[f"recovery_{name}"] = partial(figures.recovery, tables, name, positive)
        if len(origin.truths[name].priors) > 1:
            drawn[f"tradeoffs_{name}"] = partial(figures.tradeoffs, tables["tradeoffs"], name)
    if "confusion" in tables:
        drawn["confusion"] = partial(figures.confusion, tables)
    heading = (
        f"Recovery in {repeats:,} simulated studies for each model, "
        f"of {n} participants with {origin.choices} "
        f"choices each. Simulated from {origin.about}; seed {seed}."
    )
    notes = failure_notes(results)
    if stuck := int(tables["fits"]["converged"].eq(False).sum()):
        notes.append(
            f"{stuck} of {len(tables['fits'])} fits did not converge. They are included; see fits.csv."
        )
    provenance = origin.provenance(n=n, choices=origin.choices, repeats=repeats, seed=seed, method=method)
    return Check("recovery", tables, [prose(heading), *_findings(tables)], notes, provenance, drawn)


def _findings(tables: Mapping[str, pd.DataFrame]) -> list[str]:
    paragraphs = []
    for model, rows in tables["recovery"].groupby("model", sort=False):
        shown = text_table(rows[["parameter", "correlation", "bias", "coverage", "verdict"]], "{:z.2f}")
        pairs = tables["tradeoffs"].loc[
            lambda t, own=model: (t["model"] == own) & (t["error_correlation"].abs() > TRADES_OFF)
        ]
        named = {
            "Not identified": rows.loc[rows["verdict"] == "not identified", "parameter"],
            f"Poorly recovered (correlation under {FAIR})": rows.loc[rows["verdict"] == "poor", "parameter"],
            f"Intervals too narrow (coverage under {NARROW})": rows.loc[
                rows["coverage"] < NARROW, "parameter"
            ],
            "Errors trade off": [
                f"{p.parameter} with {p.other} ({p.error_correlation:.2f})" for p in pairs.itertuples()
            ],
        }
        lines = [prose(f"{what}: {listed(names, 30)}.") for what, names in named.items() if len(names)]
        paragraphs.append("\n".join([f"Model {model}:", shown, *lines]))
    if "confusion" in tables:
        confusion = tables["confusion"]
        found = np.diag(confusion.iloc[:, 1:])
        paragraphs += [
            "Confusion: how often each model (column) has the best iBIC, "
            "given the one that made the data (row).\n" + text_table(confusion, "{:.2f}"),
            "Inversion: how often each model (column) made the data, "
            "given the one with the best iBIC (row).\n" + text_table(tables["inversion"], "{:.2f}"),
        ]
        if len(missed := confusion.iloc[found < OFTEN_CONFUSED, 0]):
            paragraphs.append(
                prose(f"Found in under {OFTEN_CONFUSED:.0%} of their own studies: {listed(missed, 30)}.")
            )
    return paragraphs
