"""The gambling task's scenes, in order."""

from pathlib import Path

from cogassay.modelling.task import Screen
from cogassay.tasks.gambling.design import phase_two_trials
from cogassay.tasks.player import Player
from cogassay.tasks.scenes import MISSED, Scene, count, duration
from cogassay.tasks.sitting import Scenes, Script, Sitting

SIDES = ("left", "right")


def script(sitting: Sitting) -> Script:
    settings = sitting.settings
    yield from sitting.pages("welcome", "mixed", "gain_only", "no_feedback", "controls")
    if practice := settings.practice_trials:
        sitting.begin("practice", practice)
        yield from sitting.pages("before_practice")
        half = (practice + 1) // 2
        player = sitting.rehearsal(mixed_staircase_trials=half, gain_only_staircase_trials=half)
        for _ in range(practice):
            yield from trial(sitting, player)
    yield from sitting.check("about_chances", "about_sure", "about_results")
    phase_one = settings.mixed_staircase_trials + settings.gain_only_staircase_trials
    sitting.begin("game", phase_one + phase_two_trials(settings))
    yield from sitting.pages("before_game")
    while not sitting.player.finished:
        yield from sitting.rest(settings.break_every)
        yield from trial(sitting, sitting.player)
    return None


def trial(sitting: Sitting, player: Player) -> Scenes:
    gain, loss, sure = (player.shown[name] for name in ("gain", "loss", "sure"))
    side, wins = sitting.rng.integers(2, size=2).tolist()  # the toss is never shown, and serves the bonus
    view = {"gain": gain, "loss": loss, "sure": sure, "gamble_side": side, "practice": not player.scored}
    answer = yield from sitting.trial(Scene("trial", view, len(SIDES), sitting.settings.response_seconds))
    choice = int(answer.choice() == side) if answer.presses else MISSED
    points = {MISSED: 0, 0: sure, 1: gain if wins else -loss}[choice]
    player.respond(choice, answer, points=points, gamble_side=SIDES[side])


screen = Screen(
    Path(__file__).parent,
    script,
    settings=(
        duration("fixation_seconds", 1.0, "the wait before each trial"),
        duration("response_seconds", 3.0, "the time to choose"),
        duration("feedback_seconds", 0.6, "how long the choice stays marked"),
        count("practice_trials", 6, "trials of practice"),
        count("break_every", 70, "trials between breaks; 0 for none"),
    ),
)
