"""Array operations on an ordered table that the tasks' checks, summaries and flags share."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from cogassay.errors import InputError, listed
from cogassay.modelling.trials import WHO


def numbers(table: pd.DataFrame, column: str) -> np.ndarray:
    """A column as floats, with NaN for its gaps, or throughout if the table lacks it."""
    if column not in table:
        return np.full(len(table), np.nan)
    return table[column].to_numpy(dtype=float, na_value=np.nan)


def starts(table: pd.DataFrame, columns: Iterable[str] = ()) -> np.ndarray:
    """True on each session's first row, and wherever one of `columns` that the table has changes."""
    changed = np.arange(len(table)) == 0
    coded = (pd.factorize(table[name])[0] for name in columns if name in table)  # as these may have gaps
    for values in (*(table[name].array for name in WHO), *coded):
        changed[1:] |= np.asarray(values[1:] != values[:-1], bool)
    return changed


def count_before(happened: np.ndarray, first: np.ndarray) -> np.ndarray:
    """For each row, how often something happened on earlier rows, counted afresh wherever `first` is true."""
    before = np.cumsum(happened) - happened
    return before - np.maximum.accumulate(np.where(first, before, 0))


def place(table: pd.DataFrame, row: int) -> str:
    """Where a row is, in words that let the researcher find it."""
    found = table.iloc[row].dropna()
    who = ", ".join(f"{name} {found[name]}" for name in WHO)
    if found.get("source_file") and "source_row" in found:
        return f"{who} (row {found['source_row']} of {found['source_file']})"
    return f"{who}, trial {found['trial']}" if "trial" in found else who


def run_lengths(values: np.ndarray, first: np.ndarray) -> np.ndarray:
    """For each row, how many rows up to it have had its value without a break."""
    return 1 + count_before(np.ones(len(values), dtype=int), first | (values != np.roll(values, 1)))


def refuse_negative_gains(table: pd.DataFrame) -> None:
    gain = numbers(table, "gain")
    negative = gain < 0
    if negative.any():
        raise InputError(
            f"The column gain has negative amounts ({listed(f'{x:g}' for x in np.unique(gain[negative]))}), "
            f"first for {place(table, int(negative.argmax()))}. Gains and losses need a column each: "
            "name them with --column gain=HEADER and --column loss=HEADER."
        )
