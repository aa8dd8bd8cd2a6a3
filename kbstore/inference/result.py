"""The result is what `Engine.infer` returns."""

from collections.abc import Mapping, Sequence
from operator import attrgetter
from typing import Any

from kbstore.caching import cached_property
from kbstore.errors import UndecidedError, not_found
from kbstore.inference.chaining import Outcome
from kbstore.inference.computing.chaining import Chain
from kbstore.inference.decisions import Standing
from kbstore.inference.explanations import Explanation, how, why_not
from kbstore.inference.expressions.nesting import part_of
from kbstore.inference.facts import Values
from kbstore.inference.network import Goal, Network
from kbstore.inference.policies import Row
from kbstore.inference.provenance import Provenance
from kbstore.inference.run import Run, Status
from kbstore.rules import Value, quote
from kbstore.rules.boxes import plain
from kbstore.rules.sources import Source, Sources, prefixes
from kbstore.rules.values import jsonable
from kbstore.wording import listed

_PLAIN = frozenset({str, int, float, bool})


class Result(Run):
    """A result is the answer to one case.

    `result[name]` is the one value of an attribute. If there is none, or several, or it is contested, that raises
    `UndecidedError`, which says why.
    """

    @property
    def provenance(self) -> Provenance | None:
        """This is the base, revision and release that answered, if the rules came from a store."""
        return self.network.provenance

    @classmethod
    def of_chain(cls, done: Chain) -> "Result":
        return Deferred(done)

    def __getitem__(self, name: str) -> Any:
        """Return the one value of an attribute, concluded or given."""
        if self.network.base.is_nested and name not in self.network.base.attributes:
            return self._at(name)
        values = self.values.get(name) or (
            () if name in self.unsupported else tuple(map(plain, self.known(name)))
        )
        if len(values) == 1 and not (self.outcome[1] and (name in self.outcome[1] or name in self.contested)):
            return values[0]
        raise UndecidedError(self._undecided(name))

    def _at(self, path: str) -> Value:
        """Return a part of a value that is an object."""
        owner = next((prefix for prefix in prefixes(path) if prefix in self.network.base.attributes), "")
        value: Value | None = part_of(self[owner], path[len(owner) + 1 :]) if owner else None
        if value is None:
            raise UndecidedError(f"there is no value at {quote(path)}")
        return value

    def get(self, name: str, default: Any = None) -> Any:
        """Return the one value of an attribute, or the default where `result[name]` would raise `UndecidedError`."""
        try:
            return self[name]
        except UndecidedError:
            return default

    def decision(self, name: str) -> Any:
        """Return an attribute or an output group as DMN gives it: a value, a dict, a list of either, or None.

        A conflict gives None, and so does what rests on it. Only an unsupported answer raises `UndecidedError`.
        """
        network = self.network
        sources = Sources(network.base.attributes)
        members = sources.groups.get(name, [])
        source = Source(tuple(members), is_group=True) if members[1:] else sources.source([(name,)])
        if len(members) == 1 and network.base.attributes[members[0]].exact and name != members[0]:
            return self.decision(members[0])  # A DMN table whose name an input has too.
        if not source.attributes:
            raise not_found("attribute or group", name, [*network.base.attributes, *sources.groups])
        outputs = [each for each in source.attributes if each in network.decision]
        if any(each not in self.scope.outputs for each in outputs):
            return self._unscoped().decision(name)
        for each in outputs:
            if each in self.unsupported:
                raise UndecidedError(self._undecided(each))
        if any(
            each in self.contested or each in self.void or (each in self.withheld and each not in self.facts)
            for each in outputs
        ):
            return None
        return Standing(network.base.attributes, network.decision, self.facts, *self.outcome, plain).of(
            name, source
        )

    def __contains__(self, name: object) -> bool:
        return name in self.values

    __iter__ = None  # Or Python would iterate by calling __getitem__ with 0, 1, ...

    def how(self, name: str, *, rules: int = 5) -> Explanation:
        """Prove an attribute's values down to the given facts, from up to so many rules for each."""
        return how(self._unscoped(), self.network.base.attribute(name).name, rules)

    def why_not(self, target: str | Goal, *, rules: int = 3) -> Explanation:
        """Say what stands in the way of a rule, given by its key, or of `attribute` or `attribute = value`.

        For a conclusion, it shows so many of the nearest rules.
        """
        return why_not(self._unscoped(), target, rules)

    def _unscoped(self) -> "Result":
        whole = self.network.whole
        return self if self.scope is whole else Result.of(self.network, self._case, whole)

    def rows_of(self, name: str) -> list[Row]:
        """Return the rows of the decision table that an attribute is an output of."""
        return self._rows([self.network.require_output(name)])

    @property
    def rows(self) -> list[Row]:
        """Each hit is a dict of outputs, in the policy's order. A chain gives its goal's or last tables' rows."""
        return self._rows([self.goal[0]] if self.goal else self.network.final)

    def _rows(self, names: Sequence[str]) -> list[Row]:
        """Outputs outside a group share a row where one rule gives them, or where each has just one value."""
        merged: dict[tuple[str, int], Row] = {}
        for decision in dict.fromkeys(self.network.decision[name] for name in names):
            seen: dict[str, int] = {}
            for key, row in decision.rows(self.outcome[2], self.values):
                seen[key] = seen.get(key, 0) + 1
                merged.setdefault((key, seen[key]), {}).update({n: plain(v) for n, v in row.items()})
        return list(merged.values())

    def _undecided(self, name: str) -> str:
        label = quote(self.network.base.attribute(name).name)
        values = self.known(name)
        spelt = listed([quote(value) for value in values])
        match self.status.get(name):
            case Status.CONFLICT:
                return f"the rules conflict: {self.conflicts[name]}"
            case Status.CONTESTED:
                causes = [other for other in self.conflicts if other in self.network.scope(name).outputs]
                return f"{label}{spelt and f' = {spelt}'} is contested: it rests on the conflict over {listed(causes)}"
            case Status.FACTS_MISSING:
                wanted = listed([quote(each) for each in self.missing(name)])
                return f"facts are missing to decide {label}{wanted and f': {wanted}'}{self._doubts()}"
            case Status.UNSUPPORTED:
                return f"{label} depends on {listed(list(self.unsupported[name]))}, which kbstore cannot evaluate"
            case Status.NO_RULE if self.network.plan and self.outcome[2] & self.network.concluding([name]):
                return f"the rules that apply give {label} no value{self._doubts()}"
            case Status.NO_RULE if name in self.void:
                return f"{label} is undecided, as {quote(self.void[name])} has a value outside those declared"
            case Status.NO_RULE:
                return f"no rule for {label} applies to these facts{self._doubts()}"
            case Status.STOPPED:
                return f"the run ended before {label} was decided"
        if values:
            return f"{label} has {len(values)} values ({spelt}); read them from `values`"
        if name in self.network.base.computed:
            return f"{label} has no value"
        return f"{label} {'does not bear on the goal' if name in self.network.decision else 'was not given'}"

    def _doubts(self) -> str:
        vocabulary = self.network.vocabulary
        return "".join(f"; {vocabulary[name].doubt(each[0])}" for name, each in self.unknown_values.items())

    def to_json(self) -> dict[str, Any]:
        return {
            "values": _lists(self.values),
            "fired": list(self.fired),
            "conflicts": [conflict.to_json() for conflict in self.conflicts.values()],
            "contested": _lists(self.contested),
            "status": {name: str(status) for name, status in self.status.items()},
            "rows": [
                {n: v if type(v) in _PLAIN else jsonable(v) for n, v in row.items()} for row in self.rows
            ],
            "facts": _lists(self.facts),
            "unknown_values": _lists(self.unknown_values),
            "skipped": list(self.skipped),
            **({"unsupported": _lists(self.unsupported)} if self.unsupported else {}),
            **(self.provenance._asdict() if self.provenance else {}),
            **({"now": self.network.now.isoformat()} if self.provenance and self.network.now else {}),
        }

    def __repr__(self) -> str:
        return f"<Result {self.values}{', with conflicts' if self.outcome[1] else ''}>"


class Deferred(Result):
    """A base with expressions gives this result, which has its values at once and works out all else on demand."""

    def __init__(self, done: Chain) -> None:
        self._chain, self.values = done, done.values

    scope = property(attrgetter("_chain.scope"))
    withheld = property(attrgetter("_chain.withheld"))
    _case = property(attrgetter("_chain.case"))

    @cached_property
    def network(self) -> Network:
        return self._chain.outcome()[0]

    @cached_property
    def outcome(self) -> Outcome:
        return self._chain.outcome()[1]

    @property
    def fired(self) -> tuple[str, ...]:
        return self._chain.network.index.keys_of(self._chain.fired)

    def cut_short(self, order: Sequence[int]) -> Any:
        whole = Result(self.network, self.scope, self._case, self.outcome)
        whole.goal, whole.withheld = self.goal, self.withheld
        return whole.cut_short(order)

    def __getitem__(self, name: str) -> Any:
        values = self.values.get(name, ())
        return values[0] if len(values) == 1 and not self._chain.conflicts else super().__getitem__(name)

    def get(self, name: str, default: Any = None) -> Any:
        is_undecided = (
            name in self._chain.network.decision and name not in self.values and name not in self._case
        )
        return default if is_undecided else super().get(name, default)


def _lists(mapping: Mapping[str, Values]) -> dict[str, list[Any]]:
    lists = {}
    for name, values in mapping.items():
        lists[name] = [*values] if len(values) == 1 and type(values[0]) in _PLAIN else jsonable([*values])
    return lists
