"""A study's sessions: what each asks, when it is due, and what it pays."""

from typing import Annotated, Any, Literal

from pydantic import Discriminator, Field, HttpUrl, PositiveFloat, Tag

from cogassay.study.section import AsWritten, Section

ENROLMENT = "enrolment"
# One value for everyone, or a table with one for each arm.
type ByArm[Value] = Annotated[
    Annotated[Value, Tag("for all")] | Annotated[dict[str, Value], Tag("by arm")],
    Discriminator(lambda given: "by arm" if isinstance(given, dict) else "for all"),
]


def for_arm(setting: Any, arm: str | None) -> Any:
    return setting[arm] if isinstance(setting, dict) else setting


class Session(Section):
    name: str = Field(pattern=r"^[^\W\d][\w -]{0,39}$")
    questionnaires: ByArm[AsWritten[str]] = ()
    tasks: ByArm[AsWritten[str]] = ()
    task_order: Literal["fixed", "random"] = "fixed"
    first: Literal["questionnaires", "tasks"] = "questionnaires"
    anchor: ByArm[str] = ENROLMENT
    day: ByArm[Annotated[int, Field(ge=-3650, le=3650)]] = 0
    window: int = Field(7, ge=0, le=3650)
    completion: HttpUrl | None = None


class Bonus(Section):
    rates: dict[str, PositiveFloat] = Field(min_length=1)  # money for one of each task's points
    trials: int = Field(10, ge=1)  # drawn from each task
    start: float = Field(0, ge=0)
    most: PositiveFloat
