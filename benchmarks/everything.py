"""Time every command and its Python call, for every task and method, cold and warm, with peak memory.

    python benchmarks/everything.py TIMES.csv [--only REGEX] [--real ../shared] [--limit 120]

A case is named as in "fit-mcmc bandit 200", and --only picks cases by name. Each adds a row to TIMES.csv,
and one that is there already is skipped. Cold is the whole command with nothing compiled, warm the same
again, and Python the call alone, once compiled. A run is stopped at --limit seconds, and one of over 20 s is
not repeated. At the end it prints the tables of docs/performance.md. It needs Linux.
"""

import argparse
import multiprocessing
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

import cogassay

ROOT = Path(__file__).parents[1]
sys.path.insert(0, str(ROOT / "tests"))
MODELS = {"bandit": "lapse", "gambling": "prospect", "gonogo": "two_pavlovian", "pruning": "pruning_rho"}
SIZES, METHODS, REPEATED_BELOW = (10, 200, 2000), ("em", "laplace", "mcmc"), 20
STUDY = """
tables.people.files = "people.csv"
participants.group = "group"
tasks.{task} = {{ files = "trials.csv", models = "{model}" }}
hypotheses = [{{ question = "Do the groups differ?", test = "groups" }}]
"""


class Case(NamedTuple):
    command: str  # run in a folder that holds a simulated study and its fit
    call: str  # the same in Python, given `trials` and the `saved` fit
    real: str = ""  # the public data set that `trials` is, if any


def simulated_cases(task: str, n: int) -> dict[str, Case]:
    model = MODELS[task]
    p = next(iter(cogassay.get_model(task, model).parameters))
    data, people = f"{task} trials.csv --model {model} --out out", "--participants people.csv"
    given, known = f"trials, {model!r}", "participants='people.csv'"
    cases = {
        "simulate": (
            f"simulate {task} --model {model} --n {n} --out out/a.csv",
            f"simulate({task!r}, {model!r}, {n})",
        ),
        "check": (
            f"check {task} trials.csv --out out",
            f"quality(t := read({task!r}, 'trials.csv')), summaries(t)",
        ),
        "score": (
            f"score {task} trials.csv --model {model} --parameters true.csv",
            f"score({given}, 'true.csv')",
        ),
        **{f"fit-{way}": (f"fit {data} --method {way}", f"fit({given}, method={way!r})") for way in METHODS},
        "fit-groups": (f"fit {data} {people} --formula ~group", f"fit({given}, {known}, formula='~group')"),
        "two-step": (f"two-step {data} {people} --variable group", f"two_step({given}, 'group', {known})"),
        "regress": (f"regress {data} {people} --formula mood~{p}", f"regress({given}, 'mood~{p}', {known})"),
        "mediate": (
            f"mediate {data} {people} --treatment group --mediator {p} --outcome mood",
            f"mediate({given}, 'group', {p!r}, 'mood', {known})",
        ),
        "reliability": (f"reliability {data}", f"reliability({given})"),
        "predict": ("predict saved --out out", "predict(saved)"),
        "sweep": (f"sweep saved --parameter {p} --out out", f"sweep(saved, parameters={p!r})"),
        "recover": ("recover saved --repeats 2 --out out", "recover(saved, repeats=2)"),
        "power": (
            f"power saved --parameter {p} --n {n} --repeats 2 --out out",
            f"power(saved, parameter={p!r}, n={n}, repeats=2)",
        ),
        "init": (
            "init trials.csv people.csv --out out/a.toml",
            "init(['trials.csv', 'people.csv'], 'out/a.toml')",
        ),
        "run": ("run study.toml --out out", "run('study.toml', 'out')"),
    }
    return {f"{name} {task} {n}": Case(*case) for name, case in cases.items()}


def real_cases(shared: Path) -> dict[str, Case]:
    from real_data import DATA_SETS

    cases = {}
    for name, data in DATA_SETS.items():
        model = "pvl_decay" if name == "ahn" else MODELS[data.task]
        for way in METHODS:
            words = ["fit", data.task, *data.paths(shared), *data.options, "--model", model, "--method", way]
            cases[f"fit-{way} {name}"] = Case(
                " ".join([*words, "--out out"]), f"fit(trials, {model!r}, method={way!r})", name
            )
    return cases


def prepare(folder: Path, task: str, n: int) -> None:
    study = cogassay.simulate(task, MODELS[task], n)
    study.table.to_csv(folder / "trials.csv", index=False)
    study.parameters.to_csv(folder / "true.csv", index=False)
    people = {"group": np.resize(["a", "b"], n), "mood": np.random.default_rng(0).normal(size=n)}
    pd.DataFrame({"participant": study.trials.participants, **people}).to_csv(
        folder / "people.csv", index=False
    )
    (folder / "study.toml").write_text(STUDY.format(task=task, model=MODELS[task]))
    cogassay.fit(study.trials, MODELS[task], tolerance=2, progress=False).save(folder / "saved")


def python_call(folder: Path, case: Case, shared: Path, repeated: bool) -> float:
    from real_data import read_data_set

    os.chdir(folder)
    names: dict[str, Any] = {name: getattr(cogassay, name) for name in cogassay.__all__}
    if case.real:
        names["trials"] = read_data_set(case.real, shared)
    elif Path("saved").exists():
        names["trials"] = (saved := cogassay.load("saved")).trials
        names["saved"] = saved
    for _ in range(1 + repeated):
        shutil.rmtree("out", ignore_errors=True)
        start = time.perf_counter()
        eval(case.call, names)
    return time.perf_counter() - start


def command(folder: Path, words: str, cache: Path, limit: float) -> tuple[float, float]:
    """Seconds, which are infinite if it was stopped, and the peak gigabytes of its largest process."""
    shutil.rmtree(folder / "out", ignore_errors=True)
    start, variables = time.perf_counter(), os.environ | {"JAX_COMPILATION_CACHE_DIR": str(cache)}
    with tempfile.TemporaryFile("w+") as said:
        arguments = [sys.executable, "-m", "cogassay", *words.split()]
        process = subprocess.Popen(
            arguments, cwd=folder, env=variables, stdout=said, stderr=said, process_group=0
        )
        (timer := threading.Timer(limit, os.killpg, [process.pid, signal.SIGKILL])).start()
        _, process.returncode, usage = os.wait4(process.pid, 0)
        timer.cancel()
        if process.returncode not in (0, signal.SIGKILL):
            said.seek(0)
            sys.exit(f"cogassay {words} failed:\n{said.read()[-2000:]}")
    return np.inf if process.returncode else time.perf_counter() - start, usage.ru_maxrss / 1e6


def listed(shared: Path | None) -> dict[str, Case]:
    cases = {"help": Case("--help", ""), "models": Case("models", "")}
    for n in SIZES:
        for task in MODELS:
            cases |= simulated_cases(task, n)
    cases |= real_cases(shared) if shared else {}
    return cases | {
        f"example {name}": Case(f"example {name} out", "") for name in ("pruning", "remission", "activation")
    }


def span(values: pd.Series) -> str:
    ends = [f"{value:.1f}" if value < 9.95 else f"{value:.0f}" for value in (values.min(), values.max())]
    return "–".join(dict.fromkeys(ends)) if values.notna().any() else ""


def print_tables(times: pd.DataFrame) -> None:
    """A row for each command, with the range over tasks at each size; then a row for each real data set."""
    times[["command", "data", "n"]] = times["case"].str.split(expand=True).reindex(columns=range(3))
    times["whole"] = times["warm"].fillna(times["cold"])
    simulated, real = times.dropna(subset="n"), times[times["n"].isna() & times["case"].str.startswith("fit")]
    for part, rows, columns in (simulated, "command", "n"), (real, "data", "command"):
        for name, row in part.groupby(rows, sort=False):
            cells = [span(cell[kind]) for _, cell in row.groupby(columns) for kind in ("whole", "python")]
            print("|", " | ".join([name, *cells, f"{row['gigabytes'].max():.1f}"]), "|")
    print(f"A cold start adds a median of {(times['cold'] - times['warm']).median():.1f} s.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("times", type=Path)
    parser.add_argument("--only", default="")
    parser.add_argument("--real", type=lambda path: Path(path).resolve())
    parser.add_argument("--limit", type=float, default=120)
    asked = parser.parse_args()
    done = set(pd.read_csv(asked.times)["case"]) if asked.times.exists() else set()
    # Python calls run in another process, as a command's peak memory starts from its parent's.
    spawning = multiprocessing.get_context("spawn")
    with (
        tempfile.TemporaryDirectory() as scratch,
        ProcessPoolExecutor(1, spawning, cogassay.cache_compilation) as python,
    ):
        for name, case in python.submit(listed, asked.real).result().items():
            if name in done or not re.search(asked.only, name):
                continue
            _, *study = name.split()
            if not (folder := Path(scratch, "_".join(["study", *study]))).exists():
                folder.mkdir()
                if len(study) == 2:
                    python.submit(prepare, folder, study[0], int(study[1])).result()
            cache = Path(tempfile.mkdtemp(dir=scratch))
            cold, peak = command(folder, case.command, cache, asked.limit)
            row = {"case": name, "cold": cold, "warm": np.nan, "python": np.nan, "gigabytes": peak}
            if cold < REPEATED_BELOW:
                row["warm"], _ = command(folder, case.command, cache, asked.limit)
                if case.call:
                    row["python"] = python.submit(
                        python_call, folder, case, asked.real, row["warm"] < 5
                    ).result()
            table = pd.DataFrame([row]).round(2)
            table.to_csv(asked.times, mode="a", header=not asked.times.exists(), index=False)
            print(*table.iloc[0], flush=True)
    print_tables(pd.read_csv(asked.times))


if __name__ == "__main__":
    main()
