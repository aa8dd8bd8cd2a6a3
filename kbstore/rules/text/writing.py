"""Writes rule text."""

from kbstore.progress import tracked
from kbstore.rules.attributes import Attribute, Policy
from kbstore.rules.base import RuleBase
from kbstore.rules.values import quote


def attribute_text(attribute: Attribute) -> str:
    clauses = [
        f"ATTRIBUTE {quote(attribute.name)}",
        not attribute.inferred and attribute.kind.name,
        attribute.exact and "EXACT",
        attribute.path and f"FROM {quote(attribute.path)}",
        attribute.values_text and f"VALUES ({attribute.values_text})",
        attribute.range and f"RANGE {attribute.range_text}",
        attribute.required and "REQUIRED",
        attribute.many and "MANY",
        attribute.policy is not Policy.CONFLICT and f"POLICY {attribute.policy}",
        attribute.default is not None and f"DEFAULT {quote(attribute.default)}",
        attribute.group and f"GROUP {quote(attribute.group)}",
        attribute.question and f"ASK {quote(attribute.question)}",
    ]
    return " ".join(str(clause) for clause in clauses if clause)


def base_text(base: RuleBase) -> str:
    sections = [
        [f"BASE {quote(base.name)}"] * bool(base.name) + [f"# {base.origin}"] * bool(base.origin),
        [attribute_text(attribute) for attribute in base.attributes.values() if attribute.is_declared],
        [str(rule) for rule in tracked(base.rules, "Writing the rules")],
    ]
    return "\n\n".join("\n".join(lines) for lines in sections if lines) + "\n"
