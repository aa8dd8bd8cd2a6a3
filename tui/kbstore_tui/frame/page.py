"""The screens that fill the terminal."""

from collections.abc import Callable
from typing import TYPE_CHECKING, ClassVar, TypeVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Container
from textual.content import Content
from textual.screen import Screen

from kbstore import KnowledgeBase, Rule
from kbstore_tui.editor.screen import Editor
from kbstore_tui.frame.bars import PLACES, Activity, Banner, Keys, TopBar
from kbstore_tui.frame.dialogs import Dialog, Menu
from kbstore_tui.frame.help import Help, explained_keys
from kbstore_tui.undo import Step

if TYPE_CHECKING:
    from kbstore_tui.app import KBStoreApp

T = TypeVar("T")
UNDO = Binding("u", "undo", "Undo", tooltip="Take back your last verdict or change to the rules")


class Framed(Screen[None]):
    """The bars around a `body`. `HELP` and the tooltips of the keys make its help and its commands."""

    PLACE: ClassVar[str]
    HELP: ClassVar[str]
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("question_mark,f1", "help", "Help", tooltip="Explain this screen"),
    ]
    app: "KBStoreApp"

    def body(self) -> ComposeResult:
        raise NotImplementedError

    def compose(self) -> ComposeResult:
        yield TopBar(self.PLACE, numbered=isinstance(self, Page))
        yield Banner()
        with Container(id="body"):
            yield from self.body()
        yield Activity()
        yield Keys()

    def reload(self) -> None:
        """Called when the screen comes to the front, and when the base changes while it is there."""

    def on_screen_resume(self) -> None:
        self.reload()

    def ask(self, dialog: Dialog[T], then: Callable[[T], object]) -> None:
        """`then` gets the answer, unless it was no. Nothing is asked if the user has gone elsewhere."""

        def answered(answer: T | None) -> None:
            if answer is not None and answer is not False:
                then(answer)

        if self.app.screen is self:
            self.app.push_screen(dialog, answered)

    def choose(self, heading: str, choices: list[tuple[Content, T]], then: Callable[[T], object]) -> None:
        """A lone choice is taken without asking."""
        if len(choices) > 1:
            self.ask(Menu(heading, choices), then)
        elif choices:
            then(choices[0][1])

    def action_help(self) -> None:
        self.app.push_screen(Help(self.PLACE, self.HELP, explained_keys(self)))

    def action_undo(self) -> None:
        if self.app.kb:
            self.app.undo.undo(self.app, self.app.kb)

    def action_go(self, place: str) -> None:
        self.app.go(place)


class Page(Framed):
    """One of the places in the top bar."""

    BINDINGS: ClassVar[list[BindingType]] = [
        *(
            Binding(str(number), f"go('{place}')", place, show=False, tooltip=f"Go to {place}")
            for number, place in enumerate(PLACES, start=1)
        ),
        UNDO,
        Binding("q", "app.quit", "Quit", tooltip="Leave, once everything is saved"),
    ]


class WithRules(Framed):
    """A screen that shows the rules of one base, and so leads to the editor."""

    def __init__(self, kb: KnowledgeBase) -> None:
        super().__init__()
        self.kb = kb

    def edit(self, rule: Rule | None) -> None:
        self.ask(Editor(self.kb, rule), self.edited)

    def edited(self, step: Step) -> None:
        """This is called when the editor has saved a rule."""

    def edit_key(self, key: str | None) -> None:
        """Edit a rule as it stands now, which may not be as the screen shows it."""

        def found(rule: Rule | None) -> None:
            if rule:
                self.edit(rule)
            else:
                self.app.say("That rule is no longer in the base.")

        if key is None:
            self.app.say("Move to a rule first. Tab changes the panel.")
        else:
            self.app.jobs.read(self, "Reading the rule", lambda: self.kb.base().by_key.get(key), found)


class BasePage(Page, WithRules):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("N", "new_rule", "New rule", show=False, tooltip="Write a new rule"),
    ]

    def action_new_rule(self) -> None:
        self.edit(None)
