"""Whatever happens to the page or the network, each trial is shown once and stored once."""

from itertools import product

from online_study import eventually
from scripted import Participant, assert_stored

from cogassay import get_task

# Headless Chromium never hides a page or takes its focus, so these tell the page that it has.
HIDE = """Object.defineProperty(document, "hidden", {value: true, configurable: true});
          document.dispatchEvent(new Event("visibilitychange"));"""
UNFOCUS = "window.dispatchEvent(new Event('blur'))"
QUICK = {"practice_trials": 0, "break_every": 0, "trials": 6}


def finish(person, attempt, missed=()):
    """The trials with these numbers are stored as interrupted, and all the others as they were played."""
    assert person.play()["title"] == "All done"
    table = attempt.table()
    assert table["trial"].tolist() == list(range(1, len(person.record) + len(missed) + 1))
    lost = table["interrupted"] == 1
    assert table.loc[lost, "trial"].tolist() == list(missed)
    assert table.loc[lost, get_task(person.task).response.name].isna().all()
    assert_stored(table[~lost].reset_index(drop=True), person.record)


def lose_reply(route):
    route.fetch()
    route.abort()


def title(person):
    return person.until(lambda seen: seen["title"])["title"]


def test_a_reload_or_a_closed_tab_costs_only_the_trial_that_was_seen(begin):
    person, attempt = begin("bandit", **QUICK, fixation_seconds=0.2)
    person.play_to_trial(1)
    person.page.reload()
    assert title(person) == "Welcome back"

    person.respond(person.play_to_trial(1))  # trial 3, whose feedback is still showing
    person.page.reload()
    person.read(person.prompt())
    person.until(lambda _: person.page.locator(".fixation").count())  # trial 4, not yet seen
    person.page.reload()

    person.play_to_trial(3)
    closed, person.page = person.page, person.page.context.new_page()
    closed.close()
    person.page.goto(attempt.address)
    finish(person, attempt, missed=[2, 5])


def test_a_hidden_paused_unfocused_or_frozen_page_gives_a_missed_trial_and_never_no_go(begin):
    person, attempt = begin("gonogo", blocks=1, practice_showings=0)
    page = person.page
    causes = [
        lambda: page.evaluate(HIDE),
        lambda: page.evaluate(UNFOCUS),
        lambda: person.aim("#pause", 0),
        lambda: page.keyboard.press("Escape"),
        lambda: page.clock.fast_forward(60_000),  # as when a laptop sleeps
    ]
    for count, cause in enumerate(causes, start=1):
        person.play_to_trial(count)
        cause()
        assert title(person) == "Paused"
        page.clock.run_for(5000)
        assert len(attempt.table()) == 2 * count
    finish(person, attempt, missed=[2, 4, 6, 8, 10])


def test_an_interrupted_maze_trial_keeps_the_moves_that_were_seen(begin):
    person, attempt = begin("pruning", map_trials=0, test_trials=0, reward_trials=0)
    seen = person.play(lambda seen: seen["awaiting"] and seen["slots"][:3] == [False] * 3)
    before = len(attempt.table())
    person.move(1)
    person.page.evaluate(UNFOCUS)  # harmless, as there is no time limit
    person.move(0)
    person.page.reload()
    assert title(person) == "Welcome back"
    actions = attempt.table()["action"][before:].fillna(0).tolist()
    assert actions == [2, 1] + [0] * (len(seen["slots"]) - 2)


def test_a_second_tab_takes_over(begin):
    first, attempt = begin("bandit", **QUICK, response_seconds=60)
    first.play_to_trial(2)
    second = Participant(first.page.context.new_page(), "bandit", seed=1)
    second.record = first.record
    second.page.goto(attempt.address)
    second.play_to_trial(3)
    first.page.keyboard.press("1")  # on the trial that the second tab has put down as missed
    assert title(first) == "This task went on in another window"
    finish(second, attempt, missed=[3])
    first.click("Continue")
    assert title(first) == "All done"


def test_a_dropped_connection_delays_no_feedback_and_loses_nothing(begin):
    person, attempt = begin("bandit", **QUICK)
    for count, (lost, reloading) in enumerate(product(["request", "reply"], [False, True]), start=1):
        seen = person.play_to_trial(count)
        person.page.route("**/answer", lose_reply if lost == "reply" else lambda route: route.abort())
        person.respond(seen)  # which waits for the feedback
        person.page.clock.run_for(2000)
        assert title(person) == "Reconnecting…"
        assert eventually(lambda n=count + (lost == "reply"): person.look() and len(attempt.table()) == n)
        person.page.unroute_all(behavior="wait")
        if reloading:
            person.page.reload()
        assert person.prompt()["title"] == ("Welcome back" if reloading else "Paused")
    finish(person, attempt)
