"""The ways in which a study fits a task."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import pandas as pd

from cogassay.errors import InputError
from cogassay.inference.em.importance import TOLERANCE
from cogassay.inference.fitting import chosen_models
from cogassay.inference.plan import Options
from cogassay.modelling.model import Model
from cogassay.modelling.trials import Trials
from cogassay.pipeline.data import Data
from cogassay.report.compared import DEFAULT
from cogassay.study.tasks import Published, Recipe


class Route(NamedTuple):
    """A task, with its default way of fitting or a published one."""

    task: str
    name: str
    recipe: Recipe
    trials: Trials
    models: list[Model]
    baseline: str
    seed: int

    @property
    def published(self) -> Published | None:
        return self.recipe if isinstance(self.recipe, Published) else None

    @property
    def tolerance(self) -> float:
        return self.recipe.tolerance or TOLERANCE

    def options(self, models: Sequence[Model], change: Sequence[str] = (), **more: Any) -> Options:
        recipe, published = self.recipe, self.published
        prior = {
            name: parts for name, parts in recipe.prior.items() if any(name in m.parameters for m in models)
        }
        if change:
            more |= {
                "change": change,
                "baseline": self.baseline,
                "change_form": "published" if published else "default",
            }
        averaging = "published" if published else "default"
        return Options(
            recipe.method, self.seed, recipe.priors, prior, recipe.correlated, averaging=averaging, **more
        )

    def in_sessions(self, sessions: Sequence[str]) -> Route:
        return self._replace(trials=self.trials.where(self.trials.table["session"].isin(sessions)))

    def of(self, participants: pd.Index) -> Route:
        return self._replace(trials=self.trials.where(self.trials.table["participant"].isin(participants)))

    def samples(self, groups: pd.Series | None) -> dict[str, Route]:
        """Those who are fitted together: everybody, or with a prior for each group, each group."""
        if not self.published or self.published.group_priors == "one":
            return {"": self}
        if groups is None:
            raise InputError(
                'group_priors = "each" needs groups: name them under [participants], as group = "...".'
            )
        members = groups.groupby(groups, observed=True).groups
        samples = {str(level): self.of(who) for level, who in members.items()}
        return {level: own for level, own in samples.items() if len(own.trials.table)}


def routes_of(data: Data, task: str) -> list[Route]:
    """The default, then the published ones."""
    entry = data.study.tasks[task]

    def route(name: str, recipe: Recipe, trials: Trials) -> Route:
        models = chosen_models(trials, recipe.models or entry.models)
        return Route(task, name, recipe, trials, models, data.sessions(task)[0], data.study.seed)

    routes = [route(DEFAULT, entry, data.trials[task])]
    for number, recipe in enumerate(entry.published, start=1):
        own = f": {recipe.name or number}" if recipe.name or len(entry.published) > 1 else ""
        routes.append(route(f"Published{own}", recipe, data.read_again(task, recipe.settings)))
    if len({one.name for one in routes}) < len(routes):
        raise InputError("Two of the published routes have the same name.")
    return routes
