"""A study file's questionnaire, as a scoring key, columns and codes."""

from cogassay.errors import InputError
from cogassay.stats.keys import BUILT_IN, Key, find_key
from cogassay.stats.questionnaires import item_columns
from cogassay.study.people import QuestionnaireEntry


def key_of(entry: QuestionnaireEntry) -> Key:
    return find_key(entry.key, entry.keys_file or BUILT_IN)


def columns_of(entry: QuestionnaireEntry) -> list[str]:
    return item_columns(key_of(entry), entry.items)


def coding_of(entry: QuestionnaireEntry) -> tuple[int, int]:
    """The codes of the first and the last response."""
    low, high = key_of(entry).range
    first, last = entry.coding or (low, high)
    if abs(last - first) != high - low:
        raise InputError(
            f"{entry.key} has {high - low + 1} responses, so coding cannot be {first} to {last}."
        )
    return first, last
