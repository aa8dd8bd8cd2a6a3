"""Whole models with expressions beside zen-engine: the published GoRules models, and a real DMN table."""

import json
import random
import statistics
import time
from functools import partial

import kbstore
from benchmarks.inference_peers import zen_engine
from benchmarks.timing import print_table
from kbstore.formats.gorules import FORMAT
from kbstore.inference import Engine
from tests.formats.zen_oracle import compare
from tests.support import DATA

REAL_MODEL = "real/current/civil/wa-task-cancellation-civil-civil.dmn"
TARGET = 2


def _seconds(answer, cases):
    start = time.process_time()
    for case in cases:
        answer(case)
    return (time.process_time() - start) / len(cases)


def _side_by_side(engine, model, cases, rounds=9):
    """The median seconds of processor time for one case, with all its values: ours, and then zen's."""
    peer = zen_engine({part: model[part] for part in ("nodes", "edges")})
    sides = [partial(_seconds, each, cases) for each in (lambda case: engine.infer(case).values, peer)]
    times = [[side() for side in sides] for _ in range(rounds)]
    return [statistics.median(each) for each in zip(*times, strict=True)]


def _row(name, ours, theirs):
    return [name, f"{ours * 1e6:,.1f} µs", f"{theirs * 1e6:,.1f} µs", f"{theirs / ours:.2f}"]


def gorules():
    """Each model answers its own published cases. One with an output that we cannot work out is left out."""
    rows, files = [], sorted((DATA / "gorules").glob("*.json"))
    for file in files:
        model, base = json.loads(file.read_text(encoding="utf-8")), kbstore.read(file)
        cases = [test["input"] for test in model["tests"]]
        counts, wrong = compare(model, base, cases)
        assert not wrong, file.name
        if not (counts["unsupported"] or counts["failed in zen"]):
            rows.append((file.stem, *_side_by_side(Engine(base), model, cases * (100 // len(cases)))))
    rows.sort(key=lambda row: row[2] / row[1])
    ratios = [theirs / ours for _, ours, theirs in rows]
    low, median, high = statistics.quantiles(ratios, n=4)
    target = TARGET if median >= TARGET else f"{TARGET}, MISSED"
    print_table(
        "One case of each GoRules model that is answered in full, as times zen-engine",
        ["Models", "Lower quartile", "Median", "Upper quartile", "Best", "Target"],
        [[f"{len(rows)} of {len(files)}", *(f"{n:.2f}" for n in (low, median, high, ratios[-1])), target]],
    )
    print_table("The worst of them", ["Model", "kbstore", "zen", "Ratio"], [_row(*row) for row in rows[:5]])


def _cases(base, count):
    """Each case passes the tests of a random rule, and takes its other facts from the values that rules name."""
    rng, named = random.Random(0), {name: set() for name in base.inputs}
    for test in (test for rule in base for test in rule.conditions):
        named[test.attribute].update(test.values)
    for rule in rng.choices(base.rules, k=count):
        choices = named | {test.attribute: test.values for test in rule.conditions if not test.negated}
        yield {name: rng.choice(sorted(values)) for name, values in choices.items() if values}


def real_model():
    """Zen reads no DMN, so it gets our export, which is one table and a node that applies its policy."""
    base = kbstore.read(DATA / REAL_MODEL)
    engine, model, cases = Engine(base), json.loads(FORMAT.write(base)), list(_cases(base, 300))
    peer = zen_engine({part: model[part] for part in ("nodes", "edges")})
    for case in cases:
        ours, theirs = engine.infer(case), peer(case)
        assert set(ours.fired) == set(theirs["hits"])
        assert {n: set(v) for n, v in ours.values.items()} == {
            n: set(v) for n, v in theirs["values"].items() if v
        }
    row = _row(f"{base.name}, {len(base)} rules", *_side_by_side(engine, model, cases))
    print_table(
        "A real DMN model, beside zen-engine on its export", ["Model", "kbstore", "zen", "Ratio"], [row]
    )


def main():
    if not DATA.is_dir():
        print("\nmodels is left out: the third-party files in ../shared/data are absent")
        return
    gorules()
    real_model()


if __name__ == "__main__":
    main()
