"""This page lists the stored sessions of a base, each with its facts and its outcome."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from textual import on
from textual.binding import Binding
from textual.content import Content
from textual.widgets import OptionList

from kbstore import KnowledgeBase, NotFoundError, RuleBase, SessionRecord
from kbstore.rules import quote
from kbstore.wording import counted
from kbstore_tui.frame.browser import MOST_ROWS, Browser, line, title
from kbstore_tui.rule_screens import SHOW_ROW, RulePage
from kbstore_tui.sessions.facts import stated
from kbstore_tui.sessions.outcome import Outcome, in_brief
from kbstore_tui.sessions.session import resume_session, start_session
from kbstore_tui.widgets.dialogs import Confirm
from kbstore_tui.widgets.lists import Row
from kbstore_tui.widgets.paragraphs import Paragraph, remark
from kbstore_tui.wording import key_hint, one_line, plain, when

POLL_SECONDS = 2.0


class Listed(NamedTuple):
    record: SessionRecord
    outcome: str
    """Only the newest sessions have it worked out for the list."""

    @property
    def facts(self) -> str:
        return ", ".join(stated(*answer) for answer in self.record.answers) or "no facts yet"


class SessionsPage(Browser[Listed], RulePage):
    PLACE = "Sessions"
    LOADING = "Reading the sessions"
    ABOUT_ONE = frozenset({"open", "delete"})
    HELP = """
        A session tries the rules on one case. You choose what to find out, and answer the questions that the
        rules need. Each answer is saved, so you can leave at any time and go on later with Enter.

        The list gives each session's facts, and below them its outcome: ✓ is decided, ✖ is a conflict, − is
        undecided, and ? needs more facts. It holds the newest 300, and a search also finds older ones.
    """
    BINDINGS = [
        Binding("enter", "open", "Open", priority=True, tooltip="Go on with this session"),
        Binding("n", "new", "New session", tooltip="Choose a goal, and answer questions"),
        Binding("delete,x", "delete", "Delete", key_display="x", tooltip="Delete this session for good"),
        SHOW_ROW,
    ]

    def __init__(self, kb: KnowledgeBase) -> None:
        super().__init__(kb)
        self._outcomes: dict[tuple[int, object], str] = {}

    def on_mount(self) -> None:
        self.set_interval(POLL_SECONDS, self._poll)

    def _poll(self) -> None:
        if self.is_active and self.records is not None and not self.app.jobs.is_reading(self, self.LOADING):
            self.reload()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return not (action == "open" and self.search.has_focus) and super().check_action(action, parameters)

    def load(self) -> Sequence[Listed]:
        records, found = self.kb.sessions.list(), []
        for done, record in enumerate(records):
            state = record.number, record.updated
            if done < MOST_ROWS and state not in self._outcomes:
                self.app.jobs.progress("Working out the outcomes", done, min(len(records), MOST_ROWS))
                with suppress(NotFoundError):  # Someone has just deleted it.
                    self._outcomes[state] = in_brief(self.kb.sessions.resume(record.number))
            found.append(Listed(record, self._outcomes.get(state, "")))
        return self.records if self.records is not None and found == self.records else found

    def identify(self, listed: Listed) -> object:
        return listed.record.number

    def heading(self, records: Sequence[Listed]) -> Content:
        return plain(counted(len(records), "session"), "bold")

    def row(self, listed: Listed) -> list[Paragraph]:
        record, cells = listed.record, max(self.rows.size.width - 6, 56)
        case = f"{record.title}: {listed.facts}" if record.title else listed.facts
        return [
            (plain(f"{record.number:>3}  ", "bold"), plain(one_line(case, cells))),
            (Content(" " * 5), plain(one_line(listed.outcome, cells), "bold")),
        ]

    def words(self, listed: Listed) -> str:
        record = listed.record
        return f"{record.number} {record.title} {record.author} {record.goal or ''} {listed.facts} {listed.outcome}"

    def explain(self, listed: Listed | None) -> Iterator[Row[str]]:
        if listed is None:
            yield title("Try the rules on a case")
            yield line(remark("You answer their questions, and see what follows and why."))
            yield line((Content(), key_hint("n", " Start a session")))
            return
        record, outcome = listed.record, Outcome.of(self.kb.sessions.resume(listed.record.number))
        yield from outcome.answer
        if outcome.question:
            yield line((plain("? "), plain(f"The next question: {outcome.question.text}")))
        yield from ((paragraphs, None) for paragraphs, _ in outcome.fact_rows())
        yield line(remark(f"By {record.author}, {when(record.updated)}, on revision {record.revision}."))

    def action_open(self) -> None:
        if listed := self.rows.value:
            resume_session(self, listed.record.number)

    @on(OptionList.OptionSelected, "#records")
    def _clicked(self) -> None:
        self.action_open()

    def action_new(self) -> None:
        def offer(base: RuleBase) -> None:
            if not base.outputs:
                self.app.say("This base concludes nothing yet.")
                return
            # What no rule builds on is what a user most likely came for.
            goals = sorted(base.outputs, key=lambda name: bool(base.usage.tested[name]))
            choices = [(plain(one_line(quote(name))), name) for name in goals]
            choices += [(plain("Everything", "italic"), "")] * (len(goals) > 1)
            self.choose(
                "What do you want to find out?", choices, lambda goal: start_session(self, goal or None)
            )

        self.app.jobs.read(self, "Reading the rules", self.kb.base, offer)

    def action_delete(self) -> None:
        if listed := self.rows.value:
            session = listed.record
            delete = partial(self.kb.sessions.delete, session.number)
            deleted = f"Session {session.number} is deleted."
            self.ask(
                Confirm(f"Delete session {session.number}?", "Its answers go for good.", "Delete", "Keep it"),
                lambda _: self.app.jobs.write(self, "Deleting", delete, lambda _: self.app.say(deleted)),
            )
