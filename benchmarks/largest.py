"""The largest base that the manual allows, and an import into Postgres beside one into SQLite.

The second needs a server's URL in KBSTORE_TEST_POSTGRES, which `.ci/postgres start FOLDER` prints.
"""

import json
import os
import random
import tempfile
from pathlib import Path
from uuid import uuid4

from benchmarks.processes import command, median
from benchmarks.timing import print_table
from kbstore import limits
from tests import workloads

USUAL = 30_000


def at_the_limit(folder):
    file, store = folder / "largest.rules", ("--db", folder / "largest.db")
    file.write_text(workloads.base_text("flat", limits.RULES))
    facts = [f"{name}={value}" for name, value in workloads.cases("flat", 1)[0].items()]
    jobs = [
        ("import", file, "--kb", "flat"),
        ("queue", "flat", "--limit", 20),
        ("edit", "flat", "r7", workloads.rule_text(random.Random(1))),
        ("infer", "flat", *facts),
    ]
    rows = []
    for job in jobs:
        printed, cost = command("--json", *job, *store)
        assert json.loads(printed)
        rows.append(
            (f"`{job[0]}`", f"{cost.clock:.1f} s", f"{cost.processor:.1f} s", f"{cost.memory:,.0f} MiB")
        )
    print_table(
        f"Flat {limits.RULES:,}, from a cold start", ["Command", "Clock", "Processor", "Peak memory"], rows
    )


def into_postgres(folder, url):
    file = folder / "usual.rules"
    file.write_text(workloads.base_text("flat", USUAL))
    costs = {"SQLite": [], "Postgres": []}
    for _ in range(3):
        name = f"flat-{uuid4().hex}"
        for taken, place in zip(costs.values(), (folder / f"{name}.db", url), strict=True):
            taken.append(command("import", file, "--kb", name, "--db", place)[1])
        command("delete", name, "--yes", "--db", url)
    clocks = {database: median(taken).clock for database, taken in costs.items()}
    rows = [(name, f"{clock:.1f} s", f"{clock / clocks['SQLite']:.2f}") for name, clock in clocks.items()]
    print_table(f"`kbstore import` of flat {USUAL:,}", ["Into", "Clock", "Beside SQLite"], rows)


def main():
    with tempfile.TemporaryDirectory() as scratch:
        if url := os.environ.get("KBSTORE_TEST_POSTGRES"):
            into_postgres(Path(scratch), url)
        at_the_limit(Path(scratch))


if __name__ == "__main__":
    main()
