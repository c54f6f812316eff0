"""Stimulus durations and response times in headless Chromium, against the intended ones, in real time.

python benchmarks/browser_timing.py [TRIALS]

It takes about five minutes, and needs the test extra and a quiet machine. A script of its own watches the
page, and notes when each display is first drawn. Keys are sent from outside, with a known time stamp.
"""

import random
import shutil
import sys
import time
from pathlib import Path

import pandas as pd
from playwright.sync_api import sync_playwright

import cogassay
from cogassay.modelling.settings import Settings
from cogassay.server.playing.tryout import tryout

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from scripted import Participant

FRAME_MS = 1000 / 60
TASKS = {
    "bandit": ({"practice_trials": 0, "break_every": 0}, "1"),
    "gambling": ({"practice_trials": 0, "break_every": 0}, "ArrowLeft"),
    "gonogo": ({"practice_showings": 0, "blocks": 1, "showings": 200}, " "),
}
# A resize observer runs after all of a frame's scripts, just before it is painted.
WATCH = """() => {
  const displays = {
    feedback: ".decided, .outcome, .message", stimulus: ".boxes, .wheels, .cue", fixation: ".fixation",
  };
  const probe = document.body.appendChild(document.createElement("div"));
  probe.style.cssText = "position: fixed; height: 1px; width: 1px";
  window.drawn = [];
  new ResizeObserver(() => {
    const display = Object.keys(displays).find((name) => document.querySelector(displays[name])) ?? "other";
    if (document.querySelector(".card") || display === drawn.at(-1)?.display) return;
    drawn.push({ display, at: performance.timeOrigin + performance.now() });
  }).observe(probe);
  const each = () => {
    probe.style.width = probe.style.width === "1px" ? "2px" : "1px";
    requestAnimationFrame(each);
  };
  each();
}"""
ONSET = "(count) => drawn.filter((change) => change.display === 'stimulus')[count]?.at"


def errors(page, task, trials):
    """Milliseconds by which each display and response time differs from what was meant."""
    given, key = TASKS[task]
    settings, chance = Settings.resolve(cogassay.get_task(task).all_settings, given), random.Random(1)
    with tryout(task, given, {}) as attempt:
        page.goto(attempt.address)
        person, keyboard = Participant(page, task), page.context.new_cdp_session(page)
        while (seen := person.look())["title"] != person.words["before_game"]["title"]:
            person.read(seen) if seen["buttons"] else time.sleep(0.05)
        page.evaluate(WATCH)
        person.read(seen)
        meant = []
        for trial in range(trials + 1):
            onset = page.wait_for_function(ONSET, arg=trial).json_value()
            meant.append(chance.uniform(300, 1200) if trial % 3 else None)  # every third runs out
            if meant[-1]:
                moment = (onset + meant[-1]) / 1000
                time.sleep(max(moment - time.time(), 0))
                for kind in ("keyDown", "keyUp"):
                    keyboard.send("Input.dispatchKeyEvent", {"type": kind, "key": key, "timestamp": moment})
        drawn, table = pd.DataFrame(page.evaluate("drawn")), attempt.table()[:trials]
    meant = pd.Series(meant[:trials], dtype=float)
    assert (table["rt"].isna() == meant.isna()).all() and not table["interrupted"].any()
    lasted = drawn["at"].diff().shift(-1).groupby(drawn["display"])
    ms = {display: spans[:trials].reset_index(drop=True) for display, spans in lasted}
    whole = meant.isna() | (task == "gonogo")
    return {
        "fixation": ms["fixation"] - 1000 * settings.fixation_seconds,
        "stimulus": ms["stimulus"][whole] - 1000 * settings.response_seconds,
        "feedback": ms["feedback"] - 1000 * settings.feedback_seconds,
        "response time": (table["rt"] - meant).dropna(),
        "press to feedback": (ms["stimulus"] - meant)[~whole],
    }


if __name__ == "__main__":
    trials = int(sys.argv[1]) if sys.argv[1:] else 30
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page()
        found = pd.concat(pd.concat(errors(page, task, trials)) for task in TASKS).groupby(level=0)
        print(f"Chromium {browser.version}. Errors in ms; a frame is {FRAME_MS:.1f}.")
    summary = found.agg(
        n="count",
        median="median",
        largest=lambda error: error.abs().max(),
        within_a_frame=lambda error: (error.abs() <= FRAME_MS).mean(),
        within_two=lambda error: (error.abs() <= 2 * FRAME_MS).mean(),
    )
    print(summary.round(2).to_string())
