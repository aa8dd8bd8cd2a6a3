"""Parts a base into the tables that it came from, for a workbook with a sheet for each.

Each rule gets a tag such as `table:Risk`, from its sheet or its title. An export to XLSX has a sheet for each of
these tags, and a rule without one joins the table that concludes the same attribute. If that would change an order
that decides answers, the export has one sheet.
"""

from collections.abc import Iterable
from dataclasses import replace

from kbstore.formats.decision_table.books.finding import TABLES
from kbstore.formats.decision_table.books.naming import TAG, sheet_name
from kbstore.formats.decision_table.layout import likeness
from kbstore.formats.decision_table.writing import Grid, declarations, grid
from kbstore.rules import Attribute, Policy, Rule, RuleBase

_ONLY_SHEET = "Rules"


def sheets(base: RuleBase) -> dict[str, Grid]:
    """A base that would not come back the same from several sheets gets one, which shows the tags."""
    tables = _tables(base)
    are_distinct = len({name.casefold() for name in tables}) == len(tables)
    are_distinct &= len(set(map(likeness, base.attributes))) == len(base.attributes)
    if not (1 < len(tables) <= TABLES and are_distinct and _keeps_order(base, tables.values())):
        return {_ONLY_SHEET: grid(base)}
    homes = {c.attribute: name for name in reversed(tables) for rule in tables[name] for c in rule.conditions}
    homes |= {
        c.attribute: name for name in reversed(tables) for rule in tables[name] for c in rule.conclusions
    }
    declared: dict[str, list[Attribute]] = {name: [] for name in tables}
    for attribute in declarations(base):
        declared[homes.get(attribute.name, next(iter(tables)))].append(attribute)
    return {name: grid(base, rules, declared[name]) for name, rules in tables.items()}


def _table_of(rule: Rule) -> str | None:
    names = [tag.removeprefix(TAG) for tag in rule.tags if tag.startswith(TAG)]
    return names[0] if len(names) == 1 and sheet_name(names[0]) == names[0] else None


def _tables(base: RuleBase) -> dict[str, list[Rule]]:
    """A rule that was added without a tag joins the last table that concludes the same attribute."""
    homes = {c.attribute: name for rule in base if (name := _table_of(rule)) for c in rule.conclusions}
    tables: dict[str, list[Rule]] = {}
    for rule in base if homes else ():
        name = _table_of(rule) or homes.get(rule.conclusions[0].attribute, _ONLY_SHEET)
        tags = tuple(tag for tag in rule.tags if tag != TAG + name) if _table_of(rule) else rule.tags
        tables.setdefault(name, []).append(replace(rule, tags=tags))
    return tables


def _keeps_order(base: RuleBase, tables: Iterable[list[Rule]]) -> bool:
    """Say whether the rules stay in their order wherever that decides an answer."""

    def orders(rules: Iterable[Rule]) -> dict[str, list[str]]:
        keys: dict[str, list[str]] = {}
        for rule in rules:
            for attribute in (base.attributes[c.attribute] for c in rule.conclusions):
                if attribute.policy in (Policy.FIRST, Policy.RULE_ORDER):
                    keys.setdefault(attribute.group or attribute.name, []).append(rule.key)
        return keys

    return orders(base) == orders(rule for rules in tables for rule in rules)
