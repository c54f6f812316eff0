"""How often each example picks its generating model and finds its main effect, beside what `power` predicts.

    python benchmarks/examples.py [--seeds 20] [--repeats 200] [EXAMPLE]...

Each study is made by `cogassay.example`. Its comparison and main hypothesis then run as written, but by EM.
"""

import argparse
import tempfile
from pathlib import Path
from typing import Any, NamedTuple

from scipy import stats

import cogassay
from cogassay.pipeline.data import Data
from cogassay.pipeline.examining import examine
from cogassay.pipeline.examples import activation
from cogassay.pipeline.fits import Fits
from cogassay.pipeline.steps import Steps
from cogassay.progress import silent
from cogassay.study.file import read_study


class Case(NamedTuple):
    models: dict[str, str]  # each task's generating model
    hypothesis: int
    outcome: str
    term: str
    planned: dict[str, Any]  # the same question, put to `power`


CASES = {
    "pruning": Case(
        {"pruning": "pruning_rho"},
        3,
        "specific_pruning",
        "depressed - healthy",
        {"source": "pruning", "model": "pruning_rho", "parameter": "specific_pruning", "effect": 0, "n": 61},
    ),
    "remission": Case(
        {"bandit": "lapse", "gambling": "prospect"},
        2,
        "punishment_learning_rate",
        "depressed - remitted",
        {
            "source": "bandit",
            "model": "lapse",
            "parameter": "punishment_learning_rate",
            "effect": 0.81,
            "n": 99,
        },
    ),
    "activation": Case(
        {"gonogo": "initial_value"},
        1,
        "change_appetitive_bias-aversive_bias",
        "active - control",
        {
            "source": "gonogo",
            "model": activation.generating_model(),
            "parameter": "+appetitive_bias,-aversive_bias",
            "question": "change",
            "effect": activation.CHANGE,
            "change_sd": activation.CHANGE_SD / activation.BIAS_SD,
            "n": 60,
            "share": 23 / 60,
        },
    ),
}


def one_study(name: str, seed: int) -> tuple[dict[str, str], float]:
    """Each task's best model, and the main effect's p."""
    case = CASES[name]
    with tempfile.TemporaryDirectory() as folder:
        study = read_study(cogassay.example(name, folder, seed=seed))
        quick = {"method": "em", "tolerance": 1.5, "published": (), "changes": ()}
        tasks = {task: study.tasks[task].model_copy(update=quick) for task in case.models}
        fits = Fits(Data(study.model_copy(update={"tasks": tasks})), Steps(Path(folder)), silent)
        question = study.hypotheses[case.hypothesis - 1]
        only = {
            "outcomes": (case.outcome,),
            "method": None,
            "tolerance": None,
            "populations": question.populations[:1],
        }
        findings = examine(question.model_copy(update=only), fits).findings
        return {task: fits.main(task).best for task in tasks}, findings.set_index("term").at[case.term, "p"]


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("names", nargs="*", default=list(CASES))
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--repeats", type=int, default=200)
    asked = parser.parse_args()
    cogassay.cache_compilation()
    for name in asked.names:
        case, studies = CASES[name], []
        for seed in range(1, asked.seeds + 1):
            studies.append(one_study(name, seed))
            print(name, seed, *studies[-1], flush=True)
        for task, model in case.models.items():
            print(
                f"{name}: {model} is best in {sum(best[task] == model for best, _ in studies)} of "
                f"{asked.seeds}"
            )
        power = cogassay.power(**case.planned, repeats=asked.repeats, progress=False).power.iloc[0]
        low, high = stats.binom.interval(0.95, asked.seeds, power["power"])
        print(
            f"{name}: {case.outcome} ({case.term}) has p < .05 in "
            f"{sum(p < 0.05 for _, p in studies)}. `power` gives "
            f"{power['power']:.0%} [{power['lower']:.0%}, {power['upper']:.0%}], "
            f"so expect {low:.0f} to {high:.0f}.",
            flush=True,
        )


if __name__ == "__main__":
    main()
