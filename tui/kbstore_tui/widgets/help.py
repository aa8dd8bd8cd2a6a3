"""This dialog explains a screen and lists its keys."""

from typing import Any

from textual.app import App
from textual.binding import Binding
from textual.containers import VerticalScroll
from textual.content import Content
from textual.screen import Screen
from textual.widgets import Static

from kbstore_tui.widgets.dialogs import Dialog
from kbstore_tui.widgets.paragraphs import Paragraphs


def explained_keys(screen: type[Screen[Any]], app: App[Any]) -> list[Binding]:
    """Lists the keys of a kind of screen and of the app that have a tooltip, whether or not they apply now."""
    classes = (*screen.__mro__, type(app))
    bindings = (binding for cls in classes for binding in vars(cls).get("BINDINGS", ()))
    return [*dict.fromkeys(each for each in bindings if isinstance(each, Binding) and each.tooltip)]


def first_key(app: App[Any], binding: Binding) -> str:
    return app.get_key_display(binding.with_key(binding.key.split(",")[0], binding.key_display))


class Help(Dialog[None]):
    BINDINGS = [Binding("question_mark,f1,q,enter", "cancel")]
    HINTS = {"↑↓": "Scroll", "Esc": "Close"}

    def __init__(self, screen: Screen[Any], heading: str, text: str) -> None:
        prose = "\n\n".join(" ".join(paragraph.split()) for paragraph in text.split("\n\n"))
        keys = Paragraphs(
            (Content.styled(f"{first_key(screen.app, key):>7}  ", "bold $text-accent"), Content(key.tooltip))
            for key in explained_keys(type(screen), screen.app)
        )
        super().__init__(f"Help: {heading}", VerticalScroll(Static(Content(f"{prose}\n")), keys))
