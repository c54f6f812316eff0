"""Reading a TOML file into its sections, with errors that name the key."""

import re
import tomllib
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from cogassay.errors import InputError, unknown

MOST_BYTES = 1_000_000


def read_toml(path: Path, kind: str, if_absent: str = "") -> dict[str, Any]:
    try:
        if path.stat().st_size > MOST_BYTES:
            raise InputError(f"{path} is over {MOST_BYTES:,} bytes, so it is not a {kind}.")
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. {if_absent}".strip()) from None
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text. Save it as plain text, encoded as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        raise InputError(
            f'{path} is not valid TOML: {error}. Text needs straight quotes, as in key = "text"; '
            "write paths with / between folders."
        ) from None


def validated[Contents: BaseModel](model: type[Contents], given: dict[str, Any], path: Path) -> Contents:
    try:
        return model.model_validate(given, context={"folder": path.absolute().parent})
    except ValidationError as error:
        problems = dict.fromkeys(_explained(problem, given) for problem in error.errors())
        raise InputError("\n".join([f"{path} cannot be used.", *list(problems)[:20]])) from None


def _explained(problem: Any, given: Any) -> str:
    kind, context, steps = problem["type"], problem.get("ctx", {}), []
    for step in problem["loc"]:  # those that the file lacks are pydantic's names for the members of a union
        if isinstance(given, list) and isinstance(step, int):
            steps.append(f"[{step + 1}]")
            given = given[step] if step < len(given) else None
        elif isinstance(given, dict) and step in given:
            steps.append(f".{step}")
            given = given[step]
    key = "".join(steps).lstrip(".") or "At the top"
    if kind == "missing":
        return (
            f"{key}: The key '{problem['loc'][-1]}' is needed."
            if isinstance(given, dict)
            else f"{key}: Too few."
        )
    if kind == "value_error":
        return f"{key}: {context['error']}"
    if kind in ("literal_error", "union_tag_invalid"):
        choices = re.findall("'([^']*)'", context.get("expected_tags") or context["expected"])
        return f"{key}: {unknown('choice', context.get('tag', problem['input']), choices)}"
    if kind == "union_tag_not_found":
        return f"""{key}: The key 'test' is needed, as in test = "groups"."""
    if kind == "tuple_type" and isinstance(given, dict):
        return f"{key}: Head each entry with double brackets, as in [[{key}]]."
    wanted = re.sub(r"dictionary.*", "table", problem["msg"]).replace("tuple", "list").replace("Input", "It")
    return f"{key}: {wanted}, not {str(problem['input'])[:80]!r}."
