"""This view shows one session: a question, the facts so far, what follows, and why."""

from collections.abc import Callable
from functools import partial

from textual import on
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.widgets import OptionList

from kbstore import KnowledgeBase, Session
from kbstore.inference import Explanation
from kbstore.rules import quote
from kbstore.wording import counted
from kbstore_tui.editor.completion import Vocabulary
from kbstore_tui.rule_screens import RuleScreen
from kbstore_tui.sessions.outcome import MOST_ROWS, Outcome, proof, why_asked
from kbstore_tui.sessions.question import QuestionPane
from kbstore_tui.sessions.strategies import compare
from kbstore_tui.widgets.dialogs import Notice
from kbstore_tui.widgets.lists import Row, WrappedList
from kbstore_tui.widgets.paragraphs import remark
from kbstore_tui.wording import BAD, MUTED, WARNING, key_hint, lines, one_line, plain

READING = "Reading the session"
_EXPLAINING = "Explaining"


class SessionView(RuleScreen):
    def __init__(self, kb: KnowledgeBase, session: Session) -> None:
        super().__init__(kb)
        self.session = session
        self.outcome: Outcome | None = None
        self.question_pane = QuestionPane()
        self.answer = WrappedList[str](id="answer", classes="pane")
        self.facts = WrappedList[str](id="facts", classes="pane")
        self.conclusions = WrappedList[str](id="conclusions", classes="pane")
        self.explanation = WrappedList[str](id="explanation", classes="pane")
        self.is_changing = False

    def body(self) -> ComposeResult:
        self.answer.display = False
        yield self.answer
        with Horizontal(id="panels"):
            yield Vertical(self.question_pane, self.facts, id="given")
            yield Vertical(self.conclusions, self.explanation, id="derived")

    @property
    def is_behind(self) -> bool:
        return bool(self.app.status and self.app.status.revision > self.session.record.revision)

    # Showing

    def reload(self) -> None:
        self.app.jobs.read(self, READING, partial(Outcome.of, self.session), self._show)

    def _show(self, outcome: Outcome) -> None:
        before, self.outcome, self.is_changing = self.outcome, outcome, bool(self.app.jobs.writes)
        record, conflicts = outcome.record, len(outcome.result.conflicts)
        self.conclusions.set_class(bool(conflicts), "alarm")
        self.conclusions.border_title = plain("Conclusions", "bold") + plain(
            f" ✖ {counted(conflicts, 'conflict')}" * bool(conflicts), f"bold {BAD}"
        )
        self.conclusions.border_subtitle = (
            plain("▲ the rules have changed since", WARNING) if self.is_behind else None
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
            self.question_pane.ask(outcome.question, outcome.dead_ends)
            return
        hints = key_hint("u", "Take back an answer"), key_hint("n", "Why not something else?")
        self.question_pane.conclude(lines(hints))
        self.set_focus(self.conclusions)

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
        heading = "These facts by each strategy" + ", on the newest rules" * self.is_behind
        read = partial(compare, self.kb, self.session.consultation)
        self.app.jobs.read(self, "Comparing strategies", read, lambda rows: self.ask(Notice(heading, rows)))

    @property
    def marked_key(self) -> str | None:
        return (self.answer if self.answer.has_focus else self.explanation).value

    def action_zoom(self) -> None:
        self.toggle_class("zoomed")
        self.set_class(self.answer.has_focus and self.has_class("zoomed"), "on-answer")
        if self.has_class("zoomed"):
            self.set_focus(self.answer if self.has_class("on-answer") else self.explanation)
        elif self.outcome:
            self._ask(self.outcome)
