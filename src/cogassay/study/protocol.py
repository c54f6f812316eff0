"""The study file's [collect] table: how a study is run in participants' browsers."""

from collections.abc import Collection, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal
from zoneinfo import ZoneInfo

from pydantic import Field, HttpUrl

from cogassay.errors import InputError, listed, unknown
from cogassay.study.collecting.enrolment import Entry, Randomisation, Screen
from cogassay.study.collecting.safeguarding import Safeguarding
from cogassay.study.collecting.schedule import ENROLMENT, Bonus, Session, for_arm
from cogassay.study.people import Participants
from cogassay.study.section import Beside, Section, Several

if TYPE_CHECKING:
    from cogassay.study.file import Study

PARTICIPANT_COLUMNS = ("participant", "arm", "excluded", "withdrawn")
SESSION_COLUMNS = ("participant", "session", "finished", "attention_failed", "bonus")
Name = Annotated[str, Field(pattern=r"^[A-Za-z]\w{0,39}$")]


class Protocol(Section):
    sessions: tuple[Session, ...] = Field(min_length=1, max_length=200)
    wording: Beside | None = None
    database: Beside | None = None
    address: HttpUrl | None = None
    time_zone: ZoneInfo = ZoneInfo("UTC")
    consent: Literal["online", "elsewhere"] = "online"
    anchors: Several[Name] = ()
    screening: dict[Name, Screen] = Field(default_factory=dict)
    entry: Entry | None = None
    randomisation: Randomisation | None = None
    bonus: Bonus | None = None
    safeguarding: Safeguarding = Safeguarding()

    @property
    def arms(self) -> list[str]:
        return list(self.randomisation.arms) if self.randomisation else []

    def used(self, kind: Literal["questionnaires", "tasks"]) -> list[str]:
        """Those that some session gives to some arm."""
        lists = (for_arm(getattr(s, kind), arm) for s in self.sessions for arm in self.arms or [""])
        return list(dict.fromkeys(name for names in lists for name in names))

    def by_arm(self, roles: Participants) -> Participants:
        """A trial's groups are its arms, unless the study file names others."""
        if roles.group or not self.arms:
            return roles
        return roles.model_copy(update={"group": "arm", "levels": roles.levels or tuple(self.arms)})

    def database_for(self, study: Study) -> Path:
        return self.database or study.path.with_suffix(".sqlite")

    def check(self, study: Study) -> None:
        """Refuse names that lead nowhere. What only collecting needs is checked when the server starts."""
        anchors = [ENROLMENT, *self.anchors]
        for number, session in enumerate(self.sessions, 1):
            if session.name.casefold() in map(str.casefold, [*anchors, "allocation"]):
                raise InputError(
                    f"collect.sessions[{number}].name: '{session.name}' is taken. Choose another."
                )
            self._check_session(f"collect.sessions[{number}]", session, study, anchors)
            anchors.append(session.name)
        if taken := [name for name in self.screening if name in (*PARTICIPANT_COLUMNS, *SESSION_COLUMNS)]:
            raise InputError(f"collect.screening: The name '{taken[0]}' is taken. Choose another.")
        if self.randomisation:
            grouped = [name for name, screen in self.screening.items() if screen.options or screen.bands]
            kind = "screening question with options or bands called"
            known("collect.randomisation.strata", kind, self.randomisation.strata, grouped)
        if self.bonus:
            known("collect.bonus.rates", "task in a session called", self.bonus.rates, self.used("tasks"))
        asked, kind = self.used("questionnaires"), "questionnaire in a session called"
        known("collect.safeguarding.rules", kind, [r.questionnaire for r in self.safeguarding.rules], asked)
        if self.address and self.address.path not in (None, "/"):
            raise InputError(
                "collect.address: The study needs a host name of its own, with no path after it."
            )

    def _check_session(self, key: str, session: Session, study: Study, anchors: list[str]) -> None:
        for name, setting in session:
            if isinstance(setting, dict) and (not self.arms or set(setting) != set(self.arms)):
                raise InputError(
                    f"{key}.{name}: A table needs a value for each arm of [collect.randomisation]: "
                    f"{listed(self.arms) or 'there are none'}."
                )
        for arm in self.arms or [""]:
            tasks, questionnaires = for_arm(session.tasks, arm), for_arm(session.questionnaires, arm)
            if not tasks and not questionnaires:
                raise InputError(f"{key}: Everyone needs at least one of tasks and questionnaires.")
            if any(len(set(names)) < len(names) for names in (tasks, questionnaires)):
                raise InputError(
                    f"{key}: A name is listed twice. To repeat one, give it a second table and name."
                )
            known(f"{key}.tasks", "[tasks.NAME] called", tasks, study.tasks)
            known(
                f"{key}.questionnaires", "[questionnaires.NAME] called", questionnaires, study.questionnaires
            )
            known(f"{key}.anchor", "anchor or earlier session", [for_arm(session.anchor, arm)], anchors)


def protocol_of(study: Study) -> Protocol:
    if not study.collect:
        raise InputError(
            f"{study.path} has no [collect] table, so it collects nothing. See docs/collecting.md."
        )
    return study.collect


def known(key: str, kind: str, names: Iterable[str], known: Collection[str]) -> None:
    for name in names:
        if name not in known:
            raise InputError(f"{key}: {unknown(kind, name, known)}")
