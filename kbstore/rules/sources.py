"""Which attributes the names in an expression stand for.

In braces, a collected attribute is the list of its hits, in order and with repeats. A group is a context of its
outputs, or a list of contexts if it collects. `a.b` is the attribute of that name, or else the entry `b` of `a`, and
`a` is a context of the attributes whose names begin with `a.`. A call `f(x)` reads the function that the attribute
`f` holds, and any other unknown function is refused.
"""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import NamedTuple

from kbstore.errors import InputError, not_found
from kbstore.rules.attributes import Attribute
from kbstore.rules.formulas import Computed, Formula, formula
from kbstore.rules.rule import Rule
from kbstore.rules.usage import Usage

Path = tuple[str, ...]


class Source(NamedTuple):
    """A name gets its value from these attributes: itself, dotted names under it, or the outputs of a group."""

    attributes: tuple[str, ...]
    is_group: bool = False


class Sources:
    """This resolves names and paths among the attributes of one base."""

    def __init__(self, attributes: Mapping[str, Attribute]) -> None:
        self._names: set[str] = set()
        self.groups: dict[str, list[str]] = {}
        self.below: dict[str, list[str]] = {}
        """`a` and `a.b` each have the attribute `a.b.c` below them."""
        for name, attribute in attributes.items():
            if not isinstance(name, Computed):
                self.add(name)
            if attribute.group:
                self.groups.setdefault(attribute.group, []).append(name)

    def add(self, name: str) -> None:
        self._names.add(name)
        for prefix in prefixes(name)[1:]:
            self.below.setdefault(prefix, []).append(name)

    def of(self, formula: Formula) -> dict[str, Source]:
        """Return the source of each name that an expression reads."""
        reads = formula.expression.reads
        paths: dict[str, list[Path]] = {}
        for path in (*reads.paths, *((name,) for name in reads.filter_names)):
            paths.setdefault(path[0], []).append(path)
        found = {root: self.source(each) for root, each in paths.items()}
        return {root: source for root, source in found.items() if source.attributes}

    def read_by(self, formula: Formula) -> tuple[str, ...]:
        return tuple({name: None for source in self.of(formula).values() for name in source.attributes})

    def source(self, paths: list[Path]) -> Source:
        """Resolve paths that start with the same name."""
        root = paths[0][0]
        if members := self.groups.get(root):
            entries = {path[1] if path[1:] else None for path in paths}
            named = [name for name in members if entry_of(root, name) in entries]
            if named or root not in self._names:
                return Source(tuple(members if None in entries or not named else named), is_group=True)
        names: dict[str, None] = {}
        for dotted in map(".".join, paths):
            nearest = [prefix for prefix in prefixes(dotted) if prefix in self._names][:1]
            names.update(dict.fromkeys([*nearest, *self.below.get(dotted, ())]))
        return Source(tuple(names))


def prefixes(name: str) -> list[str]:
    """Return a dotted name and each start of it, the longest first."""
    return [name, *(name[:at] for at in range(len(name) - 1, 0, -1) if name[at] == ".")]


def entry_of(group: str, output: str) -> str:
    """Name an output as the context of its group does."""
    return output.removeprefix(f"{group}.")


def further_inputs(attributes: Mapping[str, Attribute], usage: Usage) -> list[str]:
    """Return the names that only expressions know, and refuse a call to an unknown function."""
    from kbstore import feel

    sources, formulas = Sources(attributes), sorted({formula for _, formula in usage.formulas})
    functions = {name for name, a in attributes.items() if name in usage.concluded or a.is_declared}
    for each in formulas:
        bare = feel.Expression(each.expression.tree)
        for name in bare.reads.unknown_functions:
            if name not in functions:
                error = not_found("function", name, [*feel.FUNCTION_NAMES, *sorted(functions)])
                error.cause = f"in {each[:80]}: {error.cause}"
                raise error
        if bare.reads.unknown_types:
            feel.Expression(bare.tree, each.expression.reads.names).check()
    new = []
    paths = dict.fromkeys(path for each in formulas for path in each.expression.reads.paths)
    for path in sorted(paths, key=len):
        if not sources.source([path]).attributes:
            name = ".".join(path)
            if not {"AND", "OR", "NOT"}.isdisjoint(name.split()):
                raise InputError(
                    f"{name[:60]!r} is no attribute; in braces, write and, or and not(...) in lower case"
                )
            sources.add(name)
            new.append(name)
    return new


def reads_of(attributes: Mapping[str, Attribute], usage: Usage) -> dict[Formula, tuple[str, ...]]:
    """Return each expression of a base with the attributes that it reads."""
    formulas = [name.formula for name in attributes if isinstance(name, Computed)]
    formulas += [formula for _, formula in usage.formulas]
    sources = Sources(attributes if formulas else {})
    return {formula: sources.read_by(formula) for formula in sorted(set(formulas))}


def read_links(reads: Mapping[Formula, tuple[str, ...]], usage: Usage) -> list[tuple[str, str]]:
    """Pair each attribute that an expression reads with each concluded one that depends on that expression."""
    uses = [(name, formula) for name, formula in usage.formulas if not isinstance(name, Computed)]
    uses += [(output, name.formula) for name, output, _ in usage.links if isinstance(name, Computed)]
    return sorted({(read, output) for output, formula in uses for read in reads.get(formula, ())})


def refuse_lookalikes(names: Iterable[str], usage: Usage) -> None:
    """A quoted name such as "{a}" cannot stand beside the computed attribute that is spelt the same."""
    tested = {name: count for (name, _), count in usage.formulas.items() if isinstance(name, Computed)}
    seen = {name: isinstance(name, Computed) for name in usage.tested}
    clashes: list[str] = [
        name for name, count in tested.items() if usage.tested[name] != count or name in usage.concluded
    ]
    clashes += [n for n in names if seen.setdefault(n, isinstance(n, Computed)) != isinstance(n, Computed)]
    if clashes:
        raise InputError(f"{clashes[0][:80]} is both an expression and a plain name; rename the attribute")


def with_known_names(rules: Iterable[Rule], names: Iterable[str]) -> list[Rule]:
    """Read new expressions again, so that `loan-to-value` is one name where the base has it.

    Canonical text has spaces around its operators, so it never changes its meaning.
    """
    joined = [n for n in names if not isinstance(n, Computed) and " " not in n and ("-" in n or "/" in n)]

    def again(old: Formula) -> Formula:
        used = [name for name in joined if name in old.written]
        return formula(old.written, used) if used else old

    def reread(rule: Rule) -> Rule:
        conditions = [
            replace(c, attribute=again(c.attribute.formula).attribute)
            if isinstance(c.attribute, Computed)
            else c
            for c in rule.conditions
        ]
        conclusions = [
            replace(c, value=again(c.value)) if isinstance(c.value, Formula) else c for c in rule.conclusions
        ]
        return replace(rule, conditions=tuple(conditions), conclusions=tuple(conclusions))

    return list(map(reread, rules) if joined else rules)
