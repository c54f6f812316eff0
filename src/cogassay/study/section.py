"""What every part of the study file shares."""

import difflib
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, ValidationInfo, model_validator

from cogassay.errors import listed


class Section(BaseModel):
    """A table of the study file. A key that it does not know is an error, as it is probably misspelt."""

    model_config = ConfigDict(frozen=True, extra="forbid", coerce_numbers_to_str=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _only_known_keys(cls, given: Any) -> Any:
        known = [field.alias or name for name, field in cls.model_fields.items()]
        for key in given if isinstance(given, dict) else ():
            if key not in known:
                close = difflib.get_close_matches(key, known, n=1)
                hint = f" Did you mean '{close[0]}'?" if close else ""
                raise ValueError(f"There is no key '{key}' here.{hint} The keys are: {listed(known, 40)}.")
        return given


def beside(path: str | Path, info: ValidationInfo) -> Path:
    """Paths start from the study file's folder, wherever the command is run."""
    return Path((info.context or {}).get("folder", "."), Path(path).expanduser())


def _own_code(name: str, info: ValidationInfo) -> str:
    return str(beside(name, info)) if ".py" in name else name


def _as_list(given: Any) -> Any:
    return given if isinstance(given, list | tuple) else [given]


def _each_once(given: Any) -> list[Any]:
    return list({repr(item): item for item in _as_list(given)}.values())


Beside = Annotated[Path, AfterValidator(beside)]
Definition = Annotated[str, AfterValidator(_own_code)]  # a built-in task or model, or FILE.py:NAME
# A list, of which a single item needs no brackets. A repeated item would be tested, and counted, twice.
type Several[Item] = Annotated[tuple[Item, ...], BeforeValidator(_each_once)]
type AsWritten[Item] = Annotated[tuple[Item, ...], BeforeValidator(_as_list)]  # where a repeat may be meant
