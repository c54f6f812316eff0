"""Learning the maze: reach a target, first with the map, and then from memory until the test is passed."""

from collections.abc import Generator, Sequence
from functools import reduce

from cogassay.tasks.pruning.maze import NEXT_STATE
from cogassay.tasks.scenes import Answer, Scene
from cogassay.tasks.sitting import Sitting

MOST_STEPS = 4  # enough to get from any state to any other
MAZE = NEXT_STATE.tolist()


def learn_the_maze(sitting: Sitting) -> Generator[Scene, Answer, bool]:
    """Whether the person passed."""
    settings = sitting.settings
    needed = max(settings.test_trials - settings.test_errors, 0)
    yield from sitting.pages("welcome", "moves", "targets", maze=MAZE)
    with_map = settings.map_trials
    for attempt in range(1, settings.test_attempts + 1):
        yield from routes(sitting, "with_map", with_map)
        yield from sitting.pages("before_test", needed=needed, maze=MAZE)
        right = yield from routes(sitting, "from_memory", settings.test_trials)
        sitting.marks["maze_tests"] += 1
        if right >= needed:
            return True
        if attempt < settings.test_attempts:
            yield from sitting.pages("test_again", right=right, needed=needed, maze=MAZE)
            with_map = min(with_map, settings.test_trials)
    return False


def routes(sitting: Sitting, stage: str, trials: int) -> Generator[Scene, Answer, int]:
    """How many targets were reached. An interrupted trial is replaced by a new one."""
    sitting.begin(stage, trials)
    reached = 0
    while sitting.done < trials:
        start, target = sitting.rng.choice(len(MAZE), 2, replace=False).tolist()
        answer = yield from sitting.trial(route(start, target, with_map=stage == "with_map"))
        sitting.done -= answer.interrupted
        reached += end_of(start, answer.choices) == target
    return reached


def route(start: int, target: int, with_map: bool) -> Scene:
    def ends(choices: Sequence[int]) -> bool:
        return len(choices) == MOST_STEPS or end_of(start, choices) == target

    view = {"maze": MAZE, "start": start, "target": target, "moves": MOST_STEPS, "map": with_map}
    return Scene("route", view, options=2, ends=ends)


def end_of(start: int, choices: Sequence[int]) -> int:
    return reduce(lambda state, choice: MAZE[state][choice], choices, start)
