"""Simulated data for the study of pruning in depression, in which the groups plan alike."""

import numpy as np
import pandas as pd

from cogassay.pipeline.examples.making import identifiers, played, responses, standard_scores
from cogassay.tasks.catalogue import get_model

HEALTHY, DEPRESSED = 31, 30


def simulated(rng: np.random.Generator) -> dict[str, pd.DataFrame]:
    model, n = get_model("pruning", "pruning_rho"), HEALTHY + DEPRESSED
    ill, distress = np.arange(n) >= HEALTHY, rng.standard_normal(n)

    def symptom(healthy: tuple[float, float], depressed: tuple[float, float]) -> np.ndarray:
        mean, sd = np.where(ill[:, None], depressed, healthy).T
        return mean + sd * (0.7 * distress + np.sqrt(0.51) * rng.standard_normal(n))

    people = {
        "participant": identifiers(n),
        "group": np.where(ill, "depressed", "healthy"),
        "age": rng.integers(20, 50, n),
        "sex": rng.choice(["female", "male"], n),
        "education": rng.integers(12, 21, n),
        "iq": rng.normal(110, 8, n).round(),
    }
    parts = [
        pd.DataFrame(people),
        responses("bdi", "bdi2", rng, total=symptom((3, 2.5), (25, 8))),
        responses("state_anxiety", "stai_state", rng, total=symptom((32, 8), (46, 12))),
        responses("trait_anxiety", "stai_trait", rng, total=symptom((35, 9), (55, 11))),
    ]
    trials = played(model, {"1": standard_scores(model, n, rng)}, rng)
    return {"simulated_participants.csv": pd.concat(parts, axis=1), "simulated_pruning.csv": trials}
