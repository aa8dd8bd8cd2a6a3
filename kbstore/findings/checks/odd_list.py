from collections.abc import Iterator
from dataclasses import replace

from kbstore.findings import Finding, Fix, Reason, Severity, Table
from kbstore.findings.context.groups import Groups
from kbstore.findings.tables.sorting import Sorting
from kbstore.findings.tables.table import Part, Row
from kbstore.findings.wording import NAMED, column_name, named, shown
from kbstore.rules import Condition, Rule, Value
from kbstore.rules.values import in_order

Members = frozenset[Value]

_SHORTEST, _LONGEST = 3, 200
_MOST_KIN = 100


class OddList(Finding):
    """The rule has a list that differs by one member from a list that several other rules share.

    The fix takes their list.

    Bad, with one rule for each choice in braces:
        IF day IN (mon, tue, wed, thu, fri) AND shop = {north|south|east|west} THEN open = yes
        IF day IN (mon, tue, thu, fri) AND shop = centre THEN open = yes

    Good, with one rule for each choice in braces:
        IF day IN (mon, tue, wed, thu, fri) AND shop = {north|south|east|west} THEN open = yes
        IF day IN (mon, tue, wed, thu, fri) AND shop = centre THEN open = yes
    """

    name = "odd-list"
    title = "List unlike the others"
    severity = Severity.WARNING

    def check_table(self, table: Table) -> Iterator[tuple[Rule, Reason]]:
        for name in (attribute.name for attribute in table.inputs):
            lists = table.kept(_Lists, name)
            for members, usual in lists.odd_ones().items():
                own, theirs = lists.rows[members], lists.rows[usual]
                others = table.in_order(theirs, NAMED)
                more, less = ([*map(shown, in_order(each))] for each in (members - usual, usual - members))
                change = (
                    f"has {more[0]} in place of {less[0]}"
                    if more and less
                    else f"also has {more[0]}"
                    if more
                    else f"lacks {less[0]}"
                )
                message = (
                    f"Its list for {column_name(name)} is that of {named(others, len(theirs))}, but {change}."
                )
                is_plain = len(theirs) >= 4 * len(own) and len(usual) > _SHORTEST
                for rule in table.in_order(own):
                    test = table.part(rule.key, name)
                    conditions = tuple(replace(c, values=usual) if c is test else c for c in rule.conditions)
                    fix = Fix(
                        f"Take the list of {named(others[:1])}", replace(rule, conditions=conditions).text
                    )
                    yield (
                        rule,
                        self.reason(
                            message,
                            severity=Severity.WARNING if is_plain else Severity.INFO,
                            strength=0.4 if is_plain else 0.15,
                            attributes=name,
                            others=others,
                            fix=fix if is_plain else None,
                        ),
                    )


class _Lists(Sorting[Members]):
    """This keeps the lists of one column, their rows, and which lists are a member apart."""

    def __init__(self, table: Table, name: str) -> None:
        super().__init__(table, name, _members)
        self._alike = Groups(_stems, self.rows)

    def add(self, key: str, row: Row) -> None:
        super().add(key, row)
        if members := self._kind(key, row):
            self._alike.add(members)

    def remove(self, key: str, row: Row) -> None:
        super().remove(key, row)
        if (members := self._kind(key, row)) and members not in self.rows:
            self._alike.remove(members)

    def odd_ones(self) -> dict[Members, Members]:
        """Map each list to one that at least twice as many rows have, unless lists vary freely here."""
        found: dict[Members, Members] = {}
        for stem in self._alike.shared if len(self._alike.shared) <= _MOST_KIN else ():
            usual = max(self._alike[stem], key=self._standing)
            for members in self._alike[stem]:
                if 2 * len(self.rows[members]) <= min(4, len(self.rows[usual])):
                    found[members] = max(usual, found.get(members, usual), key=self._standing)
        return found

    def _standing(self, members: Members) -> tuple[int, list[str]]:
        return len(self.rows[members]), sorted(map(shown, members))


def _members(part: Part) -> Members:
    values = part.values if isinstance(part, Condition) and not part.negated else frozenset()
    return values if _SHORTEST <= len(values) <= _LONGEST else frozenset()


def _stems(members: Members) -> list[Members]:
    return [members, *(members - {member} for member in members)]
