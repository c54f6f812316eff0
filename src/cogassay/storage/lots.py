"""Drawing lots, the same way on every version of Python and NumPy."""

import hashlib
from collections.abc import Iterable


def shuffled[Item](items: Iterable[Item], *seed: str | int) -> list[Item]:
    def lot(numbered: tuple[int, Item]) -> bytes:
        return hashlib.sha256(ascii((*seed, numbered[0])).encode()).digest()

    return [item for _, item in sorted(enumerate(items), key=lot)]
