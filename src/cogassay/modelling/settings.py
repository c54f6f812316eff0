"""A task's settings: declared with defaults, given as text or values, and frozen once checked."""

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from cogassay.errors import InputError, listed, unknown

TRUTH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


@dataclass(frozen=True)
class Setting:
    """One setting. A default of None means that it is worked out from the data, or asked for."""

    name: str
    kind: type
    default: Any
    about: str = ""
    choices: tuple[Any, ...] = ()
    within: tuple[float, float] = (-math.inf, math.inf)

    def parse(self, given: Any) -> Any:
        try:
            text = str(given).strip()
            value = TRUTH[text.lower()] if self.kind is bool else self.kind(text)
        except KeyError, ValueError:
            wanted = {bool: "true or false", int: "a whole number"}.get(self.kind, "a number")
            raise InputError(f"The setting {self.name} must be {wanted}, not '{given}'.") from None
        if self.choices and value not in self.choices:
            raise InputError(f"The setting {self.name} must be one of {listed(self.choices)}, not '{given}'.")
        low, high = self.within
        if self.kind in (int, float) and not (low <= value <= high and math.isfinite(value)):
            raise InputError(f"The setting {self.name} must lie between {low:g} and {high:g}, not {given}.")
        return value


SCORE_TRAINING = Setting("score_training", bool, False, "Score the training rows too")
UNIT = Setting("unit", float, None, "Amounts are divided by this", within=(1e-9, 1e12))


class Settings(Mapping[str, Any]):
    """Checked settings, read as `settings.unit` or `settings["unit"]`."""

    def __init__(self, values: Mapping[str, Any]) -> None:
        self._values = dict(values)

    @classmethod
    def resolve(cls, declared: Iterable[Setting], given: Mapping[str, Any] | None = None) -> Settings:
        by_name = {setting.name: setting for setting in declared}
        values = {name: setting.default for name, setting in by_name.items()}
        for name, value in (given or {}).items():
            if name not in by_name:
                raise unknown("setting", name, by_name)
            if value is not None:
                values[name] = by_name[name].parse(value)
        return cls(values)

    def __getitem__(self, name: str) -> Any:
        return self._values[name]

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name not in self._values:
            raise AttributeError(name)
        return self._values[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)

    def __hash__(self) -> int:
        return hash(frozenset(self._values.items()))

    def __repr__(self) -> str:
        return f"Settings({self._values})"
