"""Runs `kbstore serve` on a free loopback port, and calls it."""

import json
import os
import subprocess
import sys
import time
from contextlib import closing, contextmanager
from dataclasses import dataclass
from http.client import HTTPConnection
from pathlib import Path

TOKEN = "a-token-for-these-tests"
PARCEL = {"country": "Germany", "weight_kg": 1.2, "length_cm": 30, "contents": "books", "urgency": "normal"}
FARES = """
ATTRIBUTE age INTEGER RANGE [0..120] ASK "How old are you?"
adult: IF age >= 18 THEN fare = 10
child: IF age < 18 THEN fare = 5
"""
LOANS = """
ATTRIBUTE signed DATE
ATTRIBUTE term ANY
ATTRIBUTE tags MANY
ATTRIBUTE perks POLICY collect
IF {sum(debts.amount) / income} > 0.4 THEN rate = {base + 0.2}
IF {signed > today()} THEN start = later
IF income > 0 THEN excess = {(max(debts.amount) - 30) * 10 ** 20}
IF {term > @"P1D"} THEN ends = {signed + term}
IF tags = loyal THEN perks = "tea, cake"
"""
SLOW = "IF {count(for i in 1..n return i * i) > 0} THEN done = yes"


@dataclass
class Service:
    url: str
    process: subprocess.Popen
    folder: Path
    token: str | None

    def connect(self):
        return HTTPConnection(self.url.removeprefix("http://"), timeout=60)

    def call(self, path, body=None, **headers):
        """Returns the code and the content. A dict is sent as JSON, and anything else as it is."""
        headers = ({"Authorization": f"Bearer {self.token}"} if self.token else {}) | headers
        with closing(self.connect()) as connection:
            sent = json.dumps(body) if isinstance(body, dict) else body
            connection.request("GET" if body is None else "POST", path, sent, headers)
            response = connection.getresponse()
            text = response.read().decode()
        return response.status, json.loads(text) if "json" in response.headers["Content-Type"] else text

    def ok(self, path, body=None, **headers):
        code, content = self.call(path, body, **headers)
        assert code == 200, content
        return content

    def decide(self, name, facts, **fields):
        return self.ok(f"/bases/{name}/decide", {"facts": facts, **fields})

    @property
    def errors(self):
        return (self.folder / "errors").read_text()


@contextmanager
def running(folder, *arguments, token=None):
    environment = {name: value for name, value in os.environ.items() if not name.startswith("KBSTORE_")}
    command = [sys.executable, "-m", "kbstore", "serve", "--port", "0", *map(str, arguments)]
    with (
        open(folder / "errors", "w") as errors,
        subprocess.Popen(
            command, cwd=folder, env=environment, stdout=subprocess.PIPE, stderr=errors
        ) as process,
    ):
        try:
            service = Service(process.stdout.readline().decode().strip(), process, folder, token)
            assert service.url.startswith("http://127.0.0.1:"), service.errors
            yield service
        finally:
            process.terminate()
            try:
                process.wait(60)
            finally:
                process.kill()
    assert process.returncode == 0 and "Traceback" not in service.errors, service.errors


def eventually(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)
