"""A conclusion that breaks the pattern of its table is found at any size, and followed through edits."""

import random
from itertools import product

import pytest

from kbstore.findings.patterns import slices
from kbstore.findings.patterns.analogies import Analogies
from kbstore.rules import RuleBase, difference, parse_base, parse_rule
from tests.findings.support import assess, reasons
from tests.findings.test_upkeep import History


def row(point, grade=None):
    tests = " AND ".join(f"a{axis} = v{level}" for axis, level in enumerate(point))
    grade = sum(point) // 3 if grade is None else grade
    return f"grade-{'-'.join(map(str, point))}: IF {tests} THEN grade = g{grade}"


def points(*shape):
    return list(product(*map(range, shape)))


@pytest.mark.parametrize("shape", [(4, 4, 4), (5, 5, 4, 3, 2)])
def test_a_wrong_grade_in_a_scorecard_is_named_with_the_right_one(shape):
    wrong = (2, 1, 1, 0, 0)[: len(shape)]
    table = parse_base("\n".join(row(p, 2 if p == wrong else None) for p in points(*shape)))
    found = Analogies(table).of(table.rules)[parse_rule(row(wrong)).key]
    assert found.expected == ("grade = g1",)


def test_the_finding_names_the_rules_that_show_the_pattern():
    table = "\n".join(row(p, 0 if p == (2, 3, 2) else None) for p in points(4, 4, 4))
    key, reason = max(reasons(assess(table), "dissent").items(), key=lambda each: each[1].strength)
    assert key == "grade-2-3-2" and "grade = g2" in reason.message
    assert all(sum(map(int, other.split("-")[1:])) // 3 == 2 for other in reason.others)


def test_slices_are_bounded_and_hold_each_rule_once_in_any_order():
    table = parse_base("\n".join(map(row, points(6, 5, 5, 4))))
    cut = []
    for base in (table, RuleBase.of(table.rules[::-1])):
        sliced = slices.Slices(base.postings)
        cut.append(sorted(sorted(sliced.keys(bounds)) for bounds in sliced.around(base.rules)))
    assert cut[0] == cut[1] and max(map(len, cut[0])) <= slices.MOST_RULES
    assert sorted(key for keys in cut[0] for key in keys) == sorted(table.by_key)


def edits(base, rng, count):
    """Rows come, go and change, so that slices are cut and joined again."""
    for _ in range(count):
        texts = [row(p, rng.choice([None, None, 0, 1, 2, 7])) for p in rng.sample(points(4, 4, 4), 3)]
        put = [parse_rule(text) for text in texts[: rng.randint(0, 3)]]
        gone = set(rng.sample(sorted(base.by_key), rng.randint(0, 2))) - {rule.key for rule in put}
        yield (base := base.edited(put, sorted(gone)))


@pytest.mark.parametrize("most", [12, 22, 44])
def test_an_update_names_every_rule_whose_analogy_changes(most, monkeypatch):
    monkeypatch.setattr(slices, "MOST_RULES", most)
    base = parse_base("\n".join(map(row, points(4, 4, 3))))
    kept, before, changes = Analogies(base), Analogies(base).of(base.rules), 0
    for new in edits(base, random.Random(most), 60):
        named = kept.update(new, difference(base, new), lambda rule: True)
        after = Analogies(new).of(new.rules)
        changed = {key for key in new.by_key.keys() & base.by_key if before.get(key) != after.get(key)}
        assert kept.of(new.rules) == after and changed <= named
        base, before, changes = new, after, changes + len(changed)
    assert changes


def test_the_queue_of_an_edited_table_equals_a_fresh_one(monkeypatch):
    monkeypatch.setattr(slices, "MOST_RULES", 44)
    history = History(parse_base("\n".join(map(row, points(4, 4, 3)))))
    for step, base in enumerate(edits(history.base, random.Random(1), 25)):
        history.move_to(base)
        history.check()
        if step % 8 == 0:
            history.restore()
