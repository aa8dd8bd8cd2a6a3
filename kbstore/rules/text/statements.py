"""The grammar of rule text: one rule or one declaration on a line."""

from dataclasses import replace
from typing import Any

from kbstore.errors import InputError, not_found
from kbstore.rules import intervals
from kbstore.rules.attributes import Attribute, Policy
from kbstore.rules.conditions import Condition, equals, in_range
from kbstore.rules.groups import Declaration
from kbstore.rules.intervals import Interval
from kbstore.rules.kinds import Kind
from kbstore.rules.rule import Conclusion, Rule
from kbstore.rules.tokens import Tokens, place_of
from kbstore.rules.values import Value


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
    conditions = []
    if tokens.at("TRUE") and tokens.at("THEN", ahead=1):
        tokens.next()
    else:
        conditions.append(condition(tokens))
        while tokens.take("AND"):
            conditions.append(condition(tokens))
    if not tokens.take("THEN"):
        tokens.fail("AND or THEN", _hint(tokens))
    conclusions = [conclusion(tokens)]
    while tokens.take("AND"):
        conclusions.append(conclusion(tokens))
    extras = _extras(tokens) if tokens.take("WITH") else {}
    stated = frozenset([*extras.keys() - {"figures"}, *dict(extras.get("figures", ()))])
    return Rule(key, tuple(conditions), tuple(conclusions), line=line, **extras), stated


def end_of_rule(tokens: Tokens) -> None:
    if not tokens.done:
        tokens.fail("AND, WITH or the end of the rule", _hint(tokens))


def _hint(tokens: Tokens) -> str:
    if tokens.at("OR"):
        return "write alternatives as a IN (x, y), or as two rules"
    if tokens.at("ELSE"):
        return "declare what holds otherwise with ATTRIBUTE name DEFAULT value"
    if tokens.at(",") and tokens.peek(1).text.isdigit():
        return "write decimals with a point"
    return "put a name or value with spaces in quotes" if tokens.peek().kind == "word" else ""


def condition(tokens: Tokens) -> Condition:
    name = str(tokens.text("an attribute"))
    if tokens.take("="):
        return equals(name, tokens.text("a value"))
    if tokens.take("!="):
        return Condition(name, frozenset([tokens.text("a value")]), negated=True)
    if sign := tokens.take("<", "<=", ">", ">="):
        return in_range(name, [Interval.compared(sign, tokens.place(f"a number after {sign}"))])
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
    values = [member for member in members if not isinstance(member, Interval)]
    if len(values) == len(members):
        return Condition(name, frozenset(values), negated)
    spans = [member for member in members if isinstance(member, Interval)]
    for value in values:
        number = place_of(value)
        if number is None:
            raise InputError(f"{value[:60]!r} is not a number, so it cannot be listed beside a range")
        spans.append(Interval.point(number))
    return in_range(name, intervals.complement(intervals.union(spans)) if negated else spans)


def _members(tokens: Tokens) -> list[str | Interval]:
    tokens.expect("(", "a list such as (a, b) or a range such as [1..5]")
    members: list[str | Interval] = []
    while not tokens.take(")"):
        if members:
            tokens.expect(",", "a comma or )")
        members.append(tokens.interval() if tokens.peek().interval else tokens.text("a value"))
    return members


def conclusion(tokens: Tokens) -> Conclusion:
    name = str(tokens.text("an attribute to conclude"))
    tokens.expect("=", f"= after {name[:60]!r}")
    value = tokens.text("a value")
    support = None
    if tokens.take("["):
        support = tokens.number("the conclusion's support")
        tokens.expect("]")
    return Conclusion(name, value, support)


def _extras(tokens: Tokens) -> dict[str, Any]:
    extras: dict[str, Any] = {}
    figures: dict[str, float] = {}
    while not (extras or figures) or tokens.take(","):
        name = str(tokens.text("support, confidence, priority, note or another figure"))
        if name.lower() in extras or name in figures:
            raise InputError(f"{name[:60]!r} is given twice")
        tokens.expect("=")
        if name.lower() == "note":
            extras["note"] = str(tokens.text("a note in quotes"))
        elif name.lower() in ("support", "confidence", "priority"):
            extras[name.lower()] = tokens.number()
        else:
            figures[name] = tokens.number(infinite=True)
    return {**extras, "figures": tuple(figures.items())}


def declaration(tokens: Tokens) -> Declaration:
    """What follows the word ATTRIBUTE."""
    attribute = Attribute(str(tokens.text("an attribute")), inferred=True)
    said: dict[str, Any] = {}
    while not tokens.done:
        said |= _clause(tokens)
    return Declaration(replace(attribute, **said), names_group="group" in said, names_policy="policy" in said)


def _clause(tokens: Tokens) -> dict[str, Any]:
    kinds = [each.name for each in Kind]
    if kind := tokens.take(*kinds):
        return {"kind": Kind[kind], "inferred": False}
    if tokens.take("VALUES"):
        return {"values": _declared_values(tokens)}
    if tokens.take("RANGE"):
        return {"range": tokens.interval()}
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
    tokens.expect("ASK", f"{', '.join(kinds)}, VALUES, RANGE, MANY, POLICY, DEFAULT, GROUP or ASK")
    return {"question": str(tokens.text("a question in quotes"))}


def _declared_values(tokens: Tokens) -> tuple[Value, ...]:
    members = _members(tokens)
    values = tuple(member for member in members if isinstance(member, str))
    if len(values) < len(members):
        raise InputError("VALUES lists single values; declare a range with RANGE")
    return values
