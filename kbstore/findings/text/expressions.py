"""The names, texts and comparisons that are written inside an expression."""

import re
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from kbstore.findings.reasons import Fix
from kbstore.rules import Formula, Rule

if TYPE_CHECKING:
    from kbstore.findings.context.comparison import Comparison


class Contents(NamedTuple):
    """These are the parts of an expression in which a slip can hide."""

    members: frozenset[tuple[str, str]]
    """Each name comes after the one that it is a member of. A fact's own name comes after an empty one."""
    variables: frozenset[str]
    """Its loops and functions define these."""
    entries: frozenset[str]
    """Its contexts define these."""
    texts: tuple[str, ...]
    compared: frozenset[tuple[str, str]]
    """These are dotted names, each with a literal, as FEEL writes it, that it is compared with."""


@lru_cache(maxsize=2**12)
def contents(formula: Formula) -> Contents:
    from kbstore.feel import reads, to_text, tree

    members, variables, entries, texts, compared = set(), set[str](), set[str](), [], set()
    for node, scope in tree.walk(formula.expression.tree):
        if isinstance(node, tree.Path):
            parent = node.target.name if isinstance(node.target, tree.Path | tree.Name) else "[]"
            members.add((parent, node.name))
        elif isinstance(node, tree.Name) and node.name in scope:
            variables.add(node.name)
        elif isinstance(node, tree.Context):
            entries.update(key for key, _ in node.entries)
        elif isinstance(node, tree.Literal) and isinstance(node.value, str):
            texts.append(node.value)
        elif isinstance(node, tree.Binary) and node.operator in ("=", "!=", "<", "<=", ">", ">="):
            for one, other in (node.left, node.right), (node.right, node.left):
                if (
                    isinstance(other, tree.Literal)
                    and other.value is not None
                    and (path := reads.path_of(one))
                ):
                    compared.add((".".join(path), to_text(other)))
    members |= {("", name) for name in formula.expression.reads.names}
    return Contents(
        frozenset(members), frozenset(variables), frozenset(entries), tuple(texts), frozenset(compared)
    )


def rules_with(comparison: "Comparison", formulas: set[Formula]) -> list[Rule]:
    """List the rules that test or conclude any of some expressions, in the order of their content."""
    base, index, bits = comparison.base, comparison.index, 0
    for name, formula in base.usage.formulas:
        if formula in formulas:
            bits |= index.concluding(name) if name in base.usage.concluded else index.testing(name)
    rules = [base.by_key[rule.key] for rule in index.rules(bits)]
    return [rule for rule in rules if not formulas.isdisjoint(formulas_of(rule))]


def formulas_of(rule: Rule) -> list[Formula]:
    tested = [getattr(condition.attribute, "formula", None) for condition in rule.conditions]
    return [f for f in (*tested, *(c.value for c in rule.conclusions)) if isinstance(f, Formula)]


def rewording_fix(rule: Rule, wrong: str, right: str) -> Fix:
    """Change a name or a literal wherever the rule's expressions have it."""
    text = rule.text
    for formula in formulas_of(rule):
        text = text.replace(formula, re.sub(rf"(?<!\w){re.escape(wrong)}(?!\w)", lambda _: right, formula))
    return Fix(f"Change {wrong} to {right}", text)
