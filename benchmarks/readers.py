"""Time and memory of each reader, at the usual size and at ten times that.

Each reading runs in a new process, so that its peak memory is its own. The peers only split the same file
into cells or objects: they make no rules, so they show the floor and are not rivals.
"""

import csv
import io
import json
import random
import statistics
import subprocess
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

from benchmarks.timing import print_table
from kbstore.formats import csv_text, write
from kbstore.rules import RuleBase
from tests import workloads

SIZES = 10_000, 100_000
ROUNDS = 3
OURS = "from kbstore.formats import read", "len(read(path))"
PANDAS = "import pandas", "len(pandas.read_csv(path, dtype=str))"
READERS = {
    "rule text": ("base.rules", OURS, None),
    "RSES": ("base.rul", OURS, None),
    "JSON": ("base.json", OURS, ("import json", "len(json.load(open(path))['rules'])")),
    "CSV table": ("base.csv", OURS, PANDAS),
    "XLSX table": ("base.xlsx", OURS, ("import pandas, openpyxl", "len(pandas.read_excel(path, dtype=str))")),
    "DMN, 10 inputs": (
        "base.dmn",
        OURS,
        ("from xml.etree.ElementTree import parse", "len(parse(path).findall('.//{*}rule'))"),
    ),
    "association rules": ("baskets.csv", OURS, PANDAS),
    "cases": (
        "cases.csv",
        ("import pandas; from kbstore.formats import read_table", "len(read_table(path))"),
        PANDAS,
    ),
}
CHILD = """
import json, re, sys, time
{0}
def peak():
    return int(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]) / 1024
path, before, start = sys.argv[1], peak(), time.process_time()
count = {1}
print(json.dumps([count, time.process_time() - start, peak() - before]))
"""


def association_rules(size):
    rng = random.Random(0)
    items = [f"item {number}" for number in range(200)]
    file = io.StringIO()
    writer = csv.writer(file)
    writer.writerow(["antecedents", "consequents", "support", "confidence", "lift"])
    for _ in range(size):
        result, *premise = rng.sample(items, rng.randint(2, 5))
        sides = f"frozenset({{{str(premise)[1:-1]}}})", frozenset([result])
        writer.writerow([*sides, rng.random(), rng.random(), 3 * rng.random()])
    return file.getvalue()


def narrowed(base):
    """DMN spells out every cell, so 100,000 rows of all 30 inputs would pass its limits."""
    kept = set(workloads.ATTRIBUTES[10:20])
    return RuleBase.of(
        replace(r, conditions=tuple(c for c in r.conditions if c.attribute in kept)) for r in base
    )


def write_files(folder, size):
    ranges = workloads.base("ranges", size)
    for name in ("base.rules", "base.rul", "base.json", "base.csv", "base.xlsx"):
        write(ranges, folder / name)
    write(narrowed(ranges), folder / "base.dmn")
    (folder / "baskets.csv").write_text(association_rules(size))
    cases = (list(case.values()) for case in workloads.cases("ranges", size))
    (folder / "cases.csv").write_text(csv_text(workloads.ATTRIBUTES, cases))


def measure(sides, path, size, rounds):
    """For each side, the median CPU seconds and megabytes."""
    runs = [[] for _ in sides]
    for _ in range(rounds):
        for side, taken in zip(sides, runs, strict=True):
            count, *cost = json.loads(
                subprocess.check_output([sys.executable, "-c", CHILD.format(*side), path])
            )
            assert count == size, f"{side[1]} read {count} of {size}"
            taken.append(cost)
    return [[statistics.median(column) for column in zip(*taken, strict=True)] for taken in runs]


def main():
    costs = {}
    for size, rounds in zip(SIZES, (ROUNDS, 1), strict=True):
        with tempfile.TemporaryDirectory() as folder:
            write_files(Path(folder), size)
            for reader, (name, ours, peer) in READERS.items():
                sides = [ours, peer] if peer and size == SIZES[0] else [ours]
                costs[reader, size] = measure(sides, Path(folder) / name, size, rounds)
    rows = []
    for reader in READERS:
        (usual, *peer), (large,) = (costs[reader, size] for size in SIZES)
        figures = [f"{seconds:.2f} s, {megabytes:.0f} MB" for seconds, megabytes in (usual, large)]
        growth = [f"{after / before:.1f}x" for before, after in zip(usual, large, strict=True)]
        rows.append([reader, *figures, *growth, f"{usual[0] / peer[0][0]:.1f}x" if peer else "-"])
    header = [
        "Reader",
        *(f"{size:,} rows" for size in SIZES),
        "Time grows",
        "Memory grows",
        "Time against splitting alone",
    ]
    print_table("Readers: CPU time and added peak memory", header, rows)


if __name__ == "__main__":
    main()
