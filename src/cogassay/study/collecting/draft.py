"""A wording file to fill in."""

from collections.abc import Mapping
from typing import Any

import tomli_w

from cogassay.study.collecting.scoring import key_of
from cogassay.study.collecting.wording import PHRASES
from cogassay.study.file import Study
from cogassay.study.protocol import protocol_of

HEADING = """\
# All that participants read. Fill in each "", and reword or translate the rest; what you delete from [pages]
# and [tasks] keeps its default. List options from the scoring key's first response to its last.

"""


def draft_wording(study: Study, tasks: Mapping[str, Any]) -> str:
    protocol = protocol_of(study)
    draft: dict[str, Any] = {"title": study.title, "language": "en", "contact": "", "support": ""}
    if protocol.consent == "online":
        draft["consent"] = {"information": "", "statements": [""]}
    draft["screening"] = {
        name: {"text": "", "options": screen.options} if screen.options else {"text": ""}
        for name, screen in protocol.screening.items()
    }
    draft["questionnaires"] = {}
    for name in protocol.used("questionnaires"):
        key = key_of(study.questionnaires[name])
        low, high = key.range
        items = [
            "" if key.top(item) == high else {"text": "", "options": [""] * (key.top(item) - low + 1)}
            for item in key.numbers
        ]
        options = [""] * (high - low + 1)
        draft["questionnaires"][name] = {"title": "", "instructions": "", "options": options, "items": items}
    draft |= {"pages": PHRASES, "tasks": _common_apart(tasks) if len(tasks) > 1 else tasks}
    return HEADING + tomli_w.dumps({k: v for k, v in draft.items() if v != {}}, multiline_strings=True)


def _common_apart(tasks: Mapping[str, Any]) -> dict[str, Any]:
    """So that nothing needs translating twice."""
    first, *others = tasks.values()
    common = {key: text for key, text in first.items() if all(other.get(key) == text for other in others)}
    own = {name: {key: words[key] for key in words if key not in common} for name, words in tasks.items()}
    return {"common": common, **own}
