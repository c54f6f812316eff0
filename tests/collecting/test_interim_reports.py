"""`run` on a study that is still collecting."""

import pytest
from online_study import STUDY

import cogassay

ASKED = (
    STUDY.replace('tasks = "bandit"\n', "")
    .replace("bonus =", "#")
    .replace("{ active = 21, control = 14 }", "0")
    + """
[participants]
describe = "gain"

[variables]
gain = "phq9_session2 - phq9_session1"

[[hypotheses]]
question = "Do symptoms change?"
test = "change"
outcomes = "gain"
"""
)


def test_a_hypothesis_waits_for_its_data_and_an_erased_person_leaves_the_results(open_lab, tmp_path):
    lab, out = open_lab(ASKED), tmp_path / "results"

    def run():
        return cogassay.run(lab.study.path, out, progress=False)

    def naming(person):
        return [path for path in out.rglob("*") if path.is_file() and person.id.encode() in path.read_bytes()]

    lab.invite().screen(age=80)
    with pytest.raises(cogassay.InputError, match="Nobody has enrolled yet"):
        run()

    people = [lab.enrol() for _ in range(8)]
    people[0].fill()
    report = run()
    assert [answer.verdict for answer in report.answers] == ["Not tested yet"]
    assert "There are no answers or ratings for hamd17 yet." in report.cautions
    assert any(text.startswith("The characteristics cannot be worked out yet") for text in report.cautions)
    assert "Still taking part: 4" in (out / "figures" / "consort.svg").read_text(encoding="utf-8")
    assert naming(people[0])

    for at, person in enumerate(people):
        person.fill()
        person.researcher("/sessions/2", opens="2020-01-01", closes="2199-01-01")
        person.fill(2, **{"1": str(at % 4), "2": str(at // 4)})
    people[0].researcher("/erase", confirmation=people[0].id)
    lab.study.path.write_text(ASKED + "no TOML", encoding="utf-8")
    with pytest.raises(cogassay.InputError, match="still hold anyone who has been erased"):
        run()
    lab.study.path.write_text(ASKED + "[tables.more]\nfiles = 'misspelt.csv'", encoding="utf-8")
    with pytest.raises(cogassay.InputError, match="were deleted"):
        run()
    assert naming(people[0]) == []
    lab.study.path.write_text(ASKED, encoding="utf-8")
    found = run().tables["hypothesis_1"].query("role == 'main'")
    given = lab.data().sessions.query("session == 2").merge(lab.data().participants)
    gains = (given["phq9_1"] + given["phq9_2"]).groupby(given["arm"]).mean()
    assert found["estimate"].tolist() == pytest.approx(gains[["active", "control"]].tolist())
    assert naming(people[0]) == []

    for outcome, message in [("phq9", "phq9 is a level, not a change"), ("gian", "Did you mean 'gain'")]:
        lab.study.path.write_text(ASKED.replace('"gain"', f'"{outcome}"'), encoding="utf-8")
        with pytest.raises(cogassay.InputError, match=message):
            run()
