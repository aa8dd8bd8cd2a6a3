"""How many of their authors' real mistakes the queue finds in public tables: python -m benchmarks.real_faults"""

import csv
from collections import defaultdict
from math import ceil
from statistics import mean, median
from typing import NamedTuple

from benchmarks.timing import print_table
from kbstore.errors import InputError
from kbstore.findings import Severity
from kbstore.formats import read
from tests.findings.support import assess, ranked
from tests.support import data_file

SLIPS = ("spelling", "type", "duplicate")
LEAST_RULES = 20


class Outcome(NamedTuple):
    kind: str
    found: bool
    flagged: bool


def is_flagged(assessment):
    return any(reason.severity.level >= Severity.WARNING.level for reason in assessment.reasons)


def outcome(fault):
    """A file that is refused is a miss. Each file has one table, and each of its rows is one rule."""
    try:
        base = read(data_file(f"real/{fault['file']}"))
    except InputError:
        return Outcome(fault["kind"], found=False, flagged=False)
    faulty = [base.rules[int(position) - 1] for position in fault["faulty_positions"].split(",")]
    outputs = {conclusion.attribute for rule in faulty for conclusion in rule.conclusions}
    rows = {rule.key for rule in base if any(c.attribute in outputs for c in rule.conclusions)}
    assessed = assess(base)
    top = [each.key for each in ranked(assessed) if each.key in rows][: ceil(len(rows) / 10)]
    return Outcome(
        fault["kind"],
        any(rule.key in top for rule in faulty),
        any(is_flagged(assessed[r.key]) for r in faulty),
    )


def groups_of(repository):
    return repository, "All"


def share(hits):
    return f"{mean(hits):.0%} of {len(hits)}" if hits else "-"


def main():
    outcomes, noise = defaultdict(list), defaultdict(list)
    with data_file("real/faults.tsv").open(encoding="utf-8", newline="") as file:
        for fault in csv.DictReader(file, delimiter="\t"):
            one = outcome(fault)
            for group in groups_of(fault["file"].removeprefix("faulty/").partition("-")[0]):
                outcomes[group].append(one)
    for path in sorted(data_file("real/current").glob("*/*.dmn")):
        if len(base := read(path)) >= LEAST_RULES:
            flagged = mean(map(is_flagged, assess(base).values()))
            for group in groups_of(path.parent.name):
                noise[group].append(flagged)
    rows = [
        [
            group,
            share([each.found for each in outcomes[group]]),
            share([each.flagged for each in outcomes[group] if each.kind in SLIPS]),
            f"{median(noise[group]):.1%} in {len(noise[group])} files" if noise[group] else "-",
        ]
        for group in (*sorted({*outcomes, *noise} - {"All"}), "All")
    ]
    print_table(
        "Real faults, all seen in tuning",
        ["Repositories", "In the top tenth", "Slips flagged", "Rows flagged"],
        rows,
    )
    kinds = sorted({each.kind for each in outcomes["All"]})
    rows = [[kind, share([each.found for each in outcomes["All"] if each.kind == kind])] for kind in kinds]
    print_table("In the top tenth, by kind", ["Kind", "Found"], rows)


if __name__ == "__main__":
    main()
