"""Requests a second that `kbstore serve` decides on nursery, beside an empty route of the same server."""

import json
import socket
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from itertools import cycle
from pathlib import Path

import pandas as pd

import kbstore
from benchmarks.inference import NURSERY
from benchmarks.timing import medians, print_table
from tests.support import DATA

CONNECTIONS, TURNS, ROUNDS = 8, 50, 21
TARGET = 0.7


def _request(path, content=None):
    body = "" if content is None else json.dumps(content)
    head = f"{'POST' if body else 'GET'} {path} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {len(body)}"
    return f"{head}\r\n\r\n{body}".encode()


def _load(connections, requests):
    """Each connection has one request under way. Bare sockets keep the client's cost from hiding the server's."""

    def run():
        for _ in range(TURNS):
            for connection, _ in connections:
                connection.sendall(next(requests))
            for _, reader in connections:
                assert b" 200 " in reader.readline()
                headers = dict(line.split(b": ", 1) for line in iter(reader.readline, b"\r\n"))
                reader.read(int(headers[b"content-length"]))

    return run


def main():
    if not DATA.is_dir():
        print("\nThe service is left out: the third-party files in ../shared/data are absent")
        return
    cases = pd.read_csv(DATA / "records/nursery.data", names=NURSERY, usecols=range(8), dtype=str)
    facts = cases.sample(frac=1, random_state=0).to_dict("records")
    with ExitStack() as stack:
        path = Path(stack.enter_context(tempfile.TemporaryDirectory())) / "kbstore.db"
        with kbstore.open(path) as store:
            store.import_file(DATA / "papers/nursery.rul", "nursery", deferred=True)
        command = [sys.executable, "-m", "kbstore", "serve", "--port", "0", "--db", path]
        server = stack.enter_context(subprocess.Popen(command, stdout=subprocess.PIPE, text=True))
        stack.callback(server.terminate)
        address = "127.0.0.1", int(server.stdout.readline().rpartition(":")[2])
        sockets = [stack.enter_context(socket.create_connection(address, 60)) for _ in range(CONNECTIONS)]
        connections = [(each, stack.enter_context(each.makefile("rb"))) for each in sockets]
        decisions = cycle([_request("/bases/nursery/decide", {"facts": case}) for case in facts])
        sides = {
            "empty": _load(connections, cycle([_request("/health")])),
            "decide": _load(connections, decisions),
        }
        empty, decide = (CONNECTIONS * TURNS / seconds for seconds in medians(sides, ROUNDS).values())
    header = ["/health", "/bases/nursery/decide", "Share", "Target"]
    row = [f"{empty:,.0f}", f"{decide:,.0f}", f"{decide / empty:.0%}", f"{TARGET:.0%}"]
    print_table("Requests a second, with one worker", header, [row])


if __name__ == "__main__":
    main()
