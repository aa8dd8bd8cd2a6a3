"""This page lists the revisions of a base, and reverts to one."""

from functools import partial

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Vertical
from textual.content import Content
from textual.widgets import OptionList

from kbstore import Difference, EditReport, KnowledgeBase, Revision, StaleError
from kbstore.rules import quote
from kbstore_tui.editor.effects import summary
from kbstore_tui.history.changes import rows, tally, tally_of
from kbstore_tui.rule_screens import SHOW_ROW, RulePage
from kbstore_tui.undo import Step
from kbstore_tui.widgets.dialogs import Confirm
from kbstore_tui.widgets.lists import Row, WrappedList
from kbstore_tui.widgets.paragraphs import remark
from kbstore_tui.widgets.search import SEARCH, SearchLine
from kbstore_tui.wording import GOOD, MUTED, one_line, plain, when

PAGE = 50


class HistoryPage(RulePage):
    PLACE = "History"
    HELP = """
        Every change to the rules is a revision, and none is ever lost. The newest is at the top. Beside it,
        − marks what went and + what came, with the parts that differ underlined. Up to 200 rules are shown,
        and `kbstore diff` lists them all.

        Reverting makes the rules as they were just after the chosen revision. That is a new revision too,
        so it can be reverted in its turn. Verdicts and sessions stay.
    """
    AUTO_FOCUS = "#revisions"
    BINDINGS = [
        Binding("r", "revert", "Revert", tooltip="Make the rules as they were at this revision"),
        SEARCH,
        Binding("escape", "all_rules", "Show all", tooltip="Go back to the whole base's history"),
        Binding("c", "compare", "Since then", tooltip="Switch to all that has changed since, and back"),
        Binding("e", "edit", "Edit rule", tooltip="Change the marked rule, as it stands now"),
        SHOW_ROW,
    ]

    def __init__(self, kb: KnowledgeBase) -> None:
        super().__init__(kb)
        self.only: str | None = None
        """If this holds a key, only that rule's history is shown."""
        self.revisions = WrappedList[Revision](id="revisions")
        self.changes = WrappedList[str](id="changes")
        self._log_search = SearchLine(self.revisions, self.reload)
        self._change_search = SearchLine(self.changes, self._show_changes)
        self._log = Vertical(self._log_search, self.revisions, id="log", classes="pane")
        self._difference = Vertical(self._change_search, self.changes, id="difference", classes="pane")
        self._limit = PAGE
        self._since = False

    def body(self) -> ComposeResult:
        yield self._log
        yield self._difference

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "all_rules" or bool(self.only or self._log_search.value or self._change_search.value)

    def reload(self) -> None:
        search, limit = self._log_search, self._limit

        def read() -> list[Revision]:
            log = self.kb.log(None if search.value else limit, key=self.only)
            return [each for each in log if search.matches(_words(each))][:limit]

        self.app.jobs.read(self, "Reading the history", read, self._loaded)

    def action_search(self) -> None:
        (self._change_search if self._difference.has_focus_within else self._log_search).open()

    def _loaded(self, revisions: list[Revision]) -> None:
        chosen = self.revisions.value
        stays = self.revisions.highlighted and chosen in revisions  # At the top, it follows the newest.
        self.revisions.show(map(_row, revisions), revisions.index(chosen) if chosen and stays else 0)
        title = f"Revisions of {one_line(quote(self.only), 40)}" if self.only else "Revisions"
        self._log.border_title = plain(title, "bold")
        self.refresh_bindings()
        self._show_changes()

    @on(OptionList.OptionHighlighted, "#revisions")
    def _moved(self, event: OptionList.OptionHighlighted) -> None:
        if event.option_index >= self._limit - 5:
            self._limit += PAGE
            self.reload()
        self._show_changes()

    def _show_changes(self) -> None:
        if not (revision := self.revisions.value):
            self.app.jobs.forget(self, "Comparing revisions")
            self.changes.show(
                [([remark("No revision holds these words.")], None)] * bool(self._log_search.value)
            )
            self._difference.border_title = self._difference.border_subtitle = None
            return
        number, only = revision.number, self.only
        title = f"From revision {number} to now" if self._since else f"What revision {number} changed"

        def show(changes: Difference) -> None:
            self.changes.show(rows(changes, only, self._change_search.matches))
            self._difference.border_title = plain(title, "bold")
            self._difference.border_subtitle = None if only else tally_of(changes)

        span = (number, None) if self._since else (None, number)
        self.app.jobs.read(self, "Comparing revisions", partial(self.kb.diff, *span), show)

    def action_compare(self) -> None:
        self._since = not self._since
        self._show_changes()

    def show_rule(self, key: str | None) -> None:
        self.only = key
        self.reload()

    def action_all_rules(self) -> None:
        self._change_search.action_clear()
        self._log_search.action_clear()
        self.show_rule(None)

    @property
    def marked_key(self) -> str | None:
        return self.changes.value

    def action_edit(self) -> None:
        self.edit_key(self.changes.value)

    def action_revert(self) -> None:
        if not (revision := self.revisions.value):
            return
        kb, jobs, number = self.kb, self.app.jobs, revision.number

        def look() -> tuple[int, Difference]:
            newest = kb.revision
            return newest, kb.diff(newest, number)

        def ask(found: tuple[int, Difference]) -> None:
            newest, changes = found
            if not changes:
                self.app.say(f"The rules are already as they were at revision {number}.")
                return
            message = Content.assemble(
                f"The whole base goes back to how it was at revision {number}: ",
                tally_of(changes),
                ". The later revisions stay in the history.",
            )
            step = Step(f"the revert to revision {number}")
            self.ask(
                Confirm(f"Revert to revision {number}?", message, "Revert", "Cancel"),
                lambda _: self.app.undo.change(self, step, partial(revert, newest), reverted),
            )

        def revert(newest: int, accept: bool) -> EditReport:
            if kb.revision != newest:
                raise StaleError("someone changed the rules just now; read their revision, and press r again")
            return kb.revert(number, accept=accept, progress=jobs.progress)

        def reverted(report: EditReport) -> Content:
            self.revisions.highlighted = 0
            return plain(f"✓ Reverted. {summary(report)}", GOOD)

        jobs.read(self, "Preparing to revert", look, ask)


def _words(revision: Revision) -> str:
    return f"{revision.number} {revision.message} {revision.author} {when(revision.time)}"


def _row(revision: Revision) -> Row[Revision]:
    counts = tally(revision.added, revision.changed, revision.removed)
    who = plain(f"{one_line(revision.author, 24)} · {when(revision.time)}", MUTED)
    return [
        (plain(f"{revision.number:>3}  ", "bold"), plain(one_line(revision.message, 160))),
        (Content(" " * 5), Content.assemble(who, (" · " if counts else "", MUTED), counts)),
    ], revision
