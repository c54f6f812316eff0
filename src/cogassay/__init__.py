"""Computational psychiatry, from trial files to answers that can be trusted.

Names are imported on first use, so that `cogassay --help` and `cogassay.stats` never load JAX.
"""

import importlib
from typing import Any

_HOMES = {
    "errors": ["InputError"],
    "modelling.choice": ["Logistic", "Softmax"],
    "modelling.kernel": ["cache_compilation"],
    "modelling.model": ["Model"],
    "modelling.parameters": ["Positive", "Probability", "Real"],
    "modelling.settings": ["Setting"],
    "modelling.task": ["Column", "Curve", "Screen", "Signature", "Step", "Task"],
    "modelling.trials": ["Trials"],
    "modelling.vector": ["Vector"],
    "tables": ["read_table"],
    "tasks.catalogue": ["get_model", "get_models", "get_task", "read"],
    "tasks.quality": ["quality", "summaries"],
    "tasks.scenes": ["Scene"],
    "tasks.simulate": ["simulate"],
    "inference.fitting": ["fit"],
    "inference.result": ["Fit", "load"],
    "inference.scoring": ["score"],
    "inference.analyses.two_step": ["two_step"],
    "inference.analyses.predictors": ["mediate", "regress"],
    "validation.retest": ["reliability"],
    "validation.recovery": ["recover"],
    "validation.predictive": ["predict"],
    "validation.sweeps": ["sweep"],
    "validation.planning": ["power"],
    "report.of_fit": ["report_of"],
    "pipeline.running": ["run"],
    "pipeline.drafting": ["init"],
    "pipeline.examples": ["example"],
}
_HOME_OF = {name: home for home, names in _HOMES.items() for name in names}
__all__ = [*_HOME_OF, "stats"]


def __getattr__(name: str) -> Any:
    if name == "stats":
        return importlib.import_module("cogassay.stats")
    if name not in _HOME_OF:
        raise AttributeError(f"module 'cogassay' has no attribute '{name}'")
    return getattr(importlib.import_module(f"cogassay.{_HOME_OF[name]}"), name)


def __dir__() -> list[str]:
    return sorted(__all__)
