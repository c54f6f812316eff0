"""Who may take part, how they arrive, and how they are allocated to arms."""

import bisect
from typing import Annotated, Self

from pydantic import BeforeValidator, Field, HttpUrl, PositiveInt, model_validator

from cogassay.errors import listed, unknown
from cogassay.study.section import AsWritten, Section, Several


class Screen(Section):
    """A screening question. It takes one of `options`, or else a number."""

    options: AsWritten[str] = ()
    eligible: Several[str] = ()
    between: tuple[float, float] | None = None
    bands: Several[float] = ()  # where each further stratum starts
    reason: str | None = None
    alert: Several[str] = ()

    @model_validator(mode="after")
    def _is_one_kind(self) -> Self:
        if self.options and (self.between or self.bands):
            raise ValueError("between and bands are for numbers. With options, use eligible.")
        if len(set(self.options)) == 1 or len(set(self.options)) < len(self.options):
            raise ValueError("options needs two or more different answers.")
        if strangers := [option for option in (*self.eligible, *self.alert) if option not in self.options]:
            raise unknown("option", strangers[0], self.options)
        if any(list(ends) != sorted(ends) for ends in (self.between or (), self.bands)):
            raise ValueError("between and bands must rise, as in between = [18, 65].")
        if bool(self.eligible or self.between) != bool(self.reason):
            raise ValueError("A rule (eligible or between) and the reason for excluding people go together.")
        return self

    def admits(self, answer: str | float) -> bool:
        if self.between:
            return self.between[0] <= float(answer) <= self.between[1]
        return answer in (self.eligible or [answer])

    def level(self, answer: str | float) -> str | int:
        return str(answer) if self.options else bisect.bisect_right(self.bands, float(answer))


class Randomisation(Section):
    """Permuted blocks within strata. Their seed is generated, and kept in the database."""

    arms: Annotated[
        dict[Annotated[str, Field(min_length=1)], Annotated[int, Field(ge=1, le=20)]],
        BeforeValidator(
            lambda given: dict.fromkeys(map(str, given), 1) if isinstance(given, list) else given
        ),
        Field(min_length=2),
    ]
    blocks: AsWritten[Annotated[int, Field(ge=2, le=200)]] = ()
    strata: Several[str] = ()

    @model_validator(mode="after")
    def _blocks_hold_the_ratio(self) -> Self:
        total = sum(self.arms.values())
        if odd := [size for size in self.blocks if size % total]:
            raise ValueError(
                f"A block of {listed(odd)} cannot hold the arms' ratio. Use multiples of {total}."
            )
        return self

    @property
    def sizes(self) -> tuple[int, ...]:
        """Varied by default, so that the end of a block cannot be foreseen."""
        total = sum(self.arms.values())
        return self.blocks or (2 * total, 3 * total)


class Entry(Section):
    """One link for everyone, to which a recruitment platform adds its own ID for the person."""

    parameter: str = Field("PROLIFIC_PID", pattern=r"^\w+$")
    most: PositiveInt = 1000
    screened_out: HttpUrl | None = None
    declined: HttpUrl | None = None
