"""These are the expert's words for kinds and policies."""

from kbstore import Kind, Policy

KINDS: dict[str, str] = {
    Kind.SYMBOLIC: "text",
    Kind.NUMERIC: "number",
    Kind.INTEGER: "whole number",
    Kind.DATE: "date",
    Kind.BOOLEAN: "true or false",
    Kind.ANY: "anything",
}
_POLICIES = {
    Policy.CONFLICT: "the rules must agree",
    Policy.UNIQUE: "only one rule may apply",
    Policy.FIRST: "the earliest rule wins",
    Policy.PRIORITY: "the rule with the highest priority wins",
    Policy.PREFERENCE: "the earliest of the listed values wins",
    Policy.VOTE: "the value with the most support wins",
    Policy.COLLECT: "every answer stands",
    Policy.RULE_ORDER: "every answer, in the order of the rules",
    Policy.OUTPUT_ORDER: "every answer, in the order of the values",
    Policy.SUM: "the answers are added up",
    Policy.MIN: "the lowest answer wins",
    Policy.MAX: "the highest answer wins",
    Policy.COUNT: "the answers are counted",
}
POLICIES = {policy.value: f"{policy}: {meaning}" for policy, meaning in _POLICIES.items()}
