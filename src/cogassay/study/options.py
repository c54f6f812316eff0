"""The package's messages suggest command-line options. In a study file, keys do the same."""

import re
from collections.abc import Callable

BARE = re.compile(r"true|false|-?\d+(\.\d+)?")  # the values that TOML takes without quotes
UNSPACED = r"\S*[^\s.,;)]"  # up to the punctuation that ends its clause


def _codes(found: re.Match[str]) -> str:
    name, _, pairs = (found[1] or found[2]).partition(":")
    meanings = ('"{}" = "{}"'.format(*pair.rpartition("=")[::2]) for pair in pairs.split(","))
    return f"codes = {{ {name} = {{ {', '.join(meanings)} }} }}"


def _setting(found: re.Match[str]) -> str:
    value = found[2] if BARE.fullmatch(found[2]) else f'"{found[2]}"'
    return f"settings = {{ {found[1]} = {value} }}"


KEYS_FOR_OPTIONS: dict[str, str | Callable[[re.Match[str]], str]] = {
    r"Check --column (\w+)=(.+)\.$": r'Check columns = { \1 = "\2" }.',
    r"--column (\w+)=HEADER and --column (\w+)=HEADER": r'columns = { \1 = "HEADER", \2 = "HEADER" }',
    r"--(column|constant) (\w+)=(\w*)": r'\1s = { \2 = "\3" }',
    rf"--set (\w+)=({UNSPACED})": _setting,
    r"(--code (\w+):\S+) --code \2:": r"\1,",
    rf'--code (?:"([^"]*)"|(\w+:{UNSPACED}))': _codes,
    r"--file-column (participant|session|run|group)": r'file_column = "\1"',
    r"Repeat --where": "Give a list",
    rf'--where (?:"([^"]*)"|(\w+={UNSPACED}))': r'where = ["\1\2"]',
    r"--model FILE.py:NAME": 'models = ["FILE.py:NAME"]',
    r"add --change-form published": "put it under the key published",
    r"--participants FILE": "[tables]",
    r"--file-column": "file_column",
    r"--repeats": "studies for recovery",
    r"--(column|constant|code|model|change)(?![\w-])": r"\1s",
    r"--set\b": "settings",
    r"--(where|baseline|session|method|priors|prior|imputations)\b": r"\1",
}


def as_keys(message: str) -> str:
    for option, key in KEYS_FOR_OPTIONS.items():
        message = re.sub(option, key, message)
    return message
