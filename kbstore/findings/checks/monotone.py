from collections import defaultdict
from collections.abc import Iterator
from itertools import islice

from kbstore.findings import Finding, Reason, Severity, Table
from kbstore.findings.wording import NAMED, column_name, concluded, listed, named
from kbstore.rules import Rule

_MOST_FALLS = 40


class Monotone(Finding):
    """The rule has an output that goes against the trend of a table over ordered levels.

    It applies where most combinations of the inputs have a row. Numbers and dates have their own order, and that
    of words such as low, medium and high is learnt from the table.

    Bad:
        IF weight = 1 THEN price = 4
        IF weight = 2 THEN price = 5
        IF weight = 3 THEN price = 6
        IF weight = 4 THEN price = 7
        IF weight = 5 THEN price = 3
        IF weight = 6 THEN price = 9
        IF weight = 7 THEN price = 10
        IF weight = 8 THEN price = 11
        IF weight = 9 THEN price = 12
        IF weight = 10 THEN price = 13

    Good:
        IF weight = 4 THEN price = 7
        IF weight = 5 THEN price = 8
        IF weight = 6 THEN price = 9
    """

    name = "monotone"
    title = "Against the trend"
    severity = Severity.WARNING

    def check_table(self, table: Table) -> Iterator[tuple[Rule, Reason]]:
        from kbstore.findings.tables.grid import Fall, Grid, is_grid

        inputs = [attribute.name for attribute in table.inputs]
        for output in (attribute.name for attribute in table.outputs):
            if not is_grid(table, inputs, output):
                continue
            falls = list(islice(table.kept(Grid, output).falls(inputs), _MOST_FALLS + 1))
            against: dict[str, list[tuple[str, Fall]]] = defaultdict(list)
            for fall in falls if len(falls) <= _MOST_FALLS else ():
                against[fall.before].append((fall.after, fall))
                against[fall.after].append((fall.before, fall))
            for key, own in against.items():
                # Of the two ends of a fall, the one that has more falls is to blame.
                rivalry = max(len(against[other]) for other, _ in own)
                if len(own) < rivalry:
                    continue
                is_plain = len(own) > rivalry or len(falls) <= 2
                rule, others = table.first([key]), table.in_order({other for other, _ in own}, NAMED)
                along = sorted({fall.along for _, fall in own})
                message = (
                    f"{column_name(output)} otherwise moves one way along {listed([*map(column_name, along)])},"
                    f" but this rule's {concluded(rule, output)} is out of step with {named(others[:1])}, which has"
                    f" {concluded(others[0], output)}."
                )
                severity = Severity.WARNING if is_plain else Severity.INFO
                strength = 0.7 if len(own) > rivalry else 0.4 if is_plain else 0.2
                yield (
                    rule,
                    self.reason(
                        message, severity=severity, strength=strength, attributes=output, others=others
                    ),
                )
