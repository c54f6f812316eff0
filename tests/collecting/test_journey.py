"""From a link to a finished session."""

import json
from datetime import UTC, datetime, timedelta

import pytest
from online_study import CALM, STUDY, WORDING, soup, words

import cogassay
from cogassay.stats import score
from cogassay.study.collecting.wording import BLANK, PHRASES


def day(offset):
    return datetime.now(UTC).date() + timedelta(days=offset)


def test_a_whole_session_is_stored_as_it_was_given(lab):
    person = lab.invite()
    assert "Welcome" in words(person.get())
    assert lab.data().participants.empty  # a mail filter may have opened it
    assert "Your data" in words(person.screen(age=52, site="south"))
    assert "every statement needs a tick" in words(person.post("/consent", agreed=[1]))
    assert lab.data().participants["excluded"].tolist() == ["consent not completed"]
    assert "The last two weeks Start" in words(person.post("/consent", agreed=[0, 1]))
    assert person.call("bandit/scene").status_code == 409  # the questionnaire comes first
    person.fill(**{"1": "3", "2": "1", "a1": "0"})
    person.play()

    data = lab.data()
    [who], [session] = data.participants.to_dict("records"), data.sessions.to_dict("records")
    assert (who["age"], who["site"], who["excluded"], who["withdrawn"]) == (52, "south", None, False)
    assert [session[f"phq9_{item}"] for item in range(1, 10)] == [3, 1, *[0] * 7]
    assert (session["finished"], session["attention_failed"]) == (True, 1)
    table = cogassay.read("bandit", data.trials["bandit"]).table
    assert len(table) == 6
    assert session["bonus"] == 2 + 0.25 * (table["gain"] - table["loss"].abs()).sum()  # all six are drawn

    page = person.get()
    assert f"at random: {session['bonus']:.2f}" in words(page)
    assert soup(page).find("a", "button")["href"] == "https://platform.example/done?cc=ABC"
    assert who["arm"] not in page.text
    assert "I have read the information." in lab.export()["consent.csv"]


def test_a_bonus_is_drawn_once_from_some_trials_and_is_capped(open_lab):
    rule = "bonus = { rates = { bandit = 1 }, trials = 1, start = 0.5, most = 1 }\n#"
    lab = open_lab(STUDY.replace("bonus =", rule))
    people = [lab.enrol() for _ in range(8)]
    for person in people:
        person.fill(), person.play()
    data = lab.data()
    for who, bonus in data.sessions[["participant", "bonus"]].to_numpy():
        points = data.trials["bandit"].set_index("participant").loc[who, "points"]
        assert bonus in {{-1: 0, 0: 0.5, 1: 1}[drawn] for drawn in points}
    for person in people:
        person.get()
    later = open_lab(STUDY.replace("rates = { bandit = 0.25 }", "rates = { bandit = 100 }"))
    assert later.data().sessions["bonus"].equals(data.sessions["bonus"])


def test_those_who_are_ineligible_or_decline_leave_only_a_reason(lab):
    young, unwilling = lab.invite(), lab.invite()
    assert "not the right one for you" in words(young.screen(age=17.5))
    unwilling.screen()
    assert "will not be taking part" in words(unwilling.post("/decline"))
    young.screen(age=30), young.post("/consent", agreed=[0, 1])  # there is no second try
    assert lab.data().participants["excluded"].tolist() == ["outside the age range", "declined consent"]
    assert lab.rows("SELECT * FROM answers") == lab.rows("SELECT * FROM strata") == []


@pytest.mark.parametrize("answers", [{"age": ""}, {"age": "nan"}, {"age": "9" * 400}, {"site": "east"}])
def test_screening_needs_a_possible_answer_to_everything(lab, answers):
    person = lab.invite()
    page = person.screen(**answers)
    assert len(soup(page).select(".missing")) == 1
    assert person.post("/forms/0/_screening", _skip="1").status_code == 422


def test_answers_are_saved_one_by_one_and_come_back_after_a_pause(lab):
    person = lab.enrol()
    for item, value in [("3", "1"), ("5", "2"), ("3", "3")]:
        assert person.post("/forms/1/phq9/answers", **{item: value}).status_code == 204
    assert person.post("/forms/1/phq9/answers", **{"4": "4"}).status_code == 422
    ticked = soup(person.get("/forms/1/phq9")).select("input[checked]")
    assert {box["name"]: box["value"] for box in ticked} == {"3": "3", "5": "2"}

    assert len(soup(person.post("/forms/1/phq9")).select(".missing")) == 8
    person.post("/forms/1/phq9", _skip="1")
    assert person.get("/forms/1/phq9").url.path == person.link  # it can be neither read nor changed now
    assert person.post("/forms/1/phq9/answers", **{"3": "0"}).status_code == 409
    assert lab.data().sessions.filter(like="phq9").dropna(axis=1).to_dict("list") == {
        "phq9_3": [3],
        "phq9_5": [2],
    }


@pytest.mark.parametrize("coding", [(1, 4), (3, 0)])
def test_the_study_files_coding_and_a_flipped_item_give_the_same_score(open_lab, coding):
    study = STUDY.replace("[questionnaires.phq9]", f"[questionnaires.phq9]\ncoding = {list(coding)}")
    lab = open_lab(study, WORDING.replace("'Made-up question 2'", "{ text = 'Flipped', flip = true }"))
    person = lab.enrol()
    first = soup(person.get("/forms/1/phq9")).find("input", attrs={"name": "2"})
    assert first.parent.text.strip() == "Always"
    person.fill(**{"1": "1", "2": first["value"]})
    assert score(lab.data().sessions, "phq9", "phq9_{}", coding=coding)["phq9_total"].tolist() == [4]


def test_sessions_count_from_each_participants_anchor_and_by_arm(lab):
    people = [lab.enrol() for _ in range(4)]
    arms = dict(lab.rows("SELECT id, arm FROM participants"))
    for person in people:
        person.fill(), person.play()
        assert "will tell you when" in words(person.get())
        wait = {"active": 21, "control": 14}[arms[person.id]]
        for since, expected, accepted in [
            (wait - 1, f"opens on {day(1):%A %d %B %Y}", False),
            (wait, f"by the end of {day(7):%A %d %B %Y}", True),
            (wait + 7, f"by the end of {day(0):%A %d %B %Y}", True),
            (wait + 8, "This session has closed", False),
        ]:
            person.researcher("/anchor", name="therapy", day=day(-since))
            assert expected in words(person.get())
            assert (person.post("/forms/2/phq9/answers", **CALM).status_code == 204) == accepted
    assert words(lab.ask()).count(f"week 3 overdue {day(-1)}") == 4
    for person in people[:2]:
        person.researcher("/sessions/2", opens=day(0), closes=day(2))
    people[1].researcher("/sessions/2", opens="", closes="")
    assert "no more sessions" in words(people[0].fill(session=2))
    assert "This session has closed" in words(people[1].fill(session=2))


def test_a_task_under_way_may_be_finished_on_the_day_after_its_session(lab):
    person = lab.enrol()
    person.fill(), person.play(trials=2)
    assert (lab.data().trials, len(lab.data().unfinished["bandit"])) == ({}, 2)
    for last, status in [(-2, 409), (-1, 200)]:
        person.researcher("/sessions/1", opens=day(-9), closes=day(last))
        assert person.call("bandit/scene").status_code == status
    person.play()
    assert len(lab.data().trials["bandit"]) == 6


SHUFFLED = """
tasks.a = { task = "bandit", settings = { trials = 2, practice_trials = 0 } }
tasks.b.task = "bandit"
tasks.c.task = "bandit"
[collect]
consent = "elsewhere"
time_zone = "Pacific/Kiritimati"
sessions = [
    { name = "first", tasks = "a" },
    { name = "second", tasks = ["a", "b", "c"], task_order = "random", anchor = "first", window = 0 },
]
"""


def test_task_order_is_drawn_for_each_participant_and_then_stays(open_lab):
    lab, orders = open_lab(SHUFFLED, 'titles = { a = "A", b = "B", c = "C" }'), set()
    for _ in range(12):  # all alike by chance: 1 in 360 million
        person = lab.invite()
        person.post("/begin"), person.play("a")
        order, again = ("".join(s.text for s in soup(person.get()).select(".steps span")) for _ in range(2))
        assert (sorted(order), again) == (["A", "B", "C"], order)
        orders.add(order)
    assert len(orders) > 1
    assert f"{datetime.now(UTC) + timedelta(hours=14):%d %B}" in words(person.get())


def test_every_phrase_can_be_translated(open_lab):
    blanks = {name: "".join(f"{{{b}}}" for b in BLANK.findall(text)) for name, text in PHRASES.items()}
    pages = "\n".join(f"{name} = {json.dumps('§' + text)}" for name, text in blanks.items())
    lab = open_lab(wording=f'language = "ar"\ndirection = "rtl"\n{WORDING}\n[pages]\n{pages}')
    person = lab.invite()
    seen = [person.get(), person.screen(age=""), person.screen(), person.post("/consent")]
    seen += [person.post("/consent", agreed=[0, 1]), person.post("/forms/1/phq9"), person.fill()]
    person.play()
    seen += [person.get(), person.get("/support"), lab.get("/s/wrong")]
    for page in seen:
        assert soup(page).html.attrs == {"lang": "ar", "dir": "rtl"}
        english = {word.strip("§:.,") for word in words(page).split() if any(map(str.isalpha, word))}
        assert [word for word in english if word not in WORDING + "Mood and learning"] == []


def test_a_platforms_link_leads_back_only_in_the_browser_that_joined(lab):
    entry = soup(lab.ask()).code.text
    assert "Welcome" in words(lab.get(entry + "5f3a"))
    assert lab.rows("SELECT * FROM participants") == []
    own = lab.post(entry + "5f3a").url.path
    assert lab.post(entry + "5f3a").url.path == lab.get(entry + "5f3a").url.path == own
    out = lab.post(own, data={"age": 70, "site": "north"})
    assert soup(out).find("a", "button")["href"] == "https://platform.example/out"

    lab.cookies.clear()
    assert "already been used" in words(lab.get(entry + "5F3A"))
    for wrong in (entry, entry + "{{%PROLIFIC_PID%}}", "/join/guess?PROLIFIC_PID=77"):
        assert lab.post(wrong).status_code == 404
    assert [lab.post(entry + name).status_code for name in "bcd"] == [200, 200, 403]
