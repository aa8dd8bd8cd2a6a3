"""This page adds verdicts, fixes and edits to the view of the queue."""

from collections.abc import Callable
from functools import partial
from typing import TypeVar

from textual.binding import Binding
from textual.content import Content

from kbstore import (
    VERDICTS,
    Fix,
    KBStoreError,
    KnowledgeBase,
    QueueItem,
    Reason,
    StoreError,
    Verdict,
)
from kbstore.findings.shortening import shortened
from kbstore_tui.editor.forecast import Consequences
from kbstore_tui.findings import describe_item, examples, fix_text, fixes
from kbstore_tui.frame.screens import UNDO
from kbstore_tui.queue.about import reasons_explained, verdicts_listed
from kbstore_tui.queue.gaps import show_gaps
from kbstore_tui.queue.many import SelectingView, fixed_news
from kbstore_tui.queue.note import NoteDialog, needs_note
from kbstore_tui.queue.view import READING
from kbstore_tui.rule_screens import SHOW_ROW
from kbstore_tui.sessions.session import start_session
from kbstore_tui.undo import Reopened, Result, Step
from kbstore_tui.widgets.dialogs import Notice
from kbstore_tui.widgets.search import SEARCH
from kbstore_tui.wording import BAD, JUDGED, key_of, plain, rule_text

T = TypeVar("T", bound=Result)


def _verdict_key(key: str, name: str) -> Binding:
    return Binding(key, f"judge('{name}')", name.title(), tooltip=f"{name.title()}. {VERDICTS[name]}")


class QueuePage(SelectingView):
    PLACE = "Queue"
    HELP = """
        These are the rules that deserve a look, the most suspicious first. ✖ is wrong by logic alone, ▲ is
        probably wrong, ◆ is merely rare, and ○ is worth knowing. The findings are about the underlined parts,
        and the table sets the rule beside its nearest rules.

        Give a verdict, and the next rule comes up. A rule returns only if it changes, or gets a new kind of
        finding. Everything is saved at once, and can be undone. Accepting an error, or marking it to explore,
        takes a note, and ! marks it from then on.

        While rules are selected, a verdict or a fix goes to all of them or to none, and one u takes it back.
        Rules share a cause if they have the same kind of finding about the same values or other rules. A fix
        that rests on a rule which another fix changes is left out, so one of several equal rules always stays.
    """
    # The bottom line shows as many of these as fit, from the first on.
    BINDINGS = [
        _verdict_key("a", "accept"),
        _verdict_key("r", "retire"),
        _verdict_key("d", "defer"),
        Binding("f", "fix", "Fix", tooltip="Apply the suggested fix"),
        Binding("e", "edit", "Edit", tooltip="Change this rule"),
        Binding(
            "m",
            "select_one",
            "Select",
            tooltip="Select this rule, to give several one verdict, or fix them all",
        ),
        SEARCH,
        UNDO,
        Binding("M", "select_many", "Select all", tooltip="Select all with this cause, or all in the list"),
        _verdict_key("x", "explore"),
        Binding("n", "note", "Note", tooltip="Give a verdict with a note"),
        Binding("i", "explain", "Explain", tooltip="Explain what this rule's findings mean"),
        Binding("v", "verdicts", "Verdicts", tooltip="See this rule's verdicts: who gave them, when and why"),
        Binding("t", "try", "Try case", tooltip="Open the example case as a session"),
        SHOW_ROW,
        Binding("o", "reopen", "Reopen", tooltip="Take back the verdict on this rule, whoever gave it"),
        Binding(
            "z", "zoom", "In full", show=False, tooltip="Show this rule with its long expressions in full"
        ),
        Binding("E", "edit_related", "Edit another", show=False, tooltip="Change one of the rules beside it"),
        Binding("h", "history", "Rule history", show=False, tooltip="See how this rule has changed"),
        Binding("g", "gaps", "Gaps", show=False, tooltip="List the gaps: the cases that no rule decides"),
    ]

    def __init__(self, kb: KnowledgeBase) -> None:
        super().__init__(kb)
        self._refused_notes: dict[str, str] = {}

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        item, selected = self.items.item, bool(self.items.selected)
        if action in ("judge", "note"):
            return selected or item is not None
        if action in ("edit", "edit_related", "history", "select_one", "select_many", "verdicts", "zoom"):
            return item is not None
        if action == "fix":
            return selected or bool(item and fixes(item))
        if action in ("try", "explain"):
            return bool(item and (examples(item) if action == "try" else item.reasons))
        return action != "reopen" or bool(item and item.status in VERDICTS and not selected)

    def _meant(self) -> list[QueueItem]:
        """Returns the items that a verdict given now is meant for."""
        return list(self.items.selected.values()) or [item for item in [self.items.seen()] if item]

    def action_judge(self, verdict: str) -> None:
        if needs_note(items := self._meant(), verdict):
            self._ask_note(items, verdict)
        elif items:
            self._judge(items[0], verdict, "")

    def action_note(self) -> None:
        if items := self._meant():
            self._ask_note(items, items[0].status)

    def _ask_note(self, items: list[QueueItem], verdict: str) -> None:
        dialog = NoteDialog(items, verdict, self._refused_notes.pop(items[0].rule.key, ""))
        self.ask(dialog, lambda given: self._judge(items[0], *given))

    def _judge(self, item: QueueItem, verdict: str, note: str) -> None:
        if self.items.selected:
            self.judge_selected(verdict, note)
            return
        symbol, done, style = JUDGED[verdict]
        news = plain(f"{symbol} {done}: {key_of(item.rule)}", style)
        if verdict == "retire":
            news += plain(" is no longer in the base")
        name = f"the verdict “{verdict}” on {key_of(item.rule)}"

        def review(accept: bool) -> Verdict:
            return self.kb.review(item, verdict, note, accept=accept)

        settle = partial(self._settle, item, verdict, name, review, lambda _: news, note)
        if verdict == "retire":
            heading, rule = f"Retire {key_of(item.rule)}?", item.rule
            self.ask(
                Consequences(self.kb, heading, rule_text(rule), lambda e: e.remove(rule)), lambda _: settle()
            )
        else:
            settle()

    def action_fix(self) -> None:
        def offer(item: QueueItem, fix: Fix) -> None:
            heading, text = f"Fix {key_of(item.rule)}?", fix_text(item.rule, fix, whole=True)
            dialog = Consequences(self.kb, heading, text, lambda edit: edit.fix(item.rule, fix))
            self.ask(dialog, lambda _: apply(item, fix))

        def apply(item: QueueItem, fix: Fix) -> None:
            verdict, name = "retire" if fix.remove else "clear", f"the fix of {key_of(item.rule)}"
            self._settle(
                item,
                verdict,
                name,
                lambda accept: self.kb.fix(item, fix, accept=accept, progress=self.app.jobs.progress),
                fixed_news,
            )

        if self.items.selected:
            self.fix_selected()
        elif item := self.items.seen():
            choices = [(fix_text(item.rule, fix, whole=True), fix) for fix in fixes(item)]
            self.choose("Which fix?", choices, partial(offer, item))

    def _settle(
        self,
        item: QueueItem,
        verdict: str,
        name: str,
        action: Callable[[bool], T],
        news: Callable[[T], Content],
        note: str = "",
    ) -> None:
        """Moves on from the item at once, and saves in the background."""
        position = self.items.position

        def bring_back() -> None:
            self.app.jobs.forget(self, READING)
            self.items.restore(item, position)
            self.show_item()

        def refused(error: KBStoreError) -> None:
            if isinstance(error, StoreError):  # The queue cannot be read anew, to bring it back.
                bring_back()
            self.app.jobs.show_error(error)
            self.app.say(plain(f"✖ Nothing was saved for {key_of(item.rule)}.", BAD))
            if note:
                self._refused_notes[item.rule.key] = note

        self.app.jobs.forget(self, READING)
        self.items.settle(item, verdict)
        self.app.undo.change(self, Step(name, bring_back), action, news, refused)
        self.show_item()

    def action_reopen(self) -> None:
        if (item := self.items.seen()) and (verdict := item.verdict):
            step = Step(f"the reopening of {key_of(item.rule)}")
            news = plain(f"The last verdict on {key_of(item.rule)} is taken back.")
            self.app.undo.do(self, step, lambda: Reopened(self.kb.undo(verdict)), lambda _: news)

    @property
    def marked_key(self) -> str | None:
        return self.items.item.rule.key if self.items.item else None

    def action_edit(self) -> None:
        if item := self.items.seen():
            self.edit(item.rule)

    def action_edit_related(self, index: int | None = None) -> None:
        rules = [related.rule for related in self.comparison.related]
        chosen = rules if index is None else rules[index : index + 1]
        choices = [
            (plain(f"{key_of(rule)}\n", "bold") + rule_text(rule, spell=shortened), rule) for rule in chosen
        ]
        self.choose("Edit which rule?", choices, self.edit)

    def action_try(self) -> None:
        def start(item: QueueItem, reason: Reason) -> None:
            outputs = [conclusion.attribute for conclusion in item.rule.conclusions]
            goal = next((name for name in outputs if name in reason.attributes), outputs[0])
            start_session(self, goal, reason.example, f"Example for {key_of(item.rule)}")

        if item := self.items.seen():
            choices = [(plain(shortened(reason.message)), reason) for reason in examples(item)]
            self.choose("Which example?", choices, partial(start, item))

    def action_explain(self) -> None:
        if item := self.items.item:
            self.ask(Notice("What the findings mean", reasons_explained(item)))

    def action_zoom(self) -> None:
        if item := self.items.item:
            self.ask(Notice(key_of(item.rule), describe_item(item, roomy=True, keys=False, spell=str)))

    def action_verdicts(self) -> None:
        def show(item: QueueItem, verdicts: list[Verdict]) -> None:
            self.ask(Notice(f"Verdicts on {key_of(item.rule)}", verdicts_listed(item, verdicts)))

        if item := self.items.item:
            read = partial(self.kb.verdicts, item.rule.key)
            self.app.jobs.read(self, "Reading the verdicts", read, partial(show, item))

    def action_gaps(self) -> None:
        show_gaps(self)

    def action_history(self) -> None:
        if item := self.items.item:
            self.app.go("History", item.rule.key)
