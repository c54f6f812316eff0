"""The tables of a recovery study, from its simulated studies' outcomes."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from cogassay.validation.studies import Outcome
from cogassay.validation.truths import Truth

GOOD, FAIR = 0.7, 0.5  # correlations
TRADES_OFF = 0.3
VALUES = ("true", "estimate", "lower", "upper")


def recovery_tables(
    truths: Mapping[str, Truth], results: Sequence[Sequence[Outcome]]
) -> dict[str, pd.DataFrame]:
    recovery, tradeoffs, estimates, fits = (list[Any]() for _ in range(4))
    for (name, truth), outcomes in zip(truths.items(), results, strict=True):
        fits += _fits(name, outcomes)
        done = {repeat: outcome for repeat, outcome in enumerate(outcomes, 1) if "error" not in outcome}
        counts = {
            "studies": len(done),
            "failed": len(outcomes) - len(done),
            "not_converged": sum(not outcome["fits"][name]["converged"] for outcome in done.values()),
        }
        if not done:
            recovery += [{"model": name, "parameter": p, "verdict": "failed"} | counts for p in truth.priors]
            continue
        # (studies, participants, parameters)
        values = {
            v: np.reshape([own[v] for own in done.values()], (len(done), -1, len(truth.priors)))
            for v in VALUES
        }
        lost = [outcome["unidentified"] for outcome in done.values()]
        recovery += [{"model": name} | row | counts for row in _agreement(truth, lost, **values)]
        tradeoffs += [(name, *row) for row in _tradeoffs(truth, values["true"], values["estimate"])]
        levels = [[name], list(done), range(1, values["true"].shape[1] + 1), list(truth.priors)]
        cells = pd.MultiIndex.from_product(levels, names=["model", "repeat", "participant", "parameter"])
        estimates.append(cells.to_frame(index=False).assign(**{v: values[v].ravel() for v in VALUES}))
    columns = [
        "model",
        "parameter",
        "correlation",
        "bias",
        "coverage",
        "correlation_se",
        "rank_correlation",
        "verdict",
    ]
    tables = {
        "recovery": pd.DataFrame(recovery, columns=[*columns, *counts]),
        "tradeoffs": pd.DataFrame(tradeoffs, columns=["model", "parameter", "other", "error_correlation"]),
        "estimates": pd.concat(estimates, ignore_index=True),
        "fits": pd.DataFrame(
            fits,
            columns=["generating", "repeat", "fitted", "ibic", "ibic_mcse", "converged", "best", "error"],
        ),
    }
    return tables | (_confusion(tables["fits"], list(truths)) if len(truths) > 1 else {})


def _correlations(first: np.ndarray, second: np.ndarray) -> pd.DataFrame:
    """Pearson's, over the second axis. It is NaN for something that does not vary."""
    varies = (np.ptp(first, axis=1) > 0) & (np.ptp(second, axis=1) > 0)
    first, second = (values - values.mean(axis=1, keepdims=True) for values in (first, second))
    scale = np.sqrt((first**2).sum(axis=1) * (second**2).sum(axis=1))
    return pd.DataFrame((first * second).sum(axis=1) / np.where(varies, scale, np.nan))


def _agreement(
    truth: Truth,
    lost: list[list[str]],
    true: np.ndarray,
    estimate: np.ndarray,
    lower: np.ndarray,
    upper: np.ndarray,
) -> Iterator[dict[str, Any]]:
    ranks = np.array([[pd.DataFrame(study).rank() for study in values] for values in (true, estimate)])
    pearson, ranked = _correlations(true, estimate), _correlations(*ranks)
    for at, name in enumerate(truth.priors):
        r = pearson[at].mean()
        identified = 2 * sum(name in names for names in lost) < len(lost)
        yield {
            "parameter": name,
            "correlation": r,
            "bias": (estimate - true)[..., at].mean(),
            "coverage": ((lower <= true) & (true <= upper))[..., at].mean(),
            "correlation_se": pearson[at].sem(),
            "rank_correlation": ranked[at].mean(),
            "verdict": "not identified"
            if not identified
            else "good"
            if r >= GOOD
            else "fair"
            if r >= FAIR
            else "poor",
        }


def _tradeoffs(truth: Truth, true: np.ndarray, estimate: np.ndarray) -> Iterator[tuple[str, str, float]]:
    """Errors are taken on the unconstrained scale, where a few large values cannot decide the matter."""
    errors = {}
    for at, (name, prior) in enumerate(truth.priors.items()):
        inside = np.add(
            prior.transform.bounds, [1e-9, -1e-9]
        )  # an estimate may have been rounded to its bound
        found, real = (
            prior.transform.unconstrained(values[..., at].clip(*inside)) for values in (estimate, true)
        )
        errors[name] = found - real
    for one, other in combinations(errors, 2):
        yield one, other, _correlations(errors[one], errors[other])[0].mean()


def _fits(model: str, outcomes: Sequence[Outcome]) -> Iterator[dict[str, Any]]:
    for repeat, outcome in enumerate(outcomes, 1):
        study = {"generating": model, "repeat": repeat, "best": False, "error": outcome.get("error", "")}
        if "error" in outcome:
            yield study
            continue
        best = min(outcome["fits"], key=lambda name: outcome["fits"][name]["ibic"])
        yield from (
            study | fit | {"fitted": name, "best": name == best} for name, fit in outcome["fits"].items()
        )


def _confusion(fits: pd.DataFrame, models: list[str]) -> dict[str, pd.DataFrame]:
    """The inversion takes all the models to be equally likely beforehand."""
    winners = fits[fits["best"]]
    shares = pd.crosstab(winners["generating"], winners["fitted"], normalize="index")
    shares = shares.reindex(columns=models, fill_value=0.0).reindex(models)
    tables = {
        "confusion": shares.rename_axis("generating"),
        "inversion": (shares / shares.sum()).T.rename_axis("best"),
    }
    return {
        name: table.rename_axis(columns=None).reset_index(allow_duplicates=True)
        for name, table in tables.items()
    }
