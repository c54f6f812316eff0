"""What a screen's script works with: the design, and the scenes that every task needs."""

from collections import Counter
from collections.abc import Generator
from dataclasses import replace
from typing import Any

import numpy as np

from cogassay.modelling.settings import Settings
from cogassay.modelling.task import Task
from cogassay.tasks.player import Player
from cogassay.tasks.scenes import Answer, Scene

# A script returns nothing, or the name of a page that says why it stopped early.
Script = Generator[Scene, Answer, str | None]
Scenes = Generator[Scene, Answer]
ANSWERS = ("right", "wrong_1", "wrong_2")  # to a question, in the wording file


class Sitting:
    def __init__(self, task: Task, settings: Settings, seed: int, session: int) -> None:
        self._task, self.settings, self.session = task, settings, session
        # The design has numbers of its own, so that practice and pauses cannot change its trials.
        self.rng = np.random.default_rng([seed, 1])
        self.player = self._player(settings, np.random.default_rng(seed), session, scored=True)
        self.marks = Counter[str]()  # counts for the researcher, since they were last taken
        self._unanswered = 0
        self.begin("instructions")

    def rehearsal(self, **changed: Any) -> Player:
        """The design afresh, with these settings changed. Its rows are not kept."""
        return self._player(Settings({**self.settings, **changed}), self.rng, 0, scored=False)

    def _player(self, settings: Settings, rng: np.random.Generator, session: int, scored: bool) -> Player:
        assert self._task.design
        return Player(self._task.response, self._task.design(settings, 1, rng, session), scored)

    def begin(self, stage: str, trials: int = 0) -> None:
        """Start a stage of the progress bar."""
        self.stage, self.length, self.done = stage, trials, 0

    def pages(self, *names: str, **values: Any) -> Scenes:
        """Pages of the wording file, to leaf through. Values fill their {gaps}."""
        yield Scene("pages", {"pages": names, **values})

    def check(self, *questions: str) -> Scenes:
        """Each question comes back, after an explanation, until it is answered rightly."""
        self.begin("questions", len(questions))
        for question in questions:
            while True:
                order = [ANSWERS[index] for index in self.rng.permutation(len(ANSWERS))]
                view = {"question": question, "order": order, "right": order.index("right")}
                wrong = (yield Scene("question", view, len(order))).choice() != view["right"]
                self.marks["check_errors"] += wrong
                if not wrong:
                    break
            self.done += 1

    def trial(self, scene: Scene, patience: int = 3) -> Generator[Scene, Answer, Answer]:
        """After `patience` trials in a row without a press, it waits for the person to come back."""
        if self._unanswered >= patience:
            self._unanswered = 0
            yield from self.pages("absent")
        answer = yield replace(scene, trial=True)
        self.marks["interruptions"] += answer.interrupted
        self._unanswered = 0 if answer.presses or answer.interrupted else self._unanswered + 1
        self.done += 1
        return answer

    def rest(self, every: int) -> Scenes:
        """A break, if one is due."""
        if every and self.done and self.done % every == 0:
            yield from self.pages("rest", done=self.done, total=self.length)
