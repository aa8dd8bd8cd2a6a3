"""This part of the queue selects several rules, and gives them one verdict or fix as one step."""

from collections import Counter
from collections.abc import Callable
from functools import partial
from typing import TypeVar

from textual.content import Content

from kbstore import Edit, EditReport, Fix, KnowledgeBase, QueueItem, Verdict
from kbstore.wording import counted
from kbstore_tui.editor.effects import summary
from kbstore_tui.editor.forecast import Consequences
from kbstore_tui.queue.view import QueueView
from kbstore_tui.undo import Result, Step
from kbstore_tui.widgets.dialogs import Menu
from kbstore_tui.wording import GOOD, JUDGED, MUTED, WARNING, key_of, kind_name, lines, one_line, plain

Choice = tuple[list[QueueItem], str | None]
"""These are some items, with the kind of reason that they were chosen for."""
T = TypeVar("T", bound=Result)
_NAMED = 3


class SelectingView(QueueView):
    def __init__(self, kb: KnowledgeBase) -> None:
        super().__init__(kb)
        self._chosen_for: str | None = None

    def action_select_one(self) -> None:
        if item := self.items.seen():
            selected = dict(self.items.selected)
            if selected.pop(item.rule.key, None) is None:
                selected[item.rule.key] = item
            self._select((list(selected.values()), self._chosen_for))
            self.items.action_cursor_down()

    def action_select_many(self) -> None:
        item, kb, chosen = self.items.seen(), self.kb, self.filter

        def gather() -> list[tuple[str, Choice]]:
            listed = kb.queue(fixes=False, **chosen.arguments)
            in_list, found = {each.rule.key for each in listed}, []
            for reason in {reason.kind: reason for reason in (item.reasons if item else ())}.values():
                assert item
                same = kb.same_cause(item, reason, status=chosen.arguments["status"] or "any")
                about = f" ({', '.join(reason.attributes)})" * bool(reason.attributes)
                label = f"Same cause: {kind_name(reason.kind)}{about}"
                found.append((label, ([each for each in same if each.rule.key in in_list], reason.kind)))
            found.sort(key=lambda each: -len(each[1][0]))
            return [*found, ("All that this list holds", (listed, chosen.kind or None))]

        def offer(found: list[tuple[str, Choice]]) -> None:
            choices = [
                (
                    plain(f"{counted(len(items), 'rule'):>13}  ", "bold") + plain(one_line(label, 54)),
                    (items, kind),
                )
                for label, (items, kind) in found
                if items
            ]
            self.ask(Menu("Select", choices), self._select)

        self.app.jobs.read(self, "Finding the rules", gather, offer)

    def _select(self, choice: Choice) -> None:
        items, kind = choice
        self._chosen_for = kind if items else None
        self.select(items)
        if items:
            self.app.say(
                f"{counted(len(items), 'rule')} selected, for one verdict or fix. M selects more; Esc, none."
            )

    def judge_selected(self, verdict: str, note: str) -> None:
        items, jobs = list(self.items.selected.values()), self.app.jobs
        (symbol, done, style), rules = JUDGED[verdict], counted(len(items), "rule")

        def review(accept: bool) -> list[Verdict]:
            return self.kb.review_many(items, verdict, note, accept=accept, progress=jobs.progress)

        def remove(edit: Edit) -> None:
            for item in items:
                edit.remove(item.rule)

        news = plain(f"{symbol} {done}: {rules}", style)
        save = partial(self._save, f"the verdict “{verdict}” on {rules}", review, lambda _: news)
        if verdict == "retire":
            keys = plain(one_line(", ".join(key_of(item.rule) for item in items[:50]), 200))
            self.ask(Consequences(self.kb, f"Retire {rules}?", keys, remove), lambda _: save())
        else:
            save()

    def fix_selected(self) -> None:
        items, jobs = list(self.items.selected.values()), self.app.jobs
        kind = self._chosen_for or self.filter.kind or None

        def offer(fixes: list[tuple[QueueItem, Fix]]) -> None:
            def change(edit: Edit) -> None:
                for item, fix in fixes:
                    edit.fix(item.rule, fix)

            def apply(accept: bool) -> EditReport:
                fixed = [item for item, _ in fixes]
                return self.kb.fix_many(fixed, kind=kind, accept=accept, progress=jobs.progress)

            if not fixes:
                self.app.say(plain("▲ None of these rules has an evident fix.", WARNING))
                return
            rules = counted(len(fixes), "rule")
            dialog = Consequences(self.kb, f"Fix {rules}?", _listed(fixes, len(items)), change)
            self.ask(dialog, lambda _: self._save(f"the fix of {rules}", apply, fixed_news))

        jobs.read(
            self,
            "Preparing the fixes",
            partial(self.kb.fixes, items, kind=kind, progress=jobs.progress),
            offer,
        )

    def _save(self, name: str, action: Callable[[bool], T], news: Callable[[T], Content]) -> None:
        """The selection stays until the step is saved, so that a refusal does not lose it."""

        def saved(result: T) -> Content:
            self._select(([], None))
            return news(result)

        if not self.app.jobs.writes:  # A repeated key would judge the same rules twice.
            self.app.undo.change(self, Step(name), action, saved)
        else:
            self.app.say("Something is still being saved. Try again in a moment.")


def fixed_news(report: EditReport) -> Content:
    return plain(f"✓ Fixed. {summary(report)}", GOOD)


def _listed(fixes: list[tuple[QueueItem, Fix]], selected: int) -> Content:
    kinds = Counter(fix.description for _, fix in fixes)
    rows = [plain(one_line(f"{times:,} × {text}", 68)) for text, times in kinds.most_common(_NAMED)]
    if len(kinds) > _NAMED:
        rows.append(plain(f"and {len(kinds) - _NAMED:,} more", MUTED))
    if left := selected - len(fixes):
        rows.append(plain(f"Left as they are: {left:,}, with no fix or one that rests on another.", MUTED))
    return lines(rows)
