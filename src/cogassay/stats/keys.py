"""Questionnaire keys: how an instrument is scored, declared as data."""

import tomllib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import MISSING, dataclass, field, fields
from pathlib import Path

from cogassay.errors import InputError, listed, unknown

BUILT_IN = Path(__file__).with_name("keys.toml")


@dataclass(frozen=True, kw_only=True)
class Key:
    """Items are numbered from 1. `docs/questionnaires.md` describes each field."""

    name: str
    version: str
    source: str
    items: int
    range: Sequence[int]
    responses: str = ""
    reversed: Sequence[int] = ()
    fillers: Sequence[int] = ()
    either: Sequence[Sequence[int]] = ()
    highest: Mapping[str, Sequence[int]] = field(default_factory=dict)
    points: Sequence[float] = ()
    subscales: Mapping[str, Sequence[int]] = field(default_factory=dict)
    bands: Mapping[str, float] = field(default_factory=dict)
    max_missing: float = 0.2

    def __post_init__(self) -> None:
        try:
            problems = [problem for problem, found in self._checks().items() if found]
        except (TypeError, ValueError, AttributeError) as error:
            raise InputError(f"The key '{self.name}' has a field of the wrong kind: {error}.") from error
        if problems:
            raise InputError(f"In the key '{self.name}', {problems[0]}.")

    @property
    def numbers(self) -> list[int]:
        return list(range(1, self.items + 1))

    @property
    def scales(self) -> dict[str, list[int]]:
        """The items of the total and of each subscale. Alternatives count once, as the first of them."""
        merged = {item: group[0] for group in self.either for item in group}
        scored = [item for item in self.numbers if item not in self.fillers]
        scales = {"total": scored, **self.subscales}
        return {name: sorted({merged.get(item, item) for item in items}) for name, items in scales.items()}

    def top(self, item: int) -> int:
        """The highest response to an item."""
        return next((int(top) for top, items in self.highest.items() if item in items), self.range[1])

    def _checks(self) -> dict[str, bool]:
        low, high = self.range
        groups: list[Iterable[int]] = [*self.either, *self.highest.values(), *self.subscales.values()]
        strays = {item for group in (self.reversed, self.fillers, *groups) for item in group} - set(
            self.numbers
        )
        starts = [float(start) for start in self.bands.values()]
        return {
            "`range` must be the lowest and the highest response": not range(low, high),
            f"there is no item {listed(strays)}": bool(strays),
            "a list of items is empty": not all(groups) or len(set(self.fillers)) >= self.items,
            "`highest` must lie inside `range`": any(not low < int(top) <= high for top in self.highest),
            "`points` needs a number for each response": len([*map(float, self.points)])
            not in (0, high - low + 1),
            "`bands` must rise": starts != sorted(set(starts)),
            "`max_missing` must be at least 0 and below 1": not 0 <= self.max_missing < 1,
            "no subscale can be called total, band or missing": bool(
                {"total", "band", "missing"} & {*self.subscales}
            ),
        }


def find_key(key: str | Key, path: str | Path = BUILT_IN) -> Key:
    if isinstance(key, Key):
        return key
    if key not in (keys := read_keys(path)):
        raise unknown("questionnaire", key, keys)
    return keys[key]


def read_keys(path: str | Path = BUILT_IN) -> dict[str, Key]:
    """The keys in a TOML file, one table each. Without a path, the built-in ones."""
    try:
        tables = tomllib.loads(Path(path).read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        raise InputError(f"The keys in {path} cannot be read: {error}") from error
    known = {item.name: item.default is MISSING and item.default_factory is MISSING for item in fields(Key)}
    del known["name"]
    for name, table in tables.items():
        if not isinstance(table, dict):
            raise InputError(f"In {path}, '{name}' must come under a heading such as [my_scale].")
        if strangers := [entry for entry in table if entry not in known]:
            raise unknown(f"field of the key '{name}' called", strangers[0], known)
        if absent := [entry for entry, required in known.items() if required and entry not in table]:
            raise InputError(f"The key '{name}' lacks {listed(absent)}.")
    return {name: Key(name=name, **table) for name, table in tables.items()}
