"""A run in the browser is a series of scenes. The browser shows each, and sends back one answer."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from cogassay.modelling.settings import Setting

MISSED = -1


@dataclass(frozen=True)
class Press:
    choice: int  # which of the scene's buttons, from 0
    rt: float  # milliseconds


@dataclass(frozen=True)
class Answer:
    position: int
    check: str  # the fingerprint of the scene that was shown
    presses: tuple[Press, ...]
    interrupted: bool = False
    input: Literal["keyboard", "touch", "pen", "mouse"] | None = None
    shown_ms: float | None = None  # as measured, from the stimulus to the last feedback

    @property
    def choices(self) -> list[int]:
        return [press.choice for press in self.presses]

    def choice(self, index: int = 0) -> int:
        return self.presses[index].choice if index < len(self.presses) else MISSED


@dataclass(frozen=True)
class Scene:
    kind: str  # the function of screen.js that shows it
    view: Mapping[str, Any] = field(default_factory=dict)  # all that it needs, every outcome included
    options: int = 1  # buttons
    seconds: float | None = None  # to respond in
    ends: Callable[[Sequence[int]], bool] = bool  # whether these choices end it; by default, one does
    trial: bool = False  # once seen, it is used up

    def allows(self, answer: Answer) -> bool:
        """Whether a person could have given this answer."""
        choices, longest = answer.choices, 1000 * self.seconds + 1 if self.seconds else math.inf
        if not (
            all(0 <= press.choice < self.options and 0 <= press.rt < longest for press in answer.presses)
            and 0 <= (answer.shown_ms or 0) < math.inf
            and not any(self.ends(choices[:count]) for count in range(len(choices)))
        ):
            return False
        if answer.interrupted:
            return self.trial and not self.ends(choices)
        return self.ends(choices) or (self.seconds is not None and not choices)


def duration(name: str, default: float, about: str) -> Setting:
    return Setting(name, float, default, f"Browser: {about}", within=(0.01, 600))


def count(name: str, default: int, about: str, least: int = 0) -> Setting:
    return Setting(name, int, default, f"Browser: {about}", within=(least, 5000))
