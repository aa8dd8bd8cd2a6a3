"""These screens show the rules of one base, and so lead to the editor."""

from textual.binding import Binding

from kbstore import KnowledgeBase, Rule
from kbstore_tui.editor.screen import Editor
from kbstore_tui.frame.screens import FramedScreen, Page
from kbstore_tui.undo import Step

SHOW_ROW = Binding("T", "show_row", "Table row", tooltip="See this rule in its table. Esc comes back")
"""A screen that has this key says in `marked_key` which rule is meant."""
_NO_RULE = "Move to a rule first. Tab changes the panel."


class RuleScreen(FramedScreen):
    def __init__(self, kb: KnowledgeBase) -> None:
        super().__init__()
        self.kb = kb

    @property
    def marked_key(self) -> str | None:
        """This is the key of the rule under the cursor, if there is one."""
        return None

    def action_show_row(self) -> None:
        if key := self.marked_key:
            self.app.show_row(key)
        else:
            self.app.say(_NO_RULE)

    def edit(self, rule: Rule | None) -> None:
        self.ask(Editor(self.kb, rule), self.edited)

    def edited(self, step: Step) -> None:
        """This is called when the editor has saved a rule."""

    def edit_key(self, key: str | None) -> None:
        """Edits a rule as it stands now, which may not be as the screen shows it."""

        def found(rule: Rule | None) -> None:
            if rule:
                self.edit(rule)
            else:
                self.app.say("That rule is no longer in the base.")

        if key is None:
            self.app.say(_NO_RULE)
        else:
            self.app.jobs.read(self, "Reading the rule", lambda: self.kb.base().by_key.get(key), found)


class RulePage(Page, RuleScreen):
    BINDINGS = [
        Binding("N", "new_rule", "New rule", show=False, tooltip="Write a new rule"),
    ]

    def action_new_rule(self) -> None:
        self.edit(None)
