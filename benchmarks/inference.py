"""Inference beside zen-engine and CLIPS. Name parts to run only those, as in `flat-10000 edit`."""

import ctypes
import gc
import random
import re
import statistics
import subprocess
import sys
from collections import defaultdict
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

import kbstore
from benchmarks.inference_peers import clips_engine, zen_engine, zen_table
from benchmarks.timing import medians, print_table, seconds
from kbstore.formats import read
from kbstore.inference import Engine
from tests import workloads
from tests.support import DATA

NURSERY = ["parents", "has_nurs", "form", "children", "housing", "finance", "social", "health"]
BATCH = 12_960
TARGETS = {
    "nursery": (5, 4, 30, 15),
    "flat 10,000": (20, 10, 100, 40),
    "flat 100,000": (60, 15, 150, 60),
    "ranges 10,000": (10, 4, 30, None),
    "ranges 100,000": (10, 4, 30, None),
}
"""Times zen-engine: one case, one with its fired rules, a batch, and the first batch."""
HEADER = ["Task", "kbstore", "Peer", "Ratio", "Target"]


def _row(task, ours, theirs, target, unit="µs"):
    scale = {"µs": 1e6, "ms": 1e3, "MB": 1e-6}[unit]
    verdict = f"{target}, MISSED" if target and theirs / ours < target else target or "-"
    return [
        task,
        f"{ours * scale:,.2f} {unit}",
        f"{theirs * scale:,.1f} {unit}",
        f"{theirs / ours:.1f}",
        verdict,
    ]


def _each(action, cases):
    def run():
        for case in cases:
            action(case)

    return run


def beside_zen(title, base, cases, sample):
    """Single cases run over a sample, and the batch over all of them."""
    engine, peer, frame = Engine(base), zen_engine(zen_table(base)), pd.DataFrame(cases)
    (output,) = base.outputs
    first_batch = seconds(lambda: engine.infer_many(frame))
    sample = cases[:sample]
    for case, status in zip(sample, engine.infer_many(frame)[f"{output}_status"], strict=False):
        result, rows = engine.infer(case), peer(case)
        assert [row[output] for row in rows] == [base.rule(key).conclusions[0].value for key in result.fired]
        assert {row[output] for row in rows} == set(result.values.get(output, ()))
        assert status == result.status[output]

    def listing(case):
        result = engine.infer(case)
        return result.values, result.fired

    times = medians(
        {
            "zen": _each(peer, sample),
            "values": _each(lambda case: engine.infer(case).values, sample),
            "fired": _each(listing, sample),
            "batch": lambda: engine.infer_many(frame),
        },
        rounds=7 if len(base) > 10_000 else 15,
    )
    zen, targets = times["zen"] / len(sample), TARGETS[title]
    rows = [
        _row("One case, reading conclusions", times["values"] / len(sample), zen, targets[0]),
        _row("One case, listing fired rules too", times["fired"] / len(sample), zen, targets[1]),
        _row("infer_many, per case", times["batch"] / len(cases), zen, targets[2]),
        _row("The first infer_many, which compiles", first_batch / len(cases), zen, targets[3]),
    ]
    print_table(f"{title}, beside zen-engine", HEADER, rows)


def nursery():
    if not DATA.is_dir():
        print("\nnursery is left out: the third-party files in ../shared/data are absent")
        return
    cases = pd.read_csv(DATA / "records/nursery.data", names=NURSERY, usecols=range(8), dtype=str)
    beside_zen("nursery", read(DATA / "papers/nursery.rul"), cases.to_dict("records"), BATCH)


def synthetic(workload, size):
    base, cases = workloads.base(workload, size), workloads.cases(workload, BATCH)
    beside_zen(f"{workload} {size:,}", base, cases, 3_000_000 // size)


def chained():
    base, cases = workloads.base("chained", 10_000), workloads.cases("chained", 200)
    engine, peer = Engine(base), clips_engine(base)
    for case in cases:
        found, values = peer(case), engine.infer(case).values
        assert set(zip(found[::2], found[1::2], strict=True)) == {(n, v) for n in values for v in values[n]}
    times = medians(
        {"ours": _each(lambda case: engine.infer(case).values, cases), "clips": _each(peer, cases)}
    )
    row = _row("One case", times["ours"] / len(cases), times["clips"] / len(cases), 3)
    print_table("chained 10,000, beside CLIPS", HEADER, [row])


def _engine_after_edits(kb, workload, case):
    """The median seconds from each kind of edit to the first answer. The edit itself is not timed."""
    rng, times = random.Random(2), defaultdict(list)
    kb.engine()
    for number in range(5000, 5005):
        edits = {
            "add": partial(kb.add, workloads.rule_text(rng, workload)),
            "replace": partial(kb.replace, f"r{number}", workloads.rule_text(rng, workload)),
            "remove": partial(kb.remove, f"r{number}"),
        }
        for name, change in edits.items():
            change()
            times[name].append(seconds(lambda: kb.engine().infer(case)))
    assert kb.engine().infer(case).fired == Engine(kb.base()).infer(case).fired
    return {name: statistics.median(taken) for name, taken in times.items()}


def edit():
    rows = []
    for workload in "flat", "ranges":
        base, (case,) = workloads.base(workload, 10_000), workloads.cases(workload, 1)
        with TemporaryDirectory() as folder, kbstore.open(Path(folder, "store.db")) as store:
            ours = _engine_after_edits(store.create(workload, base, deferred=True), workload, case)
        zen = medians({"zen": partial(_rebuild_zen, zen_table(base), case)})["zen"]
        rows += [_row(f"{workload}: {name}", taken, zen, 100, "ms") for name, taken in ours.items()]
    print_table("kb.engine() after a one-rule edit at 10,000 rules, beside zen's rebuild", HEADER, rows)


def _rebuild_zen(table, case):
    zen_engine(table)(case)


def _resident():
    gc.collect()
    ctypes.CDLL(None).malloc_trim(0)
    return 1024 * int(re.search(r"VmRSS:\s*(\d+)", Path("/proc/self/status").read_text())[1])


def held_by(side):
    """What a process gains by holding flat 100,000. Ours counts the rules; zen's, not the table it was given."""
    case = workloads.cases("flat", 1)[0]
    table = zen_table(workloads.base("flat", 100_000)) if side == "zen" else None
    before = _resident()
    answer = zen_engine(table) if table else Engine(workloads.base("flat", 100_000)).infer
    answer(case)
    return _resident() - before


def memory():
    script = "import sys, benchmarks.inference as b; print(b.held_by(sys.argv[1]))"
    ours, zen = (
        int(subprocess.check_output([sys.executable, "-c", script, side])) for side in ("ours", "zen")
    )
    print_table("Memory at flat 100,000, beside zen-engine", HEADER, [_row("Resident", ours, zen, 5, "MB")])


PARTS = {
    "nursery": nursery,
    **{f"{w}-{n}": partial(synthetic, w, n) for n in (10_000, 100_000) for w in ("flat", "ranges")},
    "chained": chained,
    "edit": edit,
    "memory": memory,
}


def main(parts=()):
    for name in parts or PARTS:
        PARTS[name]()


if __name__ == "__main__":
    main(sys.argv[1:])
