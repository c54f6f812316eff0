"""Simulated data for the study of learning and gambling in current, remitted and familial depression."""

import numpy as np
import pandas as pd

from cogassay.pipeline.examples.making import identifiers, played, responses, standard_scores
from cogassay.tasks.catalogue import get_model

SIZES = {"control": 60, "relative": 36, "remitted": 50, "depressed": 49}
# Cohen's d against the controls.
PLANTED = {
    "punishment_learning_rate": {"remitted": -0.43, "depressed": 0.38},
    "lapse": {"remitted": -0.39},
    "inverse_temperature": {"depressed": 0.53, "relative": 0.58},
}
FACTORS = {"low_mood": 0, "apathy": -0.18, "anhedonia": -0.18, "attitudes": 0}  # r with the punishment rate
BETWEEN_FACTORS, LOADING = 0.45, 0.75


def simulated(rng: np.random.Generator) -> dict[str, pd.DataFrame]:
    group = pd.Series(np.repeat(list(SIZES), list(SIZES.values())))
    n, files, scores = len(group), {}, {}
    for task, name in [("bandit", "lapse"), ("gambling", "prospect")]:
        model = get_model(task, name)
        scores[task] = standard_scores(model, n, rng)
        for parameter in PLANTED.keys() & model.parameters.keys():
            scores[task][parameter] += group.map(PLANTED[parameter]).fillna(0)
        files[f"simulated_{task}.csv"] = played(model, {"1": scores[task]}, rng)
    people = {
        "participant": identifiers(n),
        "group": group,
        "age": rng.integers(18, 50, n),
        "sex": rng.choice(["female", "male"], n, p=[0.65, 0.35]),
        "education": rng.integers(12, 21, n),
        "digit_span": rng.normal(17, 3.5, n).round(),
        "iq": rng.normal(110 + 5 * (group == "remitted"), 8).round(),
    }
    symptoms = _symptoms(scores["bandit"]["punishment_learning_rate"].to_numpy(), group == "depressed", rng)
    return {"simulated_participants.csv": pd.concat([pd.DataFrame(people), *symptoms], axis=1), **files}


def _symptoms(punishment: np.ndarray, ill: pd.Series, rng: np.random.Generator) -> list[pd.DataFrame]:
    links, n = np.array(list(FACTORS.values())), len(ill)
    correlations = BETWEEN_FACTORS + (1 - BETWEEN_FACTORS) * np.eye(len(links))
    rest = rng.multivariate_normal(0 * links, correlations - np.outer(links, links), n, method="cholesky")
    factors = dict(zip(FACTORS, (np.outer(punishment, links) + rest).T, strict=True))

    def score(factor: str, mean: float, sd: float, when_ill: float) -> np.ndarray:
        """A negative SD makes a scale run against its factor."""
        own = LOADING * factors[factor] + np.sqrt(1 - LOADING**2) * rng.standard_normal(n)
        return np.where(ill, when_ill, mean) + sd * own

    # The package has no keys for these subscales, and HAM-D is a clinician's rating: they come as scores.
    given = {
        "hamd": np.where(ill, score("low_mood", 21, 2, 21).clip(17), score("low_mood", 3, 1.6, 3).clip(0, 7)),
        "aes_cognitive": score("apathy", 13, 2.5, 20),
        "aes_behavioural": score("apathy", 8.5, 1.7, 13),
        "aes_emotional": score("apathy", 4, 1, 5.5),
        "aes_other": score("apathy", 5.5, 1.2, 8),
        "das_approval": score("attitudes", 38, 9, 50),
        "das_perfectionism": score("attitudes", 42, 11, 62),
    }
    pleasure = {
        "anticipatory": score("anhedonia", 46, -6, 34),
        "consummatory": score("anhedonia", 37, -5, 30),
    }
    return [
        pd.DataFrame(given).round(),
        responses("bdi", "bdi2", rng, total=score("low_mood", 6, 3.5, 28)),
        responses("state_anxiety", "stai_state", rng, total=score("low_mood", 34, 7, 52)),
        responses("trait_anxiety", "stai_trait", rng, total=score("low_mood", 37, 8, 60)),
        responses("optimism", "lot_r", rng, total=score("low_mood", 15, -4, 7)),
        responses("shaps", "shaps_sum", rng, total=score("anhedonia", 8, 4, 18)),
        responses("teps", "teps", rng, **pleasure),
    ]
