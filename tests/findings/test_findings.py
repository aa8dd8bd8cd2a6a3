"""Each kind of reason on a base made to show it, and each suggested fix applied."""

from itertools import product

import pytest

import kbstore
from kbstore.findings.reasons import Severity
from kbstore.inference import Engine
from kbstore.rules import parse_attribute, parse_base, parse_rule
from tests.findings.support import assess, queue, ranked, reasons

GRADES = ["refuse", "refer", "standard", "premium"]
TABLE = {
    f"{region}-{customer}-{limit}": f"IF region = {region} AND customer = {customer} AND limit = {limit}"
    f" THEN offer = {GRADES[(c + n) // 2]}"
    for region, (c, customer), (n, limit) in product(
        ["north", "south", "islands"],
        enumerate(["casual", "retail", "trade", "public"]),
        enumerate([100, 200, 300, 400]),
    )
}
KEY = "north-trade-400"


def table(old="", new="", more=""):
    """A complete, regular table, with one row mistyped or some lines added."""
    rows = TABLE | {KEY: TABLE[KEY].replace(old, new)}
    return parse_base("\n".join([more, *(f"{key}: {text}" for key, text in rows.items())]))


def fixed(base, key, fix):
    if fix.remove:
        return base.edited(remove=[key])
    if fix.declaration:
        return base.edited(declare=map(parse_attribute, fix.declaration.splitlines()))
    return base.edited([parse_rule(f"{key}: {fix.replacement}")])


def test_a_regular_table_has_an_empty_queue():
    assert not any(each.reasons for each in assess(table()).values())


@pytest.mark.parametrize(
    ("right", "wrong", "kind"),
    [
        ("north", "nort", "spelling"),
        ("north", "nroth", "spelling"),
        ("north", "norrth", "spelling"),
        ("north", "North", "spelling"),
        ("standard", "standerd", "spelling"),
        ("region", "regon", "spelling"),
        ("region", "Region", "spelling"),
        ("400", "4000", "number"),
        ("400", "40", "number"),
    ],
)
def test_a_mistyped_word_comes_first_and_its_fix_restores_the_table(right, wrong, kind):
    base = table(right, wrong)
    first = queue(assess(base))[0]
    (reason,) = [reason for reason in first.reasons if reason.kind == kind]
    assert (first.key, reason.severity) == (KEY, Severity.WARNING)
    assert wrong in reason.message
    assert reason.fix.description == f"Change {wrong} to {right}"
    repaired = fixed(base, KEY, reason.fix)
    assert repaired.rules == table().rules
    assert not queue(assess(repaired))


@pytest.mark.parametrize(
    ("old", "new", "kind"),
    [("standard", "refuse", "dissent"), ("customer = trade AND ", "", "general")],
)
def test_a_wrong_conclusion_or_a_lost_condition_comes_first(old, new, kind):
    first = queue(assess(table(old, new)))[0]
    assert first.key == KEY
    assert kind in [reason.kind for reason in first.reasons if reason.severity is Severity.WARNING]


def test_a_rule_unlike_all_others_is_rare_and_not_wrong():
    found = queue(assess(table(more="odd: IF staff = yes AND country = chile THEN bonus = double")))
    assert [(each.key, r.kind, r.severity) for each in found for r in each.reasons] == [
        ("odd", "rare", Severity.RARE)
    ]


def test_a_value_that_one_rule_alone_uses_is_rare_unless_it_decides_by_itself():
    rules = [f"IF colour = {['red', 'blue'][n % 2]} AND size = s{n} THEN kind = plain" for n in range(70)]
    found = reasons(
        assess("\n".join([*rules, "IF colour = mauve AND size = s1 THEN kind = plain"])), "lone-value"
    )
    assert {key: reason.severity for key, reason in found.items()} == {"r71": Severity.RARE}
    assert not reasons(assess("\n".join([*rules, "IF colour = mauve THEN kind = plain"])), "lone-value")


@pytest.mark.parametrize(
    "values", [("type_a", "type_b", "type_c"), ("grade1", "grade2", "grade12"), ("male", "female", "unknown")]
)
def test_words_of_one_family_are_not_misspellings(values):
    used = [values[0]] * 6 + [values[1]] * 6 + [values[2]]
    found = assess("\n".join(f"IF a = {value} AND b = b{n} THEN c = x" for n, value in enumerate(used)))
    assert not queue(found)


def test_a_ladder_of_amounts_is_no_slip():
    found = assess("\n".join(f"IF tier = t{n} THEN limit = {10**n}" for n in range(1, 7)))
    assert not queue(found)


@pytest.mark.parametrize(
    ("declaration", "old", "new"),
    [("region VALUES (north, south, islands)", "north", "abroad"), ("limit RANGE [0..500]", "400", "650")],
)
def test_a_value_outside_its_declaration(declaration, old, new):
    found = reasons(assess(table(old, new, f"ATTRIBUTE {declaration}")), "undeclared")
    assert found.keys() == {KEY}
    assert new in found[KEY].message


@pytest.mark.parametrize(
    ("kind", "more"),
    [
        ("duplicate", f"spare: {TABLE[KEY]}"),
        ("subsumed", f"spare: {TABLE[KEY].replace('IF', 'IF member = yes AND')}"),
    ],
)
def test_removing_a_redundant_rule_empties_the_queue(kind, more):
    base = table(more=more)
    ((key, fix),) = [(key, reason.fix) for key, reason in reasons(assess(base), kind).items() if reason.fix]
    assert key in ("spare", KEY)
    assert not queue(assess(fixed(base, key, fix)))


def test_removing_a_shadowed_rule_empties_the_queue():
    base = parse_base(
        "ATTRIBUTE fare POLICY first\n"
        "IF age < 18 THEN fare = child\nIF age >= 18 THEN fare = adult\nIF age > 10 THEN fare = youth"
    )
    ((key, reason),) = reasons(assess(base), "shadowed").items()
    assert (key, set(reason.others)) == ("r3", {"r1", "r2"})
    assert not queue(assess(fixed(base, key, reason.fix)))


def test_an_attribute_with_many_values_is_said_once_and_collect_mends_it():
    base = parse_base("\n".join(f"IF dish = d{n // 3} THEN contains = c{n}" for n in range(9)))
    (item,) = queue(assess(base))
    assert [reason.kind for reason in item.reasons] == ["many-values"]
    repaired = fixed(base, item.key, item.reasons[0].fix)
    assert not queue(assess(repaired))
    assert not Engine(repaired).infer({"dish": "d0"}).conflicts


def test_a_special_case_with_more_confidence_is_not_redundant():
    text = "IF a = x THEN c = z WITH confidence = 0.6\nIF a = x AND b = y THEN c = z WITH confidence = {}"
    better, worse = (reasons(assess(text.format(figure)), "subsumed")["r2"] for figure in (0.9, 0.5))
    assert (better.severity, better.fix) == (Severity.INFO, None)
    assert (worse.severity, worse.fix.remove) == (Severity.WARNING, True)


def test_a_value_that_must_start_a_cycle_is_not_a_fault():
    chain = "IF a = x THEN b = y\nIF b = z THEN c = x\n"
    assert reasons(assess(chain), "unreachable")["r2"].severity is Severity.WARNING
    assert reasons(assess(chain + "IF c = x THEN a = x"), "unreachable")["r2"].severity is Severity.INFO


def test_overlap_is_said_once_where_it_is_common_but_equal_conditions_are_queued():
    lines = [f"IF sign{n} = yes THEN verdict = {'ab'[n % 2]}" for n in range(30)]
    (crowd,) = queue(assess("\n".join(lines)))
    assert "30 of the 30 rules" in crowd.reasons[0].message
    found = assess("\n".join([*lines, "IF sign7 = yes THEN verdict = a"]))
    assert {each.key for each in ranked(found)[:3]} == {"r8", "r31", crowd.key}
    assert len(queue(found)) == 3


def test_a_lone_overlap_in_a_clean_base_is_queued():
    found = assess(
        table(more="extra: IF region = north AND customer = trade AND member = yes THEN offer = refuse")
    )
    assert queue(found)[0].key == "extra"
    assert reasons(found, "conflict")["extra"].severity is Severity.ERROR


def test_extreme_figures_leave_scores_in_range():
    found = assess(
        "IF TRUE THEN c = x WITH support = 0\nIF n > 1e308 THEN c = y WITH support = 1e308\n"
        "IF n IS MISSING THEN c = y\nIF n < -1e308 THEN c = z\nIF n = 0 THEN d = 1\nIF n != 3 THEN d = 2"
    )
    assert all(0 <= each.score <= 1 for each in found.values())


@pytest.mark.parametrize(("sensors", "severity"), [(30, Severity.WARNING), (6, Severity.INFO)])
def test_a_seldom_used_attribute_is_held_to_the_scale_of_the_others(sensors, severity):
    sound = "".join(f"IF sensor{n} = 0.{50 + n} THEN move = m{n % 3}\n" for n in range(sensors))
    assert not reasons(assess(sound), "number")
    found = reasons(assess(sound + "slip: IF sensor99 = 6.1 THEN move = m0"), "number")
    assert [(key, reason.severity) for key, reason in found.items()] == [("slip", severity)]


def test_a_rule_that_clashes_with_many_is_queued_without_them():
    found = assess(table(more="sweeping: IF region = north THEN offer = none"))
    assert [each.key for each in queue(found)] == ["sweeping"]
    assert len(reasons(found, "conflict")) == 1 + 16


def test_overlap_is_said_once_in_a_small_base_where_most_rules_have_several_rivals():
    rules = [f"IF a{n} = yes THEN kind = {'rare' if n < 8 else 'usual'}" for n in range(19)]
    assert len(queue(assess("\n".join(rules)))) == 1


def test_a_row_that_a_dmn_table_collects_twice_is_not_removed():
    rules = "IF a = x THEN tag = t\nIF a = x AND b = y THEN tag = t"
    for clause, expected in ("", True), (" EXACT", False):
        items = kbstore.check(kbstore.parse_base(f"ATTRIBUTE tag POLICY collect{clause}\n{rules}"))
        (reason,) = [reason for item in items for reason in item.reasons if reason.kind == "subsumed"]
        assert bool(reason.fix) is expected
