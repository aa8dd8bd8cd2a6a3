"""The grammar of rule text: one rule or one declaration on a line."""

from dataclasses import replace
from itertools import groupby
from operator import attrgetter
from typing import Any

from kbstore import limits
from kbstore.errors import InputError, not_found
from kbstore.rules import intervals
from kbstore.rules.attributes import Attribute, Policy
from kbstore.rules.conditions import Condition, among, equals, in_range
from kbstore.rules.formulas import Computed
from kbstore.rules.groups import Declaration
from kbstore.rules.intervals import Interval
from kbstore.rules.kinds import Kind
from kbstore.rules.rule import Conclusion, Rule
from kbstore.rules.text.extras import extras
from kbstore.rules.tokens import Range, Tokens, place_of, sole_kind
from kbstore.rules.values import quote


def rule(tokens: Tokens, line: int | None = None) -> Rule:
    found, _ = rule_so_far(tokens, line)
    end_of_rule(tokens)
    return found


def rule_so_far(tokens: Tokens, line: int | None = None) -> tuple[Rule, frozenset[str]]:
    """A rule that other text may follow, and the names that it gives after WITH."""
    key = ""
    if tokens.at(":", ahead=1):
        key = str(tokens.text("a key"))
        tokens.next()
    tokens.expect("IF", "a rule such as IF a = x THEN b = y")
    conditions: list[Condition] = []
    if tokens.at("TRUE") and tokens.at("THEN", ahead=1):
        tokens.next()
    else:
        conditions = _premise(tokens)
    if not tokens.take("THEN"):
        tokens.fail("AND or THEN", _hint(tokens))
    conclusions = [conclusion(tokens)]
    while tokens.take("AND"):
        conclusions.append(conclusion(tokens))
    parts = extras(tokens) if tokens.take("WITH") else {}
    stated = frozenset([*parts.keys() - {"figures"}, *dict(parts.get("figures", ()))])
    return Rule(key, tuple(conditions), tuple(conclusions), line=line, **parts), stated


def _premise(tokens: Tokens) -> list[Condition]:
    """OR MISSING goes with all the tests on one attribute that stand just before it, such as both ends of a range."""
    tests: list[Condition] = []
    optional = set()
    while not tests or tokens.take("AND"):
        tests.append(condition(tokens))
        if tokens.at("OR") and tokens.at("MISSING", ahead=1):
            tokens.next()
            tokens.next()
            name, run = next(groupby(reversed(tests), attrgetter("attribute")))
            widened = [replace(test, missing=True) for test in run]
            tests[-len(widened) :] = reversed(widened)
            optional.add(name)
        limits.require(len(tests), limits.CONDITIONS, "conditions in one rule")
    for test in tests:
        if test.attribute in optional and not test.missing:
            raise InputError(
                f"OR MISSING would have no effect, since {test} needs a value; "
                f"put the tests on {quote(test.attribute)} side by side, and OR MISSING after the last"
            )
    return tests


def end_of_rule(tokens: Tokens) -> None:
    if not tokens.done:
        tokens.fail("AND, WITH or the end of the rule", _hint(tokens))


def _hint(tokens: Tokens) -> str:
    if tokens.at("OR"):
        return "write alternatives as a IN (x, y), or as two rules; OR MISSING may follow a test"
    if tokens.at("ELSE"):
        return "declare what holds otherwise with ATTRIBUTE name DEFAULT value"
    if tokens.at(",") and tokens.peek(1).text.isdigit():
        return "write decimals with a point"
    return "put a name or value with spaces in quotes" if tokens.peek().kind == "word" else ""


def condition(tokens: Tokens) -> Condition:
    name = tokens.attribute()
    if isinstance(name, Computed) and (tokens.done or tokens.at("AND", "THEN", "OR")):
        return equals(name, True)
    if tokens.take("="):
        return equals(name, tokens.text("a value"))
    if tokens.take("!="):
        return Condition(name, frozenset([tokens.text("a value")]), negated=True)
    if sign := tokens.take("<", "<=", ">", ">="):
        place, kind = tokens.place(f"a number after {sign}, or a date such as 2026-01-31")
        return in_range(name, [Interval.compared(sign, place)], kind=kind)
    if tokens.take("IS"):
        negated = bool(tokens.take("NOT"))
        state = tokens.take("MISSING", "KNOWN") or tokens.fail("MISSING or KNOWN", "compare values with =")
        missing = (state == "MISSING") != negated
        return Condition(name, negated=not missing, missing=missing)
    negated = bool(tokens.take("NOT"))
    if not tokens.take("IN"):
        tokens.fail(f"=, !=, <, <=, >, >=, IN, NOT IN or IS after {name[:60]!r}", _hint(tokens))
    return _membership(tokens, name, negated)


def _membership(tokens: Tokens, name: str, negated: bool) -> Condition:
    members = [tokens.interval()] if tokens.peek().interval else _members(tokens)
    values = [member for member in members if isinstance(member, str)]
    if len(values) == len(members):
        return among(name, values, negated)
    ranges = list(map(_as_range, members))
    spans = intervals.union(span for span, _ in ranges)
    kind = sole_kind((kind for _, kind in ranges), f"the list for {name[:60]!r}") or Kind.NUMERIC
    return in_range(name, intervals.complement(spans) if negated else spans, kind=kind)


def _members(tokens: Tokens) -> list[str | Range]:
    tokens.expect("(", "a list such as (a, b) or a range such as [1..5]")
    members: list[str | Range] = []
    while not tokens.take(")"):
        if members:
            tokens.expect(",", "a comma or )")
        members.append(tokens.interval() if tokens.peek().interval else tokens.text("a value"))
    return members


def conclusion(tokens: Tokens) -> Conclusion:
    name = str(tokens.text("an attribute to conclude"))
    tokens.expect("=", f"= after {name[:60]!r}")
    value = tokens.formula() or tokens.text("a value")
    support = None
    if tokens.take("["):
        support = tokens.number("the conclusion's support")
        tokens.expect("]")
    return Conclusion(name, value, support)


def declaration(tokens: Tokens) -> Declaration:
    """What follows the word ATTRIBUTE."""
    attribute = Attribute(tokens.attribute(), inferred=True)
    said: dict[str, Any] = {}
    while not tokens.done:
        said |= _clause(tokens)
    span = said.pop("range", None)
    if (banded := said.pop("banded", None)) and said.setdefault("kind", banded).undeclared is not banded:
        raise InputError(
            f"{attribute.name[:60]!r} is {said['kind']}, so its VALUES cannot be {banded} ranges"
        )
    attribute = replace(attribute, inferred=not banded)
    attribute = replace(attribute, **said)
    return Declaration(
        attribute.ranged(*span) if span else attribute,
        names_group="group" in said,
        names_policy="policy" in said,
    )


def _clause(tokens: Tokens) -> dict[str, Any]:
    kinds = [each.name for each in Kind]
    if kind := tokens.take(*kinds):
        return {"kind": Kind[kind], "inferred": False}
    if tokens.take("VALUES"):
        return _declared_values(tokens)
    if tokens.take("EXACT"):
        return {"exact": True}
    if tokens.take("FROM"):
        return {"path": str(tokens.text("a path such as customer.age"))}
    if tokens.take("RANGE"):
        return {"range": tokens.interval()}
    if tokens.take("REQUIRED"):
        return {"required": True}
    if tokens.take("MANY"):
        return {"many": True}
    if tokens.take("POLICY"):
        name = tokens.text("a policy").lower()
        if name not in list(Policy):
            raise not_found("policy", name, [policy.value for policy in Policy])
        return {"policy": Policy(name)}
    if tokens.take("DEFAULT"):
        return {"default": tokens.text("a value")}
    if tokens.take("GROUP"):
        return {"group": str(tokens.text("the name of a group"))}
    tokens.expect(
        "ASK",
        f"{', '.join(kinds)}, VALUES, RANGE, EXACT, FROM, REQUIRED, MANY, POLICY, DEFAULT, GROUP or ASK",
    )
    return {"question": str(tokens.text("a question in quotes"))}


def _declared_values(tokens: Tokens) -> dict[str, Any]:
    members = _members(tokens)
    if all(isinstance(member, str) for member in members):
        return {"values": tuple(members)}
    ranges = list(map(_as_range, members))
    kind = sole_kind((kind for _, kind in ranges), "VALUES") or Kind.NUMERIC
    return {"bands": tuple(span for span, _ in ranges), "banded": kind}


def _as_range(member: str | Range) -> Range:
    if not isinstance(member, str):
        return member
    if (found := place_of(member)) is None:
        raise InputError(f"{member[:60]!r} is not a number or a date, so it cannot be listed beside a range")
    return Interval.point(found[0]), found[1]
