"""The findings of a trial package: one for each kind of check, and one that fails on demand."""

from kbstore.findings import Finding, Severity, Suspect, UnlessUsual


class Longest(Finding):
    name, severity = "longest", Severity.WARNING

    def check_rule(self, context):
        size = len(context.rule.conditions)
        if size == max(len(other.conditions) for other in context.base):
            yield self.reason(f"None of the {len(context.base)} rules is longer.")


class Around(Finding):
    name, severity, local = "around", Severity.RARE, True

    def check_rule(self, context):
        yield self.reason(f"Near {[str(rule) for rule, _ in context.near]}, against {context.rivals}.")
        if len(context.rivals) > 5:
            yield UnlessUsual(self.reason("It has many rivals."))


class Seldom(Finding):
    name, severity = "seldom", Severity.WARNING

    def check_values(self, column):
        for value, count in column.uses.items():
            if count < 6:
                yield Suspect(value, self.reason(f"It is one of {column.rules(value)}."))


class Tallest(Finding):
    name, severity = "tallest", Severity.WARNING

    def check_table(self, table):
        yield table.rules[0], self.reason(f"{table.rules[-1]} of {len(table.rules)} test {table.inputs}.")


class Last(Finding):
    name, severity = "last", Severity.WARNING

    def check_base(self, context):
        for rule in context.base.rules[-1:]:
            yield rule, self.reason("It comes last.", attributes="out", others=[context.base.rules[0].key])


class Brittle(Finding):
    name, severity = "brittle", Severity.WARNING

    def check_rule(self, context):
        if context.rule.note == "raise":
            raise ZeroDivisionError("too brittle")
        if context.rule.note == "text":
            yield "no reason"
