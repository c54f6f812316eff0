"""A small simulated trial with made-up questions, and people who use its pages."""

import io
import re
import time
import zipfile

from bs4 import BeautifulSoup
from fastapi.testclient import TestClient

from cogassay.server.app import create_app
from cogassay.server.researcher.access import key_path
from cogassay.storage.collected import read_collected
from cogassay.study.file import read_study

STUDY = """
title = "Mood and learning"

[tasks.bandit]
settings = { trials = 6, practice_trials = 0 }

[questionnaires.phq9]
[questionnaires.hamd17]

[collect]
anchors = ["therapy"]
screening.age = { between = [18, 65], reason = "outside the age range", bands = [40] }
screening.site = { options = ["north", "south"] }
randomisation = { arms = ["active", "control"], blocks = 4, strata = ["site", "age"] }
bonus = { rates = { bandit = 0.25 }, trials = 6, start = 2, most = 5 }
entry = { most = 3, screened_out = "https://platform.example/out" }

[collect.safeguarding]
rules = [{ questionnaire = "phq9", item = 9, above = 0 }]
no_route = true

[[collect.sessions]]
name = "baseline"
questionnaires = "phq9"
tasks = "bandit"
completion = "https://platform.example/done?cc=ABC"

[[collect.sessions]]
name = "week 3"
questionnaires = "phq9"
anchor = "therapy"
day = { active = 21, control = 14 }
"""
WORDING = f"""
contact = "Questions? Write to the team at <team@lab.example>."
support = "Please talk to someone today.\\n\\n- Call your doctor\\n- In an emergency, call **999**"

[consent]
information = '''
This simulated study asks how mood and learning change.

## Your data
You can leave at any time.'''
statements = ["I have read the information.", "I agree to take part."]

[screening]
age = "How old are you?"
site = {{ text = "Which clinic do you go to?", options = ["The northern one", "The southern one"] }}

[questionnaires.phq9]
title = "The last two weeks"
instructions = "Choose the answer that fits best."
options = ["Never", "Sometimes", "Often", "Always"]
items = {[f"Made-up question {number}" for number in range(1, 10)]}
attention = [{{ after = 4, text = "Please choose Often.", expected = "Often" }}]
"""
CALM = {str(item): "0" for item in range(1, 10)} | {"a1": "2"}


def write_study(folder, study=STUDY, wording=WORDING):
    (folder / "wording.toml").write_text(wording, encoding="utf-8")
    (folder / "study.toml").write_text(study, encoding="utf-8")
    return folder / "study.toml"


def soup(response):
    return BeautifulSoup(response.text, "html.parser")


def words(response):
    return " ".join(soup(response).get_text().split())


def choice_in(scene, wanted):
    """The body of an answer. Comprehension questions are answered rightly."""
    press = {"choice": scene["view"].get("right", wanted % scene["options"]), "rt": 500}
    return {"position": scene["position"], "check": scene["check"], "presses": [press]}


def eventually(happened, seconds=30):
    deadline = time.monotonic() + seconds
    while not (result := happened()):
        assert time.monotonic() < deadline, "It never happened."
        time.sleep(0.02)
    return result


class Lab(TestClient):
    """A browser without the key; `ask` and `tell` are the researcher's."""

    def __init__(self, path):
        self.study = read_study(path)
        super().__init__(create_app(self.study), headers={"accept": "text/html"})
        self.key = key_path(self.study).read_text().strip()

    def ask(self, path=""):
        return self.get(f"/researcher{path}", auth=("", self.key))

    def tell(self, path, files=None, **fields):
        return self.post(f"/researcher{path}", data=fields, files=files, auth=("", self.key))

    def invite(self, reference=""):
        page = soup(self.tell("/links", references=reference))
        return Participant(self, page.h1.text, re.search(r"/s/.*", page.find(id="link").text)[0])

    def enrol(self, reference="", **screening):
        person = self.invite(reference)
        person.screen(**screening)
        person.post("/consent", agreed=[0, 1])
        return person

    def data(self):
        return read_collected(self.study)

    def export(self):
        with zipfile.ZipFile(io.BytesIO(self.ask("/export.zip").content)) as archive:
            return {name: archive.read(name).decode("utf-8-sig") for name in archive.namelist()}

    def rows(self, query):
        with self.app.state.database.transaction() as db:
            return [tuple(row) for row in db.execute(query)]


class Participant:
    def __init__(self, lab, id, link):
        self.lab, self.id, self.link = lab, id, link

    def get(self, path=""):
        return self.lab.get(self.link + path)

    def post(self, path, **fields):
        return self.lab.post(self.link + path, data=fields)

    def screen(self, age=30, site="north"):
        self.post("/begin")
        return self.post("/forms/0/_screening", age=age, site=site)

    def fill(self, session=1, **changes):
        return self.post(f"/forms/{session}/phq9", **CALM | changes)

    def call(self, path, body=None):
        method, address = "POST" if body else "GET", f"{self.link}/tasks/{path}"
        return self.lab.request(method, address, json=body, headers={"accept": "*/*"})

    def play(self, name="bandit", trials=None):
        """To the end, or until so many trials are answered."""
        scene = self.call(f"{name}/scene").json()["scene"]
        while scene and trials != 0:
            trials = trials and trials - scene["trial"]
            scene = self.call(f"{name}/answer", choice_in(scene, scene["position"])).json()["scene"]
        return scene

    def researcher(self, path, **fields):
        return self.lab.tell(f"/participants/{self.id}{path}", **fields)
