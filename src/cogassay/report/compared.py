"""One way of fitting a task's models, and its description in words."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import pandas as pd

from cogassay.modelling.changes import AND, NONE, signs_of
from cogassay.report.words import Labels, capital, joined

DEFAULT = "Default"
METHODS = {
    "em": "expectation-maximisation, with each participant's posterior integrated by importance sampling",
    "laplace": "expectation-maximisation with a Laplace approximation at each participant's mode",
    "mcmc": "Markov chain Monte Carlo, in four chains run until R-hat was below 1.01 and every effective "
    "sample size above {min_ess}",
}


class Compared(NamedTuple):
    """One way of fitting. With a prior for each group, `table` has each group's rows."""

    route: str
    table: pd.DataFrame
    options: Mapping[str, Any]
    notes: Sequence[str]


def change_in_words(change: str) -> str:
    """From "+one,-other", or from independent changes such as "one & other"."""
    if change == NONE:
        return "no change"
    each = (joined(map(Labels(), signs_of(one))) + ", coupled" * ("," in one) for one in change.split(AND))
    return f"a change in {' and one in '.join(each)}"


def methods_of(subject: str, one: Compared) -> str:
    """Its paragraph of the methods section."""
    options, table = one.options, one.table
    how = METHODS[options["method"]].format(**options)
    how = (
        f"Markov chain Monte Carlo, in four chains of {options['draws']:,} draws" if options["draws"] else how
    )
    priors = "hBayesDM's" if options["priors"] == "hbayesdm" else "cogassay's default"
    text = (
        f"{capital(subject)}{f' ({one.route.lower()})' * (one.route != DEFAULT)}: "
        f"{joined(table['model'].unique(), 30)} "
        f"{'were' if table['model'].nunique() > 1 else 'was'} fitted by {how} (seed {options['seed']}). "
        f"Transformed parameters were {'correlated' if options['correlated'] else 'independent'} "
        "and normal in "
        f"{'each group' if 'group' in table else 'one population'}, under {priors} priors"
        + f", changed for {joined(options['prior'])}" * bool(options["prior"])
        + "."
    )
    accounts = list(dict.fromkeys(table.get("change", ())))
    if changes := "; ".join(change_in_words(change) for change in accounts if change != NONE):
        others = (
            "the other parameters were identical across sessions"
            if options["change_form"] == "published"
            else "the other parameters could shift in the population, and changes correlated with baselines"
        )
        text += f" Sessions were fitted jointly, with each participant's own change ({changes}); {others}."
    if NONE in accounts:
        text += " In the model of no change, every parameter was identical across sessions."
    text += f" The iBIC's Monte Carlo error was at most {max(table['ibic_mcse'].max(), 0.01):.2f}."
    if "looic" in table:
        text += (
            " LOOIC left out one participant at a time, with their parameters integrated out; "
            "the conditional "
            "LOOIC keeps them, as hBayesDM does."
        )
    return text
