"""This module turns the difference between two revisions into rows."""

from collections.abc import Callable, Iterator
from itertools import islice

from textual.content import Content

from kbstore import Difference, Rule
from kbstore.wording import counted
from kbstore_tui.widgets.lists import Row
from kbstore_tui.widgets.paragraphs import Paragraph, remark
from kbstore_tui.wording import BAD, GOOD, MUTED, changed_text, key_of, plain, rule_text

MOST_ROWS = 200
_OLD, _NEW = plain("− ", f"bold {BAD}"), plain("+ ", f"bold {GOOD}")


def tally(added: int, changed: int, removed: int) -> Content:
    counts = (added, "added", GOOD), (changed, "changed", "$text-primary"), (removed, "removed", BAD)
    return Content(", ").join(plain(f"{counted(n, 'rule')} {verb}", style) for n, verb, style in counts if n)


def tally_of(changes: Difference) -> Content:
    rules = tally(len(changes.added), len(changes.changed), len(changes.removed))
    others = [f"{counted(len(changes.declarations), 'declaration')} changed"] * bool(changes.declarations)
    return Content(", ").join(
        filter(None, [rules, *map(plain, others + ["the order changed"] * changes.reordered)])
    )


def rows(
    changes: Difference, only: str | None, matches: Callable[[str], bool] = lambda _: True
) -> list[Row[str]]:
    """Returns rows that each stand for a rule's key. With `only`, it returns just that rule's."""
    wanted = (row for row in _rows(changes, only) if matches(" ".join(text.plain for _, text in row[0])))
    found = list(islice(wanted, MOST_ROWS + 1))
    if len(found) > MOST_ROWS:
        found[-1] = [remark(f"Only the first {MOST_ROWS} are shown. `kbstore diff` lists them all.")], None
    return found or [
        ([remark("There is no difference." if matches("") else "No change holds these words.")], None)
    ]


def _rows(changes: Difference, only: str | None) -> Iterator[Row[str]]:
    for old, new in (*changes.changed, *changes.reworded):
        if only in (None, new.key):
            texts = [(_OLD, changed_text(old, new)), (_NEW, changed_text(new, old))]
            yield [_heading(new, "changed"), *texts], new.key
    for sign, verb, rules in (_OLD, "removed", changes.removed), (_NEW, "added", changes.added):
        for rule in rules:
            if only in (None, rule.key):
                yield [_heading(rule, verb), (sign, rule_text(rule))], rule.key
    if only is None:
        for pair in changes.declarations:
            yield [(sign, plain(text)) for sign, text in zip((_OLD, _NEW), pair, strict=True) if text], None
        if changes.reordered:
            yield [remark("The order of the rules changed.")], None


def _heading(rule: Rule, verb: str) -> Paragraph:
    return Content(), plain(key_of(rule), "bold") + plain(f" {verb}", MUTED)
