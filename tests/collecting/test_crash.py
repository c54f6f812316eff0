"""The real command, killed without warning while people are in the middle of a task."""

import re
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import httpx2
from online_study import choice_in, eventually, write_study

from cogassay.storage.collected import read_collected
from cogassay.study.file import read_study

PEOPLE, TRIALS = 4, 60
STUDY = f"""
tasks.bandit.settings = {{ trials = {TRIALS}, practice_trials = 0 }}
collect = {{ consent = "elsewhere", sessions = [{{ name = "only", tasks = "bandit" }}] }}
"""


def play(link, acknowledged):
    """As the browser does: an answer is sent until it is acknowledged."""
    deadline = time.monotonic() + 120
    with httpx2.Client(trust_env=False) as client:
        client.post(f"{link}/begin")
        scene = client.get(f"{link}/tasks/bandit/scene").json()["scene"]
        while scene and time.monotonic() < deadline:
            answer = choice_in(scene, scene["position"] ** 2 // 3)
            try:
                reply = client.post(f"{link}/tasks/bandit/answer", json=answer)
            except httpx2.TransportError:
                time.sleep(0.05)
                continue
            if scene["trial"]:
                acknowledged.append(answer["presses"][0]["choice"] + 1)
            scene = reply.raise_for_status().json()["scene"]


def test_kill_9_loses_and_doubles_no_acknowledged_trial_and_no_secret_is_logged(jspsych, tmp_path):
    path, log = write_study(tmp_path, STUDY, ""), tmp_path / "log"
    study, servers = read_study(path), []

    def start(port):
        with log.open("a") as output:
            command = [sys.executable, "-m", "cogassay", "serve", path, "--port", str(port)]
            servers.append(subprocess.Popen(command, stdout=output, stderr=output))
        eventually(lambda: log.read_text().count("Ctrl-C") == len(servers), 120)

    with ThreadPoolExecutor(PEOPLE) as pool:
        try:
            start(0)
            [(address, port)] = re.findall(r"(http://127.0.0.1:(\d+))/researcher", log.read_text())
            key = (tmp_path / "study.key").read_text().strip()
            with httpx2.Client(base_url=address, auth=("", key), trust_env=False) as researcher:
                researcher.post("/researcher/links", data={"references": "\n".join("abcd")})
                links = re.findall(r"http.*", researcher.get("/researcher/links.csv").text)
            acknowledged = {f"P000{number + 1}": [] for number in range(PEOPLE)}
            playing = [pool.submit(play, *pair) for pair in zip(links, acknowledged.values(), strict=True)]

            eventually(lambda: min(map(len, acknowledged.values())) >= 5)
            servers[0].kill(), servers[0].wait()
            promised = {who: list(choices) for who, choices in acknowledged.items()}
            stored = read_collected(study).unfinished["bandit"].groupby("participant")["choice"].agg(list)
            for who, choices in promised.items():
                assert stored[who][: len(choices)] == choices

            start(port)
            for person in playing:
                person.result()
        finally:
            for server in servers:
                server.kill(), server.wait()

    trials = read_collected(study).trials["bandit"].groupby("participant")
    assert trials["choice"].agg(list).to_dict() == acknowledged
    assert trials["trial"].agg(list).tolist() == [list(range(1, TRIALS + 1))] * PEOPLE
    secrets = [key, *(link.rpartition("/")[2] for link in links)]
    assert [secret for secret in secrets if secret in log.read_text()] == []
    assert not any(b"127.0.0.1" in file.read_bytes() for file in tmp_path.glob("study.sqlite*"))
