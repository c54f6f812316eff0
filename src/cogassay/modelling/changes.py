"""How a change between sessions is written.

It is asked for as `one`, or as `+one,-other` to couple two, and results name it `change_one-other`.
"""

import re
from collections.abc import Iterable, Mapping, Sequence

from cogassay.errors import InputError

EACH, NONE, OR, AND, CHANGE = "each", "none", " or ", " & ", "change_"


def signs_of(change: str) -> dict[str, int]:
    """The parameters that a change moves, each with its direction."""
    signs = {}
    for part in change.split(","):
        if (name := part.strip(" +-")) in signs:
            raise InputError(f"The change '{change}' names {name} twice.")
        signs[name] = -1 if part.strip().startswith("-") else 1
    return signs


def label_of(signs: Mapping[str, int]) -> str:
    """As in `one-other`."""
    return "".join(f"{'+' if sign > 0 else '-'}{name}" for name, sign in signs.items()).removeprefix("+")


def change_of(name: str) -> str:
    """From a change's name in results to the way it is asked for."""
    first, *others = re.findall(r"[+-]?[^+-]+", name.removeprefix(CHANGE)) or [""]
    return ",".join([first if first.startswith("-") or not others else f"+{first}", *others])


def parameters_in(name: str) -> set[str]:
    """Those behind a name in results, which is a parameter's or a change's."""
    return set(signs_of(change_of(name))) if name.startswith(CHANGE) else {name}


def changed_by(changes: Sequence[str]) -> list[str]:
    """The parameters that they name."""
    return [name for one in _alternatives(changes) if one not in (EACH, NONE) for name in signs_of(one)]


def rivals(changes: Sequence[str], parameters: Iterable[str]) -> list[str]:
    """The accounts to compare, each once and spelt as `change_of` spells it. No change is always one."""
    named = (change for one in _alternatives(changes) for change in (parameters if one == EACH else [one]))
    return list(dict.fromkeys([*(change_of(label_of(signs_of(change))) for change in named), NONE]))


def _alternatives(changes: Sequence[str]) -> list[str]:
    return [one.strip() for change in changes for one in change.split(OR)]
