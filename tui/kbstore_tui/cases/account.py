"""This module says how one case fares, and why."""

from collections.abc import Iterator, Sequence

from textual.content import Content

from kbstore import Case, Failure
from kbstore_tui.frame.browser import line, signed
from kbstore_tui.widgets.lists import Row
from kbstore_tui.widgets.paragraphs import GUIDE, remark
from kbstore_tui.wording import BAD, GOOD, MUTED, key_hint, plain, when

_DEEPEST = 8

WELCOME = [
    line((Content(), text))
    for text in (
        plain("There are no cases yet.", "bold"),
        plain(
            "A test is some facts with the answers that they should get. An edit that breaks one is refused."
        ),
        Content(),
        key_hint("l", " Load cases from a spreadsheet"),
        key_hint("g", " Generate a starting set from the rules"),
        plain("Or answer a session (page 3), and press k there to keep it as a test.", MUTED),
    )
]


def account(case: Case, failures: Sequence[Failure]) -> Iterator[Row[str]]:
    yield line((plain("Given    ", MUTED), plain(case.facts_text)))
    if not failures:
        yield line((plain("Expects  ", MUTED), plain(case.expected_text or "nothing")))
    if case.expected and not failures:
        yield signed("✓", "The rules give this answer.", GOOD)
    for failure in failures:
        culprit = next(iter(failure.proof.rules), None)
        yield signed("✖", plain(failure.message, "bold"), BAD, culprit)
        for step in failure.proof.steps:
            lead = plain(f"{'  ' * min(step.depth + 1, _DEEPEST)}· ", GUIDE)
            yield line((lead, plain(step.text)), step.rule)
    if case.added:
        source = f", from {case.place}" * bool(case.place)
        yield line(remark(f"Added by {case.author} on {when(case.added)}{source}."))
    if case.changed:
        yield line(remark(f"Its answers were changed by {case.changed_by} on {when(case.changed)}."))
