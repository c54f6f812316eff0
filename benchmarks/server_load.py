"""How long a trial takes to save, while many simulated participants play at once on loopback.

    python benchmarks/server_load.py [--participants 500] [--seconds 60] [--every 2] [--researcher]

It starts `cogassay serve` on a new study in a temporary folder (set TMPDIR to choose the disk). Each
participant has their own connection and one of three tasks. A save is timed from when it was due, so a
server that falls behind cannot slow the load. At the end the server is killed, and the database is compared
with what was acknowledged. With --researcher, the overview page is loaded every 5 s too.
"""

import argparse
import asyncio
import base64
import json
import random
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

from cogassay.storage.collected import read_collected
from cogassay.study.file import read_study

STUDY = """
tasks = { bandit = {}, gambling = {}, gonogo = {} }
[collect]
consent = "elsewhere"
randomisation.arms = ["a", "b", "c"]
sessions = [
    { name = "first", tasks = { a = "bandit", b = "gambling", c = "gonogo" } },
    { name = "second", tasks = "bandit", day = 21 },
]
"""


class Connection:
    """Just enough HTTP/1.1, as a full client would need more CPU than the server."""

    async def open(self, port, headers=""):
        self.reader, self.writer = await asyncio.open_connection("127.0.0.1", port)
        self.headers = f"Host: 127.0.0.1:{port}\r\n{headers}"
        return self

    async def ask(self, path, body=None, kind="application/json"):
        method, body = ("GET", "") if body is None else ("POST", body)
        about = f"Content-Type: {kind}\r\nContent-Length: {len(body)}\r\n"
        self.writer.write(f"{method} {path} HTTP/1.1\r\n{self.headers}{about}\r\n{body}".encode())
        head = (await self.reader.readuntil(b"\r\n\r\n")).decode()
        reply = await self.reader.readexactly(int(re.search(r"content-length: (\d+)", head)[1]))
        assert head.split()[1] in ("200", "303"), head
        return reply.decode()


class Player:
    def __init__(self, who, link):
        self.who, self.link, self.random, self.saved = who, link, random.Random(who), []

    async def prepare(self, port):
        """Up to the first real trial."""
        self.connection = await Connection().open(port)
        await self.connection.ask(f"{self.link}/begin", "")
        self.task = re.search(r"/tasks/(\w+)", await self.connection.ask(self.link))[1]
        self.scene = json.loads(await self.connection.ask(f"{self.link}/tasks/{self.task}/scene"))["scene"]
        while not self.in_trial():
            await self.answer()

    def in_trial(self):
        return self.scene["kind"] == "trial" and not self.scene["view"].get("practice")

    async def answer(self):
        scene, counts = self.scene, self.in_trial()
        choice = scene["view"].get("right", self.random.randrange(scene["options"]))
        rt = 300 + scene["position"] + self.random.randrange(8) / 8  # it tells each trial from the others
        body = {
            "position": scene["position"],
            "check": scene["check"],
            "presses": [{"choice": choice, "rt": rt}],
        }
        reply = await self.connection.ask(f"{self.link}/tasks/{self.task}/answer", json.dumps(body))
        self.scene = json.loads(reply)["scene"]
        if counts:
            self.saved.append(rt)

    async def play(self, start, every, saves):
        waits, first = [], start + self.random.uniform(0, every)
        for due in first + every * np.arange(saves):
            await asyncio.sleep(due - time.monotonic())
            await self.answer()
            waits.append(time.monotonic() - due)
        return waits


async def watch(researcher, start, seconds):
    for due in np.arange(start, start + seconds, 5):
        await asyncio.sleep(due - time.monotonic())
        await researcher.ask("/researcher")
        print(f"the overview took {1000 * (time.monotonic() - due):.0f} ms")


async def load(port, key, options):
    login = f"Authorization: Basic {base64.b64encode(f':{key}'.encode()).decode()}\r\n"
    researcher = await Connection().open(port, login)
    references = "references=" + "%0A".join(f"r{number}" for number in range(options.participants))
    await researcher.ask("/researcher/links", references, "application/x-www-form-urlencoded")
    listed = await researcher.ask("/researcher/links.csv")
    players = [Player(*found) for found in re.findall(r"^(P\d+),.*(/s/.*)$", listed, re.MULTILINE)]
    await asyncio.gather(*(player.prepare(port) for player in players))

    start, saves = time.monotonic(), round(options.seconds / options.every)
    _, *waits = await asyncio.gather(
        watch(researcher, start, options.seconds if options.researcher else 0),
        *(player.play(start, options.every, saves) for player in players),
    )
    return players, 1000 * np.concatenate(waits)


def differing(study, players):
    """How many participants' stored trials are not exactly those that were acknowledged."""
    data = read_collected(study)
    stored = (
        pd.concat([*data.trials.values(), *data.unfinished.values()]).groupby("participant")["rt"].agg(list)
    )
    return sum(stored.get(player.who) != player.saved for player in players)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--participants", type=int, default=500)
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--every", type=float, default=2)
    parser.add_argument("--researcher", action="store_true")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "study.toml")).write_text(STUDY)
        command = [sys.executable, "-m", "cogassay", "serve", path, "--port", "0"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
            try:
                port = int(re.search(r":(\d+)/", server.stdout.readline())[1])
                key = path.with_suffix(".key").read_text().strip()
                players, waits = asyncio.run(load(port, key, options))
            finally:
                server.kill()
        wrong = differing(read_study(path), players)
    median, p99, longest = np.percentile(waits, [50, 99, 100])
    print(f"{len(players)} participants, {len(waits):,} saves, {sum(len(p.saved) for p in players):,} trials")
    print(f"median {median:.1f} ms, 99th percentile {p99:.1f} ms, longest {longest:.1f} ms")
    print(f"under 100 ms: {np.mean(waits < 100):.2%}; participants with a trial lost or doubled: {wrong}")
    sys.exit(bool(wrong or p99 >= 100))


if __name__ == "__main__":
    main()
