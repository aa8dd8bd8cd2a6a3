"""Makes the rows of one decision say what some rules do.

Under `--into`, a new rule is laid out like the table's last row, with its key as its id if that is valid. A moved row
takes the comments above it along. A test that no column can hold gets a new column, with any input and requirement
that the standard asks for, but these are not drawn in the diagram.
"""

from collections.abc import Sequence

from kbstore import feel
from kbstore.errors import InputError
from kbstore.formats.decisions import exporting
from kbstore.formats.dmn.decision import Decision
from kbstore.formats.dmn.editing.cells import Cells, expression_of
from kbstore.formats.dmn.editing.draft import Draft
from kbstore.formats.dmn.editing.history import tests_of
from kbstore.formats.dmn.editing.links import link
from kbstore.formats.dmn.editing.source import Piece
from kbstore.formats.dmn.model.trees import path_tree
from kbstore.formats.dmn.names import Names
from kbstore.formats.dmn.spelling import condition_text, figures_text, is_id
from kbstore.formats.dmn.vocabulary import TYPES
from kbstore.formats.xml import Element
from kbstore.rules import Computed, Condition, Formula, Rule, RuleBase, Value, formula, quote
from kbstore.rules.conditions import both
from kbstore.rules.formulas import NULL
from kbstore.rules.values import canonical

_HEAD = ("description", "extensionElements")
_BLANK = Rule("", (), ())


class Rows:
    """This edits the rows of a table, or the one expression of any other decision."""

    def __init__(self, draft: Draft, decision: Decision, names: Names, base: RuleBase) -> None:
        self._draft, self._decision, self._names, self._base = draft, decision, names, base
        self._cells = Cells(decision, names)
        self._columns = list(decision.columns)
        self._table = draft[decision.table or decision.node.element]

    def become(self, rules: Sequence[Rule], old: dict[str, tuple[Element, Rule]]) -> None:
        """Edit, add, remove and move rows. `old` has the element and the rule that each key has now."""
        pieces = {key: self._draft[element] for key, (element, _) in old.items()}
        known = {name for _, rule in old.values() for name in self._needs(rule)}
        known |= {column.variable.name for column in self._columns if column.variable}
        for name in dict.fromkeys(name for rule in rules for name in self._needs(rule) if name not in known):
            link(self._draft, self._decision.node, self._names, self._base.attributes[name])
        for rule in rules:
            element, before = old.get(rule.key, (None, _BLANK))
            if rule != before:
                with exporting(rule):
                    pieces[rule.key] = pieces.get(rule.key) or self._new_row(rule)
                    self._edit(pieces[rule.key], element, before, rule)
        if self._decision.table:
            wanted = [pieces.pop(rule.key) for rule in rules]
            for piece in pieces.values():
                self._table.remove(piece)
            kept = set(wanted)
            places = [at for at, part in enumerate(self._table.parts) if part in kept]
            for at, piece in zip(places, wanted, strict=False):
                self._table.parts[at] = piece

    def _new_row(self, rule: Rule) -> Piece:
        """Add an empty row that is laid out like the last."""
        draft, table = self._draft, self._table
        if not self._decision.table:
            raise InputError(
                f"the decision {self._decision.node.name!r} is no table, so it has one rule only"
            )
        if rows := table.all("rule"):
            row = rows[-1].copy()
            table.parts.insert(table.parts.index(rows[-1]) + 1, row)
        else:
            row = draft.add(table, "rule", "output", "annotation")
            for tag in "input", "output", "annotation":
                for _ in table.all(tag):
                    entry = draft.add(row, f"{tag}Entry", "inputEntry", "outputEntry", "annotationEntry")
                    draft.add(entry, "text")
                    entry.set("id", "" if tag == "annotation" else "new")
        for piece in row.walk():
            for child in piece.all(*_HEAD):
                piece.remove(child)
            like = piece.attributes.get("id")
            for name in (name for name in piece.attributes if name != "id" and not name.startswith("xmlns")):
                piece.set(name, "")
            for text in piece.all("text"):
                text.parts = []
            if like or piece is row:
                draft.identify(piece, like or "", rule.key)
        for cell in row.all("inputEntry"):
            draft.write_cell(cell, self._cells.anything)
        if is_id(rule.key) and rule.key not in draft.ids:
            draft.ids.add(rule.key)
            row.set("id", rule.key)
        else:
            draft.own(row, "key", rule.key)
        return row

    def _edit(self, row: Piece, element: Element | None, before: Rule, rule: Rule) -> None:
        if tests_of(rule) != tests_of(before):
            self._conditions(row, element.all("inputEntry") if element else [], before, rule)
        note = self._conclusions(row, element, before, rule)
        if rule.note != before.note:
            self._note(row, element, note.strip())
        if figures_text(rule) != figures_text(before):
            self._draft.own(row, "figures", figures_text(rule))

    def _needs(self, rule: Rule) -> list[str]:
        tested = [condition.attribute for condition in rule.conditions]
        formulas = [name.formula for name in tested if isinstance(name, Computed)]
        formulas += [each.value for each in rule.conclusions if isinstance(each.value, Formula)]
        read = [name for each in formulas for name in self._base.reads.get(each, ())]
        return [name for name in (*tested, *read) if not isinstance(name, Computed)]

    def _conditions(self, row: Piece, cells: list[Element], before: Rule, rule: Rule) -> None:
        if not self._decision.table:
            raise InputError(
                f"the decision {self._decision.node.name!r} is no table, so it has no conditions"
            )
        old = dict(enumerate(cells))
        held = {
            at: test for at, cell in old.items() if (test := self._cells.condition(self._columns[at], cell))
        }
        changed = {condition.attribute for condition in tests_of(rule) ^ tests_of(before)}
        wanted = [condition for condition in rule.conditions if condition.attribute in changed]
        freed = []
        for at, test in held.items():
            if test in wanted:
                wanted.remove(test)
            elif test.attribute in changed:
                freed.append(at)
        free = [*freed, *(at for at in range(len(self._columns)) if at not in held)]
        # A plain test has only its own column, while an expression may stand in several.
        for condition in sorted(self._joined(wanted), key=lambda each: expression_of(each) is not None):
            texts = ((at, self._cells.test(self._columns[at], condition, old.get(at))) for at in free)
            at, text = next((pair for pair in texts if pair[1]), None) or self._new_column(condition)
            self._write(row.all("inputEntry")[at], text or "", expression_of(condition))
            free = [other for other in free if other != at]
        for at in set(freed).intersection(free):
            self._write(row.all("inputEntry")[at], self._cells.anything, None)

    def _joined(self, conditions: list[Condition]) -> list[Condition]:
        """A lower and an upper bound share a cell."""
        joined: list[Condition] = []
        for condition in conditions:
            last = joined[-1] if joined else None
            if last and last.attribute == condition.attribute and last.intervals and condition.intervals:
                condition = both(joined.pop(), condition) or condition
            joined.append(condition)
        return joined

    def _new_column(self, condition: Condition) -> tuple[int, str]:
        """Add a column for a condition that fits in no other, and give its number and the cell's text."""
        draft, name, whole = self._draft, condition.attribute, expression_of(condition)
        attribute = self._base.attributes[name]
        if attribute.many or attribute.policy.collects:
            raise InputError(f"it tests {quote(name)}, which holds a list, and a DMN cell tests one value")
        if whole:
            head = (whole.opaque and whole.opaque.subject) or "true"
        elif isinstance(name, Computed):
            head = self._cells.result(name.formula)
        else:
            head = self._cells.result(formula(feel.to_text(path_tree(name.split(".")))))
        piece = draft.add(self._table, "input", *_HEAD, "input")
        expression = draft.add(piece, "inputExpression")
        for each in piece, expression:
            draft.identify(each, "", head)
        piece.set("label", "Condition" if whole else head)
        expression.set("typeRef", TYPES[attribute.kind] if attribute.kind.name not in ("ANY", "DATE") else "")
        draft.write_cell(expression, head)
        for row in self._table.all("rule"):
            like = row.all("inputEntry", "outputEntry")[0].attributes.get("id")
            cell = draft.add(row, "inputEntry", *_HEAD, "inputEntry")
            draft.write(draft.add(cell, "text"), self._cells.anything)
            if like:
                draft.identify(cell, like, f"{head} {like}")
        element = Element("input", None, 0, children=[Element("inputExpression", None, 0, head)])
        column = self._decision.column(element, len(self._columns) + 1)
        column.bind(self._decision.node, self._names)
        if column.variable:
            column.variable.seen.add(attribute.kind.undeclared)
        self._columns.append(column)
        text = self._cells.test(column, condition, None)
        return len(self._columns) - 1, text or condition_text(condition)

    def _conclusions(self, row: Piece, element: Element | None, before: Rule, rule: Rule) -> str:
        """Write the outputs, and give the part of the note that they do not hold."""
        decision, note = self._decision, rule.note
        if decision.table:
            cells, old = row.all("outputEntry"), element.all("outputEntry") if element else []
        else:
            cells, old = row.all("literalExpression"), element.all("literalExpression") if element else []
        for at, output in enumerate(decision.outputs):
            was, now = (
                [c for c in each.conclusions if c.attribute == output.name] for each in (before, rule)
            )
            cell = old[at] if old else None
            if now[1:]:
                raise InputError(
                    f"it gives {quote(output.name)} several values, and a row has one cell for it"
                )
            if not now and self._base.attributes[output.name].default is not None:
                raise InputError(
                    f"it leaves {quote(output.name)} to its default, and DMN uses one only if no row matches"
                )
            is_kept = cell is not None and was == now
            if cell and is_kept and before.note.endswith(counted := f"Counts {cell.text}"):
                is_kept, note = note.endswith(counted), note.removesuffix(counted).removesuffix("; ")
            if is_kept or (was == now and not decision.table):
                continue
            if not cells:
                raise InputError(
                    f"the decision {decision.node.name!r} is a boxed expression; edit it in a modeller"
                )
            value = now[0].value if now else NULL
            self._write(cells[at], self._cells.result(value, cell, was[0].value if was else None), value)
            support = now[0].support if now else None
            self._draft.own(cells[at], "support", "" if support is None else canonical(support))
            self._draft.own(cells[at], "omitted", "" if now else "true")
        return note

    def _write(self, cell: Piece, text: str, value: Value | None) -> None:
        language = value.opaque.language if isinstance(value, Formula) and value.opaque else ""
        stated = cell.attributes.get("expressionLanguage", "")
        if (stated or not text.startswith(("${", "#{"))) and (language or "feel" not in stated.lower()):
            cell.set("expressionLanguage", language)
        self._draft.write_cell(cell, text)

    def _note(self, row: Piece, element: Element | None, note: str) -> None:
        """A note is a row's description and annotations, so each keeps its part where that can be told."""
        remarks = [
            part for part in element or () if part.tag in ("description", "annotationEntry") and part.text
        ]
        pieces = [self._draft[part] for part in remarks]
        texts = note.split("; ")
        if len(texts) != len(pieces) or any(text != text.strip() or not text for text in texts):
            texts = [note, *[""] * len(pieces)]
        holders = (
            pieces or row.all("description", "annotationEntry")[:1] or [self._draft.add(row, "description")]
        )
        for piece, text in zip(holders, texts, strict=False):
            if piece in row.all("annotationEntry"):
                self._draft.write_cell(piece, text)
            elif text:
                self._draft.write(piece, text)
            else:
                row.remove(piece)
