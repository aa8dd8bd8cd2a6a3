"""Runs Python or `kbstore` from a cold start, and says what it cost."""

import json
import statistics
import subprocess
import sys
import time
from dataclasses import astuple, dataclass

# The process reports its own peak, since the one that the system gives a parent includes the parent's.
REPORTING = """
import atexit, sys, time
def report():
    peak = next(line for line in open("/proc/self/status") if line.startswith("VmHWM")).split()[1]
    print(f"\\n[{time.process_time()}, {int(peak) / 1024}]", file=sys.stderr)
atexit.register(report)
"""


@dataclass(frozen=True)
class Cost:
    clock: float
    processor: float
    """Seconds, over all threads."""
    memory: float
    """The peak, in MiB."""


def python(code, *arguments, source=None):
    """What the code printed, and its cost. `source` is a folder that holds another version of kbstore."""
    start = time.perf_counter()
    done = subprocess.run(
        [sys.executable, "-c", REPORTING + code, *map(str, arguments)],
        cwd=source,
        capture_output=True,
        text=True,
    )
    clock = time.perf_counter() - start
    assert done.returncode == 0, done.stderr
    return done.stdout, Cost(clock, *json.loads(done.stderr.splitlines()[-1]))


def command(*arguments, source=None):
    return python("import kbstore.cli; kbstore.cli.main()", *arguments, source=source)


def median(costs):
    return Cost(*map(statistics.median, zip(*map(astuple, costs), strict=True)))
