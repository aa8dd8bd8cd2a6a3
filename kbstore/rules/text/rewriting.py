"""New text for a rule that exists, which need not repeat the rule's note, labels and figures."""

from dataclasses import dataclass, replace

from kbstore.errors import InputError, not_found
from kbstore.rules.rule import Rule
from kbstore.rules.text import statements
from kbstore.rules.text.reading import one_line
from kbstore.rules.tokens import Tokens
from kbstore.rules.values import quote

_OWN = ("support", "confidence", "priority", "note", "owner", "source", "tags")


@dataclass(frozen=True)
class Rewrite:
    rule: Rule
    """The rule as the text gives it."""
    stated: frozenset[str]
    """The names after WITH."""
    dropped: frozenset[str]
    """The names after WITHOUT."""

    def of(self, old: Rule) -> Rule:
        """The new rule, with each WITH part of the old one that the text does not mention."""
        figures = dict(old.figures)
        for name in sorted(self.dropped - figures.keys()):
            if name.lower() not in _OWN:
                raise not_found("note or figure", name, [*_OWN, *figures])
        stated = self.stated - dict(self.rule.figures).keys()
        mentioned = stated | {name.lower() for name in self.dropped}
        own = {name: getattr(old, name) for name in _OWN if name not in mentioned}
        kept = {name: n for name, n in figures.items() if name not in self.dropped} | dict(self.rule.figures)
        return replace(self.rule, key=old.key, figures=tuple(kept.items()), **own)


def parse_rewrite(text: str) -> Rewrite:
    """A rule's text, which may end in WITHOUT and the names of the parts to remove."""
    tokens = Tokens(one_line(text))
    rule, stated = statements.rule_so_far(tokens)
    dropped: set[str] = set()
    while tokens.take("," if dropped else "WITHOUT"):
        name = str(tokens.text("note, priority or another part to remove"))
        if name in stated or (name.lower() in _OWN and name.lower() in stated):
            raise InputError(f"{quote(name)} stands after both WITH and WITHOUT")
        dropped.add(name)
    statements.end_of_rule(tokens)
    return Rewrite(rule, stated, frozenset(dropped))
