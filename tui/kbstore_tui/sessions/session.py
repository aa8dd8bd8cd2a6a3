"""This screen shows one session: a question, the facts so far, what follows, and why."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, Vertical
from textual.widgets import OptionList

from kbstore import KnowledgeBase, Session
from kbstore.inference import Explanation
from kbstore.rules import quote
from kbstore.rules.boxes import Typed
from kbstore_tui.editor.completion import Vocabulary
from kbstore_tui.rule_screens import SHOW_ROW, RuleScreen
from kbstore_tui.sessions.facts import FactsDialog
from kbstore_tui.sessions.keeping import keep_as_test
from kbstore_tui.sessions.outcome import MOST_ROWS, Outcome, proof, why_asked
from kbstore_tui.sessions.question import OtherReply, QuestionPane
from kbstore_tui.sessions.strategies import compare
from kbstore_tui.undo import Step
from kbstore_tui.widgets.dialogs import Notice, Prompt
from kbstore_tui.widgets.lists import Row, WrappedList
from kbstore_tui.widgets.paragraphs import remark
from kbstore_tui.wording import BAD, MUTED, WARNING, counted, key_hint, lines, one_line, plain

_EXPLAINING = "Explaining"
_READING = "Reading the session"


def start_session(
    screen: RuleScreen, goal: str | None, facts: Mapping[str, Any] | None = None, title: str = ""
) -> None:
    start = partial(screen.kb.sessions.start, goal, facts, title)
    if not screen.app.jobs.is_writing(screen, "Starting the session"):
        screen.app.jobs.write(screen, "Starting the session", start, partial(_open, screen))


def resume_session(screen: RuleScreen, number: int) -> None:
    screen.app.jobs.read(screen, _READING, partial(screen.kb.sessions.resume, number), partial(_open, screen))


def _open(screen: RuleScreen, session: Session) -> None:
    if screen.app.screen is screen:
        screen.app.say("")
        show = screen.app.switch_screen if isinstance(screen, SessionScreen) else screen.app.push_screen
        show(SessionScreen(screen.kb, session))


class SessionScreen(RuleScreen):
    PLACE = "Sessions"
    HELP = """
        Answer the question with the arrows and Enter, or type a number or a date. The answer comes at the top, as
        the row that decides it. The conclusions follow each fact:
        ✓ is decided, ✖ is a conflict between rules, and ▲ rests on a conflict.

        Tab moves between the panels. Move to a conclusion to see how it was reached, or to a fact and press
        Enter to change it. Every answer is saved. A session keeps the rules as they were when it began.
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
        super().__init__(kb)
        self.session = session
        self.outcome: Outcome | None = None
        self.question_pane = QuestionPane()
        self.answer = WrappedList[str](id="answer", classes="pane")
        self.facts = WrappedList[str](id="facts", classes="pane")
        self.conclusions = WrappedList[str](id="conclusions", classes="pane")
        self.explanation = WrappedList[str](id="explanation", classes="pane")
        self._changing = False
        self._answers_at: dict[Step, object] = {}

    def body(self) -> ComposeResult:
        self.answer.display = False
        yield self.answer
        with Horizontal(id="panels"):
            yield Vertical(self.question_pane, self.facts, id="given")
            yield Vertical(self.conclusions, self.explanation, id="derived")

    @property
    def _is_behind(self) -> bool:
        return bool(self.app.status and self.app.status.revision > self.session.record.revision)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action in ("why", "dont_know", "find"):
            return self.question_pane.question is not None
        return action != "renew" or self._is_behind

    # Showing

    def reload(self) -> None:
        self.app.jobs.read(self, _READING, partial(Outcome.of, self.session), self._show)

    def _show(self, outcome: Outcome) -> None:
        before, self.outcome, self._changing = self.outcome, outcome, bool(self.app.jobs.writes)
        record, conflicts = outcome.record, len(outcome.result.conflicts)
        self.conclusions.set_class(bool(conflicts), "alarm")
        self.conclusions.border_title = plain("Conclusions", "bold") + plain(
            f" ✖ {counted(conflicts, 'conflict')}" * bool(conflicts), f"bold {BAD}"
        )
        self.conclusions.border_subtitle = (
            plain("▲ the rules have changed since", WARNING) if self._is_behind else None
        )
        if before is None or before.consultation.answers != outcome.consultation.answers:
            self.facts.border_title = plain("Facts", "bold") + plain(f" · session {record.number}", MUTED)
            answers = list(outcome.fact_rows())
            self.facts.show(answers or [([remark("None yet")], None)], len(answers) - 1)
            troubled = next(
                (n for n, name in enumerate(outcome.conclusions) if name in outcome.result.conflicts), 0
            )
            self.conclusions.show(outcome.conclusion_rows(), troubled)
            self.answer.display = bool(outcome.answer)
            self.answer.border_title = plain("Answer so far" if outcome.question else "Answer", "bold")
            self.answer.show(outcome.answer)
            self._ask(outcome)
            (self.action_why if outcome.question and not conflicts else self.action_how)()
        self.refresh_bindings()

    def _ask(self, outcome: Outcome) -> None:
        self.remove_class("zoomed", "on-answer")
        self.set_class(not outcome.question, "done")
        if outcome.question:
            self.question_pane.ask(outcome.question)
            return
        hints = key_hint("u", "Take back an answer"), key_hint("n", "Why not something else?")
        self.question_pane.conclude(lines(hints))
        self.set_focus(self.conclusions)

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
        else:
            answer(None if event.reply is OtherReply.UNKNOWN else event.reply)

    def action_dont_know(self) -> None:
        if question := self.question_pane.question:
            self._change(partial(self.session.answer, question.attribute, None))

    def _change(self, step: Callable[[], None]) -> None:
        # Until the screen has followed one step, a second key would act on what the user has not seen.
        if not self._changing:
            self._changing = True
            self.app.jobs.forget(self, _READING)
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

    # Explaining

    def _explain(self, title: str, explain: Callable[[], Explanation]) -> None:
        if outcome := self.outcome:
            show = partial(self._show_explanation, title)
            self.app.jobs.read(self, _EXPLAINING, lambda: proof(explain(), outcome), show)

    def _show_explanation(self, title: str, rows: list[Row[str]]) -> None:
        self.explanation.border_title = plain(one_line(title), "bold")
        self.explanation.show(rows)

    def action_why(self) -> None:
        if question := self.question_pane.question:
            self.app.jobs.forget(self, _EXPLAINING)
            self._show_explanation(
                "Why this question?", why_asked(question, self.session.consultation.engine.base)
            )

    @on(OptionList.OptionHighlighted, "#conclusions")
    @on(OptionList.OptionSelected, "#conclusions")
    def action_how(self) -> None:
        if self.outcome and (name := self.conclusions.value):
            result = self.outcome.result
            title = (
                f"How {quote(name)} was reached" if result.known(name) else f"Why {quote(name)} has no value"
            )
            self._explain(title, partial(result.how, name))

    def action_why_not(self) -> None:
        if not (self.outcome and (name := self.conclusions.value)):
            return
        result, base = self.outcome.result, self.session.consultation.engine.base

        def offer(vocabulary: Vocabulary) -> None:
            held = set(map(quote, result.known(name)))
            others = [f"{quote(name)} = {value}" for value in vocabulary.values[name] if value not in held]
            choices = [(plain(one_line(goal)), goal) for goal in others[:MOST_ROWS]]
            if not choices:
                self.app.say(f"The rules know no other value of {quote(name)}.")
            self.choose("Why not…", choices, explain)

        def explain(goal: str) -> None:
            self._explain(f"Why not {goal}?", partial(result.why_not, goal))

        self.app.jobs.read(self, "Reading the rules", partial(Vocabulary.of, base), offer)

    def action_compare(self) -> None:
        heading = "These facts by each strategy" + ", on the newest rules" * self._is_behind
        read = partial(compare, self.kb, self.session.consultation)
        self.app.jobs.read(self, "Comparing strategies", read, lambda rows: self.ask(Notice(heading, rows)))

    @property
    def marked_key(self) -> str | None:
        return (self.answer if self.answer.has_focus else self.explanation).value

    def action_edit(self) -> None:
        self.edit_key(self.marked_key)

    @on(OptionList.OptionSelected, "#explanation")
    def _rule_chosen(self) -> None:
        if self.explanation.value:
            self.action_edit()

    def action_keep(self) -> None:
        keep_as_test(self, self.session)

    def action_zoom(self) -> None:
        self.toggle_class("zoomed")
        self.set_class(self.answer.has_focus and self.has_class("zoomed"), "on-answer")
        if self.has_class("zoomed"):
            self.set_focus(self.answer if self.has_class("on-answer") else self.explanation)
        elif self.outcome:
            self._ask(self.outcome)

    def action_back(self) -> None:
        if self.has_class("zoomed"):
            self.action_zoom()
        elif self.app.screen is self:
            self.app.pop_screen()
