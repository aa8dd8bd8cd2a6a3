from collections.abc import Iterator
from dataclasses import replace
from math import sqrt

from kbstore.findings import Column, Finding, Fix, Reason, Severity, Suspect, Table
from kbstore.findings.tables.crossing import Break, Crossing, fullest
from kbstore.findings.wording import NAMED, cell_text, column_name, named
from kbstore.rules import Conclusion, Formula, Rule

_LEAST_FAMILIES = 3
_PLAIN = 0.4


class Dependence(Finding):
    """The rule breaks a tie between two columns that the other rules keep, as when a row was copied and one cell
    was not changed.

    A tie with over 20 exceptions does not count. The fix takes the plain value of the rules that it differs from.

    Bad, with one rule for each choice in braces:
        IF day = {mon|tue|wed|thu} AND item = book THEN desk = media AND floor = first
        IF day = {mon|tue|wed|thu} AND item = lamp THEN desk = home AND floor = second
        IF day = {mon|tue|wed|thu} AND item = kite THEN desk = toys AND floor = third
        IF day = {mon|tue|wed|thu} AND item = rake THEN desk = garden AND floor = ground
        IF day = fri AND item = rake THEN desk = garden AND floor = third

    Good, with one rule for each choice in braces:
        IF day = {mon|tue|wed|thu} AND item = book THEN desk = media AND floor = first
        IF day = {mon|tue|wed|thu} AND item = lamp THEN desk = home AND floor = second
        IF day = {mon|tue|wed|thu} AND item = kite THEN desk = toys AND floor = third
        IF day = {mon|tue|wed|thu} AND item = rake THEN desk = garden AND floor = ground
        IF day = fri AND item = rake THEN desk = garden AND floor = ground
    """

    name = "dependence"
    title = "Cells that do not match"
    severity = Severity.WARNING

    def check_values(self, column: Column) -> Iterator[Suspect]:
        """Where each rule has a text of its own, one that two rules have may have been copied."""
        words = column.words
        if 0 < 8 * (sum(words.values()) - len(words)) <= min(len(words), 400):
            yield from (Suspect(word, self.hint(0.05)) for word, count in words.items() if count == 2)

    def check_table(self, table: Table) -> Iterator[tuple[Rule, Reason]]:
        columns, outputs = fullest(table, _LEAST_FAMILIES), [attribute.name for attribute in table.outputs]
        pairs = [(source, output) for output in outputs for source in columns if source != output]
        pairs += [
            (output, name)
            for output in outputs
            if output in columns
            for name in columns
            if name not in outputs
        ]
        best: dict[str, tuple[float, str, str, Break]] = {}
        for source, target in pairs:
            crossing = table.kept(Crossing, source, target)
            if not crossing.nearly_holds() or crossing.faithful < _LEAST_FAMILIES:
                continue
            # It is the share of rows that would be exceptions if all were one family.
            variety = 1 - max(map(len, table.cells[target].values())) / len(table.filled[target])
            for found in crossing.breaks():
                strength = _strength(crossing, found, variety) * (1 if target in outputs else 0.5)
                for key in found.odd if strength >= 0.02 else ():
                    if key not in best or strength > best[key][0]:
                        best[key] = strength, source, target, found
        for key, (strength, source, target, found) in best.items():
            yield self._worded(table, table.first([key]), round(strength, 2), source, target, found)

    def _worded(
        self, table: Table, rule: Rule, strength: float, source: str, target: str, found: Break
    ) -> tuple[Rule, Reason]:
        others = table.in_order(found.usual, NAMED)
        own, usual = table.part(rule.key, target), table.part(others[0].key, target)
        message = (
            f"With {cell_text(table.part(rule.key, source))}, it has {cell_text(own)}, but"
            f" {named(others, len(found.usual))} {'have' if others[1:] else 'has'} {cell_text(usual)}."
            f" Elsewhere {column_name(source)} settles {column_name(target)}."
        )
        if strength < _PLAIN:
            return rule, self.reason(
                message, severity=Severity.INFO, strength=strength, attributes=target, others=others
            )
        fix = None
        if isinstance(usual, Conclusion) and not isinstance(usual.value, Formula):
            mended = replace(rule, conclusions=tuple(usual if c is own else c for c in rule.conclusions))
            fix = Fix(f"Conclude {cell_text(usual)}", mended.text)
        return rule, self.reason(message, strength=strength, attributes=target, others=others, fix=fix)


def _strength(crossing: Crossing, found: Break, variety: float) -> float:
    """An exception weighs more where the tie is tighter than chance would make it, and where it stands alone."""
    slack = crossing.exceptions / (crossing.exceptions + crossing.confirmations)
    tightness = max(0, 1 - 3 * slack / variety)
    alone = (len(found.usual) / (len(found.usual) + len(found.odd))) ** 2 / sqrt(len(found.odd))
    breadth = crossing.faithful / (crossing.faithful + crossing.exceptions / 2)
    return 0.9 * tightness * alone * breadth
