"""Time and memory of many simulated studies: 100 people x 200 bandit trials each, fitted and tested.

Each number of studies is one `cogassay power` command, from its start to its saved figure. Memory is the
peak of the command and its workers together.

    python benchmarks/many_studies.py 100 300 1000
"""

import argparse
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import pandas as pd
import psutil

STUDY = "power bandit --model lapse --parameter punishment_learning_rate --effect 0.5 --n 100 --trials 200"


def measure(studies: int, options: list[str]) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as out:
        command = [sys.executable, "-m", "cogassay", *STUDY.split(), "--repeats", str(studies), "--out", out]
        began, peak, seconds = time.monotonic(), 0, {}
        process = psutil.Popen([*command, *options], stdout=subprocess.DEVNULL)
        while process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(member.memory_info().rss for member in family))
                seconds |= {member.pid: sum(member.cpu_times()[:2]) for member in family}
            time.sleep(0.2)
        wall = time.monotonic() - began
        if process.returncode:
            sys.exit(process.returncode)
        result = pd.read_csv(Path(out, "power.csv")).iloc[0]
    return {
        "studies": studies,
        "wall_s": wall,
        "core_s_a_study": sum(seconds.values()) / studies,
        "peak_mb": peak / 2**20,
        **result[["failed", "not_converged", "power", "lower", "upper", "naive_power"]],
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("studies", nargs="*", type=int, default=[100, 300, 1000])
    parser.add_argument("--workers")
    asked = parser.parse_args()
    options = ["--workers", asked.workers] if asked.workers else []
    rows = [measure(studies, options) for studies in asked.studies]
    print(pd.DataFrame(rows).round(3).to_string(index=False))


if __name__ == "__main__":
    main()
