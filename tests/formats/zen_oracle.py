"""Compares a base that was read from a GoRules model with zen-engine itself."""

import json
from collections import Counter

import pytest
import zen

from kbstore import Engine


def leaves(value, path=""):
    if isinstance(value, dict) and value:
        for key, part in value.items():
            yield from leaves(part, f"{path}.{key}" if path else key)
    elif path:
        yield path, value


def is_same(ours, theirs, slack=0):
    if isinstance(theirs, dict):
        return (
            isinstance(ours, dict)
            and ours.keys() == theirs.keys()
            and all(is_same(ours[key], theirs[key], slack) for key in ours)
        )
    if isinstance(theirs, list):
        return (
            isinstance(ours, list)
            and len(ours) == len(theirs)
            and all(is_same(*pair, slack) for pair in zip(ours, theirs, strict=True))
        )
    if type(theirs) in (int, float) and type(ours) in (int, float):
        return ours == pytest.approx(theirs, rel=1e-12, abs=slack)
    return type(ours) is type(theirs) and ours == theirs


def compare(model, base, cases):
    """Count the computed outputs that are right and unsupported, and list the wrong ones."""
    theirs, ours = zen.ZenEngine().create_decision(json.dumps(model)), Engine(base)
    counts, wrong = Counter(), []
    reads_clock = any(formula.expression.reads.clock for formula in base.reads)
    for case in cases:
        result = ours.infer(case)
        try:
            expected = dict(leaves(theirs.evaluate(case)["result"]))
        except RuntimeError:
            counts["failed in zen"] += 1
            continue
        given = dict(leaves(case))
        for path, value in expected.items():
            answer = result.get(path)
            if is_same(answer, value, slack=5 * reads_clock):
                counts["right"] += path not in given or given[path] != value
            elif answer is None and any(f"{path}.".startswith(f"{name}.") for name in result.unsupported):
                counts["unsupported"] += 1
            elif answer is None and path in given and given[path] == value and path not in base.outputs:
                continue  # It only passes through.
            elif (
                answer is None
                and (value == {} or not base.attributes.keys() & {path})
                and (value == {} or result.unsupported)
            ):
                counts["unsupported"] += value != {}
            else:
                wrong.append((path, answer, value, case))
    return counts, wrong
