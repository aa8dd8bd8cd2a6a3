"""What an export calls each attribute, and its expressions under those names."""

from collections.abc import Iterator, Sequence

from kbstore import feel
from kbstore.feel import tree
from kbstore.formats.dmn.cells import value_of
from kbstore.formats.dmn.layout import Sheet
from kbstore.formats.dmn.model.trees import Path, path_tree, renamed
from kbstore.formats.dmn.spelling import name_for
from kbstore.rules import Formula, Kind, RuleBase
from kbstore.rules.sources import entry_of


def _claimed(wanted: str, taken: set[str]) -> str:
    name = name_for(wanted)
    while name in taken:
        name += "_"
    taken.add(name)
    return name


class References:
    """Each attribute has a path: an input or a decision, and then any members."""

    def __init__(self, base: RuleBase, sheets: Sequence[Sheet]) -> None:
        self._base = base
        self._paths: dict[str, Path] = {}
        self._groups: dict[str, Path] = {}
        self._outputs = frozenset(base.outputs)
        nested = [name for name in base.inputs if self._is_path(name)]
        self._paths |= {name: tuple(name.split(".")) for name in nested}
        roots = dict.fromkeys(self._paths[name][0] for name in nested)
        taken = set(roots) - set(base.inputs)
        singles = [sheet.table.outputs[0].name for sheet in sheets if not sheet.table.outputs[1:]]
        # Names that need no change are claimed first, so that none is displaced.
        for name in sorted([*base.inputs, *singles], key=lambda name: name_for(name) != name):
            self._paths[name] = self._paths.get(name) or (_claimed(name, taken),)
        for table in (sheet.table for sheet in sheets if sheet.table.outputs[1:]):
            decision, entries = _claimed(table.name, taken), set[str]()
            self._groups[table.name] = (decision,)
            for output in table.outputs:
                entry = entry_of(table.name, output.name)
                self._paths[output.name] = decision, _claimed(entry, entries)
                self._groups[f"{table.name}.{entry}"] = self._paths[output.name]
        self.data = dict.fromkeys(roots, "") | {
            self._paths[n][0]: n for n in base.inputs if not self._paths[n][1:]
        }
        """Each input element has its attribute, unless it is only the start of some paths."""

    def _is_path(self, name: str) -> bool:
        root, *members = steps = name.split(".")
        whole = self._base.attributes.get(root)
        is_free = not whole or (root not in self._outputs and (whole.kind is Kind.ANY or self._base.is_exact))
        return bool(members) and is_free and all(step and name_for(step) == step for step in steps)

    def node(self, name: str) -> str:
        """Name the input or decision from which an attribute comes."""
        return self._paths[name][0]

    def decision(self, sheet: Sheet) -> str:
        return self.node(sheet.table.outputs[0].name)

    def entry(self, name: str) -> str:
        """Name an output's column."""
        return self._paths[name][-1]

    def text(self, name: str) -> str:
        """Write the expression for an attribute."""
        return ".".join(self._paths[name])

    def respelt(self) -> Iterator[tuple[str, str]]:
        """Give each name that had to change, with what it became."""
        for name, path in self._paths.items():
            if name not in (path[-1], ".".join(path)):
                yield name, path[-1]

    def expression(self, formula: Formula, *, is_test: bool) -> str:
        """Write an expression for other engines. An opaque one is written as it came."""
        if formula.opaque:
            return formula.opaque.text.strip() or "null"

        def meaning(path: Path) -> tree.Node | None:
            name = ".".join(path)
            found = self._paths.get(name) or self._groups.get(name)
            return path_tree(found) if found else None

        written = renamed(formula.expression.tree, meaning)
        return feel.to_text(tree.UnaryTests((written,)) if is_test else written, backticks=False)

    def comes_back(self, formula: Formula, text: str) -> bool:
        """Say whether the text is sure to be read as the same expression."""
        is_same = text == formula.source and value_of(formula.expression.tree) is None
        return is_same and not formula.opaque and self._outputs.isdisjoint(self._base.reads[formula])
