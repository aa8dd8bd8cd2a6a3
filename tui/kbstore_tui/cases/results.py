"""This module holds how all the cases of a base fare."""

from functools import cached_property

from kbstore import Case, KnowledgeBase, Repair, TestReport, suggest_repairs
from kbstore.progress import Progress


class Results:
    def __init__(self, report: TestReport) -> None:
        self._report = report
        self.failing = {case.number: case for case in report.failed}
        self.failing_tests = [case.number for case in self.failing.values() if case.kind == "test"]
        self.cases = sorted(
            report.cases, key=lambda case: (case.number not in self.failing, case.kind != "test")
        )

    @classmethod
    def of(cls, kb: KnowledgeBase, progress: Progress) -> "Results":
        return cls(kb.cases.run(kb.cases.load(), progress))

    @cached_property
    def _repairs(self) -> list[Repair]:
        return suggest_repairs(self._report)

    def repairs(self, case: Case) -> list[Repair]:
        """The first call for a failing case may take long."""
        if case.number not in self.failing:
            return []
        return [each for each in self._repairs if any(other.number == case.number for other in each.mended)]
