"""This pane asks one question, and offers the ways to answer it."""

import unicodedata
from dataclasses import dataclass
from enum import Enum

from textual import events, on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Vertical
from textual.content import Content
from textual.message import Message
from textual.widgets import Input, OptionList, Static

from kbstore.formats.decision_table.single import Cells
from kbstore.inference import Question
from kbstore.rules import Attribute, Formula, Kind, Value, quote
from kbstore_tui.widgets.lists import WrappedList
from kbstore_tui.widgets.paragraphs import BULLET, Paragraph
from kbstore_tui.wording import MUTED, WARNING, key_hint, one_line, plain

MOST_CHOICES = 500
_FEW_CHOICES = 8
_IN_NUMBERS = frozenset("0123456789.,+-")


class OtherReply(Enum):
    DONE = "Done choosing"
    TYPED = "Something else…"
    UNKNOWN = "I don't know"


@dataclass(frozen=True)
class Written:
    """This is a number or a date as it was typed."""

    text: str

    def value(self, question: Question) -> Value:
        """Reads it as a cell of a table is read, so that 25,000, 40% and 1 June 2027 all do."""
        name = question.attribute
        found = Cells({name: Attribute(name, question.kind)}).conclusion(name, self.text)
        return self.text if found is None or isinstance(found.value, Formula) else found.value


class NumberInput(Input):
    """Until a number or a date is begun, letters pass through to the screen, where they are commands."""

    def _takes(self, character: str) -> bool:
        return bool(self.value) or character in _IN_NUMBERS or unicodedata.category(character) == "Sc"

    def check_consume_key(self, key: str, character: str | None) -> bool:
        return character is not None and character.isprintable() and self._takes(character)

    async def _on_key(self, event: events.Key) -> None:
        if event.is_printable and not self.check_consume_key(event.key, event.character):
            event.prevent_default()


class QuestionPane(Vertical):
    BINDINGS = [
        Binding("up", "move(-1)", show=False),
        Binding("down", "move(1)", show=False),
    ]

    @dataclass
    class Replied(Message):
        question: Question
        reply: Value | list[Value] | Written | OtherReply

    def __init__(self) -> None:
        super().__init__(classes="pane")
        self.question: Question | None = None
        self._text = Static(id="question")
        self._number = NumberInput(compact=True, max_length=40)
        self._number.cursor_blink = False
        self._list = WrappedList[None]()
        self._replies: list[Value | OtherReply] = []
        self._ticked: list[Value] = []
        self._dead_ends: frozenset[Value] = frozenset()

    def compose(self) -> ComposeResult:
        yield self._text
        yield self._number
        yield self._list

    def ask(self, question: Question, dead_ends: frozenset[Value]) -> None:
        """The choices that are dead ends come last, and say so."""
        self.question, self._ticked, self._dead_ends = question, [], dead_ends
        numeric = question.kind.is_ordered and not question.many
        others = [OtherReply.DONE] * question.many + [OtherReply.TYPED] * (
            not numeric and not question.kind.all_values
        )
        choices = sorted(question.choices[:MOST_CHOICES], key=dead_ends.__contains__)
        self._replies = [*choices, *others, OtherReply.UNKNOWN]
        self.border_title = plain("Question", "bold") + plain(" · required" * question.required, WARNING)
        self.border_subtitle = key_hint("/", "Find") if len(question.choices) > _FEW_CHOICES else None
        # A date's form and range are too long for the field, and are still needed while it is typed.
        wanted, is_date = _wanted(question), numeric and not question.kind.is_number
        advice = f"\n{wanted}" * is_date
        if question.kind is Kind.ANY and not question.choices:
            advice = (
                f"\nIf it has fields, give them with f, as in {one_line(question.attribute)}.name = value."
            )
        self._text.update(plain(one_line(question.text, 300), "bold") + plain(advice, MUTED))
        self._number.value, self._number.placeholder = "", "YYYY-MM-DD" if is_date else wanted
        self._number.display, self._list.display, self._list.can_focus = numeric, True, not numeric
        self._draw(None if numeric and not question.choices else 0)
        self.screen.set_focus(self._number if numeric else self._list)

    def conclude(self, text: Content) -> None:
        self.question = None
        self.border_title = plain("No more questions", "bold")
        self.border_subtitle = None
        self._text.update(text)
        self._number.display = self._list.display = False

    def _draw(self, highlighted: int | None) -> None:
        def row(reply: Value | OtherReply) -> Paragraph:
            if isinstance(reply, OtherReply):
                costly = reply is OtherReply.UNKNOWN and bool(self.question and self.question.required)
                cost = plain(", so leave undecided what needs it" * costly, WARNING)
                return Content("  "), plain(reply.value, f"italic {MUTED}") + cost
            box = "[x] " if reply in self._ticked else "[ ] "
            lead = plain(box) if self.question and self.question.many else BULLET
            text = one_line(reply if isinstance(reply, str) else quote(reply))
            return lead, plain(f"{text} (no rule)", MUTED) if reply in self._dead_ends else plain(text)

        self._list.show((([row(reply)], None) for reply in self._replies), highlighted)

    def action_move(self, step: int) -> None:
        self._list.highlighted = 0 if self._list.highlighted is None else self._list.highlighted + step

    @on(Input.Submitted)
    def _submitted(self) -> None:
        if self.question and (text := self._number.value.strip()):
            self.post_message(self.Replied(self.question, Written(text)))
        else:
            self._list.action_select()

    @on(OptionList.OptionSelected)
    def _chosen(self, event: OptionList.OptionSelected) -> None:
        event.stop()
        if self.question is None:
            return
        reply = self._replies[event.option_index]
        if self.question.many and not isinstance(reply, OtherReply):
            (self._ticked.remove if reply in self._ticked else self._ticked.append)(reply)
            self._draw(event.option_index)
        else:
            self.post_message(
                self.Replied(self.question, self._ticked if reply is OtherReply.DONE else reply)
            )


def _wanted(question: Question) -> str:
    span, kind = question.range, question.kind
    if span is None:
        return f"Type {kind.noun}"
    over, under = ("over", "and under") if kind.is_number else ("after", "and before")
    ends = (
        ("from" if span.holds(span.low) else over, span.low),
        ("up to" if span.holds(span.high) else under, span.high),
    )
    limits = [f"{word} {kind.spell_place(end)}" for word, end in ends if abs(end) < float("inf")]
    return " ".join([kind.noun.capitalize() if kind.is_number else "A date", *limits])
