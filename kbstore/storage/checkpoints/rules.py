"""In a checkpoint, rules are numbers among the texts of their distinct conditions and endings."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import count, pairwise, repeat
from operator import attrgetter
from typing import Any, TypeVar

import numpy as np

from kbstore.rules import Attribute, Rule, RuleBase
from kbstore.rules.conditions import Condition
from kbstore.rules.postings import Numbers, Parts, Postings, renumbered
from kbstore.rules.text.canonical import CanonicalParser
from kbstore.rules.usage import Usage
from kbstore.storage.checkpoints.parts import pack

T = TypeVar("T")

_EXTRAS = attrgetter("support", "confidence", "priority", "note", "figures", "owner", "source", "tags")
_REST = [attrgetter(name) for name in Rule.__match_args__[2:]]
"""These are the fields after the key and the conditions."""


def packed(base: RuleBase) -> bytes:
    postings, tests = base.postings, base.postings.conditions
    texts: dict[str, int] = defaultdict(count().__next__)
    numbers = np.array([texts[test.text] for test in tests.distinct], np.int32)
    endings: dict[str, int] = defaultdict(count().__next__)
    known: dict[tuple[object, ...], int] = {}

    def ending(rule: Rule) -> int:
        shared = _EXTRAS(rule), *map(id, rule.conclusions)
        if shared not in known:
            known[shared] = endings[rule.reworked("", (), rule.conclusions, None).text]
        return known[shared]

    ends = np.array(list(map(ending, base.rules)), np.int32)
    return pack(
        keys=postings.keys,
        tests=list(texts),
        endings=list(endings),
        uses=numbers[tests.uses],
        sizes=tests.sizes.astype(np.int32),
        ends=ends,
    )


def unpacked(fields: Mapping[str, Any], parser: CanonicalParser, attributes: Iterable[Attribute]) -> RuleBase:
    endings = [parser.parse(text, "ending") for text in fields["endings"]]
    then = endings[0].conclusion_text
    distinct = [test for text in fields["tests"] for test in parser.conditions(text, then)]
    if len(distinct) != len(fields["tests"]):
        raise ValueError("a text is not one condition")
    tests, ends = (
        Parts(distinct, fields["uses"].astype(np.intp), fields["sizes"].astype(np.intp)),
        fields["ends"],
    )
    flat = tuple(_spread(distinct, tests.uses))
    bounds = [0, *tests.sizes.cumsum().tolist()]
    premises = [flat[start:end] for start, end in pairwise(bounds)]
    if not len(fields["keys"]) == len(premises) == len(ends):
        raise ValueError("the parts are not of the same rules")
    rest = (_spread(list(map(field, endings)), ends) for field in _REST)
    rules = list(map(Rule, fields["keys"], premises, *rest))
    base = RuleBase.of_canonical(rules, attributes, _usage(tests, endings, ends))
    results = Parts.of([ending.conclusions for ending in endings]).among(ends)
    base.take_postings(Postings(base.rules, (tests, results)))
    return base


def _spread(distinct: Sequence[T], numbers: Numbers) -> Iterable[T]:
    """Return the item that has each of the numbers."""
    if len(distinct) > 0 and all(item is distinct[0] for item in distinct):
        return repeat(distinct[0], len(numbers))
    items: list[T] = np.fromiter(distinct, object, len(distinct))[numbers].tolist()
    return items


def _usage(tests: Parts[Condition], endings: list[Rule], ends: Numbers) -> Usage:
    usage = Usage()
    outputs: dict[tuple[str, ...], int] = defaultdict(count().__next__)
    tables = np.array([outputs[tuple([c.attribute for c in ending.conclusions])] for ending in endings])
    pairs, places = renumbered(
        tests.uses * len(outputs) + tables[ends].repeat(tests.sizes), len(tests.distinct) * len(outputs)
    )
    counts = np.bincount(places)
    names = list(outputs)
    for pair, times in zip(pairs.tolist(), counts.tolist(), strict=True):
        test, table = divmod(pair, len(names))
        for name in names[table]:
            usage.count_test(tests.distinct[test], name, times)
    for ending, times in zip(endings, np.bincount(ends).tolist(), strict=True):
        for conclusion in ending.conclusions:
            usage.count_result(conclusion, times)
    return usage
