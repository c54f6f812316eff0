"""Simulated data for the trial of behavioural activation, in which therapy shifts the Pavlovian biases."""

import numpy as np
import pandas as pd

from cogassay.modelling.model import Model
from cogassay.pipeline.examples.making import identifiers, played, responses, standard_scores
from cogassay.tasks.catalogue import get_model

ARMS = ("control", "active")
# How many of each arm came. The paper has no count for the later session, so that one is ours.
ATTENDED = {"baseline": (50, 35), "early": (37, 23), "later": (33, 22), "followup": (31, 24)}
RANDOMISED = (78, 74)
EXCLUDED = {"ineligible": 15, "incomplete consent": 37, "incomplete personal information": 35}
BIAS, BIAS_SD = 0.5, 0.5  # larger than is typical, or 180 trials would barely measure a change in them
CHANGE, CHANGE_SD, CONTROL_CHANGE = 0.65, 0.75, -0.12  # d, then both on the log scale
PLEASURE, PLEASURE_SD = 0.53, 6
# The key, the baseline's mean and SD, and the early change's mean and SD, which both arms share.
SYMPTOMS = {
    "phq9": ("phq9", 14, 4, -1.8, 2.5),
    "ids": ("ids_sr", 33, 9, -3.7, 6),
    "gad7": ("gad7", 11, 4, 0, 2.5),
    "das": ("das_a", 145, 28, 0, 12),
    "rumination": ("rrs", 56, 10, 0, 5),
    "activation": ("bads_sf", 21, 7, 0, 5),
}


def generating_model() -> Model:
    biases = dict.fromkeys(("appetitive_bias", "aversive_bias"), (BIAS, BIAS_SD))
    return get_model("gonogo", "initial_value").with_typical(**biases)


def simulated(rng: np.random.Generator) -> dict[str, pd.DataFrame]:
    # Those who stay longest come first in each arm, and everybody with a baseline before the rest.
    place = np.concatenate([np.arange(size) for size in RANDOMISED])
    active = np.repeat([False, True], RANDOMISED)
    came = {session: place < np.where(active, *counts[::-1]) for session, counts in ATTENDED.items()}
    order = np.argsort(~came["baseline"], kind="stable")
    active, came = active[order], {session: who[order] for session, who in came.items()}

    model, n = generating_model(), len(active)
    change = rng.standard_normal(n) + CHANGE * active
    moved = (CONTROL_CHANGE + CHANGE_SD * change) / BIAS_SD
    before = standard_scores(model, n, rng)
    after = before.assign(
        appetitive_bias=before["appetitive_bias"] + moved, aversive_bias=before["aversive_bias"] - moved
    )
    before.loc[~came["baseline"]], after.loc[~came["early"]] = np.nan, np.nan
    return {
        "simulated_participants.csv": _people(active, came["followup"], rng),
        "simulated_questionnaires.csv": _questionnaires(change, came, rng),
        "simulated_gonogo.csv": played(model, {"baseline": before, "early": after}, rng),
    }


def _people(active: np.ndarray, finished: np.ndarray, rng: np.random.Generator) -> pd.DataFrame:
    n, excluded = len(active), np.repeat(list(EXCLUDED), list(EXCLUDED.values()))
    left = np.where(finished, "", rng.choice(["lost contact", "withdrew"], n, p=[0.7, 0.3]))
    randomised = {"arm": np.take(ARMS, active.astype(int)), "age": rng.integers(18, 65, n), "reason": left}
    randomised["sex"] = rng.choice(["female", "male"], n, p=[0.7, 0.3])
    people = pd.concat([pd.DataFrame(randomised), pd.DataFrame({"reason": excluded})], ignore_index=True)
    return people.set_axis(pd.Index(identifiers(len(people)), name="participant")).reset_index()


def _questionnaires(
    change: np.ndarray, came: dict[str, np.ndarray], rng: np.random.Generator
) -> pd.DataFrame:
    n, share = len(change), PLEASURE / CHANGE  # so that all of the arms' difference passes through the bias
    early = PLEASURE_SD * (share * change + np.sqrt(1 - share**2) * rng.standard_normal(n)) - 0.4
    # By the follow-up both arms have had therapy, and no longer differ.
    steps = [0 * early, early, early + rng.normal(1, 5, n), rng.normal(4, 8, n)]
    courses = {"teps": ("teps", rng.normal(68, 10, n) + np.array(steps))}
    for name, (key, mean, sd, fall, spread) in SYMPTOMS.items():
        steps = [np.zeros(n), *rng.normal(fall, spread, (3, n))]
        courses[name] = key, rng.normal(mean, sd, n) + np.cumsum(steps, axis=0)
    sessions = []
    for at, (session, who) in enumerate(came.items()):
        items = [responses(name, key, rng, total=totals[at]) for name, (key, totals) in courses.items()]
        sessions.append(
            pd.concat([pd.DataFrame({"participant": identifiers(n), "session": session}), *items], axis=1)[
                who
            ]
        )
    return pd.concat(sessions, ignore_index=True)
