"""Stratified block randomisation. An arm is drawn only once its participant has enrolled."""

import json
import sqlite3
from collections.abc import Iterator, Sequence
from itertools import count, islice

from cogassay.storage.constants import secret
from cogassay.storage.lots import shuffled
from cogassay.study.collecting.enrolment import Randomisation


def allocate(db: sqlite3.Connection, plan: Randomisation, levels: Sequence[str | int]) -> str:
    stratum = json.dumps(list(levels))
    [(allocated,)] = db.execute(
        """INSERT INTO strata VALUES (?, 1)
           ON CONFLICT DO UPDATE SET allocated = allocated + 1 RETURNING allocated""",
        (stratum,),
    )
    return next(islice(sequence(plan, secret(db, "allocation"), stratum), allocated - 1, None))


def sequence(plan: Randomisation, seed: str, stratum: str) -> Iterator[str]:
    ratio = [arm for arm, share in sorted(plan.arms.items()) for _ in range(share)]
    for block in count():
        size = shuffled(plan.sizes, seed, stratum, block, "size")[0]
        yield from shuffled(ratio * (size // len(ratio)), seed, stratum, block, "order")
