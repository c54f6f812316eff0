"""The protocol and its wording, joined into the forms that participants fill in."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass

from cogassay.errors import InputError
from cogassay.stats.keys import Key
from cogassay.study.collecting.enrolment import Screen
from cogassay.study.collecting.safeguarding import Rule
from cogassay.study.collecting.wording import Attention, Item, Questionnaire, Wording

SCREENING, CONSENT = "_screening", "_consent"  # no questionnaire can have these names


@dataclass(frozen=True)
class Choice:
    value: str | float  # what is stored
    label: str = ""
    alerts: tuple[str, ...] = ()  # the safeguarding rules that it sets off
    failed: bool = False  # an attention check


@dataclass(frozen=True)
class Question:
    name: str
    text: str
    choices: tuple[Choice, ...] = ()  # none, for a number

    def read(self, given: str) -> Choice | None:
        """The answer that a browser sent, if it is a possible one."""
        if self.choices:
            return next((choice for choice in self.choices if str(choice.value) == given), None)
        if re.fullmatch(r"[-+]?(\d+\.?\d*|\.\d+)", given := given.strip()) and math.isfinite(float(given)):
            return Choice(int(float(given)) if re.fullmatch(r"[-+]?\d{1,15}", given) else float(given))
        return None


@dataclass(frozen=True)
class Form:
    name: str
    title: str
    instructions: str
    questions: tuple[Question, ...]


def screening_form(screening: dict[str, Screen], wording: Wording) -> Form:
    questions = []
    for name, screen in screening.items():
        if not (item := wording.screening.get(name)):
            raise InputError(f'[screening] needs the question, as in {name} = "...".')
        labels = _counted(item.options or screen.options, len(screen.options), f"screening.{name}")
        choices = [
            Choice(option, label, alerts=(f"screening question {name}",) if option in screen.alert else ())
            for option, label in zip(screen.options, labels, strict=True)
        ]
        questions.append(_question(name, item, choices))
    return Form(SCREENING, wording.say("screening_heading"), wording.say("screening"), tuple(questions))


def questionnaire_form(name: str, key: Key, rules: Sequence[Rule], wording: Wording) -> Form:
    """Items are stored under their numbers, in the key's own range."""
    place = f"questionnaires.{name}"
    if not (words := wording.questionnaires.get(name)):
        raise InputError(f"There is no [{place}] with its title, options and items.")
    if len(words.items) != key.items:
        raise InputError(f"{place} has {len(words.items)} items, but {key.name} has {key.items}.")
    if late := [check.after for check in words.attention if check.after > key.items]:
        raise InputError(f"{place} has an attention check after item {late[0]}, which does not exist.")
    questions = []
    for number, item in enumerate(words.items, 1):
        values = range(key.range[0], key.top(number) + 1)
        labels = _counted(item.options or words.options, len(values), f"{place}, item {number},")
        choices = [
            Choice(value, label, tuple(r.name for r in rules if r.item == number and value > r.above))
            for value, label in zip(values, labels, strict=True)
        ]
        questions.append(_question(str(number), item, choices))
        checks = enumerate(words.attention, 1)
        questions += [_attention(place, at, check, words) for at, check in checks if check.after == number]
    return Form(name, words.title, words.instructions, tuple(questions))


def _question(name: str, item: Item, choices: list[Choice]) -> Question:
    return Question(name, item.text, tuple(reversed(choices) if item.flip else choices))


def _attention(place: str, number: int, check: Attention, words: Questionnaire) -> Question:
    labels = check.options or words.options
    if strangers := [label for label in check.expected if label not in labels]:
        raise InputError(f"In {place}, an attention check expects '{strangers[0]}', which is not an option.")
    choices = [Choice(at, label, failed=label not in check.expected) for at, label in enumerate(labels)]
    return Question(f"a{number}", check.text, tuple(choices))


def _counted(labels: Sequence[str], wanted: int, place: str) -> Sequence[str]:
    if len(labels) != wanted:
        raise InputError(f"{place} needs {wanted} options, and has {len(labels)}.")
    return labels
