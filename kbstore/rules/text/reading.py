"""Reads rule text."""

import re
from dataclasses import replace
from functools import cache
from sys import intern

from kbstore import limits
from kbstore.errors import InputError
from kbstore.progress import tracked
from kbstore.rules.attributes import Attribute
from kbstore.rules.base import RuleBase
from kbstore.rules.conditions import Condition
from kbstore.rules.groups import Declaration
from kbstore.rules.origin import Origin, parse_origin, sole
from kbstore.rules.rule import Rule
from kbstore.rules.text import statements
from kbstore.rules.tokens import Tokens
from kbstore.rules.values import composed

_PLAIN_RULE = re.compile(r"(?:([\w.-]+): )?IF ([^\"“„#]+) THEN ([^\"“„#]+)")
_LINE = re.compile(r"([^\r\n]*)(?:\r\n|\r|\n|\Z)")


def parse_rule(text: str) -> Rule:
    """Read the text of one rule. Its values are still text, until a base gives them their kinds."""
    return statements.rule(Tokens(one_line(text)))


def parse_attribute(text: str) -> Attribute:
    """One declaration, with or without its first word, ATTRIBUTE."""
    return parse_declaration(text).attribute


def parse_declaration(text: str) -> Declaration:
    """As `parse_attribute`, for a change to a base, where what the text leaves unsaid matters."""
    tokens = Tokens(one_line(text))
    tokens.take("ATTRIBUTE")
    return statements.declaration(tokens)


def one_line(text: str) -> str:
    """The lines of a text joined, each without its comment."""
    joined = ""
    for line in composed(text).split("\n"):
        try:
            joined += f"{line[: Tokens(line).peek(len(line)).column - 1]} "
        except InputError as error:
            error.column = error.column and error.column + len(joined)
            raise
    return joined[:-1]


def parse_base(text: str, name: str = "") -> RuleBase:
    """Read rule text, with its declarations and comments, as a base of this `name`.

    A mistake raises `InputError` with its line.
    """
    parser = RuleParser()
    rules: list[Rule] = []
    attributes: list[Attribute] = []
    origins: list[Origin] = []
    for number, raw in enumerate(tracked(_LINE.findall(composed(text)), "Reading the rules"), start=1):
        line = raw.strip()
        try:
            if line.startswith("#") and (origin := parse_origin(line[1:])):
                origins.append(origin)
            rule = parser.plain(line, number) if line else None
            if rule is None and line and not (tokens := Tokens(line)).done:
                keyed = tokens.at(":", ahead=1)
                if not keyed and tokens.take("ATTRIBUTE"):
                    attributes.append(statements.declaration(tokens).attribute)
                elif not keyed and tokens.take("BASE"):
                    name = str(tokens.text("the name of the base"))
                    if not tokens.done:
                        tokens.fail("the end of the line", "put a name with spaces in quotes")
                else:
                    rule = statements.rule(tokens, number)
            if rule:
                rules.append(rule)
                limits.require(len(rules), limits.RULES, "rules in one base")
        except InputError as error:
            error.line = number
            raise
    return RuleBase.of(rules, attributes, name=name, origin=sole(origins))


class RuleParser:
    """Parses many rules. Large bases repeat their conditions, so each distinct one is parsed once."""

    def __init__(self) -> None:
        self._known_condition = cache(self._condition)
        self._known_test = cache(_whole_condition)
        self._known_ending = cache(self._ending)

    def parse(self, text: str, key: str) -> Rule:
        """A rule whose key is kept apart from its text."""
        return self.plain(text, key=key) or replace(statements.rule(Tokens(text)), key=key)

    def plain(self, text: str, line: int | None = None, key: str = "") -> Rule | None:
        """A rule as kbstore writes it, without quotes or comments; None for anything else."""
        match = len(text) <= limits.VALUE_CHARACTERS and _PLAIN_RULE.fullmatch(text)
        if not match:
            return None
        key, premise, ending = match.groups(key)
        try:
            conditions = tuple(map(self._known_condition, premise.split(" AND ")))
            then = self._known_ending(ending)
        except InputError:
            return None  # The full grammar may read it, and otherwise gives the better message.
        return then.reworked(key, conditions, then.conclusions, line)

    def _condition(self, text: str) -> Condition:
        """Attributes share their tests, such as `>= 5`, so a plain name is taken off first."""
        name, _, test = text.partition(" ")
        if not (name.isidentifier() and name.upper() not in ("AND", "THEN")):
            return _whole_condition(text)
        c = self._known_test(f"x {test}")
        return Condition(intern(name), c.values, c.negated, c.missing, c.intervals, c.kind, c.repeats)

    def _ending(self, text: str) -> Rule:
        return statements.rule(Tokens(f"IF TRUE THEN {text}"))


def _whole_condition(text: str) -> Condition:
    tokens = Tokens(text)
    condition = statements.condition(tokens)
    if not tokens.done:
        tokens.fail("AND")
    return condition
