"""A rule base: ordered rules and their attributes, checked and in canonical form."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import count
from operator import is_not
from typing import TYPE_CHECKING

from kbstore import limits
from kbstore.bulk import collector_paused
from kbstore.errors import InputError, not_found
from kbstore.rules.attributes import Attribute
from kbstore.rules.binding import Binder
from kbstore.rules.dependencies import strata
from kbstore.rules.formulas import Computed, Formula
from kbstore.rules.kinds import Kind
from kbstore.rules.origin import Origin
from kbstore.rules.resolving import resolve_attributes, with_kinds_kept
from kbstore.rules.rule import Rule
from kbstore.rules.sources import reads_of, refuse_lookalikes, with_known_names
from kbstore.rules.usage import Usage
from kbstore.rules.values import quote

if TYPE_CHECKING:
    from kbstore.rules.postings import Postings


@dataclass(frozen=True, repr=False)
class RuleBase:
    """A rule base holds rules and their attributes, with no database. It is immutable, and iterates over its rules.

    `kbstore.read`, `kbstore.parse_base`, `kb.base` and `RuleBase.of` each give one.
    """

    rules: tuple[Rule, ...]
    """These are the rules, in their order."""
    attributes: Mapping[str, Attribute]
    """These are all attributes by name, whether or not they are declared."""
    by_key: Mapping[str, Rule] = field(compare=False)
    usage: Usage = field(compare=False)
    strata: tuple[tuple[str, ...], ...] = field(compare=False)
    """Concluded attributes in dependency order. Those in one cycle or output group share a stratum."""
    name: str = field(default="", compare=False)
    """This is the name of the base, which may be empty."""
    notes: tuple[str, ...] = field(default=(), compare=False)
    """What the reader assumed or noticed, for the import's summary."""
    generated_keys: frozenset[str] = field(default=frozenset(), compare=False)
    """The keys that the source did not give."""
    origin: Origin | None = field(default=None, compare=False)
    """The stored base and revision that the source was exported from, if it says so."""

    @classmethod
    def of(
        cls,
        rules: Iterable[Rule],
        attributes: Iterable[Attribute] = (),
        *,
        name: str = "",
        notes: Iterable[str] = (),
        origin: Origin | None = None,
    ) -> "RuleBase":
        """Check and type rules whose values may still be text. Those with an empty key get r1, r2, ..."""
        raw = list(rules)
        limits.require(len(raw), limits.RULES, "rules in one base")
        given = {rule.key for rule in raw}
        if not all(given):
            free = (key for number in count(1) if (key := f"r{number}") not in given)
            raw = [r if r.key else r.reworked(next(free), r.conditions, r.conclusions, r.line) for r in raw]
        with collector_paused():
            base = _EMPTY.edited(raw, declare=attributes)
        generated = frozenset(() if all(given) else base.by_key.keys() - given)
        return replace(base, name=name, notes=tuple(notes), generated_keys=generated, origin=origin)

    @classmethod
    def of_canonical(
        cls, rules: Sequence[Rule], attributes: Iterable[Attribute], usage: Usage | None = None
    ) -> "RuleBase":
        """Put a base together again from its own rules and attributes, with no check."""
        usage = usage or Usage.of(rules)
        resolved = resolve_attributes(attributes, usage)
        return cls(tuple(rules), resolved, {rule.key: rule for rule in rules}, usage, strata(resolved, usage))

    def edited(
        self, put: Sequence[Rule] = (), remove: Iterable[str] = (), declare: Iterable[Attribute] = ()
    ) -> "RuleBase":
        """The base with rules put (in place, or at the end for a new key), removed, and declared anew.

        Untouched rules stay the same objects, unless one of their attributes changes its kind or starts or
        stops holding several values.
        """
        _check_unique(put)
        by_key = dict(self.by_key)
        gone = [by_key.pop(self.rule(key).key) for key in dict.fromkeys(remove)]
        kept = self.usage.changed(removed=gone + [by_key[rule.key] for rule in put if rule.key in by_key])

        new = list(declare)
        redeclared = {attribute.name for attribute in new}
        declared = [a for a in self.attributes.values() if a.is_declared and a.name not in redeclared]
        usage = kept.changed(added=put)
        if usage.formulas or self.usage.formulas:
            known = [attribute.name for attribute in declared + new]
            refuse_lookalikes([*self.attributes, *known], usage)
            put = with_known_names(put, {*known, *usage.tested, *usage.concluded})
            usage = kept.changed(added=put)
        attributes = resolve_attributes(declared + new, usage)
        attributes = {n: attributes[n] for n in (*self.attributes, *attributes) if n in attributes}

        binder = Binder(attributes, usage.concluded)
        bound = binder.bind_all(put)
        by_key.update(zip([rule.key for rule in bound], bound, strict=True))
        limits.require(len(by_key), limits.RULES, "rules in one base")
        reshaped = {
            name
            for name in (*kept.tested, *kept.concluded)
            if _shape(self.attributes[name], self.usage) != _shape(attributes[name], usage)
        }
        if reshaped:
            stale = [r for r in by_key.values() if any(part.attribute in reshaped for part in r.parts)]
            by_key.update((rule.key, rule) for rule in binder.bind_all(stale))
        rules = tuple(by_key.values())
        if reshaped:
            usage = Usage.of(rules)
        elif any(map(is_not, put, bound)):
            usage = kept.changed(added=bound)
        attributes = with_kinds_kept(attributes, usage)
        return RuleBase(
            rules, attributes, by_key, usage, strata(attributes, usage), self.name, origin=self.origin
        )

    def redeclared(
        self, attributes: Iterable[Attribute], put: Sequence[Rule] = (), remove: Iterable[str] = ()
    ) -> "RuleBase":
        """As `edited`, with these declarations, in this order, in place of all the old ones."""
        declared = {attribute.name: attribute for attribute in attributes}
        blank = [Attribute(name, inferred=True) for name in self.attributes if name not in declared]
        base = self.edited(put, remove, [*declared.values(), *blank])
        order = (name for name in (*declared, *base.attributes) if name in base.attributes)
        return replace(base, attributes={name: base.attributes[name] for name in order})

    def arranged(self, keys: Iterable[str]) -> "RuleBase":
        """The same rules in another order."""
        by_key = {key: self.by_key[key] for key in keys}
        return replace(self, rules=tuple(by_key.values()), by_key=by_key)

    def rule(self, key: str) -> Rule:
        """Return the rule with this key, or raise `NotFoundError`."""
        if key not in self.by_key:
            raise not_found("rule", key, self.by_key)
        return self.by_key[key]

    def attribute(self, name: str) -> Attribute:
        """Return the attribute with this name, or raise `NotFoundError`."""
        if name not in self.attributes:
            raise not_found("attribute", name, self.attributes)
        return self.attributes[name]

    @cached_property
    def postings(self) -> "Postings":
        """Which rules have each condition and conclusion. Reading a file does without their NumPy."""
        from kbstore.rules.postings import Postings

        source = vars(self).pop("_postings_source", None)
        return source.spliced(self.rules) if source else Postings(self.rules)

    def take_postings(self, source: "Postings") -> None:
        """Have the postings made from those of much the same rules, which is quicker."""
        vars(self)["postings" if source.rules is self.rules else "_postings_source"] = source

    @cached_property
    def outputs(self) -> tuple[str, ...]:
        """The attributes that a rule or a default concludes."""
        concluded = {name for stratum in self.strata for name in stratum}
        return tuple(name for name in self.attributes if name in concluded)

    @cached_property
    def inputs(self) -> tuple[str, ...]:
        """The attributes that only a case can give."""
        derived = {*self.outputs, *self.computed}
        return tuple(name for name in self.attributes if name not in derived)

    @cached_property
    def computed(self) -> tuple[Computed, ...]:
        """The expressions that rules test. They are attributes, but neither inputs nor outputs."""
        return tuple(name for name in self.attributes if isinstance(name, Computed))

    @cached_property
    def reads(self) -> Mapping[Formula, tuple[str, ...]]:
        """Each expression, tested or concluded, with the attributes that it names. Most bases have none."""
        return reads_of(self.attributes, self.usage)

    @cached_property
    def read(self) -> frozenset[str]:
        """The attributes that some expression names."""
        return frozenset(name for names in self.reads.values() for name in names)

    @cached_property
    def required(self) -> tuple[str, ...]:
        """The inputs without which no decision that could depend on them is made."""
        return tuple(name for name, attribute in self.attributes.items() if attribute.required)

    @cached_property
    def is_exact(self) -> bool:
        """Whether it matches facts as DMN does. Its undeclared attributes then do so too."""
        return any(attribute.exact for attribute in self.attributes.values())

    @cached_property
    def is_nested(self) -> bool:
        """Whether its inputs take their facts from paths in a case. It then ignores all other facts."""
        return any(attribute.path for attribute in self.attributes.values())

    @cached_property
    def limited(self) -> frozenset[str]:
        """The attributes that leave a table undecided when their value is not among those declared."""
        return frozenset(
            name
            for name, a in self.attributes.items()
            if (a.values or a.range or a.bands)
            and (a.exact or (self.is_exact and isinstance(name, Computed)))
            and (name in self.usage.tested or name in self.read)
        )

    @cached_property
    def is_chained(self) -> bool:
        return any(name in self.usage.tested or name in self.read for name in self.outputs)

    def holds_one(self, name: str) -> bool:
        """Whether an attribute can never have two values, so that tests on it are merged."""
        return not _shape(self.attributes[name], self.usage)[1]

    def __getstate__(self) -> dict[str, object]:
        """Postings are quicker to make again than to send to another process."""
        return {name: value for name, value in vars(self).items() if "postings" not in name}

    def __len__(self) -> int:
        return len(self.rules)

    def __iter__(self) -> Iterator[Rule]:
        return iter(self.rules)

    def __repr__(self) -> str:
        return f"<RuleBase {self.name!r}: {len(self.rules)} rules>"


_EMPTY = RuleBase((), {}, {}, Usage(), ())


def _shape(attribute: Attribute, usage: Usage) -> tuple[Kind, bool]:
    """All that the canonical form of a rule depends on."""
    return attribute.kind, attribute.many or attribute.name in usage.concluded


def _check_unique(rules: Sequence[Rule]) -> None:
    seen: set[str] = set()
    for rule in rules:
        if rule.key in seen:
            raise InputError(
                f"the key {quote(rule.key)} is used for two rules; give one another key, or none",
                line=rule.line,
            )
        seen.add(rule.key)
