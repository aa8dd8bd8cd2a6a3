"""This page lists the stored sessions of a base."""

from functools import partial

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Vertical

from kbstore import KnowledgeBase, RuleBase, SessionRecord
from kbstore.rules import quote
from kbstore_tui.rule_screens import RulePage
from kbstore_tui.sessions.facts import stated
from kbstore_tui.sessions.session import resume_session, start_session
from kbstore_tui.widgets.dialogs import Confirm
from kbstore_tui.widgets.table import RecordTable
from kbstore_tui.wording import MUTED, key_hint, lines, one_line, plain, when

PAGE = 100
POLL_SECONDS = 2.0
_READING = "Reading the sessions"
_WELCOME = lines(
    [
        plain("Try the rules on a case", "bold"),
        plain("You answer their questions, and see what follows and why.\n", MUTED),
        key_hint("n", " Start a session"),
    ]
)


class SessionsPage(RulePage):
    PLACE = "Sessions"
    HELP = """
        A session tries the rules on one case. You choose what to find out, and answer the questions that the
        rules need. Each answer is saved, so you can leave at any time and go on later with Enter.
    """
    BINDINGS = [
        Binding("n", "new", "New session", tooltip="Choose a goal, and answer questions"),
        Binding("delete,x", "delete", "Delete", key_display="x", tooltip="Delete this session for good"),
    ]

    def __init__(self, kb: KnowledgeBase) -> None:
        super().__init__(kb)
        self.table = RecordTable[SessionRecord](_WELCOME, lambda session: session.number)
        self._limit = PAGE

    def body(self) -> ComposeResult:
        pane = Vertical(self.table, self.table.welcome, classes="pane")
        pane.border_title = plain("Sessions", "bold")
        yield pane

    def on_mount(self) -> None:
        self.set_interval(POLL_SECONDS, lambda: self.reload() if self.is_active else None)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "delete" or bool(self.table.records)

    def reload(self) -> None:
        if not self.app.jobs.is_reading(self, _READING):
            show = partial(self.table.show, ["No.", "Goal", "Case", "By", "Last answer"], self._row, None)
            self.app.jobs.read(self, _READING, lambda: self.kb.sessions.list()[: self._limit], show)

    def _row(self, session: SessionRecord) -> list[Text]:
        answers = ", ".join(stated(name, value) for name, value in session.answers[:20])
        return [
            Text(str(session.number), justify="right"),
            Text(one_line(quote(session.goal) if session.goal else "everything", 14), "bold"),
            Text(one_line(session.title or answers or "no answers yet", max(self.size.width - 58, 20))),
            Text(one_line(session.author, 10)),
            Text(when(session.updated)),
        ]

    def on_data_table_row_highlighted(self) -> None:
        if self.table.cursor_row >= self._limit - 5:
            self._limit += PAGE
            self.reload()

    def on_data_table_row_selected(self) -> None:
        if session := self.table.chosen:
            resume_session(self, session.number)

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
        if session := self.table.chosen:
            delete = partial(self.kb.sessions.delete, session.number)
            deleted = f"Session {session.number} is deleted."
            self.ask(
                Confirm(f"Delete session {session.number}?", "Its answers go for good.", "Delete", "Keep it"),
                lambda _: self.app.jobs.write(self, "Deleting", delete, lambda _: self.app.say(deleted)),
            )
