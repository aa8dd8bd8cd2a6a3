"""Rules, conditions, attributes and their text. Everything here is an immutable value."""

from kbstore.rules.attributes import Attribute, Policy
from kbstore.rules.base import RuleBase
from kbstore.rules.conditions import Condition, equals, in_range
from kbstore.rules.difference import Difference, difference
from kbstore.rules.formulas import Computed, Formula, Opaque, formula
from kbstore.rules.intervals import Interval
from kbstore.rules.kinds import Kind
from kbstore.rules.rule import Conclusion, Rule
from kbstore.rules.text.reading import parse_attribute, parse_base, parse_rule
from kbstore.rules.text.writing import attribute_text, base_text
from kbstore.rules.values import Value, printable, quote

__all__ = [
    "Attribute",
    "Computed",
    "Conclusion",
    "Condition",
    "Difference",
    "Formula",
    "Interval",
    "Kind",
    "Opaque",
    "Policy",
    "Rule",
    "RuleBase",
    "Value",
    "attribute_text",
    "base_text",
    "difference",
    "equals",
    "formula",
    "in_range",
    "parse_attribute",
    "parse_base",
    "parse_rule",
    "printable",
    "quote",
]
