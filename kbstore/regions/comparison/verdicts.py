"""A verdict is what one base makes of one attribute, in a form that can be compared."""

from collections import Counter
from collections.abc import Hashable
from typing import Any, NamedTuple

from kbstore.inference.facts import Values
from kbstore.inference.policies import Decision, Row
from kbstore.inference.result import Result
from kbstore.inference.run import Status
from kbstore.rules import Policy, quote
from kbstore.rules.boxes import boxed, plain
from kbstore.rules.formulas import Formula
from kbstore.wording import counted

UNDECIDED = "undecided"
"""No rule applies, or facts are missing. One region may hold cases of both sorts."""
_NULL = Formula("{null}")
"""A rule that concludes this, as a blank output of DMN does, leaves its attribute undecided."""
_FEW = 6
"""Two lists of at most this many values can be compared by eye."""


def _bearing(decision: Decision, name: str, row: Row) -> tuple[tuple[str, Any], ...]:
    """Return what bears on one output in a row. Where rows are only collected, a plain value beside it does not."""

    def bears(other: str, value: Any) -> bool:
        attribute = decision.attributes[other]
        may_fail = (
            attribute.values
            or attribute.bands
            or attribute.range
            or (isinstance(value, Formula) and value != _NULL)
        )
        return other == name or not decision.policy.collects or bool(may_fail)

    return tuple(sorted(pair for pair in row.items() if bears(*pair)))


class Verdict(NamedTuple):
    status: str = UNDECIDED
    values: Values = ()
    collects: bool = False
    recipe: Hashable = None
    """Where the values are expressions, this is all else on which the answer depends."""

    @classmethod
    def of(cls, values: Values, collects: bool, *, contested: bool = False) -> "Verdict":
        if contested:
            return cls(Status.CONTESTED, values if collects else (), collects)
        return cls(Status.DECIDED, values, collects) if values else cls()

    @classmethod
    def in_result(cls, result: Result, name: str) -> "Verdict":
        attribute = result.network.base.attributes.get(name)
        if attribute is None:
            return cls()
        if name in result.unsupported or name in result.outcome[1]:
            return cls(Status.UNSUPPORTED if name in result.unsupported else Status.CONFLICT)
        values = result.values.get(name) or tuple(map(plain, result.known(name)))
        return cls.of(
            values, attribute.policy.collects or bool(values[1:]), contested=name in result.contested
        )

    @classmethod
    def of_rules(
        cls, decision: Decision, name: str, fired: int, given: Values, *, contested: bool
    ) -> "Verdict":
        """Describe an answer by the rows that make it, so that equal verdicts mean equal values."""
        policy, hits = decision.policy, decision.hits(fired)
        if policy in (Policy.FIRST, Policy.PRIORITY):
            hits = decision.winners(hits)
        values = tuple([hit.row[name] for hit in hits if name in hit.row])
        attribute = decision.attributes[name]
        recipe: Hashable = attribute.kind, attribute.inferred and attribute.kind.is_ordered, given
        clash = not (policy.collects or policy.aggregates) and len({*values, *given}) > 1
        clash |= policy is Policy.UNIQUE and fired.bit_count() > 1
        if policy.collects or policy.aggregates or clash or contested or given or len(hits) > len(values):
            rows = [(_bearing(decision, name, hit.row), policy is Policy.VOTE and hit.weight) for hit in hits]
            ranks = tuple((a.values, a.bands, a.exact) for a in decision.attributes.values())
            recipe = (
                recipe,
                policy,
                ranks,
                tuple(rows)
                if policy.collects or policy is Policy.PREFERENCE
                else frozenset(Counter(rows).items()),
            )
            values = values if policy.collects else tuple(sorted(values, key=str))
        elif values[:1] == (_NULL,):
            return cls()
        else:
            values = values[:1]
        if not values:
            values = (decision.fallback[name],) if name in decision.fallback else ()
        status = Status.CONTESTED if contested else Status.CONFLICT if clash else Status.DECIDED
        return cls(status, values, policy.collects, recipe)

    @property
    def is_disputed(self) -> bool:
        return self.status in (Status.CONFLICT, Status.CONTESTED)

    @property
    def has_formula(self) -> bool:
        return any(isinstance(value, Formula) for value in self.values)

    @property
    def value(self) -> Any:
        """This is the one value, or the tuple that a policy collects, or None."""
        return None if not self.values else self.values if self.collects else self.values[0]

    def differs(self, other: "Verdict") -> bool:
        """Say whether `result.get` or the collected values differ, or may do so."""
        if (self.values, self.recipe) != (other.values, other.recipe):
            return True
        return self.status != other.status and (len(self.values) == 1 or self.recipe is not None)

    def change_to(self, other: "Verdict") -> str:
        """Say what an attribute was and is now. Of a long list, say only what it loses and gains."""
        old, new = self._spellings, other._spellings
        kept = Counter(old) & Counter(new)
        are_lists = all(each.collects and each.status == Status.DECIDED for each in (self, other))
        if not (are_lists and kept and old != new and max(len(old), len(new)) > _FEW):
            return f"was {self}, and is now {other}"
        odd = {"loses": Counter(old) - kept, "gains": Counter(new) - kept}
        said = [f"{verb} {', '.join(each.elements())}, " for verb, each in odd.items() if each]
        rest = f"keeps {counted(kept.total(), 'value')}"
        changed = odd["loses"] | odd["gains"]
        is_in_order = [v for v in old if v not in changed] == [v for v in new if v not in changed]
        return "".join([*said, "and " * bool(said), rest, " in another order" * (not is_in_order)])

    @property
    def _spellings(self) -> list[str]:
        return [quote(boxed(v) if isinstance(v, list | dict) else v) for v in self.values]

    def __str__(self) -> str:
        spelt = ", ".join(self._spellings)
        if self.recipe is not None and self.values[1:] and not self.collects:
            return f"worked out from {spelt}"
        if self.status in (Status.CONFLICT, UNDECIDED):
            return "in conflict" if self.is_disputed else UNDECIDED
        spelt = f"({spelt})" if self.values[1:] else spelt
        return spelt if self.status == Status.DECIDED else f"{self.status} {spelt}".strip()
