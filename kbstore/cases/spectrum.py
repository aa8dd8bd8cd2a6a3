"""A spectrum holds the trace of every case, and follows the rules and the cases as they change."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from kbstore.cases.blame import Trace, trace
from kbstore.cases.breaking import affected
from kbstore.cases.case import KINDS, Case
from kbstore.inference import Engine
from kbstore.progress import Progress, silent
from kbstore.rules import difference

_LARGE_EDIT = 20


@dataclass
class Tally:
    """A tally sums the traces of one kind of case. A case goes by its number, or else by its position."""

    judged: int = 0
    credits: Counter[str] = field(default_factory=Counter)
    failing: dict[int, Trace] = field(default_factory=dict)

    def copy(self) -> "Tally":
        return Tally(self.judged, self.credits.copy(), self.failing.copy())

    def count(self, number: int, found: Trace, step: int) -> None:
        self.judged += step * bool(found.passed or found.symptoms)
        for key in found.credited:
            self.credits[key] += step
        if found.symptoms and step > 0:
            self.failing[number] = found
        elif found.symptoms:
            del self.failing[number]


class Spectrum:
    """A spectrum never changes. One that is made from an `earlier` one runs only the cases that may differ."""

    def __init__(
        self,
        engine: Engine,
        cases: Sequence[Case],
        earlier: "Spectrum | None" = None,
        progress: Progress = silent,
    ) -> None:
        self.engine = engine
        self.cases = cases
        self.traces: dict[int, Trace] = dict(earlier.traces) if earlier else {}
        self.tallies: dict[str, Tally] = {k: earlier.tallies[k].copy() if earlier else Tally() for k in KINDS}
        due = list(enumerate(cases, start=1)) if earlier is None else self._outdated(earlier)
        for done, (position, case) in enumerate(due):
            if not done % 1000:
                progress("Running the cases", done, len(due))
            if case.expected:
                found = self.traces[case.number or position] = trace(engine, case)
                self.tallies[case.kind].count(case.number or position, found, +1)

    def _outdated(self, earlier: "Spectrum") -> list[tuple[int, Case]]:
        """Forget each trace that may no longer hold, and return the cases that lack one."""
        now = {case.number or position: case for position, case in enumerate(self.cases, start=1)}
        stale = {id(case) for case in earlier.affected_by(self.engine)}
        for number, old in earlier.traces.items():
            if id(old.case) in stale or not _is_same(old.case, now.get(number)):
                self.tallies[old.case.kind].count(number, self.traces.pop(number), -1)
        return [(number, case) for number, case in now.items() if case.expected and number not in self.traces]

    def affected_by(self, engine: Engine) -> Iterator[Case]:
        """Yield the cases whose answers other rules may change, and the failing ones that those nearly fire for."""
        if engine.base is self.engine.base:
            return
        changes = difference(self.engine.base, engine.base)
        cases = [each.case for each in self.traces.values()]
        yield from affected(self.engine.network, engine.network, changes, cases)
        rules = *changes.outgoing, *changes.incoming
        for tally in self.tallies.values():
            for each in tally.failing.values():
                if len(rules) > _LARGE_EDIT or any(map(each.is_near, rules)):
                    yield each.case


def _is_same(old: Case, new: Case | None) -> bool:
    return old is new or old == new
