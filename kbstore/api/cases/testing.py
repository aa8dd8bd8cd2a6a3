"""This module runs tests against rules that need not be stored."""

from os import PathLike
from typing import Any

from kbstore import formats
from kbstore.api.cases.files import Source, read_cases
from kbstore.cases.judging import TestReport, run
from kbstore.cases.repairs import Repair, Repairer
from kbstore.cases.spectrum import Spectrum
from kbstore.errors import RULES, InputError, require_type
from kbstore.formats.files import FilePath
from kbstore.inference import Engine
from kbstore.progress import Progress, silent
from kbstore.rules import RuleBase


def run_tests(
    rules: Engine | RuleBase | FilePath, cases: Source, *, progress: Progress = silent, **options: Any
) -> TestReport:
    """Run cases as tests, with no store. The `options` are those of `kb.cases.add`."""
    require_type(rules, Engine | RuleBase | str | PathLike, RULES)
    if not isinstance(rules, Engine):
        rules = Engine(rules if isinstance(rules, RuleBase) else formats.read(rules))
    tests = read_cases(rules, cases, **options)
    if not tests:
        raise InputError("there are no cases to run; give at least one, with an expected answer")
    return run(rules, tests, progress)


def suggest_repairs(report: TestReport) -> list[Repair]:
    """Find small changes, each to one rule, that mend failing cases of a report and break none of its tests."""
    if report.passed:
        return []
    return Repairer(Spectrum(report.failures[0].engine, report.cases)).repairs()
