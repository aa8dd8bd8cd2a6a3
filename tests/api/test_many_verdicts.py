import pytest

import kbstore

RULES = """
a1: IF kind = a THEN offer = one
a2: IF kind = a THEN offer = one
a3: IF kind = a THEN offer = one
b1: IF kind = b THEN offer = two
b2: IF kind = b THEN offer = two
c1: IF kind = c THEN offer = one
c2: IF kind = c THEN offer = two
d1: IF kind = d THEN offer = one
d2: IF kind = d THEN offer = two
"""


@pytest.fixture
def kb(store):
    return store.create("offers", kbstore.parse_base(RULES))


def test_retiring_several_rules_is_one_revision_and_so_is_undoing_it(kb):
    given = kb.review_many(["d2", "a1", "a2", "c1", "a1"], "retire", "Not offered now")
    assert [rule.key for rule in kb.rules()] == ["a3", "b1", "b2", "c2", "d1"]
    assert (len(given), kb.log()[0].message) == (4, "Retire 4 rules: Not offered now")
    kb.undo_many(given)
    assert (kb.revision, kb.rules()) == (3, kb.rules(at=1))
    assert all(verdict.undone_at for verdict in kb.verdicts())


def test_one_refusal_stops_all(kb):
    items = kb.queue()
    kb.replace(items[-1].rule.key, "IF kind = z THEN offer = one")
    with pytest.raises(kbstore.StaleError):
        kb.review_many(items, "defer")
    assert kb.verdicts() == []
    given = kb.review_many(["a1", "b1"], "defer")
    kb.undo("b1")
    with pytest.raises(kbstore.NotFoundError):
        kb.undo_many(given)
    assert kb.item("a1").status == "defer"


def test_a_cause_is_narrower_than_a_kind_and_accepted_errors_are_counted(kb):
    conflicts = kb.queue(kind="conflict")
    same = kb.same_cause(next(item for item in conflicts if item.rule.key[0] == "c"))
    assert same == [item.without_fixes() for item in conflicts if item.rule.key[0] == "c"]
    kb.review_many(same, "accept", "Known")
    kb.review_many([item for item in conflicts if item.rule.key[0] == "d"], "explore")
    kb.review_many(kb.queue(), "accept")
    assert kb.count(status="right", severity="error") == len(conflicts) < kb.count(status="right")


def test_fixes_made_together_leave_one_of_each_set_of_equal_rules(kb):
    report = kb.fix_many(kb.queue(all=True, fixes=False), kind="duplicate")
    assert report.revision == 2
    assert [rule.key[0] for rule in kb.rules()] == list("abccdd")
