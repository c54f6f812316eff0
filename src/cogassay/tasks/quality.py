"""Each participant's quality flags and model-free summaries, for any task. Nobody is dropped."""

import numpy as np
import pandas as pd

from cogassay.modelling.task import Task
from cogassay.modelling.trials import Trials
from cogassay.tasks.rows import run_lengths, starts
from cogassay.tasks.sessions import Sessions

ON_A_CURVE = r"_\d+$"  # how the name of a summary ends if it is one point of a curve
FEWEST_SCORED = 20
NEARLY_ALL = 0.98
LONG_GAP = 20
LONG_RUN = 30
LONG_RUN_WITHOUT_OFFERS = 80  # when every trial looks the same, keeping to a good option is sensible
FAST_SECONDS = 0.2
FAST_SHARE = 0.25
USUAL_SECONDS = (0.1, 20)  # where a study's median response time lies, if it is in seconds


def quality(trials: Trials) -> pd.DataFrame:
    """A row for each participant and session: `trials` (rows), how many were `missed`, and `flags`."""
    table, task = trials.table, trials.task
    sessions = Sessions(table)
    missed = table["missed"].to_numpy(bool)
    rows, gaps = sessions.total(np.ones(len(table))), sessions.total(missed)
    scored = sessions.total(table["scored"].to_numpy(bool))
    flags = {
        "too few trials": (scored < FEWEST_SCORED) | (2 * rows < median(rows)),
        "most trials missed": 2 * gaps > rows,
        "long run of missed trials": sessions.largest(missed * run_lengths(missed, sessions.first))
        >= LONG_GAP,
        **repetition_flags(trials, sessions),
        "very fast responses": fast_share(trials, sessions) > FAST_SHARE,
    }
    if task.flag:
        own = task.flag(table, trials.settings).reindex(sessions.index, fill_value=False)
        flags |= {name: own[name].to_numpy(bool, na_value=False) for name in own}
    names = np.array(list(flags))
    raised = ["; ".join(names[row]) for row in np.column_stack(list(flags.values()))]
    counts = {"trials": rows.astype(int), "missed": gaps.astype(int)}
    frame = sessions.index.to_frame(index=False).assign(**counts, flags=raised)
    frame.attrs["flags"] = list(flags)  # all that the task has
    return frame


def summaries(trials: Trials) -> pd.DataFrame:
    """A row for each participant and session. `attrs["notes"]` says why any score is empty."""
    task, sessions = trials.task, Sessions(trials.table)
    scores = task.summarise(trials.table, trials.settings) if task.summarise else sessions.frame({})
    frame = pd.concat(
        [sessions.index.to_frame(index=False), scores.reindex(sessions.index).reset_index(drop=True)], axis=1
    )
    frame.attrs["notes"] = list(scores.attrs.get("notes", []))
    return frame


def repetition_flags(trials: Trials, sessions: Sessions) -> dict[str, np.ndarray]:
    options = trials.task.response.values
    answered = ~trials.table["missed"].to_numpy(bool)
    response = pd.Index(options).get_indexer(trials.table[trials.task.response.name]).clip(0)
    counts = sessions.totals_by(answered, response, len(options))
    choices = counts.sum(1)
    only_one = (counts.max(1) >= NEARLY_ALL * choices) & (choices > 1)

    run = answered * run_lengths(np.where(answered, response, -1), sessions.first)
    longest = np.column_stack(
        [sessions.largest(run * (response == option)) for option in range(len(options))]
    )
    # Someone who refuses most offers has long runs anyway, so a run must also be unlike their other choices.
    share_elsewhere = (counts - longest + 1) / (choices[:, None] - longest + 2)
    unlike = choices[:, None] * share_elsewhere**longest < 0.001
    long = longest >= (LONG_RUN if trials_differ(trials.task) else LONG_RUN_WITHOUT_OFFERS)
    return {"one response only": only_one, "long run of one response": (long & unlike).any(1) & ~only_one}


def trials_differ(task: Task) -> bool:
    return task.learned_apart is not None or any(column.role == "offer" for column in task.columns)


def fast_share(trials: Trials, sessions: Sessions) -> np.ndarray:
    """The share of responses too quick to be decisions; 0 unless `rt` is plainly seconds or milliseconds."""
    table = trials.table
    if "rt" in table:
        rt = pd.to_numeric(table["rt"], errors="coerce").to_numpy(float, na_value=np.nan)
        timed = (rt > 0) & ~table["missed"].to_numpy(bool)
        if trials.task.countdown:  # the later rows of a trial may be planned already, and typed at speed
            timed &= starts(table, ["run", "block", "trial"])
        for second in (1, 1000):
            if USUAL_SECONDS[0] <= median(rt[timed]) / second <= USUAL_SECONDS[1]:
                return sessions.mean(rt < FAST_SECONDS * second, timed)
    return np.zeros(len(sessions.index))


def median(values: np.ndarray) -> float:
    return float(np.median(values)) if len(values) else 0.0
