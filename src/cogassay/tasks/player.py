"""One person's way through the design that simulated participants play too."""

from collections.abc import Generator
from typing import Any

import numpy as np

from cogassay.modelling.task import Column, Step
from cogassay.tasks.scenes import MISSED, Answer


class Player:
    def __init__(self, response: Column, design: Generator[Step, np.ndarray], scored: bool) -> None:
        self._response, self._design, self.scored = response, design, scored
        self.step, self.finished = next(design), False
        self.rows: list[dict[str, Any]] = []  # of the task's table, since they were last taken

    @property
    def shown(self) -> dict[str, Any]:
        return {name: np.asarray(value).item() for name, value in self.step.shown.items()}

    @property
    def outcomes(self) -> dict[str, list[Any]]:
        """What each option would give."""
        return {name: np.asarray(values)[0].tolist() for name, values in self.step.outcomes.items()}

    def respond(self, choice: int, answer: Answer, press: int = 0, **notes: Any) -> None:
        """Take the option at this position, or MISSED, and go to the next step. Notes become columns."""
        made, pressed = choice != MISSED, press < len(answer.presses)
        outcomes = {name: options[choice] if made else None for name, options in self.outcomes.items()}
        self.rows.append(
            {
                **self.shown,
                self._response.name: self._response.values[choice] if made else None,
                **outcomes,
                "rt": answer.presses[press].rt if pressed else None,
                "points": sum(value for value in outcomes.values() if isinstance(value, int | float)),
                "interrupted": int(answer.interrupted),
                "input": answer.input if pressed else None,
                "shown_ms": answer.shown_ms,
                **notes,
            }
        )
        try:
            self.step = self._design.send(np.array([choice]))
        except StopIteration:
            self.finished = True
