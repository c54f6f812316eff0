"""The wording file: all that participants read. It is the lab's own, and can be in any language."""

import re
from datetime import date
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, StringConstraints, field_validator

from cogassay.errors import listed, unknown
from cogassay.study.parsing import read_toml, validated
from cogassay.study.section import Section, Several

PHRASES: dict[str, str] = read_toml(Path(__file__).with_name("phrases.toml"), "wording file")
BLANK = re.compile(r"\{(\w*)\}")
DAY_CODE, DAY_CODES = re.compile("%.?"), ("%d", "%m", "%Y", "%y", "%A", "%a", "%B", "%b")  # on every system
Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]


class Item(Section):
    text: Text
    options: tuple[Text, ...] = ()  # from the key's first response to its last
    flip: bool = False


class Attention(Section):
    after: int = Field(ge=1)
    text: Text
    options: tuple[Text, ...] = ()
    expected: Several[Text] = Field(min_length=1)


Asked = Annotated[Item, BeforeValidator(lambda given: given if isinstance(given, dict) else {"text": given})]


class Questionnaire(Section):
    title: Text
    instructions: str = ""
    options: tuple[Text, ...] = ()
    items: tuple[Asked, ...]
    attention: tuple[Attention, ...] = ()


class Consent(Section):
    information: Text
    statements: Several[Text] = Field(min_length=1)


class Wording(Section):
    title: str = ""
    language: str = Field(default="en", pattern=r"^[A-Za-z]{2,3}(-\w+)*$")
    direction: Literal["ltr", "rtl"] = "ltr"
    contact: str = ""
    support: str = ""
    consent: Consent | None = None
    screening: dict[str, Asked] = Field(default_factory=dict)
    questionnaires: dict[str, Questionnaire] = Field(default_factory=dict)
    titles: dict[str, Text] = Field(default_factory=dict)  # of sessions and tasks
    pages: dict[str, Text] = Field(default_factory=dict)
    tasks: dict[str, dict[str, Any]] = Field(default_factory=dict)

    @field_validator("pages")
    @classmethod
    def _keep_their_blanks(cls, pages: dict[str, str]) -> dict[str, str]:
        for name, phrase in pages.items():
            if name not in PHRASES:
                raise unknown("phrase", name, PHRASES)
            if set(BLANK.findall(phrase)) != (blanks := set(BLANK.findall(PHRASES[name]))):
                wanted = listed(f"{{{blank}}}" for blank in sorted(blanks)) or "nothing"
                raise ValueError(f"'{name}' must have {wanted} in curly brackets.")
        if odd := [code for code in DAY_CODE.findall(pages.get("day_format", "")) if code not in DAY_CODES]:
            raise ValueError(f"day_format cannot have {odd[0]}. It can have {listed(DAY_CODES)}.")
        return pages

    def say(self, name: str, **blanks: object) -> str:
        return BLANK.sub(lambda match: str(blanks[match[1]]), self.pages.get(name, PHRASES[name]))

    def day(self, when: date) -> str:
        """The default has English names, so other languages get numbers."""
        form, english = self.say("day_format"), self.language.lower().partition("-")[0] == "en"
        return when.strftime(form) if english or form != PHRASES["day_format"] else when.isoformat()

    def for_task(self, name: str) -> dict[str, Any]:
        return self.tasks.get("common", {}) | self.tasks.get(name, {})


def read_wording(path: Path) -> Wording:
    return validated(Wording, read_toml(path, "wording file", "`cogassay wording` drafts it."), path)
