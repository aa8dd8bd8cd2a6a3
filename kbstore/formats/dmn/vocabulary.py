"""The words of DMN that the reader and the writer share."""

from kbstore.rules import Kind, Policy

HIT_POLICIES = {
    Policy.UNIQUE: ("UNIQUE", ""),
    Policy.CONFLICT: ("ANY", ""),
    Policy.FIRST: ("FIRST", ""),
    Policy.PREFERENCE: ("PRIORITY", ""),
    Policy.RULE_ORDER: ("RULE ORDER", ""),
    Policy.OUTPUT_ORDER: ("OUTPUT ORDER", ""),
    Policy.COLLECT: ("COLLECT", ""),
    Policy.SUM: ("COLLECT", "SUM"),
    Policy.MIN: ("COLLECT", "MIN"),
    Policy.MAX: ("COLLECT", "MAX"),
    Policy.COUNT: ("COLLECT", "COUNT"),
}
RANKED = (Policy.PREFERENCE, Policy.OUTPUT_ORDER)
"""The policies that go by the order of the declared values."""

KINDS = {"string": Kind.SYMBOLIC, "number": Kind.NUMERIC, "boolean": Kind.BOOLEAN, "date": Kind.DATE}
TYPES = {kind: name for name, kind in KINDS.items()} | {Kind.INTEGER: "number", Kind.ANY: "Any"}
