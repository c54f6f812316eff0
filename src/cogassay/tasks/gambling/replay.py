"""A study's offers, as they were made. There is no feedback, so nothing else is needed."""

from collections.abc import Generator

import numpy as np
import pandas as pd

from cogassay.modelling.settings import Settings
from cogassay.modelling.task import Step


def replay(
    table: pd.DataFrame, settings: Settings, rows: np.ndarray, rng: np.random.Generator
) -> Generator[Step, np.ndarray]:
    for _ in rows:
        yield Step({})
