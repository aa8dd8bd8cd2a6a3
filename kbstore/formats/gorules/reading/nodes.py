"""Expression nodes, and the settings that they share with tables."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from kbstore import limits
from kbstore.feel import tree
from kbstore.formats.gorules.reading.draft import Draft, Slot, Tests, Value, attempt
from kbstore.formats.gorules.reading.model import Item
from kbstore.formats.gorules.reading.tables import Table
from kbstore.formats.gorules.zen.data import ABSENT, Data, Fields, Path, written
from kbstore.formats.gorules.zen.syntax import parse
from kbstore.formats.gorules.zen.terms import Term, patched
from kbstore.formats.gorules.zen.translation import Scope
from kbstore.rules import Opaque


def path_of(text: str) -> Path:
    return tuple(text.split(".")) if text else ()


class Transform:
    """This is a table or an expression node, with the settings that say where its data comes from and goes."""

    def __init__(self, draft: Draft, name: str, content: Item, active: Tests) -> None:
        self._draft, self._name, self._content, self._active = draft, name, content, active
        self._path = path_of(content.text("outputPath"))
        self._passes = content.flag("passThrough")

    def run(self, type_: str, scope: Scope) -> Data:
        content, outer = self._content, scope.root
        below = outer if self._passes else ABSENT
        if field := content.text("inputField"):
            chosen = attempt(lambda: scope.data(parse(field)), field)
            scope = replace(
                scope, root=self._working("input", chosen) if isinstance(chosen, Opaque) else chosen
            )
        table = (
            Table(self._draft, self._name, content, self._active) if type_ == "decisionTableNode" else None
        )
        if content.choice("executionMode", "single", "loop") == "loop":
            items = attempt(scope.root.term, field or "$root")
            items = self._working("items", items).term() if isinstance(items, Opaque) else items
            value = table.looped(scope, items, self._passes) if table else self._looped(scope, items)
        elif table and table.collects:
            value = table.collected(scope, self._path)
        else:
            return table.first(scope, below, self._path) if table else self._expressions(scope, below)
        if not self._path:
            return self._working("list", value)
        return written(
            below, self._path, self._draft.store(Slot(self._path, self._name), value, self._active)
        )

    def _working(self, word: str, value: Value) -> Data:
        return self._draft.store(
            Slot((f"{self._name} {word}",), self._name, is_field=False), value, self._active
        )

    def _entries(self) -> Iterator[tuple[Path, str, str]]:
        for item in self._content.items("expressions"):
            if item.text("key") and item.text("value"):
                yield path_of(item.text("key")), item.text("value"), item.text("id")

    def _expressions(self, scope: Scope, below: Data) -> Data:
        """Each expression is a rule, or one for each field if it spells out an object. `$` has those before."""
        own: Data = Fields(ABSENT, {})
        data = below
        for key, text, id_ in self._entries():
            found = attempt(partial(self._values, text, scope.seeing("$", own), below, key), text)
            for path, value in [(key, found)] if isinstance(found, Opaque) else found:
                stored = self._draft.store(Slot(self._path + path, self._name), value, self._active, id_)
                own, data = written(own, path, stored), written(data, self._path + path, stored)
        return data

    def _values(self, text: str, scope: Scope, below: Data, key: Path) -> list[tuple[Path, Value]]:
        def parts(data: Data, path: Path) -> Iterator[tuple[Path, Value]]:
            if (
                data.written_keys()
                and data.is_spelt_out
                and not any("." in each or not each for each in data.written_keys())
            ):
                for each in data.written_keys():
                    yield from parts(data.child(each), (*path, each))
            elif (term := data.term()).type in ("", "context"):
                yield path, patched(below.at(self._path + path).term(), term)
            else:
                yield path, term

        return list(parts(scope.data(parse(text)), key))

    def _looped(self, scope: Scope, items: Term) -> Value:
        variable, item, inner = scope.item(items)

        def translate() -> Term:
            own: Data = Fields(ABSENT, {})
            for key, text, _ in self._entries():
                own = written(own, key, replace(inner, root=item).seeing("$", own).data(parse(text)))
            each = patched(item.term(), own.term()) if self._passes else own.term()
            return Term(
                tree.Loop("for", ((variable, items.node, None),), each.node), "list", digits=each.digits
            )

        text = "; ".join(f"{'.'.join(key)} = {text}" for key, text, _ in self._entries())
        return attempt(translate, text[: limits.EXPRESSION_CHARACTERS])
