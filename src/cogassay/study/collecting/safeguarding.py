"""Which answers raise an alert, and where it goes."""

from typing import Annotated, Literal, Self

from pydantic import Field, HttpUrl, model_validator

from cogassay.study.section import Section, Several

# The items of the built-in questionnaires that ask about suicide.
SUICIDE_ITEMS = {"phq9": 9, "bdi1": 9, "bdi2": 9, "ids_sr": 18, "hamd17": 3}
USUAL_PORTS = {"starttls": 587, "tls": 465, "none": 25}
Mailbox = Annotated[str, Field(pattern=r"^[^@\s,;<>]+@[^@\s,;<>]+$")]


class Rule(Section):
    questionnaire: str
    item: int = Field(ge=1)
    above: int  # in the key's own range, before any reversal

    @property
    def name(self) -> str:
        return f"{self.questionnaire} item {self.item} above {self.above}"


class Email(Section):
    to: Several[Mailbox] = Field(min_length=1)
    sender: Mailbox
    host: str
    port: int | None = Field(None, ge=1, le=65535)
    security: Literal["starttls", "tls", "none"] = "starttls"
    user: str | None = None
    password_from: str | None = None  # an environment variable, as study files get shared

    @model_validator(mode="after")
    def _logs_in_safely(self) -> Self:
        if bool(self.user) != bool(self.password_from):
            raise ValueError("user and password_from go together.")
        if self.user and self.security == "none":
            raise ValueError('With security = "none", the password would travel unencrypted.')
        return self


class Webhook(Section):
    url: HttpUrl | None = None
    url_from: str | None = None

    @model_validator(mode="after")
    def _has_one_address(self) -> Self:
        if bool(self.url) == bool(self.url_from):
            raise ValueError("Give either url, or url_from with the name of an environment variable.")
        return self


class Safeguarding(Section):
    rules: tuple[Rule, ...] = ()
    email: Email | None = None
    webhook: Webhook | None = None
    no_rule_for: Several[str] = ()
    no_route: bool = False

    @property
    def routes(self) -> list[str]:
        return [route for route in ("email", "webhook") if getattr(self, route)]
