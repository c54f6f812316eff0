"""What every page has at hand: the study, its database, and the templates."""

import sqlite3
from dataclasses import dataclass
from typing import Annotated, Any

from fastapi import Depends, HTTPException, Request
from fastapi.responses import HTMLResponse, RedirectResponse
from jinja2 import Environment, PackageLoader, StrictUndefined
from markdown_it import MarkdownIt
from markupsafe import Markup

from cogassay.storage import people
from cogassay.storage.database import Database
from cogassay.storage.people import Person
from cogassay.study.collecting.script import Script
from cogassay.study.protocol import Protocol

MARKDOWN = MarkdownIt("commonmark", {"html": False}).disable("image")
TEMPLATES = Environment(
    loader=PackageLoader("cogassay.server"),
    autoescape=True,
    undefined=StrictUndefined,
)
TEMPLATES.filters["paragraphs"] = lambda text: Markup(MARKDOWN.render(text))


@dataclass(frozen=True)
class Site:
    script: Script
    database: Database
    key: str  # the researcher's

    @property
    def protocol(self) -> Protocol:
        return self.script.protocol

    def page(self, template: str, status: int = 200, **values: Any) -> HTMLResponse:
        """One of the participant's."""
        wording = self.script.wording
        shared = {"wording": wording, "say": wording.say, "day": wording.day, "home": None}
        shared["title"] = wording.title or self.script.study.title
        return HTMLResponse(
            TEMPLATES.get_template(f"participant/{template}.html").render(shared | values), status
        )

    def notice(self, heading: str, text: str, status: int = 200, **values: Any) -> HTMLResponse:
        """A page of two phrases."""
        return self.page("notice", status, **{"heading": heading, "text": text, "onward": None} | values)


async def _site(request: Request) -> Site:
    return request.app.state.site


Here = Annotated[Site, Depends(_site)]


def holder(db: sqlite3.Connection, link: str) -> Person:
    """The only way from a participant's request to anyone's data."""
    if not (person := people.find(db, link=link)):
        raise HTTPException(404)
    return person


def home(link: str) -> str:
    return f"/s/{link}"


def see(address: str) -> RedirectResponse:
    return RedirectResponse(address, 303)
