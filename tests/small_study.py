"""A small simulated trial with two sessions, whose true effects are large."""

import numpy as np
import pandas as pd

import cogassay
from cogassay.pipeline.examples.making import identifiers, played, responses, standard_scores

HOSTILE = "<img src=x onerror=window.hacked=1>$x^{$"
FORMULA = "=HYPERLINK(1)<script>window.hacked=1</script>"
N, ABSENT = 32, 4

BASE = f"""
title = "</title><script>window.hacked=1</script>"
simulated = true
[labels]
mood_change = "{HOSTILE}"
[tables.people]
files = "people.csv"
[tables.visits]
files = "visits.csv"
[participants]
group = "arm"
levels = ["waiting", "{HOSTILE}"]
describe = ["age", "phq9"]
stages = {{ baseline = "phq9_session1", after = "phq9_session2" }}
imputations = 10
[questionnaires.phq9]
coding = [0, 3]
[variables]
mood_change = "phq9_session2 - phq9_session1"
[[exclusions]]
reason = "Too old"
where = "age>90"
[tasks.gambling]
files = "trials.csv"
models = ["no_risk_aversion", "no_loss_aversion"]
tolerance = 2
recovery = 0
published = {{ group_priors = "each", models = "no_risk_aversion" }}
"""


def write_data(folder):
    """Therapy raises loss aversion by two SDs, and depression falls as it rises."""
    rng, model = np.random.default_rng(0), cogassay.get_model("gambling", "no_risk_aversion")
    treated, names = np.arange(N) % 2, [FORMULA, *identifiers(N)[1:]]
    before, change = standard_scores(model, N, rng), 2 * treated + rng.normal(0, 0.7, N)
    after = before.assign(loss_aversion=before["loss_aversion"] + change)
    after.iloc[-ABSENT:] = np.nan
    trials = played(model, {"1": before, "2": after}, rng).replace({"participant": {"sim001": FORMULA}})
    trials.to_csv(folder / "trials.csv", index=False)
    ages = [99, *rng.integers(20, 60, N - 1)]
    people = {"participant": names, "arm": np.where(treated, HOSTILE, "waiting"), "age": ages}
    pd.DataFrame(people).to_csv(folder / "people.csv", index=False)
    first = rng.normal(16, 3, N)
    visits = [
        responses("phq9", "phq9", rng, total=total).assign(participant=names, session=session)
        for session, total in [(1, first), (2, first - 3 * change + rng.normal(0, 1, N))]
    ]
    pd.concat(visits)[:-ABSENT].to_csv(folder / "visits.csv", index=False)


def hypothesis(test, **keys):
    lines = [f"{key} = {value!r}" for key, value in keys.items()]
    return "\n".join(["[[hypotheses]]", f'question = "{test}?"', f'test = "{test}"', *lines, ""])


HYPOTHESES = [
    hypothesis("groups", outcomes="change_loss_aversion", populations=["complete-case", "itt"]),
    hypothesis("groups", outcomes="mood_change", populations=["complete-case", "mitt"]),
    hypothesis("mediation", treatment="arm", mediator="change_loss_aversion", outcome="mood_change"),
    hypothesis("regression", formula="mood_change ~ change_loss_aversion + age"),
    hypothesis("correlation", predictors="age"),
    hypothesis("change", outcomes=["change_loss_aversion", "mood_change"]),
    hypothesis("repeated") + 'measures = { mixed = "p_gamble_mixed", gains = "p_gamble_gain_only" }\n',
]
WHOLE = BASE + "".join(HYPOTHESES)
