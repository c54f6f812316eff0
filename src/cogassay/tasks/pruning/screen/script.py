"""The pruning task's scenes, in order. A scene is a whole trial, so no move waits for the network."""

from collections.abc import Generator
from pathlib import Path

from cogassay.modelling.task import Screen
from cogassay.tasks.pruning.maze import OUTCOME, points
from cogassay.tasks.pruning.screen.training import MAZE, learn_the_maze
from cogassay.tasks.scenes import Answer, Scene, count, duration
from cogassay.tasks.sitting import Scenes, Script, Sitting

PRACTICE_MOVES = 3


def script(sitting: Sitting) -> Script:
    settings, player = sitting.settings, sitting.player
    if not (yield from learn_the_maze(sitting)):
        return "maze_test_not_passed"
    yield from learn_the_rewards(sitting)
    yield from sitting.check("about_aim", "about_signs", "about_planning")
    sitting.begin("game", settings.trials)
    yield from sitting.pages("before_game")
    while not player.finished:
        yield from sitting.rest(settings.break_every)
        start, moves = player.shown["state"] - 1, player.shown["moves_left"]
        answer = yield from trial(sitting, start, moves, player.step.staging["planned"])
        for move in range(moves):
            player.respond(answer.choice(move), answer, move)
    return None


def learn_the_rewards(sitting: Sitting) -> Scenes:
    """Short trials that start from each state in turn, and then two that are planned ahead."""
    trials, starts = sitting.settings.reward_trials, sitting.rng.permutation(len(MAZE)).tolist()
    plans = (2, PRACTICE_MOVES) if trials else ()
    sitting.begin("practice", trials + len(plans))
    yield from sitting.pages("points", "signs", "totals", **rewards(sitting))
    for done in range(trials):
        yield from trial(sitting, starts[done % len(starts)], PRACTICE_MOVES, 0, practice=True)
    yield from sitting.pages("planning")
    for start, planned in zip(starts, plans, strict=False):
        yield from trial(sitting, start, PRACTICE_MOVES, planned, practice=True)


def trial(
    sitting: Sitting, start: int, moves: int, planned: int, practice: bool = False
) -> Generator[Scene, Answer, Answer]:
    view = {
        "maze": MAZE,
        **rewards(sitting),
        "start": start,
        "moves": moves,
        "planned": planned,
        "practice": practice,
    }
    return sitting.trial(Scene("trial", view, options=2, ends=lambda choices: len(choices) == moves))


def rewards(sitting: Sitting) -> dict[str, list]:
    """Each move's outcome, and each outcome's points."""
    return {"outcomes": OUTCOME.tolist(), "points": points(sitting.settings.large_loss).tolist()}


screen = Screen(
    Path(__file__).parent,
    script,
    settings=(
        duration("fixation_seconds", 0.5, "the wait before each trial"),
        duration("move_seconds", 0.8, "how long each planned move is shown"),
        duration("feedback_seconds", 1.5, "how long a trial's result stays"),
        count("map_trials", 40, "targets to reach with the map"),
        count("test_trials", 10, "targets in the test without it"),
        count("test_errors", 1, "how many of those may be missed"),
        count("test_attempts", 6, "failed tests after which the task ends", least=1),
        count("reward_trials", 12, "practice trials for learning the rewards"),
        count("break_every", 16, "trials between breaks; 0 for none"),
    ),
)
