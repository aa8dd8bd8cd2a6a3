"""The kinds of undeclared attributes that expressions read or compute.

The operators and functions of an expression show the kinds of what it reads, so `debt` in `{debt / income}` is
numeric. What nothing settles has the kind `ANY`, and so has what holds lists, contexts, times, durations or
functions.
"""

from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from decimal import Decimal
from graphlib import CycleError, TopologicalSorter

from kbstore.rules.attributes import Attribute, Policy
from kbstore.rules.formulas import NULL, Computed, Formula
from kbstore.rules.kinds import Kind
from kbstore.rules.sources import Sources
from kbstore.rules.usage import TRUTHS, Usage, form_of

_KINDS = {"number": "numeric", "string": "symbolic", "boolean": "boolean", "date": "date"}
_TYPES = {kind: name for name, kind in _KINDS.items()} | {"integer": "number"}
_FORMS = {"bool": "boolean", "number": "number", "word": "string", "quoted number": "string"}
_SAMPLES: dict[str, Decimal | str | bool] = {"number": Decimal(0), "string": "", "boolean": True}
_MIXED = "Any"


def guess_kinds(
    attributes: Mapping[str, Attribute], plain: Mapping[str, Attribute], usage: Usage
) -> dict[str, Kind]:
    """Find the kinds that expressions decide. `plain` has the kinds that the rules' values alone would give."""
    guess = _Guess(attributes, plain, usage)
    guess.sweep()
    # Where no operator or function settles a type, the values that rules name do.
    for name in guess.open:
        if name not in guess.types and (named := guess.named(name)):
            guess.types[name] = named
    guess.sweep()
    return {name: guess.kind(name) for name in guess.open}


class _Guess:
    """Types go by their FEEL names."""

    def __init__(
        self, attributes: Mapping[str, Attribute], plain: Mapping[str, Attribute], usage: Usage
    ) -> None:
        self._attributes, self._plain, self._usage = attributes, plain, usage
        self._formulas: dict[str, list[Formula]] = {}
        for name, formula in sorted(usage.formulas):
            self._formulas.setdefault(name, []).append(formula)
        sources = Sources(attributes)
        needs = {
            n: sorted({s for f in each for s in sources.read_by(f)}) for n, each in self._formulas.items()
        }
        self._order = list(needs)
        with suppress(CycleError):  # The strata refuse it, with a better message.
            self._order = [name for name in TopologicalSorter(needs).static_order() if name in needs]
        involved = {*needs, *(name for each in needs.values() for name in each)}
        self.open = {name for name in involved if self._is_open(name)}
        self.types = {n: _TYPES[plain[n].kind] for n in involved - self.open if plain[n].kind in _TYPES}
        self._lists = {n: "list" for n in involved if attributes[n].many or attributes[n].policy.collects}
        self._counts = {n: "number" for n in involved if attributes[n].policy is Policy.COUNT}

    def _is_open(self, name: str) -> bool:
        attribute, plain = self._attributes[name], self._plain[name]
        totalled = attribute.policy in (Policy.SUM, Policy.COUNT)
        compared = attribute.range or self._usage.forms[name, "range"] or totalled
        return attribute.inferred and not compared and (plain.inferred or not plain.kind.is_text)

    def named(self, name: str) -> str | None:
        """Return the type of the values that rules and the declaration name, if there are any."""
        attribute = self._attributes[name]
        counts = Counter({form: self._usage.forms[name, form] for form in _FORMS})
        truths = self._usage.forms[name, "truth"]
        counts.update(word=-truths, bool=truths)
        declared = (value for value in (*attribute.values, attribute.default) if value is not None)
        counts.update("bool" if value in TRUTHS else form_of(value) for value in declared)
        types = {_FORMS[form] for form in +counts}
        if len(types) > 1:
            return _MIXED if name in self._formulas else "string"
        return next(iter(types), None)

    def sweep(self) -> None:
        for name in self._order:
            results = {self._result(name, formula) for formula in self._formulas[name] if formula != NULL}
            if name not in self.open or not (found := results - {None}):
                continue
            if not isinstance(name, Computed) and found.isdisjoint(("string", "date")):
                found |= {self.named(name)} - {None}
            self.types[name] = str(found.pop()) if len(found) == 1 else _MIXED

    def _result(self, name: str, formula: Formula) -> str | None:
        from kbstore import feel

        node, reads = formula.expression.tree, formula.expression.reads
        names = {".".join(path[:end]) for path in reads.paths for end in range(1, len(path) + 1)}
        known = {n: self._lists.get(n) or self._counts.get(n) or self.types.get(n) for n in names}
        declared = {n: kind for n, kind in known.items() if kind and kind != _MIXED}
        guess = feel.guess_types(node, declared)
        if guess.result is None and (wanted := self.types.get(name)) in _SAMPLES:
            # What the result is compared with tells the types of its parts, as in `{a + b} > 5`.
            guess = feel.guess_types(
                feel.tree.Binary("=", node, feel.tree.Literal(_SAMPLES[wanted])), declared
            )
            guess = guess._replace(result=None)
        for other, kind in guess.names.items():
            is_unsettled = other in self.open and other not in self._formulas and other not in declared
            if is_unsettled and (kind in _KINDS or not self.named(other)):
                self.types.setdefault(other, kind)
        return guess.result

    def kind(self, name: str) -> Kind:
        kind = _KINDS.get(self.types.get(name, ""), "")
        if self._attributes[name].policy.aggregates and kind != Kind.DATE:
            return Kind.NUMERIC
        return Kind(kind) if kind in Kind else Kind.ANY
