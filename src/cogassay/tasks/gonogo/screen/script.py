"""The go/no-go task's scenes, in order."""

from pathlib import Path

from cogassay.modelling.task import Screen
from cogassay.tasks.gonogo.conditions import CONDITIONS
from cogassay.tasks.player import Player
from cogassay.tasks.scenes import MISSED, Scene, count, duration
from cogassay.tasks.sitting import Scenes, Script, Sitting

PATIENCE = 15  # not pressing is a choice, so only a long silence suggests an empty chair


def script(sitting: Sitting) -> Script:
    settings = sitting.settings
    yield from sitting.pages("welcome", "outcomes", "learning", "controls")
    if showings := settings.practice_showings:
        sitting.begin("practice", len(CONDITIONS) * showings)
        yield from sitting.pages("before_practice")
        player = sitting.rehearsal(blocks=1, cues=len(CONDITIONS), showings=showings)
        yield from block(sitting, player, range(len(CONDITIONS)), showings)
    yield from sitting.check("about_waiting", "about_pictures", "about_luck")
    sitting.begin("game", settings.blocks * settings.cues * settings.showings)
    for done in range(settings.blocks):
        first = ((sitting.session - 1) * settings.blocks + done) * settings.cues
        yield from sitting.pages("before_block" if done else "before_game", block=done + 1)
        yield from block(sitting, sitting.player, range(first, first + settings.cues), settings.showings)
    return None


def block(sitting: Sitting, player: Player, pictures: range, showings: int) -> Scenes:
    """Pictures are dealt to cues at random, so that none means the same for everybody."""
    spare, dealt = sitting.rng.permutation(pictures).tolist(), dict[str, int]()
    for _ in range(len(pictures) * showings):
        if (cue := player.shown["cue"]) not in dealt:
            dealt[cue] = spare.pop()
        view = {"picture": dealt[cue], **player.outcomes, "practice": not player.scored}
        scene = Scene("trial", view, seconds=sitting.settings.response_seconds)
        answer = yield from sitting.trial(scene, PATIENCE)
        player.respond(MISSED if answer.interrupted else len(answer.presses), answer, picture=dealt[cue] + 1)


screen = Screen(
    Path(__file__).parent,
    script,
    settings=(
        duration("fixation_seconds", 0.75, "the wait before each trial"),
        duration("response_seconds", 1.5, "how long the picture stays, pressed or not"),
        duration("feedback_seconds", 1.0, "how long the outcome stays"),
        count("practice_showings", 3, "showings of each of four practice shapes"),
    ),
)
