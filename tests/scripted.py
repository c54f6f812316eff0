"""A scripted participant, who knows only what is on the screen and keeps a record of what they did.

The page's clock is Playwright's, and moves only when told to, so nothing depends on the computer's speed.
"""

import random
import time

import pandas as pd

from cogassay.server.playing import default_wording

LAPTOP = {"viewport": {"width": 1280, "height": 720}}
PHONE = {"viewport": {"width": 375, "height": 667}, "has_touch": True, "is_mobile": True}
BRISK = {"fixation_seconds": 0.02, "feedback_seconds": 0.1}
SHORT = {
    "bandit": {**BRISK, "trials": 12, "practice_trials": 2, "break_every": 6, "response_seconds": 0.4},
    "gambling": {**BRISK, "mixed_staircase_trials": 4, "gain_only_staircase_trials": 4, "largest_sure": 2}
    | {"practice_trials": 2, "break_every": 40, "response_seconds": 0.4},
    "gonogo": {**BRISK, "blocks": 2, "showings": 3, "practice_showings": 1, "response_seconds": 0.2},
    "pruning": {
        **BRISK,
        "trials": 8,
        "training_trials": 2,
        "map_trials": 2,
        "test_trials": 2,
        "test_errors": 0,
    }
    | {"reward_trials": 1, "break_every": 4, "move_seconds": 0.1},
}
MAZE = {1: (2, 4), 2: (3, 5), 3: (6, 4), 4: (2, 5), 5: (1, 6), 6: (3, 1)}  # from docs/tasks.md
TICK_MS = 48  # three frames
LOOK = """() => {
  const display = document.querySelector(".jspsych-content");
  const texts = (selector, root = document) => [...root.querySelectorAll(selector)].map((e) => e.textContent);
  const room = (kind) => Number(texts(`.room.${kind} .number`)[0] ?? 0);
  return {
    empty: !display?.firstChild,
    awaiting: Boolean(display?.dataset.awaiting),
    stage: texts("#stage")[0],
    title: texts("h1")[0] ?? null,
    buttons: texts("nav button"),
    tokens: texts(".token"),
    wheels: [...document.querySelectorAll(".wheel svg")].map((wheel) => texts("text", wheel)),
    cue: document.querySelector(".cue svg")?.innerHTML ?? null,
    here: room("here"),
    target: room("target"),
    slots: [...document.querySelectorAll(".slots i")].map((slot) => slot.classList.contains("planned")),
  };
}"""


def open_context(browser, device=LAPTOP):
    context = browser.new_context(**device)
    context.set_default_timeout(60_000)
    context.clock.install(time=0)
    context.clock.pause_at(3600)
    return context


def number(text):
    return int(text.replace("−", "-"))


def way(start, target):
    """The shortest series of moves."""
    paths = [(start, [])]
    for state, moves in paths:
        if state == target:
            return moves
        paths += [(to, [*moves, move]) for move, to in enumerate(MAZE[state])]
    raise AssertionError("There is no way.")


class Participant:
    def __init__(self, page, task, touch=False, seed=0):
        self.page, self.task, self.touch, self.random = page, task, touch, random.Random(seed)
        self.words = default_wording(task)
        self.record = []  # a row for each choice of the game itself
        self.knows_the_maze = True

    def look(self):
        return self.page.evaluate(LOOK)

    def until(self, wanted):
        """Let time pass, but not while the page waits for the server."""
        deadline = time.monotonic() + 120
        while not wanted(seen := self.look()):
            assert time.monotonic() < deadline, seen
            if seen["empty"]:
                self.page.wait_for_timeout(15)
            else:
                self.page.clock.run_for(TICK_MS)
        return seen

    def prompt(self):
        return self.until(lambda seen: seen["awaiting"] or seen["buttons"])

    def play(self, until=lambda seen: False):
        """To the closing page, or to the first prompt that is `until`."""
        endings = [
            self.words[name]["title"] for name in ("completed", "maze_test_not_passed") if name in self.words
        ]
        while not (until(seen := self.prompt()) or seen["title"] in endings):
            self.respond(seen)
        return seen

    def play_to_trial(self, count):
        """Until the game shows a trial after this many have been recorded."""
        return self.play(lambda seen: seen["awaiting"] and self.counts(seen) and len(self.record) >= count)

    def counts(self, seen):
        return seen["stage"] == self.words["game"]

    def respond(self, seen):
        if seen["buttons"]:
            self.read(seen)
            return
        rows = getattr(self, self.task)(seen)
        self.until(lambda now: not now["awaiting"] or now["target"])
        self.record += rows * self.counts(seen)

    def read(self, seen):
        asked = [
            part
            for part in self.words.values()
            if isinstance(part, dict) and part.get("ask") and part["ask"] == seen["title"]
        ]
        self.click(asked[0]["right"] if asked else seen["buttons"][0])

    def click(self, label):
        self.aim("nav button", self.look()["buttons"].index(label))

    def aim(self, selector, index):
        # Playwright's own click waits for frames that the stopped clock never gives.
        point = self.page.evaluate(
            """([selector, index]) => {
              const element = document.querySelectorAll(selector)[index];
              element.scrollIntoView({block: "nearest"});
              const {x, y, width, height} = element.getBoundingClientRect();
              return [x + width / 2, y + height / 2];
            }""",
            [selector, index],
        )
        (self.page.touchscreen.tap if self.touch else self.page.mouse.click)(*point)

    def press(self, key, selector, index=0):
        self.aim(selector, index) if self.touch else self.page.keyboard.press(key)

    def bandit(self, seen):
        arm = self.random.randrange(4)
        self.press(str(arm + 1), ".box", arm)
        amounts = [number(text) for text in self.until(lambda seen: seen["tokens"])["tokens"]]
        return [{"choice": arm + 1, "gain": max(0, *amounts), "loss": min(0, *amounts)}]

    def gambling(self, seen):
        (sure,), (gain, loss) = ([number(text) for text in w] for w in sorted(seen["wheels"], key=len))
        gamble = self.random.gauss(gain / 2 + loss - sure, 1) > 0
        side = int((len(seen["wheels"][1]) == 2) == gamble)
        self.press(["ArrowLeft", "ArrowRight"][side], ".wheel", side)
        return [{"gain": gain, "loss": -loss, "sure": sure, "gamble": int(gamble)}]

    def gonogo(self, seen):
        if go := self.random.random() < 0.5:
            self.press("Space", ".cue")
        (outcome,) = self.until(lambda seen: seen["tokens"])["tokens"]
        return [{"go": int(go), "outcome": number(outcome), "drawing": seen["cue"]}]

    def pruning(self, seen):
        if seen["target"]:
            moves = way(seen["here"], seen["target"])
            self.move(moves[0] if self.knows_the_maze else 1 - moves[0])
            return []
        state, rows = seen["here"], []
        for made, planned in enumerate(seen["slots"]):
            action = self.random.randrange(2)
            left = len(seen["slots"]) - made
            rows.append(
                {"state": state, "moves_left": left, "action": action + 1, "plan_ahead": int(planned)}
            )
            before, state = self.look()["here"], MAZE[state][action]
            self.move(action)
            if left > 1:  # a planned move must stay hidden
                assert self.look()["here"] == (before if planned else state)
        self.until(lambda seen: seen["here"] == state)
        return rows

    def move(self, action):
        self.press("ui"[action], ".move", action)
        self.page.clock.run_for(TICK_MS)


def assert_stored(table, record):
    """The table holds what the participant did, in order, and nothing else."""
    done = pd.DataFrame(record).drop(columns="drawing", errors="ignore")
    assert len(done)
    pd.testing.assert_frame_equal(table[done.columns].astype(float), done.astype(float))
