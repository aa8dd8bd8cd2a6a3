"""These are the base classes of the screens that fill the terminal."""

from collections.abc import Callable
from typing import ClassVar, TypeVar

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Container
from textual.content import Content
from textual.screen import Screen

from kbstore_tui.frame.bars import PLACES, Activity, Banner, KeyBar, TopBar
from kbstore_tui.widgets.dialogs import Dialog, Menu
from kbstore_tui.widgets.help import Help
from kbstore_tui.workspace import Workspace

T = TypeVar("T")
UNDO = Binding("u", "undo", "Undo", tooltip="Take back your last verdict or change to the rules")


class FramedScreen(Screen[None]):
    """This screen puts the bars around a `body`. `HELP` and the keys' tooltips make its help and commands."""

    PLACE: ClassVar[str]
    HELP: ClassVar[str]
    BINDINGS = [
        Binding("question_mark,f1", "help", "Help", tooltip="Explain this screen"),
    ]
    app: Workspace

    def body(self) -> ComposeResult:
        raise NotImplementedError

    def compose(self) -> ComposeResult:
        yield TopBar(self.PLACE, numbered=isinstance(self, Page))
        yield Banner()
        with Container(id="body"):
            yield from self.body()
        yield Activity()
        yield KeyBar()

    def reload(self) -> None:
        """This is called when the screen comes to the front, and when the base changes while it is there."""

    def on_screen_resume(self) -> None:
        self.reload()

    def ask(self, dialog: Dialog[T], then: Callable[[T], object] = lambda _: None) -> None:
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
        self.app.push_screen(Help(self, self.PLACE, self.HELP))

    def action_undo(self) -> None:
        if self.app.kb:
            self.app.undo.undo(self.app, self.app.kb)

    def action_go(self, place: str) -> None:
        self.app.go(place)


class Page(FramedScreen):
    """A page is a screen that has a tab in the top bar."""

    BINDINGS = [
        *(
            Binding(str(number), f"go('{place}')", place, show=False, tooltip=f"Go to {place}")
            for number, place in enumerate(PLACES, start=1)
        ),
        UNDO,
        Binding("q", "app.quit", "Quit", tooltip="Leave, once everything is saved"),
    ]

    def show_rule(self, key: str | None) -> None:
        """This is called when the user comes to the page, with the key of any rule that they came to see."""
