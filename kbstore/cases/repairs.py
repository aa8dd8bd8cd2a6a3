"""This module finds the smallest change to a rule that mends failing cases and breaks no passing one."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from typing import Any

from kbstore.cases.breaking import affected
from kbstore.cases.candidates import Candidate, narrower, other_conclusions, wider
from kbstore.cases.case import RECORD, TEST, Case
from kbstore.cases.judging import answer, judged
from kbstore.cases.spectrum import Spectrum
from kbstore.cases.suspicion import Suspicion, suspicions
from kbstore.errors import InputError
from kbstore.rules import Rule, difference, parse_rule
from kbstore.wording import counted

_SAMPLE = 100
"""Changes are proposed from so many cases of each side, and then tried on all."""
_SUSPECTS = 20


@dataclass(frozen=True)
class Repair:
    """This is a fix for failing cases: a small change to one rule, which was tried on them."""

    rule: Rule
    """This is the rule as it is now."""
    replacement: str
    """This is the rule's new text."""
    change: str
    """This says in words what changes."""
    mended: tuple[Case, ...]
    """These cases fail now, and pass with the repair."""
    broken: tuple[Case, ...]
    """These are records, and clearly fewer than those mended. A repair breaks no test."""

    @property
    def description(self) -> str:
        """This says what changes, and to what effect."""
        effect = f"mends {_counted(self.mended)} and breaks {_counted(self.broken) or 'none'}"
        return f"{self.change}, which {effect}"

    def to_json(self) -> dict[str, Any]:
        about = {"rule": self.rule.key, "line": self.rule.line, "replacement": self.replacement}
        return about | {
            "description": self.description,
            "mends": len(self.mended),
            "breaks": len(self.broken),
        }


class Repairer:
    def __init__(self, spectrum: Spectrum) -> None:
        self._spectrum, self._engine = spectrum, spectrum.engine
        self._found: dict[str, Repair | None] = {}

    @cached_property
    def _suspicions(self) -> dict[str, Suspicion]:
        return suspicions(self._spectrum)

    def repair(self, key: str) -> Repair | None:
        """Of the changes to a suspected rule that do the most good, return the smallest."""
        if key not in self._found and key in self._suspicions:
            rule = self._engine.base.rule(key)
            candidates = {new.text: said for said, new in self._candidates(rule, self._suspicions[key])}
            tried = (self._tried(rule, said, text) for text, said in candidates.items())
            self._found[key] = max(filter(None, tried), key=_worth, default=None)
        return self._found.get(key)

    def repairs(self) -> list[Repair]:
        """Repair the likeliest suspects, leaving out a repair that mends nothing but what a better one does."""
        found = filter(None, map(self.repair, islice(self._suspicions, _SUSPECTS)))
        chosen: list[Repair] = []
        mended: set[int] = set()
        for repair in sorted(found, key=_worth, reverse=True):
            if not mended.issuperset(map(id, repair.mended)):
                chosen.append(repair)
                mended.update(map(id, repair.mended))
        return chosen

    def _candidates(self, rule: Rule, suspicion: Suspicion) -> Iterator[Candidate]:
        engine, network = self._engine, self._engine.network
        cases = [each.case for each in suspicion.failing[:_SAMPLE]]
        failing = [answer(engine, case) for case in cases]
        if suspicion.charge.obstacle:
            yield from wider(network, rule, suspicion.charge, failing)
            return
        expected = [(name, v) for case in cases for name, values in case.expected.items() for v in values]
        yield from other_conclusions(network, rule, expected)
        credited = (each for _, each in sorted(self._spectrum.traces.items()) if rule.key in each.credited)
        passing = [answer(engine, each.case) for each in islice(credited, _SAMPLE)]
        yield from narrower(network, rule, failing, passing)

    def _tried(self, rule: Rule, change: str, text: str) -> Repair | None:
        old, traces = self._engine, self._spectrum.traces.values()
        try:
            new = old.updated(old.base.edited([replace(parse_rule(text), key=rule.key)]))
        except InputError:  # The base would refuse the edit.
            return None
        before = {id(each.case): each for each in traces}
        mended, broken = [], []
        for case in affected(
            old.network, new.network, difference(old.base, new.base), [t.case for t in traces]
        ):
            was, failures = before[id(case)], judged(new, case)[1]
            if was.passed and failures:
                if case.kind == TEST:
                    return None
                broken.append(case)
            elif not (was.passed or failures):
                mended.append(case)
        mended.sort(key=lambda case: case.number)
        repair = Repair(rule, text, change, tuple(mended), tuple(broken))
        tests = _worth(repair)[0]
        records = len(mended) - tests
        is_good = not _clearly_more(len(broken), records) if tests else _clearly_more(records, len(broken))
        return repair if is_good else None


def _clearly_more(these: int, those: int) -> bool:
    return these >= 2 * those + 2


def _worth(repair: Repair) -> tuple[int, int]:
    """This is the tests that it mends, and then the records that it gains."""
    tests = sum(case.kind == TEST for case in repair.mended)
    return tests, len(repair.mended) - tests - len(repair.broken)


def _counted(cases: tuple[Case, ...]) -> str:
    counts = Counter(case.kind for case in cases)
    return " and ".join(counted(counts[k], k) for k in (TEST, RECORD) if counts[k])
