"""A decision table as rules, one for each row.

A row becomes a rule whose key is the row's id. In loop mode it gives a list, with its result for each item. Zen
skips a row in which a cell fails, as `base * 1.2` does without `base`, so such a rule has a further test, here
`{base * 1.2} IS KNOWN`. A table with `passThrough` and no row for every case gets one more rule, `Node otherwise`,
which keeps the values that came in. A collecting table that ends the model is a group, whose list is
`result.decision("Node")`.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

from kbstore import limits
from kbstore.feel import tree
from kbstore.feel.syntax.tree import Node
from kbstore.formats.gorules.reading.conditions import Test, check
from kbstore.formats.gorules.reading.draft import Draft, Row, Slot, Tests, Value, attempt, nodes_of, tests_in
from kbstore.formats.gorules.reading.model import Item
from kbstore.formats.gorules.zen.data import ABSENT, Data, Fields, Layer, Path, merged, written
from kbstore.formats.gorules.zen.syntax import Untranslatable, parse
from kbstore.formats.gorules.zen.terms import (
    NOTHING,
    NULL,
    Term,
    all_of,
    constant,
    fill,
    known,
    least_digits,
    patched,
)
from kbstore.formats.gorules.zen.translation import Scope
from kbstore.rules import Opaque, Policy


class _Line(NamedTuple):
    key: str
    note: str
    tests: Tests
    values: dict[Path, Value]


def _object(values: dict[Path, Value]) -> Term:
    data: Data = Fields(ABSENT, {})
    for path, value in values.items():
        if isinstance(value, Opaque):
            raise Untranslatable
        data = written(data, path, Data(value))
    return data.term()


@dataclass
class Table:
    draft: Draft
    name: str
    content: Item
    active: Tests

    def __post_init__(self) -> None:
        self.collects = self.content.choice("hitPolicy", "first", "collect") == "collect"
        self._inputs = [(each.text("id"), each.text("field")) for each in self.content.items("inputs")]
        self._outputs = [(each.text("id"), each.text("field")) for each in self.content.items("outputs")]
        for columns in (self._inputs, self._outputs):
            limits.require(len(columns), limits.CONDITIONS, "columns in one table")
        self._paths = {
            field: tuple(field.removesuffix("[]").split(".")) for _, field in self._outputs if field
        }

    def _lines(self, scope: Scope) -> Iterator[_Line]:
        for row in self.content.items("rules"):
            tests = [test for id_, field in self._inputs for test in tests_in(row.text(id_), scope, field)]
            values: dict[Path, Value] = {}
            for id_, field in self._outputs:
                text = row.text(id_)
                # Under `first`, such a column still gathers from all rows that match.
                if gathers := field.endswith("[]") and not self.collects:
                    values[self._paths[field]] = Opaque(text, "zen", field)
                if field and text:
                    value = attempt(partial(_translated, text, scope), text)
                    if not gathers:
                        values[self._paths[field]] = value
                    # Zen skips a row whose output fails.
                    if isinstance(value, Term):
                        tests += map(check, value.needs)
                    elif self._paths.keys() - {field}:
                        tests.append(Test(value._replace(subject="whether it fails")))
            yield _Line(row.text("_id"), row.text("_description"), tuple(tests), values)

    def _slots(self, prefix: Path, policy: Policy) -> tuple[Slot, dict[Path, Slot]]:
        group = Slot((self.name,), self.name, is_field=False)
        self.draft.groups.add(group)
        self.draft.name(group)
        paths = list(self._paths.values()) or [(self.name,)]
        return group, {path: Slot(prefix + path, self.name, policy=policy, group=group) for path in paths}

    def first(self, scope: Scope, below: Data, prefix: Path) -> Data:
        """Write the first hit over the data below, which stays where there is no hit or a blank cell."""
        lines, (group, slots) = list(self._lines(scope)), self._slots(prefix, Policy.FIRST)
        is_total = any(not line.tests for line in lines)
        earlier = {path: partial(_earlier, below, slot.path) for path, slot in slots.items()}
        # Without a hit, zen deletes all that was at the output path.
        deletes = bool(prefix) and not is_total and below.at(prefix) is not ABSENT
        hit = Slot((f"{self.name} applies",), self.name, group=group, is_field=False)
        applies: Tests = (
            (check(known(self.draft.data(hit, [constant(True)]).term().node)),) if deletes else ()
        )

        def over(path: Path, value: Value | None) -> Value:
            if isinstance(value, Opaque) or (value and value.type not in ("", "context")):
                return value
            old = earlier[path]()
            return old if value is None or isinstance(old, Opaque) else patched(old, value)

        for key, note, tests, values in lines:
            row = {slot: over(path, values.get(path)) for path, slot in slots.items()}
            self.draft.add(
                Row(key, self.active + tests, row | ({hit: constant(True)} if deletes else {}), note)
            )
        if not (is_total or deletes):
            self._keep({slot: over(path, None) for path, slot in slots.items()})
        data = below
        for path, slot in slots.items():
            own = [line.values[path] for line in lines if path in line.values]
            if is_total and len(own) == len(lines):
                data = written(data, slot.path, self.draft.data(slot, own, self.active))
            elif own:
                # An earlier value is taken to be of the table's type, so that later tests on it stay plain.
                old = over(path, None)
                own.append(old._replace(type="null") if isinstance(old, Term) and not old.type else old)
                data = written(
                    data, slot.path, self.draft.data(slot, own, self.active + applies), optional=True
                )
            else:
                self.draft.data(slot, [])
        if deletes:
            return written(
                below, prefix, merged([Layer(data.at(prefix), nodes_of(applies))], whole=False), optional=True
            )
        return data

    def _keep(self, earlier: dict[Slot, Value]) -> None:
        kept = [value for value in earlier.values() if value != NOTHING]
        if kept:
            some = [known(value.node) for value in kept if isinstance(value, Term)]
            tests = (check(all_of(some, "or")),) if len(some) == len(kept) else ()
            note = "Where no row applies, the fields keep the values that they came with."
            self.draft.add(Row(f"{self.name} otherwise", self.active + tests, earlier, note))

    def collected(self, scope: Scope, prefix: Path) -> Value:
        """Return the list of all hits."""
        lines = list(self._lines(scope))
        sparse = {path for path in self._paths.values() if any(path not in line.values for line in lines)}
        cells = [value for line in lines for path, value in line.values.items() if path in sparse]
        if any(isinstance(value, Term) and not value.is_sure for value in cells):
            return self._objects(lines)
        group, slots = self._slots(prefix, Policy.RULE_ORDER)
        for key, note, tests, values in lines:
            row = {slot: values.get(path, NOTHING) for path, slot in slots.items()}
            self.draft.add(Row(key, self.active + tests, row, note))
        hit: Data = ABSENT
        for path, slot in slots.items():
            own = [line.values[path] for line in lines if path in line.values]
            term = self.draft.data(slot, own).term()
            entry = tree.Path(tree.Name("a hit"), self.draft.name(slot).name)
            hit = written(hit, path, Data(term._replace(node=entry)), optional=len(own) < len(lines))
        if not lines:
            return Term(tree.List(()), "list")
        whole = hit.term()
        node = fill("for `a hit` in a return get or else(b, {})", self.draft.name(group), whole.node)
        return Term(node, "list", digits=whole.digits)

    def _objects(self, lines: list[_Line]) -> Term:
        """Each rule gives its whole hit, since a column could not tell a blank cell from one that gives null."""
        slot = Slot((f"{self.name} hits",), self.name, policy=Policy.RULE_ORDER, is_field=False)
        hits = [attempt(partial(_object, line.values), f"{self.name}: {line.key}") for line in lines]
        for line, hit in zip(lines, hits, strict=True):
            self.draft.add(Row(line.key, self.active + line.tests, {slot: hit}, line.note))
        return self.draft.data(slot, hits).term()._replace(type="list")

    def looped(self, scope: Scope, items: Term, passes: bool) -> Value:
        """Return a result for each item. A row's rule lists what that row gives for each, or null."""
        variable, item, inner = scope.item(items)
        slot = Slot((f"{self.name} rows",), self.name, policy=Policy.RULE_ORDER, is_field=False)

        def results(line: _Line) -> Term:
            whole = _object(line.values)
            each = tree.If(all_of(nodes_of(line.tests)), whole.node, NULL)
            return Term(tree.Loop("for", ((variable, items.node, None),), each), "list", digits=whole.digits)

        rows = self.content.items("rules")
        values = []
        for row, line in zip(rows, self._lines(replace(inner, root=item)), strict=True):
            cells = " | ".join(row.text(id_) for id_, _ in self._inputs + self._outputs)
            values.append(attempt(partial(results, line), cells))
            self.draft.add(Row(line.key, self.active, {slot: values[-1]}, line.note))
        table: Node = self.draft.data(slot, values).term().node if values else tree.List(())
        hits = "(for `a row` in b return {value: `a row`[`a place`]})[item.value != null].value"
        result = hits if self.collects else f"{hits}[1]"
        if passes and not self.collects:
            result = f"get or else(context patch(a[`a place`], {result}), a[`a place`])"
        node = fill(
            f"if count(a) = 0 then [] else for `a place` in 1..count(a) return {result}", items.node, table
        )
        return Term(node, "list", digits=least_digits([items, *(v for v in values if isinstance(v, Term))]))


def _translated(text: str, scope: Scope) -> Term:
    return scope.term(parse(text))


def _earlier(below: Data, path: Path) -> Value:
    return attempt(lambda: below.at(path).term(), ".".join(path))
