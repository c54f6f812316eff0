"""The options shared by every command that fits models."""

from typing import Annotated

from cogassay.cli.options import Keywords, Seed, option, with_options
from cogassay.cli.table_options import pairs, reading_options
from cogassay.errors import InputError

FITTING, CHANGE = "Fitting", "Change between sessions"
PRIOR = "lapse:centre=0.05,scale=1"


def fitting_options(
    seed: Seed = 1,
    method: Annotated[
        str, option("--method", "em|laplace|mcmc", "laplace is the published EM.", FITTING, True)
    ] = "em",
    priors: Annotated[str, option("--priors", "default|hbayesdm", "The set of priors.", FITTING)] = "default",
    prior: Annotated[
        list[str] | None,
        option("--prior", "NAME:PART=VALUE", f"One prior, as in {PRIOR}. Repeatable.", FITTING),
    ] = None,
    correlated: Annotated[
        bool, option("--correlated", "", "Estimate correlations between all parameters.", FITTING)
    ] = False,
    min_ess: Annotated[
        int,
        option("--min-ess", "N", "MCMC runs until every effective sample size passes this.", FITTING, True),
    ] = 400,
    draws: Annotated[
        int | None, option("--draws", "N", "A fixed number of MCMC draws a chain instead.", FITTING)
    ] = None,
) -> Keywords:
    return {**locals(), "prior": _priors(prior)}


def change_options(
    change: Annotated[
        list[str] | None,
        option(
            "--change",
            "PARAMETER",
            "What changes. +one,-other couples two; `each` and 'one or other' compare models. Repeatable.",
            CHANGE,
        ),
    ] = None,
    change_form: Annotated[
        str,
        option("--change-form", "default|published", "published holds all other parameters fixed.", CHANGE),
    ] = "default",
    baseline: Annotated[
        str | None, option("--baseline", "SESSION", "The first session, if they are not numbered.", CHANGE)
    ] = None,
) -> Keywords:
    return locals()


on_trials = with_options(fitting=fitting_options, changing=change_options, reading=reading_options)


def _priors(given: list[str] | None) -> dict[str, dict[str, str]]:
    priors = dict[str, dict[str, str]]()
    for item in given or ():
        name, colon, parts = item.partition(":")
        if not colon:
            raise InputError(f"--prior cannot use '{item}'. Write it as in --prior {PRIOR}")
        priors.setdefault(name.strip(), {}).update(pairs(parts.split(","), "--prior", PRIOR))
    return priors
