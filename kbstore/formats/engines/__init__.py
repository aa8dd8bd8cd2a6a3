"""What the exports to CLIPS and GoRules share."""

from collections.abc import Iterator

from kbstore.rules import RuleBase


def losses(base: RuleBase, engine: str) -> Iterator[str]:
    yield f"{engine} gets the logic and the notes, without questions, declared ranges or figures that no policy uses."
    if any(rule.labels for rule in base):
        yield f"{engine} does not get owners, sources or tags."
    if any(base.attributes[name].kind.is_discrete for name in base.inputs):
        yield f"{engine} does not check facts: give whole numbers as such, and dates as text such as 2027-03-01."
    if base.limited:
        yield f"{engine} also decides a case whose facts lie outside the declared values, where kbstore does not."
    if base.is_nested:
        yield f"{engine} takes each fact under the name of its attribute, and not from its path."
    if base.is_chained:
        yield "Conflicts are reported, but the values that follow from them are not marked as contested."
