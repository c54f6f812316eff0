import contextlib
import email
import email.policy
import json
import socketserver
import threading
from http.server import BaseHTTPRequestHandler

import pytest
from online_study import STUDY, WORDING, Lab, eventually, words, write_study

from cogassay import InputError
from cogassay.server import courier
from cogassay.storage import alerts

RULE = 'rules = [{ questionnaire = "phq9", item = 9, above = 0 }]'


@pytest.fixture(autouse=True)
def quick_retries(monkeypatch):
    monkeypatch.setattr(alerts, "FIRST_WAIT", 0.01)
    monkeypatch.setattr(courier, "LOOK_EVERY", 0.02)
    monkeypatch.setenv("no_proxy", "*")


@contextlib.contextmanager
def mock_server(handler):
    """It refuses each message with the next of `refusals`, until none is left."""
    with socketserver.TCPServer(("127.0.0.1", 0), handler) as server:
        server.received, server.refusals, server.port = [], [], server.server_address[1]
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield server
        finally:
            server.shutdown()


class Hook(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        if not self.server.refusals:
            self.server.received.append(body)
        self.send_response(self.server.refusals.pop(0) if self.server.refusals else 200)
        self.send_header("Location", "/moved")
        self.end_headers()

    def do_GET(self):
        self.send_response(200)
        self.end_headers()

    def log_message(self, *_):
        pass


class Mail(socketserver.StreamRequestHandler):
    def handle(self):
        self.wfile.write(b"220 mock\r\n")
        for line in self.rfile:
            reply = b"250 ok"
            if line.upper().startswith(b"RCPT") and self.server.refusals:
                reply = self.server.refusals.pop(0)
            elif line.upper().startswith(b"DATA"):
                self.wfile.write(b"354 go on\r\n")
                body = b"".join(iter(self.rfile.readline, b".\r\n"))
                self.server.received.append(email.message_from_bytes(body, policy=email.policy.default))
            elif line.upper().startswith(b"QUIT"):
                reply = b"221 bye"
            self.wfile.write(reply + b"\r\n")


def by_hook(server):
    return STUDY.replace("no_route = true", f'webhook.url = "http://127.0.0.1:{server.port}/hook"')


def by_mail(server, security="none"):
    route = f'host = "127.0.0.1", port = {server.port}, security = "{security}"'
    return STUDY.replace(
        "no_route = true", f'email = {{ to = "a@lab.example", sender = "b@lab.example", {route} }}'
    )


def test_an_alert_is_raised_by_the_answer_and_stays_until_it_is_acknowledged(lab):
    person = lab.enrol()
    person.post("/forms/1/phq9/answers", **{"8": "3", "9": "0"})
    assert "alerts to review" not in words(lab.ask())
    for value in "1210":  # taking it back changes nothing
        person.post("/forms/1/phq9/answers", **{"9": value})
    assert words(lab.ask()).count(f"{person.id}, phq9 item 9 above 0 in baseline") == 1
    assert "Acknowledge it before" in words(person.researcher("/erase", confirmation=person.id))
    person.researcher("/withdraw")
    assert "alerts to review" in words(lab.ask())
    page = words(lab.tell("/alerts/1/acknowledge", note="Phoned them."))
    assert "alerts to review" not in page
    assert "Phoned them." in page


@pytest.mark.parametrize("others", [{}, {"1": ""}])
def test_without_javascript_handing_in_raises_it_and_shows_support(lab, others):
    page = lab.enrol().fill(**{"9": "2"} | others)
    assert (
        page.url.path.endswith("/support")
        or '<dialog class="card" aria-labelledby="support" open>' in page.text
    )
    assert "Please talk to someone today." in words(page)
    assert len(lab.rows("SELECT * FROM alerts")) == 1


def test_an_answer_that_comes_too_late_still_raises_it(lab):
    person = lab.enrol()
    person.researcher("/sessions/1", opens="2020-01-01", closes="2020-01-08")
    assert person.post("/forms/1/phq9/answers", **{"9": "3"}).status_code == 409
    assert lab.rows("SELECT participant FROM alerts") == [(person.id,)]
    assert lab.data().sessions.empty


def test_a_screening_answer_raises_it_even_if_it_excludes(open_lab):
    question = 'options = ["north", "south"], eligible = "north", reason = "at risk", alert = "south"'
    lab = open_lab(STUDY.replace('options = ["north", "south"]', question))
    assert "Please talk to someone" in words(lab.invite().screen(site="south"))
    assert "screening question site" in words(lab.ask())


def test_a_webhook_is_retried_and_carries_nothing_about_the_participant(open_lab):
    with mock_server(Hook) as hook:
        hook.refusals = [500, 302, 403]
        lab = open_lab(by_hook(hook))
        person = lab.enrol("ref-77")
        person.fill(**{"9": "1"})
        eventually(lambda: "Sent by webhook" in words(lab.ask()))
    assert lab.rows("SELECT attempts FROM deliveries") == [(4,)]
    [message] = hook.received
    assert message["text"].startswith("Safeguarding alert: Mood and learning. Alert 1 was raised at")
    assert not any(
        secret in str(message) for secret in (person.id, person.link[3:], "ref-77", "phq9", lab.key)
    )


def test_an_unsent_message_shows_why_and_goes_after_a_restart(jspsych, tmp_path):
    with mock_server(Mail) as mail:
        with Lab(write_study(tmp_path, by_mail(mail, "starttls"))) as lab:  # which the mock lacks
            assert "No alert has gone out by email yet" in words(lab.ask())
            lab.tell("/alerts/test")
            eventually(lambda: "STARTTLS extension not supported" in words(lab.ask()))
        assert mail.received == []
        mail.refusals = [b"451 try later"]
        with Lab(write_study(tmp_path, by_mail(mail))) as lab:
            eventually(lambda: "Sent by email" in words(lab.ask()))
            assert "No alert has gone out" not in words(lab.ask())
    [message] = mail.received
    assert (message["To"], message["Subject"]) == (
        "a@lab.example",
        "Test of safeguarding alerts: Mood and learning",
    )


@pytest.mark.parametrize(("security", "port"), [("starttls", 587), ("tls", 465), ("none", 25)])
def test_mail_goes_to_the_usual_port_for_its_security(open_lab, monkeypatch, security, port):
    asked = []

    def refuse(_, host, port):  # so that nothing is contacted
        asked.append(port)
        raise ConnectionRefusedError

    monkeypatch.setattr("smtplib.SMTP.connect", refuse)
    route = f'to = "a@lab.example", sender = "b@lab.example", host = "127.0.0.1", security = "{security}"'
    lab = open_lab(STUDY.replace("no_route = true", f"email = {{ {route} }}"))
    monkeypatch.setattr(alerts, "FIRST_WAIT", 600)
    lab.tell("/alerts/test")
    eventually(lambda: "ConnectionRefusedError" in words(lab.ask()))
    assert asked == [port]


OWN_QUESTION = WORDING.replace("Made-up question 3", "Have you thought of ending your life?")


@pytest.mark.parametrize(
    ("study", "wording", "message"),
    [
        (STUDY.replace(RULE, ""), WORDING, "Item 9 of phq9 asks about suicide"),
        (STUDY.replace("item = 9", "item = 8"), WORDING, "Item 9 of phq9 asks about suicide"),
        (STUDY, OWN_QUESTION, "Item 3 of phq9 asks about suicide"),
        (STUDY, WORDING.replace("Which clinic do you go to", "Suicidal"), "screening question site asks"),
        (STUDY.replace("above = 0", "above = 3"), WORDING, "can never fire"),
        (STUDY.replace("item = 9", "item = 10"), WORDING, "can never fire"),
        (STUDY.replace("no_route = true", ""), WORDING, "would reach nobody"),
        (
            STUDY.replace("no_route = true", 'webhook.url_from = "UNSET_HOOK"'),
            WORDING,
            "UNSET_HOOK, which is not set",
        ),
        (STUDY, WORDING.replace("support =", "#"), "needs support"),
    ],
    ids=range(9),
)
def test_a_gap_in_safeguarding_stops_the_server_from_starting(open_lab, tmp_path, study, wording, message):
    with pytest.raises(InputError, match=message):
        open_lab(study, wording)
    assert {path.name for path in tmp_path.iterdir()} == {"study.toml", "wording.toml"}


def test_going_without_a_rule_can_be_chosen(open_lab):
    lab = open_lab(STUDY.replace(RULE, 'no_rule_for = "phq9"'))
    lab.enrol().fill(**{"9": "3"})
    assert (lab.data().sessions["phq9_9"].tolist(), lab.rows("SELECT * FROM alerts")) == ([3], [])
