"""These are the known cases of a stored base, as `kb.cases`."""

import builtins
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from kbstore.api.cases.files import Source, read_cases, write_cases
from kbstore.api.handle import Handle
from kbstore.api.sessions import Session, Sessions
from kbstore.cases.case import KINDS, TEST, Case, as_fact
from kbstore.cases.judging import TestReport, decided, judged, run
from kbstore.cases.reading import Reader
from kbstore.errors import InputError, NotFoundError, one_of
from kbstore.formats.files import FilePath
from kbstore.progress import Progress, silent
from kbstore.rules import Rule
from kbstore.storage import cases
from kbstore.storage.database import Connection

if TYPE_CHECKING:
    from kbstore.cases.starting import StartingSet

Chosen = int | Case | Iterable[int | Case]
"""These are one or more stored cases, or their numbers."""
Listed = list[Case]
"""These are cases as they are stored."""


class Cases:
    """Cases belong to the base, and to no revision of it. Each call changes all that it is asked to, or nothing."""

    def __init__(self, handle: Handle) -> None:
        self._handle = handle

    # Reading

    def list(self, kind: str | None = None, *, limit: int | None = None, offset: int = 0) -> Listed:
        """List the tests, the records or both, in the order in which they were added."""
        if min(limit or 0, offset) < 0:
            raise InputError("a limit or offset cannot be negative")
        with self._handle.read() as (connection, head):
            return cases.read(connection, head.id, kind and _kind(kind), limit=limit, offset=offset)

    def get(self, number: int) -> Case:
        """Return the case with this number, or raise `NotFoundError`."""
        with self._handle.read() as (connection, _):
            return self._chosen(connection, number)[0]

    def count(self, kind: str | None = None) -> int:
        """Count the cases of the kind `test` or `record`, or both."""
        with self._handle.read() as (connection, head):
            sets = cases.sets(connection, head.id)
        return sum(sets[each].size for each in _kinds(kind))

    @property
    def version(self) -> int:
        """This rises whenever a case is added, changed or removed."""
        with self._handle.read() as (connection, head):
            return sum(each.version for each in cases.sets(connection, head.id).values())

    def load(self, kind: str | None = None) -> Sequence[Case]:
        """Return all cases of a kind, or the tests and then the records. They stay in memory until they change."""
        with self._handle.read() as (connection, _):
            return [case for each in _kinds(kind) for case in self._handle.cases.of(connection, each)[1]]

    def run(self, chosen: Chosen, progress: Progress = silent) -> TestReport:
        """Run some cases, of either kind, against the newest rules."""
        with self._handle.read() as (connection, _):
            found = self._chosen(connection, chosen)
        return run(self._handle.engine(), found, progress)

    def unreached(self, kind: str | None = None, progress: Progress = silent) -> builtins.list[Rule]:
        """List the rules that fire in no case."""
        unjudged = [replace(case, expected={}) for case in self.load(kind)]
        return [*run(self._handle.engine(), unjudged, progress).unreached]

    def export(self, path: FilePath, kind: str = TEST) -> int:
        """Write the cases of a kind to a table or a JSON file, and return how many there are."""
        self._handle.refuse_own_file(path)
        found = self.load(_kind(kind))
        write_cases(self._handle.engine(), found, path)
        return len(found)

    def __len__(self) -> int:
        return self.count()

    def __iter__(self) -> Iterator[Case]:
        return iter(self.list())

    # Changing

    def add(self, source: Source, kind: str = TEST, *, replace: bool = False, **options: Any) -> Listed:
        """Add the cases of a DataFrame, a file, a list of dicts or one dict, and return them as stored.

        A column named after a concluded attribute is the expected answer, unless `as_facts` names it. `ignore`
        names columns to leave out, and `now` sets the cases' clock. Other options are those of `read_table`.
        With `replace`, the cases take the place of all others of their kind.

        A dict or JSON object is like a row of a table, and may be nested. It may instead have the parts `facts`,
        `expected`, `name` and `now`, where an expected `null` means no decision. Several collected values are
        written as `a; b` or `["a, b", "c"]`. All must be concluded, and no others, and their order counts under
        `rule-order` and `output-order`. For an attribute that is `ANY` or `EXACT`, write a date, time or duration
        as in FEEL: `@"P1D"`. If any case cannot be read, the error names its line, and none is added.
        """
        kind = _kind(kind)
        return self._store(read_cases(self._handle.engine(), source, kind, **options), kind, replace)

    def add_session(self, session: int | Session, name: str = "") -> Case:
        """Save a session as a test, which expects the answers that the session gave."""
        if not isinstance(session, Session):
            session = Sessions(self._handle).resume(session)
        result, consultation, record = session.result, session.consultation, session.record
        network = consultation.engine.network
        wanted = [network.goal(record.goal)[0]] if record.goal else network.base.outputs
        answers = {
            n: decided(result, n) for n in wanted if n not in network.assumed and n not in result.facts
        }
        expected = {output: values for output, values in answers.items() if values is not None}
        if not expected or (session.question and not any(expected.values())):
            raise InputError(
                f"session {record.number} has no answer that a test could expect; finish it first"
            )
        if session.question:
            expected = {output: values for output, values in expected.items() if values}
        facts = {attribute: as_fact(values) for attribute, values in result.facts.items()}
        case = Case(
            facts, expected, name or record.title[:200] or f"session {record.number}", consultation.now
        )
        return self._store([Reader(network).case(case)], TEST)[0]

    def generate(self, path: FilePath | None = None, *, progress: Progress = silent) -> "StartingSet":
        """Add a test for each rule and for both sides of each threshold, or write them all to a file instead.

        They expect what the rules answer today. One that a stored test already covers is not added.
        """
        from kbstore.cases.starting import starting_set

        made = starting_set(engine := self._handle.engine(), progress)
        if path is not None:
            self._handle.refuse_own_file(path)
            write_cases(engine, made.cases, path)
            return made
        checked = {
            (frozenset(test.facts.items()), name) for test in self.load(TEST) for name in test.expected
        }
        new = [
            c for c in made.cases if any((frozenset(c.facts.items()), n) not in checked for n in c.expected)
        ]
        return replace(made, cases=self._store(new, TEST))

    def expect(self, chosen: Chosen, answers: Mapping[str, Any]) -> Listed:
        """Set some expected answers of some cases. None expects no decision."""
        expected = Reader(self._handle.engine().network).expected(answers)
        with self._handle.write() as (connection, head):
            changed = [
                replace(c, expected={**c.expected, **expected}) for c in self._chosen(connection, chosen)
            ]
            return cases.expect(connection, head.id, changed, self._handle.author)

    def accept(
        self, chosen: Chosen | None = None, *, dry_run: bool = False
    ) -> builtins.list[tuple[Case, Case]]:
        """Make failing tests, by default all, expect what the rules now answer. Return each before and after.

        A test stays as it is if it ends in a conflict, or if its facts no longer fit. An attribute that no rule
        concludes any more is expected to have no decision.
        """
        self._handle.engine()  # A first load can be long, so it happens before the lock is taken.
        with self._handle.read() if dry_run else self._handle.write() as (connection, head):
            engine = self._handle.engines.at(connection, head)
            tests = (
                self._handle.cases.of(connection, TEST)[1]
                if chosen is None
                else self._chosen(connection, chosen)
            )
            before, after = [], []
            for test in tests:
                result, failures = judged(engine, test)
                found = {each.attribute: decided(result, each.attribute) for each in failures if result}
                answers = {name: values for name, values in found.items() if values is not None}
                if answers and len(answers) == len(found):
                    before.append(test)
                    after.append(replace(test, expected={**test.expected, **answers}))
            if not dry_run:
                after = cases.expect(connection, head.id, after, self._handle.author)
        return [*zip(before, after, strict=True)]

    def remove(self, chosen: Chosen) -> Listed:
        """Remove cases for good, and return them. Their numbers are never used again."""
        with self._handle.write() as (connection, head):
            gone = self._chosen(connection, chosen)
            cases.remove(connection, head.id, gone)
        return gone

    def _store(self, new: Sequence[Case], kind: str, alone: bool = False) -> Listed:
        with self._handle.write() as (connection, head):
            if alone:
                cases.remove(connection, head.id, cases.read(connection, head.id, kind))
            return cases.add(connection, head.id, kind, new, self._handle.author)

    def _chosen(self, connection: Connection, chosen: Chosen) -> Listed:
        several = chosen if isinstance(chosen, Iterable) and not isinstance(chosen, str) else [chosen]
        numbers = {_number(each) for each in several}
        found = cases.read(connection, self._handle.id, numbers=numbers)
        if lacking := numbers - {case.number for case in found}:
            raise NotFoundError(f"there is no case {min(lacking)}", what="case")
        return found


def _number(case: Any) -> int:
    if not (isinstance(case, Case) or hasattr(case, "__index__")):
        raise InputError(f"a case is known by its number, and {case!r} is none")
    return case.number if isinstance(case, Case) else int(case)


def _kind(kind: str) -> str:
    return one_of("kind of case", kind, KINDS)


def _kinds(kind: str | None) -> Sequence[str]:
    return KINDS if kind is None else [_kind(kind)]
