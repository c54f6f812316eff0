"""All that a study puts to its participants, checked before anyone sees it."""

import re
from dataclasses import dataclass
from pathlib import Path

from cogassay.errors import InputError
from cogassay.study.collecting.forms import SCREENING, Form, questionnaire_form, screening_form
from cogassay.study.collecting.safeguarding import SUICIDE_ITEMS
from cogassay.study.collecting.scoring import coding_of, columns_of, key_of
from cogassay.study.collecting.wording import Wording, read_wording
from cogassay.study.file import Study, at_key
from cogassay.study.protocol import SESSION_COLUMNS, Protocol, known, protocol_of

# A net for the lab's own questions. It knows English only.
SUICIDE = re.compile(
    r"suicid|self[- ]?harm|off dead|(kill|hurt|harm)(ing)? (my|your)self"
    r"|(end|tak)(e|ing)? (my|your) (own )?life",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Script:
    study: Study
    protocol: Protocol
    wording: Wording
    forms: dict[str, Form]


def wording_path(study: Study) -> Path:
    return protocol_of(study).wording or study.path.with_name("wording.toml")


def read_script(study: Study) -> Script:
    protocol, path = protocol_of(study), wording_path(study)
    keys, columns = {}, list(SESSION_COLUMNS)
    for name in protocol.used("questionnaires"):
        with at_key(f"questionnaires.{name}"):
            keys[name] = key_of(entry := study.questionnaires[name])
            coding_of(entry)
            if shared := [column for column in columns_of(entry) if column in columns]:
                raise InputError(f"The column '{shared[0]}' is taken. Give its items other names.")
            columns += columns_of(entry)

    needed = protocol.wording or protocol.consent == "online" or protocol.screening or keys
    wording = read_wording(path) if needed or path.exists() else Wording()
    with at_key(str(path)):
        if protocol.consent == "online" and not wording.consent:
            raise InputError(
                "[consent] needs the information and the statements. If consent is taken some other way, "
                'say consent = "elsewhere" under [collect].'
            )
        known("[tasks]", "task", wording.tasks, ["common", *study.tasks])
        titled = [*study.tasks, *(session.name for session in protocol.sessions)]
        known("[titles]", "session or task", wording.titles, titled)
        forms = {SCREENING: screening_form(protocol.screening, wording)}
        for name, key in keys.items():
            rules = [rule for rule in protocol.safeguarding.rules if rule.questionnaire == name]
            forms[name] = questionnaire_form(name, key, rules, wording)
    script = Script(study, protocol, wording, forms)
    with at_key("collect.safeguarding"):
        _check_safeguarding(script)
    return script


def _check_safeguarding(script: Script) -> None:
    safeguarding = script.protocol.safeguarding
    questions = [(form.name, question) for form in script.forms.values() for question in form.questions]
    watched = {alert for _, question in questions for choice in question.choices for alert in choice.alerts}
    if idle := [rule.name for rule in safeguarding.rules if rule.name not in watched]:
        raise InputError(f"The rule '{idle[0]}' can never fire: no item has such an answer.")

    for form, question in questions:
        entry = script.study.questionnaires.get(form)
        keyed = entry and question.name == str(SUICIDE_ITEMS.get(entry.key))
        worded = any(map(SUICIDE.search, [question.text, *(choice.label for choice in question.choices)]))
        name = form if entry else question.name
        unwatched = not any(choice.alerts for choice in question.choices)
        if (keyed or worded) and unwatched and name not in safeguarding.no_rule_for:
            subject, fix = f"The screening question {name}", "Give it alert = [...]"
            if entry:
                subject = f"Item {question.name} of {name}"
                rule = f'questionnaire = "{name}", item = {question.name}, above = {key_of(entry).range[0]}'
                fix = f"Add rules = [{{ {rule} }}]"
            raise InputError(
                f"{subject} asks about suicide or self-harm, and no rule watches it. {fix}, "
                f'or choose to go without: no_rule_for = ["{name}"].'
            )
    if watched and not safeguarding.routes and not safeguarding.no_route:
        raise InputError(
            "An alert would reach nobody. Add [collect.safeguarding.email] or "
            "[collect.safeguarding.webhook], or choose to rely on the researcher's page: no_route = true."
        )
    if watched and not script.wording.support.strip():
        raise InputError('A rule shows the support page, so the wording file needs support = "...".')
