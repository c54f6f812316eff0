"""The pages in real Chromium, where the content security policy and form.js are at work."""

import contextlib

import pytest
from online_study import eventually, write_study
from playwright.sync_api import expect

from cogassay.server.app import create_app
from cogassay.server.serving import in_background
from cogassay.storage.collected import read_collected
from cogassay.study.file import read_study


@pytest.fixture
def pages(browser, jspsych, tmp_path):
    study = read_study(write_study(tmp_path))
    with in_background(create_app(study)) as address:
        key = {"username": "anyone", "password": (tmp_path / "study.key").read_text().strip()}
        with (
            contextlib.closing(browser.new_context(http_credentials=key)) as desk,
            contextlib.closing(browser.new_context()) as sofa,
        ):
            researcher, participant, asked = desk.new_page(), sofa.new_page(), []
            participant.on("request", lambda request: asked.append(request.url))
            researcher.goto(f"{address}/researcher")
            yield study, researcher, participant
    assert all(url.startswith(address) for url in asked)


def test_an_answer_is_saved_and_alerts_when_it_is_given_even_through_a_dropped_connection(pages):
    study, researcher, page = pages
    researcher.get_by_role("button", name="Make links").click()
    page.goto(researcher.locator("#link").inner_text())
    page.get_by_role("button", name="Begin").click()
    page.get_by_label("The northern one").check()
    page.get_by_label("How old are you?").fill("34")
    page.get_by_role("button", name="Continue").click()  # while the age is still being saved
    page.get_by_label("I have read").check()
    page.get_by_label("I agree").check()
    page.get_by_role("button", name="I agree to take part").click()
    page.get_by_role("link", name="Start").click()
    expect(page.get_by_text("0 of 10 answered")).to_be_visible()

    page.context.set_offline(True)
    page.get_by_role("group", name="question 9").get_by_label("Often").check()
    expect(page.get_by_role("dialog")).to_contain_text("Please talk to someone today.")
    page.get_by_role("button", name="Back to the study").click()
    page.get_by_role("group", name="question 9").get_by_label("Never").check()
    expect(page.get_by_text("No connection")).to_be_visible()
    page.context.set_offline(False)
    eventually(lambda: read_collected(study).sessions["phq9_9"].tolist() == [0])

    researcher.reload()
    expect(researcher.get_by_text("phq9 item 9 above 0")).to_be_visible()
    researcher.get_by_role("button", name="Acknowledge").click()
    expect(researcher.get_by_text("Acknowledged alerts (1)")).to_be_visible()

    page.reload()
    expect(page.get_by_text("1 of 10 answered")).to_be_visible()
    page.get_by_role("button", name="Continue").click()
    page.get_by_role("button", name="Leave them unanswered").click()
    expect(page.locator(".done")).to_contain_text("The last two weeks")
