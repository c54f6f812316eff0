"""What the arms that a participant did not choose would have given."""

from collections.abc import Generator

import numpy as np
import pandas as pd

from cogassay.errors import InputError
from cogassay.modelling.settings import Settings
from cogassay.modelling.task import Step
from cogassay.modelling.trials import WHO
from cogassay.tasks.bandit.design import ARMS, SCHEDULE, design
from cogassay.tasks.rows import numbers

OUTCOMES = ("gain", "loss")
NO_SCHEDULE = (
    "The trials do not say what the arms not chosen would have given. "
    "Add the columns gain_probability_1 to _4 "
    "and loss_probability_1 to _4. Or fit with --set schedule=decks if each arm was a fixed deck "
    "of cards, as "
    "in the Iowa task, or with --set schedule=walks if the random walks in the settings are the study's own."
)


def replay(
    table: pd.DataFrame, settings: Settings, rows: np.ndarray, rng: np.random.Generator
) -> Generator[Step, np.ndarray]:
    if settings.schedule == "decks":
        yield from dealt(decks(table), *rows.shape)
    elif settings.schedule == "walks":
        sizes = amounts(table)
        for step in design(Settings({**settings, "trials": len(rows)}), rows.shape[1], rng, 1):
            yield Step({}, {name: sizes[name] * np.abs(step.outcomes[name]) for name in OUTCOMES})
    else:
        chances = np.column_stack([numbers(table, name) for name in SCHEDULE])
        if np.isnan(chances[~table["missed"].to_numpy()]).any():
            raise InputError(NO_SCHEDULE)
        sizes = amounts(table)
        for row in rows:
            happened = np.hsplit(rng.random((len(row), len(SCHEDULE))) < chances[row], len(OUTCOMES))
            yield Step({}, {name: sizes[name] * did for name, did in zip(OUTCOMES, happened, strict=True)})


def amounts(table: pd.DataFrame) -> dict[str, float]:
    """The one size of a gain, and of a loss."""
    sizes = {}
    for name in OUTCOMES:
        found = np.abs(numbers(table, name))
        found = np.unique(found[found > 0])
        if len(found) > 1:
            raise InputError(f"The column {name} has several amounts, so chances alone are not the schedule.")
        sizes[name] = found.sum() * (-1 if name == "loss" else 1)
    return sizes


def decks(table: pd.DataFrame) -> pd.DataFrame:
    """The gain and loss of every card that anybody drew, in order of arm and card."""
    drawn = table.loc[~table["missed"], [*WHO, "choice", *OUTCOMES]]
    drawn = drawn.assign(card=drawn.groupby([*WHO, "choice"]).cumcount(), loss=-drawn["loss"].abs())
    cards = drawn[["choice", "card", *OUTCOMES]].drop_duplicates().sort_values(["choice", "card"])
    if len(clashes := cards[cards.duplicated(["choice", "card"])]):
        arm, card = clashes.iloc[0][["choice", "card"]]
        raise InputError(
            f"The setting schedule=decks needs the same cards for everybody, but card {card + 1:g} of arm "
            f"{arm:g} differs between participants or sessions."
        )
    if cards["choice"].nunique() < len(ARMS):
        raise InputError("Nobody drew from one of the decks, so its cards are unknown.")
    return cards


def dealt(cards: pd.DataFrame, steps: int, n: int) -> Generator[Step, np.ndarray]:
    """A deck starts again after the deepest card that is known."""
    depth = cards.groupby("choice").size().to_numpy()
    faces, drawn = {name: cards[name].to_numpy(float) for name in OUTCOMES}, np.zeros((n, len(ARMS)), int)
    for _ in range(steps):
        top = np.cumsum(depth) - depth + drawn % depth
        choice = yield Step({}, {name: face[top] for name, face in faces.items()})
        drawn += choice[:, None] == np.arange(len(ARMS))
