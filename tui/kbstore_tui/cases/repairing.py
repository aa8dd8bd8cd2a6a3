"""This module offers a repair for a failing case, and applies it once the user has seen what it changes."""

from collections.abc import Sequence
from functools import partial

from textual.content import Content

from kbstore import Edit, EditReport, Repair
from kbstore_tui.editor.effects import summary
from kbstore_tui.editor.forecast import Consequences
from kbstore_tui.rule_screens import RuleScreen
from kbstore_tui.undo import Step
from kbstore_tui.wording import GOOD, key_of, plain


def _described(repair: Repair) -> Content:
    return plain(f"{key_of(repair.rule)}: ", "bold") + plain(f"{repair.description}.")


def offer(screen: RuleScreen, repairs: Sequence[Repair]) -> None:
    screen.choose("Which fix?", [(_described(each), each) for each in repairs], partial(_confirm, screen))


def _confirm(screen: RuleScreen, repair: Repair) -> None:
    kb, key = screen.kb, key_of(repair.rule)

    def change(edit: Edit) -> None:
        edit.replace(repair.rule, repair.replacement)

    def save(accept: bool) -> EditReport:
        change(edit := kb.edit(f"Fix {key}: {repair.change[:200]}", accept=accept))
        return edit.commit(screen.app.jobs.progress)

    def saved(report: EditReport) -> Content:
        return plain(f"✓ Fixed {key}. {summary(report)}", GOOD)

    screen.ask(
        Consequences(kb, f"Fix {key}?", _described(repair), change),
        lambda _: screen.app.undo.change(screen, Step(f"the fix of {key}"), save, saved),
    )
