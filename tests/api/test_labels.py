"""Owners, sources and tags in a store, beside dates and required facts."""

from datetime import date

import pytest

import kbstore
from kbstore import NotFoundError, parse_base

RULES = """
ATTRIBUTE children INTEGER REQUIRED
ATTRIBUTE due DATE
IF signed <= 2026-06-30 THEN due = 2026-07-31 WITH owner = Risk, source = "Policy 4.2", tags = (pricing, uk)
IF signed >= 2026-06-30 OR MISSING AND children = 2 THEN due = 2026-12-31 WITH owner = "Risk team", tags = uk
IF children > 9 THEN note = large WITH owner = 3
"""


@pytest.fixture
def kb(store):
    return store.create("loans", parse_base(RULES))


def keys(found):
    return [getattr(each, "rule", each).key for each in found]


@pytest.mark.parametrize(
    ("filters", "expected"),
    [
        ({"owner": "Risk"}, ["r1"]),
        ({"tag": "uk"}, ["r1", "r2"]),
        ({"tag": ["uk", "pricing"], "source": "Policy 4.2"}, ["r1"]),
        ({"tag": "pricing", "owner": "Risk team"}, []),
        ({"search": "risk TEAM"}, ["r2"]),
    ],
)
def test_labels_filter_rules_and_the_queue(kb, filters, expected):
    assert keys(kb.rules(**filters)) == sorted(keys(kb.queue(**filters))) == expected
    assert kb.count(**filters) == len(expected)


def test_a_label_that_no_rule_has_now_is_refused(kb):
    with pytest.raises(NotFoundError, match="no tag 'pricng'; did you mean 'pricing'"):
        kb.queue(tag="pricng")
    kb.remove("r1")
    for name in "Risk", "3", "uk":
        with pytest.raises(NotFoundError, match="there is no owner"):
            kb.rules(owner=name)
    assert keys(kb.rules(at=1, owner="Risk")) == ["r1"]


def test_an_edit_keeps_the_labels_that_it_does_not_mention(kb):
    rule = kb.replace("r1", "IF children = 0 THEN note = none WITH owner = Sales WITHOUT source")
    assert (rule.owner, rule.source, rule.tags) == ("Sales", "", ("pricing", "uk"))
    assert kb.replace("r1", "IF children = 1 THEN note = one WITHOUT Tags, owner").labels == ()
    rule = kb.replace("r3", "IF children > 9 THEN note = large WITH owner = Risk")
    assert (rule.owner, rule.figures) == ("Risk", (("owner", 3),))
    assert kb.replace("r3", "IF children > 9 THEN note = large WITHOUT owner").text.endswith("large")


def test_another_process_reads_it_all_back(kb, place, tmp_path):
    number = kb.sessions.start("due", {"signed": date(2026, 7, 1), "children": 2.0}).number
    with kbstore.open(place) as other:
        again = other.kb("loans")
        assert again.base() == parse_base(RULES)
        session = again.sessions.resume(number)
        assert session.record.answers == (("signed", "2026-07-01"), ("children", 2))
        assert session.result["due"] == date(2026, 12, 31)
        assert again.item("r1").reasons[0].example == {"signed": "2026-06-30", "children": 2}
        assert other.doctor() == []
