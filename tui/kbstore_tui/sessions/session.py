"""This screen adds answering, editing and keeping to the view of a session."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from textual import on
from textual.binding import Binding
from textual.widgets import OptionList

from kbstore import KnowledgeBase, Session
from kbstore.rules import quote
from kbstore.rules.boxes import Typed
from kbstore_tui.rule_screens import SHOW_ROW, RuleScreen
from kbstore_tui.sessions.facts import FactsDialog
from kbstore_tui.sessions.keeping import keep_as_test
from kbstore_tui.sessions.question import OtherReply, QuestionPane, Written
from kbstore_tui.sessions.view import READING, SessionView
from kbstore_tui.undo import Step
from kbstore_tui.widgets.dialogs import Prompt


def start_session(
    screen: RuleScreen, goal: str | None, facts: Mapping[str, Any] | None = None, title: str = ""
) -> None:
    start = partial(screen.kb.sessions.start, goal, facts, title)
    if not screen.app.jobs.is_writing(screen, "Starting the session"):
        screen.app.jobs.write(screen, "Starting the session", start, partial(_open, screen))


def resume_session(screen: RuleScreen, number: int) -> None:
    screen.app.jobs.read(screen, READING, partial(screen.kb.sessions.resume, number), partial(_open, screen))


def _open(screen: RuleScreen, session: Session) -> None:
    if screen.app.screen is screen:
        screen.app.say("")
        show = screen.app.switch_screen if isinstance(screen, SessionScreen) else screen.app.push_screen
        show(SessionScreen(screen.kb, session))


class SessionScreen(SessionView):
    PLACE = "Sessions"
    HELP = """
        Answer the question with the arrows and Enter, or type a number, or a date such as 2027-03-01. Choices
        that no rule can follow come last, marked “(no rule)”. The answer comes at the top, as the row that
        decides it. The conclusions follow each fact: ✓ is decided, ✖ is a conflict between rules, and ▲ rests
        on a conflict.

        Tab moves between the panels. Move to a conclusion to see how it was reached, or to a fact and press
        Enter to change it. To give facts unasked, press f and type them, as in country = Spain, claim.days =
        12. Every answer is saved. A session keeps the rules as they were when it began.
    """
    AUTO_FOCUS = ""
    BINDINGS = [
        Binding("escape,q", "back", "Back", tooltip="Leave the session, which is saved"),
        Binding("c", "renew", "Use new rules", tooltip="Try the same facts on the newest rules"),
        Binding("f", "facts", "Facts", tooltip="Enter facts without being asked"),
        Binding("slash", "find", "Find", show=False, tooltip="Find an answer by typing some of it"),
        Binding("d", "dont_know", "Don't know", show=False, tooltip="Answer “I don't know”"),
        Binding(
            "u", "retract", "Take back", tooltip="Take back the marked fact, or your last answer or edit"
        ),
        Binding("k", "keep", "Keep as test", tooltip="Save these facts and answers as a test"),
        Binding("w", "why", "Why?", tooltip="Why do you ask this?"),
        Binding("n", "why_not", "Why not?", tooltip="Why not another conclusion?"),
        Binding(
            "e", "edit", "Edit rule", tooltip="Change the rule that is marked in the answer or explanation"
        ),
        Binding("h", "how", "How?", tooltip="How was the marked conclusion reached?"),
        SHOW_ROW,
        Binding(
            "z", "zoom", "Zoom", tooltip="Give the explanation, or the answer, the whole screen, and back"
        ),
        Binding("s", "compare", "Strategies", tooltip="Compare the ways to search, on these facts"),
    ]

    def __init__(self, kb: KnowledgeBase, session: Session) -> None:
        super().__init__(kb, session)
        self._answers_at: dict[Step, object] = {}

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action in ("why", "dont_know", "find"):
            return self.question_pane.question is not None
        return action != "renew" or self.is_behind

    # Answering

    @on(QuestionPane.Replied)
    def _replied(self, event: QuestionPane.Replied) -> None:
        def answer(value: object) -> None:
            self._change(partial(self.session.answer, event.question.attribute, value))

        if event.reply is OtherReply.TYPED:
            self.ask(
                Prompt("Something else", event.question.text),
                lambda text: answer(Typed(text)) if text else None,
            )
        elif isinstance(written := event.reply, Written):
            self._change(lambda: self.session.answer(event.question.attribute, written.value(event.question)))
        else:
            answer(None if event.reply is OtherReply.UNKNOWN else event.reply)

    def action_dont_know(self) -> None:
        if question := self.question_pane.question:
            self._change(partial(self.session.answer, question.attribute, None))

    def _change(self, step: Callable[[], None]) -> None:
        # Until the screen has followed one step, a second key would act on what the user has not seen.
        if not self.is_changing:
            self.is_changing = True
            self.app.jobs.forget(self, READING)
            self.app.jobs.write(self, "Saving the answer", step, lambda _: None)

    def action_facts(self, text: str = "") -> None:
        self.ask(FactsDialog(self.session, text))

    def action_find(self) -> None:
        if question := self.question_pane.question:
            self.action_facts(f"{quote(question.attribute)} = ")

    @on(OptionList.OptionSelected, "#facts")
    def _change_fact(self) -> None:
        if name := self.facts.value:
            self.action_facts(f"{quote(name)} = ")

    def edited(self, step: Step) -> None:
        self._answers_at[step] = self.session.consultation.answers

    def action_retract(self) -> None:
        answers, steps = self.outcome.consultation.answers if self.outcome else (), self.app.undo.steps
        if steps and self._answers_at.get(steps[-1]) == answers and not self.facts.has_focus:
            self.action_undo()  # An edit made here is newer than the last answer.
        elif answers:
            name = (self.facts.has_focus and self.facts.value) or answers[-1][0]
            self._change(partial(self.session.retract, name))
        else:
            self.app.say("There is no answer to take back.")

    def action_renew(self) -> None:
        record = self.session.record
        start_session(self, record.goal, dict(record.answers), record.title)

    # Changing and keeping

    def action_edit(self) -> None:
        self.edit_key(self.marked_key)

    @on(OptionList.OptionSelected, "#explanation")
    def _rule_chosen(self) -> None:
        if self.explanation.value:
            self.action_edit()

    def action_keep(self) -> None:
        keep_as_test(self, self.session)

    def action_back(self) -> None:
        if self.has_class("zoomed"):
            self.action_zoom()
        elif self.app.screen is self:
            self.app.pop_screen()
