"""One person's fit, in the few numbers that mean something for one person."""

from typing import NamedTuple

import pandas as pd

from cogassay.inference.result import Fit
from cogassay.tables import text_table
from cogassay.tasks.quality import ON_A_CURVE, summaries


class OwnFit(NamedTuple):
    best: str
    parameters: pd.DataFrame
    models: pd.DataFrame
    scores: pd.DataFrame
    notes: list[str]

    @classmethod
    def of(cls, fit: Fit) -> OwnFit:
        model = fit.model()
        own = fit.participants[fit.participants["model"] == fit.best]
        parameters = own[["parameter", "estimate", "lower", "upper"]].assign(
            typical=own["parameter"].map({name: median for name, (median, _) in model.typical.items()}),
            meaning=[model.parameters[name].about for name in own["parameter"]],
        )
        models = fit.comparison[["model", "ibic_difference"]].set_axis(["model", "iBIC behind best"], axis=1)
        scores = summaries(fit.trials).drop(columns=["participant", "session"]).iloc[0].dropna()
        scores = scores.drop(scores.filter(regex=ON_A_CURVE).index)
        others = tuple(f"{name}:" for name in models["model"] if name != fit.best)
        notes = [note for note in fit.notes if not note.startswith(others)]
        if flags := fit.quality["flags"].fillna("").iloc[0]:
            notes.append(f"In a study, this session would be flagged: {flags}.")
        return cls(fit.best, parameters, models, scores.rename_axis("score").reset_index(name="value"), notes)

    def __str__(self) -> str:
        parts = [
            f"Your parameters under {self.best}, the best model by iBIC, with 95% intervals:",
            text_table(self.parameters),
            text_table(self.models, "{:.1f}"),
        ]
        return "\n\n".join([*parts, *(f"Note: {note}" for note in self.notes)])
