"""This page runs the tests of a base, and lists the failing ones first."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial

from textual.binding import Binding
from textual.content import Content

from kbstore import Case, KnowledgeBase, Repair, TestReport
from kbstore.wording import counted
from kbstore_tui.cases.account import WELCOME, account
from kbstore_tui.cases.loading import load_cases
from kbstore_tui.cases.repairing import offer
from kbstore_tui.cases.results import Results
from kbstore_tui.frame.browser import Browser
from kbstore_tui.frame.files import write_file
from kbstore_tui.rule_screens import SHOW_ROW, RulePage
from kbstore_tui.sessions.session import start_session
from kbstore_tui.widgets.dialogs import Confirm
from kbstore_tui.widgets.lists import Row
from kbstore_tui.widgets.paragraphs import Paragraph
from kbstore_tui.wording import BAD, GOOD, MUTED, WARNING, lines, one_line, plain

_SHOWN_CHANGES = 8
_SIGNS = {
    ("test", True): ("✖", BAD),
    ("test", False): ("✓", GOOD),
    ("record", True): ("≠", WARNING),
    ("record", False): ("·", MUTED),
}


class CasesPage(Browser[Case], RulePage):
    PLACE = "Cases"
    HELP = """
        A test is some facts with the answers that they should get. ✖ fails and ✓ passes; the failing ones come
        first. A record is only evidence, and ≠ marks one that gets another answer. An edit that breaks a
        passing test is refused, and a base with a failing test cannot be released.

        A failing test shows how the rules reached their answer. If the rules are wrong, fix or edit them. If
        they are right, accept the new answer. Tab moves into the proof, to choose a rule.
    """
    LOADING = "Running the tests"
    ABOUT_ONE = frozenset({"try", "remove", "export"})
    BINDINGS = [
        Binding("f", "repair", "Fix", tooltip="Apply a small change to a rule that makes this case pass"),
        Binding("a", "accept", "Accept answer", tooltip="Make this test, or all, expect today's answers"),
        Binding(
            "e", "edit", "Edit rule", tooltip="Change the rule that is marked in the proof, or its first"
        ),
        Binding("l", "load", "Load", tooltip="Add the cases of a spreadsheet or a JSON file"),
        Binding("g", "generate", "Generate", tooltip="Add a test for each rule and each threshold"),
        Binding("t", "try", "Try", tooltip="Open this case as a session"),
        Binding("d", "remove", "Delete", tooltip="Delete this case for good"),
        Binding("x", "export", "Export", tooltip="Write the tests to a file that can be edited and loaded"),
        SHOW_ROW,
    ]

    def __init__(self, kb: KnowledgeBase) -> None:
        super().__init__(kb)
        self._state: object = None
        self._results = Results(TestReport((), (), ()))

    def load(self) -> Sequence[Case]:
        if (state := (self.kb.revision, self.kb.cases.version)) != self._state:
            self._results, self._state = Results.of(self.kb, self.app.jobs.progress), state
        return self._results.cases

    def identify(self, record: Case) -> int:
        return record.number

    def heading(self, records: Sequence[Case]) -> Content:
        tests, failing = sum(case.kind == "test" for case in records), len(self._results.failing_tests)
        state = plain(f"✖ {failing:,} failing", BAD) if failing else plain("✓ all pass", GOOD)
        parts = [plain(counted(tests, "test"), "bold"), *[state] * bool(tests)]
        if len(records) > tests:
            parts.append(plain(counted(len(records) - tests, "record"), "bold"))
        if others := len(self._results.failing) - failing:
            parts.append(plain(f"≠ {others:,} answered otherwise", WARNING))
        return Content(" · ").join(parts)

    def row(self, record: Case) -> list[Paragraph]:
        symbol, style = _SIGNS[record.kind, record.number in self._results.failing]
        lead = plain(f"{symbol} ", style) + plain(f"{record.number:>3}  ", MUTED)
        return [(lead, plain(one_line(record.name or record.facts_text, 68)))]

    def words(self, record: Case) -> str:
        return f"{record.label} {record.facts_text} {record.expected_text}"

    def explain(self, record: Case | None) -> Iterable[Row[str]]:
        return account(record, self.kb.cases.run(record).failures) if record else WELCOME

    def show_rule(self, key: str | None) -> None:
        self.reload()

    @property
    def marked_key(self) -> str | None:
        return self.details.value or next(filter(None, self.details.values), None)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        case = self.rows.value
        if action in ("accept", "edit", "repair"):
            fails = case is not None and case.number in self._results.failing
            return fails and (action != "accept" or (case is not None and case.kind == "test"))
        return super().check_action(action, parameters)

    def _change(self, label: str, change: Callable[[], str]) -> None:
        self.app.jobs.write(self, label, change, self._done)

    def _done(self, news: str) -> None:
        self.app.say(plain(f"✓ {news}", GOOD))

    def action_edit(self) -> None:
        self.edit_key(self.marked_key)

    def action_try(self) -> None:
        if case := self.rows.value:
            start_session(self, next(iter(case.expected), None), case.facts, one_line(case.label, 80))

    def action_accept(self) -> None:
        def look(numbers: list[int]) -> None:
            self.app.jobs.read(
                self, "Running the tests", partial(self.kb.cases.accept, numbers, dry_run=True), ask
            )

        def ask(pairs: list[tuple[Case, Case]]) -> None:
            if not pairs:
                self.app.say("There is no answer to accept: the rules conflict, or the facts no longer fit.")
                return
            changes = [
                plain(f"{old.label}\n  − {one_line(old.expected_text)}\n  + {one_line(new.expected_text)}")
                for old, new in pairs[:_SHOWN_CHANGES]
            ]
            heading = f"Change what {counted(len(pairs), 'test')} should answer?"
            self.ask(
                Confirm(heading, lines(changes), "Accept", "Cancel"),
                lambda _: self._change("Accepting", partial(accept, [old for old, _ in pairs])),
            )

        def accept(cases: list[Case]) -> str:
            return f"Accepted the new answers of {counted(len(self.kb.cases.accept(cases)), 'test')}."

        if case := self.rows.value:
            failing = self._results.failing_tests
            choices = [(plain("This test"), [case.number])]
            choices += [(plain(f"All {len(failing):,} failing tests"), failing)] * (len(failing) > 1)
            self.choose("Accept today's answers for", choices, look)

    def action_remove(self) -> None:
        def remove(case: Case) -> str:
            self.kb.cases.remove(case)
            return f"Deleted {case.label}."

        if case := self.rows.value:
            sure = Confirm(f"Delete {case.label}?", "This cannot be undone.", "Delete it", "Keep it")
            self.ask(sure, lambda _: self._change("Deleting", partial(remove, case)))

    def action_generate(self) -> None:
        def generate() -> str:
            made = self.kb.cases.generate(progress=self.app.jobs.progress)
            missed = f" None was found for {counted(len(made.uncovered), 'rule')}." * bool(made.uncovered)
            return f"Added {counted(len(made.cases), 'test')}.{missed}"

        message = (
            "This adds a test for each rule, and for both sides of each threshold. They expect what the rules "
            "answer today, mistakes included, so read them through."
        )
        sure = Confirm("Generate a starting set?", message, "Generate", "Cancel", safe=True)
        self.ask(sure, lambda _: self._change("Generating tests", generate))

    def action_load(self) -> None:
        load_cases(self, self._done)

    def action_repair(self) -> None:
        def found(repairs: list[Repair]) -> None:
            if not repairs:
                self.app.say("No small change to one rule mends this case. Press e to edit a rule.")
            offer(self, repairs)

        if case := self.rows.value:
            self.app.jobs.read(self, "Looking for a fix", partial(self._results.repairs, case), found)

    def action_export(self) -> None:
        def write(path: str) -> list[str]:
            return [f"It holds {counted(self.kb.cases.export(path), 'test')}."]

        write_file(self, "Export the tests", "To which .xlsx, .csv or .json file?", "tests.xlsx", write)
