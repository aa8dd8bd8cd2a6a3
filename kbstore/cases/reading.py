"""This module turns what a user gives into cases, checked against a base."""

import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from typing import Any

from kbstore import limits
from kbstore.cases.case import NO_DECISION, TEST, Case, as_fact
from kbstore.errors import InputError, NotFoundError, not_found
from kbstore.inference.expressions.plan import moment
from kbstore.inference.facts import Values, unique_by_fold
from kbstore.inference.network import Network
from kbstore.inference.provenance import Provenance
from kbstore.rules import Kind, quote
from kbstore.rules.boxes import Boxed, understood
from kbstore.rules.values import check_text, fold, spell

NAME, NOW = "case", "now"
"""These columns hold a case's name and its clock, unless an attribute is called so."""
GIVEN, EXPECTED = "_given", "_expected"
"""These endings of a column's name say what it holds, whatever its attribute is."""
_TIME = re.compile(r'@"[^"]+"')
_PARTS = frozenset({*Case.__slots__, *Provenance._fields, "status"})
"""A case may come with what a stored case or a line of a decision log says about it."""


class Reader:
    """A reader takes flat rows, in which a concluded attribute is an expected answer, and cases in two parts."""

    def __init__(
        self, network: Network, kind: str = TEST, as_facts: Collection[str] = (), ignore: Collection[str] = ()
    ) -> None:
        self._network, self._kind = network, kind
        self._attributes = attributes = network.base.attributes
        self._folded = unique_by_fold(attributes)
        self._answers = {*network.base.outputs} - network.assumed - {*map(network.require_output, as_facts)}
        self._ignored = set(map(fold, ignore))

    def case(self, given: Mapping[str, Any] | Case) -> Case:
        if isinstance(given, Case):
            case = self._of(given.facts, given.expected, given.name, given.now)
            return replace(case, file=given.file, line=given.line)
        if not isinstance(given, Mapping):
            raise InputError(
                f"a case is a mapping from attributes to values, not a {type(given).__name__}; "
                "give one such as {'age': 18}"
            )
        if isinstance(given.get("facts"), Mapping) and "facts" not in self._attributes:
            for part in given.keys() - _PARTS:
                raise not_found("part of a case called", str(part), ("facts", "expected", "name", NOW))
            return self._of(given["facts"], given.get("expected") or {}, given.get("name"), given.get(NOW))
        facts, expected, about = (dict[str, Any]() for _ in range(3))
        for label, value in self._flat(given).items():
            if label in self._attributes:
                (expected if label in self._answers else facts)[label] = value
            elif fold(label) in (NAME, NOW):
                about[fold(label)] = value
            elif label.endswith(EXPECTED):
                expected[self._attribute(label.removesuffix(EXPECTED))] = value
            else:
                facts[self._fact(label.removesuffix(GIVEN))] = value
        checked = {n: v for n, v in expected.items() if _says_none(v) or self._values(n, v)}
        return self._of(facts, checked, about.get(NAME), about.get(NOW))

    def expected(self, answers: Mapping[str, Any]) -> dict[str, Values]:
        """Read expected answers, in which None, like an empty list, means no decision."""
        if not isinstance(answers, Mapping):
            raise InputError(
                "the expected answers are a mapping from outputs to values, such as {'fare': 10}"
            )
        is_flat = answers.keys() <= self._network.decision.keys()
        return {
            self._network.require_output(self._attribute(name)): self._answer(name, value)
            for name, value in (answers if is_flat else self._flat(answers)).items()
        }

    def _of(self, facts: Mapping[str, Any], answers: Mapping[str, Any], title: Any, now: Any) -> Case:
        flat = self._flat(facts, picking=True)
        read = {name: self._values(self._attribute(name), value) for name, value in flat.items()}
        expected = self.expected(answers)
        if self._kind == TEST and not expected:
            example = quote(next((n for n in self._network.base.outputs if n in self._answers), "answer"))
            raise InputError(
                f"a test needs an expected answer, under an output such as {example}; "
                f"write {NO_DECISION} to expect no decision"
            )
        known = {name: as_fact(values) for name, values in read.items() if values}
        name = "" if title is None else check_text(spell(title), "name of a case", limits.NAME_CHARACTERS)
        return Case(known, expected, name, moment(now), kind=self._kind)

    def _answer(self, name: str, given: Any) -> Values:
        if given is None or (isinstance(given, str) and _says_none(given)):
            return ()
        values = self._values(name, given)
        attribute = self._attributes[name]
        if self._kind == TEST and attribute.kind.is_number and not attribute.exact:
            # A fact may be a word among numbers, but no rule could give one as the answer.
            for word in (value for value in values if isinstance(value, str)):
                raise InputError(
                    f"{quote(name)} is a number, so it cannot be expected to be {quote(word)}; "
                    f"write a number, or {NO_DECISION} to expect no decision"
                )
        return values

    def _values(self, name: str, given: Any) -> Values:
        """Read a fact or an answer. Several values keep their order, which may be part of the answer."""
        attribute, read = self._attributes[name], self._network.read
        if attribute.exact or attribute.kind is Kind.ANY:
            given = with_times(given)
        if not (attribute.many or attribute.policy.collects):
            return read(name, given)
        if isinstance(given, str) and not isinstance(given, Boxed):
            given = self._split(name, given)
        if not isinstance(given, list | tuple) and getattr(given, "ndim", None) != 1:
            return read(name, given)
        return tuple(dict.fromkeys(value for part in given for value in read(name, [part])))

    def _split(self, name: str, text: str) -> list[Any]:
        """A cell holds `a; b`, or a list in brackets for values that have such marks of their own."""
        if text in self._network.vocabulary[name].known:
            return [text]
        if text.startswith("[") and isinstance(listed := understood(text), list):
            return listed
        if self._network.vocabulary[name].is_one(text):
            return [text]
        return [type(text)(part.strip()) for part in re.split("[,;]", text) if part.strip()]

    def _attribute(self, label: str) -> str:
        if name := self._match(label):
            return name
        cause = not_found("attribute", label, self._attributes).cause
        raise NotFoundError(f"{cause} (--ignore leaves a column out)")

    def _fact(self, label: str) -> str:
        """A nested base picks its facts by their paths later, and ignores the rest."""
        return label if self._network.base.is_nested else self._attribute(label)

    def _match(self, label: str) -> str | None:
        return label if label in self._attributes else self._folded.get(fold(label))

    def _flat(self, given: Mapping[str, Any], picking: bool = False) -> dict[str, Any]:
        """Give each value the name of its attribute, and open nested facts.

        Only when `picking` does a nested base keep its inputs alone, which would drop the expected answers.
        """
        if given.keys() <= self._attributes.keys() and not (self._network.plan or self._ignored):
            return dict(given)
        kept = (
            (str(label), value) for label, value in given.items() if fold(str(label)) not in self._ignored
        )
        flat = _once((self._match(label) or label, value) for label, value in kept)
        if self._network.base.is_nested and not picking:
            parts = _opened(self._network, flat)
        else:
            parts = spread(self._network, flat)
        named = ((self._match(label) or label, value) for label, value in parts.items())
        return _once(pair for pair in named if fold(pair[0]) not in self._ignored)


def spread(network: Network, facts: Mapping[str, Any]) -> dict[str, Any]:
    """Give each attribute its part of nested facts. Whatever belongs to none is kept, under a dotted name."""
    return _opened(network, network.plan.spread(facts) if network.plan else facts)


def _opened(network: Network, facts: Mapping[str, Any]) -> dict[str, Any]:
    attributes, flat = network.base.attributes, dict(facts)
    waiting = [(name, 1) for name in flat if name not in attributes]
    while waiting:
        name, depth = waiting.pop()
        limits.require(depth, limits.NESTING, "levels of nested facts")
        whole = flat[name].content if isinstance(flat[name], Boxed) else flat[name]
        if isinstance(whole, Mapping):
            del flat[name]
            for field, part in whole.items():
                is_member = field in attributes and attributes[field].group == name
                inner = field if is_member else f"{name}.{field}"
                waiting += [(inner, depth + 1)] * (inner not in attributes and inner not in flat)
                flat[inner] = part
    return flat


def _once(pairs: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for name, value in pairs:
        if name in found:
            raise InputError(f"two columns stand for {quote(name)}; rename or remove one")
        found[name] = value
    return found


def with_times(given: Any, depth: int = 0) -> Any:
    """JSON has no dates, times or durations, so where types count they are written as in FEEL: @"P1D"."""
    limits.require(depth, limits.NESTING, "levels of nested facts")
    if isinstance(given, Mapping):
        return {name: with_times(part, depth + 1) for name, part in given.items()}
    if isinstance(given, list):
        return [with_times(part, depth + 1) for part in given]
    if isinstance(given, str) and not isinstance(given, Boxed) and _TIME.fullmatch(given):
        listed = understood(f"[{given}]")
        return listed[0] if isinstance(listed, list) and listed[0] is not None else given
    return given


def _says_none(given: Any) -> bool:
    return fold(given) == NO_DECISION if isinstance(given, str) else isinstance(given, list | tuple | set)
