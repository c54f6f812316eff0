"""The names of changes between sessions."""

import re
from collections.abc import Sequence

from cogassay.inference.plan import EACH
from cogassay.modelling.model import Model
from cogassay.modelling.sessions import changed_parameters

CHANGE = "change_"


def change_of(name: str) -> str:
    """From a change's name, `change_one-other`, to the way it is asked for, `+one,-other`."""
    first, *others = re.findall(r"[+-]?[^+-]+", name.removeprefix(CHANGE)) or [""]
    return ",".join([first if first.startswith("-") or not others else f"+{first}", *others])


def parameters_in(name: str) -> set[str]:
    return set(re.split("[+-]", name.removeprefix(CHANGE))) - {""} if name.startswith(CHANGE) else {name}


def changed_by(changes: Sequence[str]) -> list[str]:
    return [name for change in changes if change != EACH for name in changed_parameters(change)]


def rivals(changes: Sequence[str], model: Model) -> list[str]:
    """A task's `changes`, each once and spelt as `change_of` spells it."""
    named = (name for change in changes for name in (model.parameters if change == EACH else [change]))
    signed = ("".join(p if p[:1] in "+-" else f"+{p}" for p in n.replace(" ", "").split(",")) for n in named)
    return list(dict.fromkeys(change_of(name.removeprefix("+")) for name in signed))
