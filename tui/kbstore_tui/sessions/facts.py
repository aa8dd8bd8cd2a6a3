"""This module takes facts that the user types without being asked."""

from typing import Any

from textual import on
from textual.widgets import Static, TextArea

from kbstore import KBStoreError, Session
from kbstore.rules import quote
from kbstore.rules.tokens import Tokens
from kbstore_tui.editor.area import RuleArea
from kbstore_tui.widgets.dialogs import Dialog
from kbstore_tui.wording import BAD, MUTED, plain, sentence
from kbstore_tui.workspace import Workspace

Facts = dict[str, str | list[str]]
_ADVICE = 'Write name = value, as many as you like, with "quotes" round spaces.'


def stated(name: str, value: Any) -> str:
    if value is None:
        return f"{quote(name)} is not known"
    values = value if isinstance(value, tuple | list) else [value]
    return f"{quote(name)} = {', '.join(map(quote, values))}"


def parse_facts(text: str) -> Facts:
    """Reads pairs with commas, AND or only spaces between. A name that comes twice has both values."""
    tokens, facts = Tokens(text.replace("\n", " ")), dict[str, list[str]]()
    while not tokens.done:
        name = tokens.text("an attribute")
        tokens.expect("=")
        facts.setdefault(str(name), []).append(str(tokens.text("a value")))
        tokens.take(",", "AND")
    # To a base with nested facts, a list of one value is not that value.
    return {name: values if len(values) > 1 else values[0] for name, values in facts.items()}


class FactsDialog(Dialog[bool]):
    """This dialog stays open until the facts are stored."""

    AUTO_FOCUS = "RuleArea"
    HINTS = {"Tab": "Complete", "Enter": "Done", "Esc": "Cancel"}
    app: Workspace

    def __init__(self, session: Session, text: str = "") -> None:
        self._session = session
        self._first_text = text
        self._area = RuleArea(text, facts=True)
        self._state = Static(plain(_ADVICE, MUTED), id="state")
        super().__init__("Enter facts", self._area, self._area.choices, self._state)

    @property
    def has_unsaved_text(self) -> bool:
        return self._area.text.strip() not in ("", self._first_text.strip())

    def on_mount(self) -> None:
        self._area.learn_words(lambda: self._session.consultation.engine.base, offer=True)

    @on(TextArea.Changed)
    def _typed(self) -> None:
        self._area.mark_mistake(None)
        self._state.update(plain(_ADVICE, MUTED))

    @on(RuleArea.Entered)
    def _entered(self) -> None:
        text = self._area.text

        def save() -> None:
            self._session.amend(parse_facts(text))

        if not self._area.read_only:
            self._area.read_only = True
            self.app.jobs.write(self, "Saving the facts", save, lambda _: self.close(True), self._refused)

    def _refused(self, error: KBStoreError) -> None:
        self._area.read_only = False
        self._area.mark_mistake(error)
        self._state.update(plain(f"✖ {sentence(error)}", BAD))
