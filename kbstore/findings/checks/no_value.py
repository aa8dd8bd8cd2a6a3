from collections.abc import Iterator

from kbstore.findings import Finding, Reason, Severity, Table
from kbstore.findings.wording import NAMED, column_name, listed
from kbstore.rules import Conclusion, Rule
from kbstore.rules.formulas import NULL

_ROWS_FOR_EACH = 4
_MOST = 20


class NoValue(Finding):
    """The rule gives no value for any output, as when its cells were left blank, in a table whose other rules do.

    Nothing is said of a rule without conditions, or where over a quarter of the rules give none. Like a gap it is
    only `rare`, since a cell such as `n/a` gives no value on purpose.

    Bad:
        IF size = small THEN price = 4
        IF size = medium THEN price = 6
        IF size = large THEN price = {null}
        IF size = huge THEN price = 12

    Good:
        IF size = small THEN price = 4
        IF size = medium THEN price = 6
        IF size = large THEN price = 9
        IF size = huge THEN price = 12
    """

    name = "no-value"
    title = "Blank output"
    severity = Severity.RARE

    def check_table(self, table: Table) -> Iterator[tuple[Rule, Reason]]:
        names = [attribute.name for attribute in table.outputs]
        blank = [table.cells[name].get(Conclusion(name, NULL).signature, set()) for name in names]
        keys = set(blank[0]).intersection(*blank[1:])
        if not 0 < len(keys) <= min(_MOST, len(table) / _ROWS_FOR_EACH):
            return
        outputs = listed([*map(column_name, names[:NAMED])], len(names))
        message = (
            f"It gives no value for {outputs}, where {'most' if len(keys) > 1 else 'the other'} rules do."
        )
        # Under a policy that picks or collects, such a rule may be there to stop a case or to list it.
        strength = 0.2 if any(a.policy.picks or a.policy.collects for a in table.outputs) else 0.6
        reason = self.reason(message, strength=round(strength / len(keys) ** 0.5, 2), attributes=names)
        yield from ((rule, reason) for rule in table.in_order(keys) if rule.conditions)
