"""The exact comparison after one edit, beside the import of the same base."""

import sys
import tempfile
import time
from dataclasses import replace
from itertools import islice, product
from pathlib import Path

import kbstore
from benchmarks.timing import print_table
from kbstore.rules import Conclusion, Condition
from tests import workloads


def grid(size):
    cells = islice(product(range(10), repeat=len(str(size - 1))), size)
    premises = (" AND ".join(f"a{n} = v{value}" for n, value in enumerate(cell)) for cell in cells)
    return "ATTRIBUTE class POLICY unique\n" + "".join(
        f"IF {p} THEN class = c{n % 7}\n" for n, p in enumerate(premises)
    )


def tiers(size):
    return "ATTRIBUTE class POLICY first\n" + "".join(
        f"IF amount IN [{n}..{n + 1}) THEN class = c{n % 7}\n" for n in range(size)
    )


SHAPES = {"grid": grid, "tiers": tiers, "flat": lambda size: workloads.base_text("flat", size)}


def edits(base, rule):
    """One rule gets another conclusion, or is split in two that together say the same."""
    yield base.edited([replace(rule, conclusions=(Conclusion("class", "changed"),))])
    halves = {rule.key: Condition("extra", negated=True), "half": Condition("extra", missing=True)}
    split = base.edited(
        [replace(rule, key=key, conditions=(*rule.conditions, test)) for key, test in halves.items()]
    )
    yield split.arranged(key for each in base for key in (halves if each is rule else [each.key]))


def timed(action, *arguments):
    start = time.process_time()
    return action(*arguments), time.process_time() - start


def measure(folder, shape, size):
    path = folder / f"{shape}{size}.rules"
    path.write_text(SHAPES[shape](size))
    with kbstore.open(folder / f"{shape}{size}.db") as store:
        _, importing = timed(store.import_file, path)
    base = kbstore.read(path)
    runs = [
        [timed(kbstore.compare, base, new) for new in edits(base, rule)]
        for rule in base.rules[size // 6 :: size // 3]
    ]
    assert all(split.same and not changed.unproved for (changed, _), (split, _) in runs)
    (changed, first), (_, second) = (max(each, key=lambda run: run[1]) for each in zip(*runs, strict=True))
    regions = f"{'over ' * bool(changed.more)}{len(changed.changes)}"
    return shape, f"{size:,}", f"{first:.2f} s", regions, f"{second:.2f} s", f"{importing:.2f} s"


def main():
    sizes = [int(size) for size in sys.argv[1:]] or [1_000, 10_000]
    with tempfile.TemporaryDirectory() as folder:
        rows = [measure(Path(folder), shape, size) for size in sizes for shape in SHAPES]
    header = "Table", "Rules", "Another conclusion", "Regions", "A harmless split", "Import"
    print_table("Comparison, in processor time: the slowest of three rules", header, rows)


if __name__ == "__main__":
    main()
