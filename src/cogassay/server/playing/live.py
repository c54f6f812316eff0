"""A run in progress: its script, wound forward to the scene that is due."""

import hashlib
import json
from typing import Any

from cogassay.modelling.settings import Settings
from cogassay.modelling.task import Task
from cogassay.storage.runs import COMPLETED
from cogassay.tasks.scenes import Answer, Scene
from cogassay.tasks.sitting import Sitting


class Live:
    def __init__(self, task: Task, settings: Settings, seed: int, session: int) -> None:
        assert task.screen
        self.sitting, self._seed = Sitting(task, settings, seed, session), seed
        self._script = task.screen.script(self.sitting)
        self.position = 0
        self.ending: str | None = None
        self._deal(next(self._script))

    def _deal(self, scene: Scene) -> None:
        self.scene = scene
        # An answer repeats this, which ties it to one scene of one run, as it was then dealt.
        dealt = json.dumps([self._seed, self.position, scene.kind, scene.view], sort_keys=True)
        self.check = hashlib.sha256(dealt.encode()).hexdigest()[:16]

    def awaits(self, answer: Answer) -> bool:
        return not self.ending and (answer.position, answer.check) == (self.position, self.check)

    def advance(self, answer: Answer) -> tuple[list[dict[str, Any]], dict[str, int]]:
        """Go on to the next scene. Returns what the answer adds to the task's table, and to the counts."""
        self.position += 1
        try:
            self._deal(self._script.send(answer))
        except StopIteration as stop:
            self.ending = stop.value or COMPLETED
        rows, marks = self.sitting.player.rows.copy(), dict(self.sitting.marks)
        self.sitting.player.rows.clear()
        self.sitting.marks.clear()
        return rows, marks

    def due(self) -> dict[str, Any]:
        """What the browser is told."""
        if self.ending:
            return {"scene": None, "ending": self.ending}
        scene, sitting = self.scene, self.sitting
        return {
            "scene": {
                "position": self.position,
                "check": self.check,
                **{name: getattr(scene, name) for name in ("kind", "view", "options", "seconds", "trial")},
                "stage": sitting.stage,
                "progress": sitting.done / sitting.length if sitting.length else None,
            }
        }
