import contextlib

import pytest
from scripted import LAPTOP, PHONE, SHORT, Participant, open_context

from cogassay.server.playing.tryout import tryout


@pytest.fixture
def new_page(browser, jspsych):
    """Opens pages, and afterwards holds them to having had no error and having called only their server."""
    problems = []

    def watch(page):
        page.on("pageerror", lambda error: problems.append(str(error)))
        page.on("console", lambda line: "Content Security" in line.text and problems.append(line.text))
        page.on("request", lambda r: r.url.startswith("http://127.0.0.1:") or problems.append(r.url))

    def new_page(device=LAPTOP):
        context = stack.enter_context(open_context(browser, device))
        context.on("page", watch)
        return context.new_page()

    with contextlib.ExitStack() as stack:
        yield new_page
    assert problems == []


@pytest.fixture
def begin(new_page):
    """A participant on the first page of a short task, and the server that they play on."""

    def begin(task, touch=False, wording=None, **settings):
        attempt = stack.enter_context(tryout(task, SHORT[task] | settings, wording or {}))
        page = new_page(PHONE if touch else LAPTOP)
        page.goto(attempt.address)
        return Participant(page, task, touch), attempt

    with contextlib.ExitStack() as stack:
        yield begin
