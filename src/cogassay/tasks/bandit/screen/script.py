"""The bandit's scenes, in order."""

from pathlib import Path

from cogassay.modelling.task import Screen
from cogassay.tasks.bandit.design import ARMS
from cogassay.tasks.player import Player
from cogassay.tasks.scenes import Scene, count, duration
from cogassay.tasks.sitting import Scenes, Script, Sitting


def script(sitting: Sitting) -> Script:
    settings = sitting.settings
    yield from sitting.pages("welcome", "outcomes", "drift", "controls")
    if settings.practice_trials:
        sitting.begin("practice", settings.practice_trials)
        yield from sitting.pages("before_practice")
        yield from trials(sitting, sitting.rehearsal(trials=settings.practice_trials))
    yield from sitting.check("about_aim", "about_drift", "about_both")
    sitting.begin("game", settings.trials)
    yield from sitting.pages("before_game")
    yield from trials(sitting, sitting.player)
    return None


def trials(sitting: Sitting, player: Player) -> Scenes:
    while not player.finished:
        yield from sitting.rest(sitting.settings.break_every)
        view = {**player.outcomes, "practice": not player.scored}
        answer = yield from sitting.trial(Scene("trial", view, len(ARMS), sitting.settings.response_seconds))
        player.respond(answer.choice(), answer)


screen = Screen(
    Path(__file__).parent,
    script,
    settings=(
        duration("fixation_seconds", 0.5, "the wait before each trial"),
        duration("response_seconds", 3.5, "the time to choose"),
        duration("feedback_seconds", 1.2, "how long the outcome stays"),
        count("practice_trials", 8, "trials of practice"),
        count("break_every", 50, "trials between breaks; 0 for none"),
    ),
)
