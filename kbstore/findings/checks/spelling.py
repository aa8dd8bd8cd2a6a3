from collections.abc import Iterator, Mapping
from dataclasses import replace

from kbstore.findings import BaseContext, Column, Finding, Reason, Severity, Suspect
from kbstore.findings.context.columns import users_of
from kbstore.findings.fixes import name_fix
from kbstore.findings.text.misspellings import Misspelling, misspellings, variants
from kbstore.findings.text.words import squeezed
from kbstore.findings.wording import column_name, rule_count, said_once, shown
from kbstore.rules import Computed, Rule, RuleBase


class Spelling(Finding):
    """The rule has a value or an attribute's name that is rare and one character from a commoner one, or
    differs from it only in letter case or in how its words are joined.

    The fix takes the other spelling.

    Bad, with one rule for each choice in braces:
        IF region = north AND size = {small|medium|large} THEN zone = near
        IF region = nort AND size = huge THEN zone = far

    Good, with one rule for each choice in braces:
        IF region = north AND size = {small|medium|large} THEN zone = near
        IF region = north AND size = huge THEN zone = far
    """

    name = "spelling"
    title = "Likely typo"
    severity = Severity.WARNING
    replaces = ("undeclared", "lone-value", "letter-case", "odd-shape")

    def check_values(self, column: Column) -> Iterator[Suspect]:
        if words := column.words:
            declared, groups = [*map(str, column.attribute.values)], column.grouped(_squeezed)
            alike = None if declared else [word for key in groups.shared for word in groups[key]]
            for word, slip in misspellings(words, declared, alike).items():
                yield Suspect(word, _reason(slip, word, words, f"{column_name(column.name)} = "), slip.right)

    def check_base(self, context: BaseContext) -> Iterator[tuple[Rule, Reason]]:
        base, index = context.base, context.comparison.index
        uses = base.usage.tested + base.usage.concluded
        for computed in base.computed:
            del uses[computed]
        for name, slip in sorted(misspellings(uses).items()):
            users, others = (index.testing(each) | index.concluding(each) for each in (name, slip.right))
            # A name that is declared, or stands beside the other in one rule, is meant.
            is_meant = not slip.is_variant and (base.attributes[name].is_declared or users & others)
            # The fix could not rename it inside an expression.
            if not is_meant and name not in base.read:
                reason = replace(_reason(slip, name, uses, "The attribute "), attributes=(name,))
                for rule, said in said_once(index.rules(users), reason, index.order):
                    yield rule, replace(said, fix=name_fix(base.by_key[rule.key], name, slip.right))


def _squeezed(word: str) -> list[str]:
    return [squeezed(word)]


def _reason(slip: Misspelling, word: str, uses: Mapping[str, int], subject: str) -> Reason:
    likeness = "is one character away from"
    if slip.is_variant:
        only_case = word.casefold() == slip.right.casefold()
        likeness = f"differs only in {'letter case' if only_case else 'how its words are joined'} from"
    count = uses.get(slip.right)
    standing = f"which is used by {rule_count(count)}" if count else "which is declared"
    message = f"{subject}{shown(word)} {likeness} {shown(slip.right)}, {standing}."
    severity = Severity.WARNING if slip.strength > 0.5 else Severity.INFO
    return Reason(Spelling.name, message, severity, slip.strength)


def case_variants(base: RuleBase) -> list[tuple[str | None, tuple[str, ...]]]:
    """Groups that differ only in letter case: of an attribute's values, or with None of attribute names."""
    names = (name for name in base.attributes if not isinstance(name, Computed))
    found: list[tuple[str | None, tuple[str, ...]]] = [
        (None, tuple(g)) for g in variants(names, str.casefold)
    ]
    for name, users in sorted(users_of(base).items()):
        words = (value for value in users if isinstance(value, str))
        found += [(name, tuple(group)) for group in variants(words, str.casefold)]
    return found
