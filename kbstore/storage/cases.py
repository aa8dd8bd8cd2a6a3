"""This module keeps the known cases of a base. Whoever changes them holds the base's lock."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import UTC, date, datetime
from functools import lru_cache
from typing import Any, NamedTuple

import sqlalchemy as sa

from kbstore import limits
from kbstore.cases.case import KINDS, TEST, Case, as_values
from kbstore.errors import InputError, StoreError
from kbstore.rules.boxes import Boxed, unspelt
from kbstore.storage import rows
from kbstore.storage.schema import broken_tests, case_sets, cases

_SETS = sa.select(*case_sets.c["kind", "version", "size", "last_number"]).where(
    case_sets.c.base_id == sa.bindparam("base")
)
_COLUMNS = ("facts", "expected", "clock", "name", "file", "line", "kind", "number", "author", "added")
_CASES = sa.select(*cases.c[*_COLUMNS, "changed_by", "changed"]).order_by(cases.c.number)


class DamagedCaseError(StoreError):
    """The stored text of a case is not as kbstore wrote it."""


class CaseSet(NamedTuple):
    """A set is all of a base's cases of one kind. Its version rises with each change to them."""

    version: int = 0
    size: int = 0
    last_number: int = 0


def sets(connection: sa.Connection, base_id: int) -> dict[str, CaseSet]:
    found: dict[str, CaseSet] = defaultdict(CaseSet)
    if rows.has_table(connection, cases):
        found |= {kind: CaseSet(*rest) for kind, *rest in connection.execute(_SETS, {"base": base_id})}
    return found


def read(
    connection: sa.Connection,
    base_id: int,
    kind: str | None = None,
    *,
    numbers: Iterable[int] | None = None,
    limit: int | None = None,
    offset: int = 0,
) -> list[Case]:
    """Read the cases of a kind, or those with some numbers, in the order in which they were added."""
    if not rows.has_table(connection, cases):
        return []
    query = _CASES.where(cases.c.base_id == base_id, *([cases.c.kind == kind] if kind else []))
    queries = [query.limit(limit).offset(offset)]
    if numbers is not None:
        possible = sorted({number for number in numbers if 0 < number < 2**31})
        queries = [query.where(cases.c.number.in_(chunk)) for chunk in rows.chunks(possible)]
    return [_case(*row) for each in queries for row in connection.execute(each)]


def add(connection: sa.Connection, base_id: int, kind: str, new: Sequence[Case], author: str) -> list[Case]:
    """Store cases of one kind, and return them with their numbers."""
    known, now = sets(connection, base_id), datetime.now(UTC)
    limits.require(known[kind].size + len(new), most(kind), f"{kind}s in one base")
    last, local = max(each.last_number for each in known.values()), now.astimezone()
    stored = [
        replace(case, number=number, now=case.now or local, author=author, added=now)
        for number, case in enumerate(new, start=last + 1)
    ]
    if not stored:
        return stored
    if not known[kind].version:
        connection.execute(case_sets.insert().values(base_id=base_id, kind=kind, **CaseSet()._asdict()))
    connection.execute(cases.insert(), [{"base_id": base_id, **_row(case)} for case in stored])
    _changed(connection, base_id, kind, size=known[kind].size + len(stored), last_number=last + len(stored))
    return stored


def expect(connection: sa.Connection, base_id: int, changed: Sequence[Case], author: str) -> list[Case]:
    """Store the expected answers of these cases, and return them as they now are."""
    now = datetime.now(UTC)
    one = cases.update().where(cases.c.base_id == base_id, cases.c.number == sa.bindparam("which"))
    if changed:
        values = [{"which": case.number, "expected": _text(case.expected)} for case in changed]
        connection.execute(one.values(changed_by=author, changed=now), values)
    for kind in {case.kind for case in changed}:
        _changed(connection, base_id, kind)
    return [replace(case, changed_by=author, changed=now) for case in changed]


def remove(connection: sa.Connection, base_id: int, gone: Sequence[Case]) -> None:
    for chunk in rows.chunks(case.number for case in gone):
        connection.execute(cases.delete().where(cases.c.base_id == base_id, cases.c.number.in_(chunk)))
    for kind in {case.kind for case in gone}:
        _changed(connection, base_id, kind, size=case_sets.c.size - sum(case.kind == kind for case in gone))


def most(kind: str) -> int:
    return limits.TESTS if kind == TEST else limits.RECORDS


def note_broken(connection: sa.Connection, base_id: int, revision: int, numbers: Iterable[int]) -> None:
    rows.insert(connection, broken_tests, [(base_id, revision, number) for number in numbers])


def broken_by(connection: sa.Connection, base_id: int, first: int, last: int) -> dict[int, list[int]]:
    """Return the numbers of the tests that each revision in a span was allowed to break."""
    found = defaultdict(list)
    query = sa.select(*broken_tests.c["revision", "number"]).order_by(broken_tests.c.number)
    query = query.where(broken_tests.c.base_id == base_id, broken_tests.c.revision.between(first, last))
    for revision, number in connection.execute(query) if rows.has_table(connection, cases) else ():
        found[revision].append(number)
    return found


def faults(connection: sa.Connection, base_id: int) -> Iterator[str]:
    """Read every case afresh. One that fails, or no longer fits the rules, is no fault of the store."""
    known = sets(connection, base_id)
    try:
        found = read(connection, base_id)
    except DamagedCaseError as error:
        yield str(error)
        return
    for kind in KINDS:
        if (size := sum(case.kind == kind for case in found)) != known[kind].size:
            yield f"it has {size} {kind}s, and should have {known[kind].size}"


class Loaded:
    """This keeps the cases of a base in memory, and reads a kind again only when its version has moved."""

    def __init__(self, base_id: int) -> None:
        self._base_id = base_id
        self._kept: dict[str, tuple[int, Sequence[Case]]] = {}

    def of(self, connection: sa.Connection, kind: str) -> tuple[int, Sequence[Case]]:
        """Return the version of a kind's cases, and the cases."""
        version = sets(connection, self._base_id)[kind].version
        kept = self._kept.get(kind, (0, ()))
        if kept[0] != version:
            kept = self._kept[kind] = version, tuple(read(connection, self._base_id, kind))
        return kept

    def all(self, connection: sa.Connection) -> Sequence[Case]:
        return [case for kind in KINDS for case in self.of(connection, kind)[1]]


def _changed(connection: sa.Connection, base_id: int, kind: str, **values: Any) -> None:
    mine = case_sets.update().where(case_sets.c.base_id == base_id, case_sets.c.kind == kind)
    connection.execute(mine.values(version=case_sets.c.version + 1, **values))


def _row(case: Case) -> dict[str, Any]:
    assert case.now
    plain = {name: getattr(case, name) for name in _COLUMNS[3:]}
    return {
        "facts": _text(case.facts),
        "expected": _text(case.expected),
        "clock": case.now.isoformat(),
        **plain,
    }


def _case(facts: str, expected: str, clock: str, name: str, *rest: Any) -> Case:
    try:
        answers = {attribute: as_values(values) for attribute, values in _values(expected).items()}
        return Case(_values(facts), answers, name, _moment(clock), *rest)
    except (ValueError, LookupError, TypeError, AttributeError, InputError):
        number = Case({}, {}, name, None, *rest).number
        raise DamagedCaseError(
            f"case {number} was changed outside kbstore, and cannot be read; restore the store from a copy"
        ) from None


_moment = lru_cache(256)(datetime.fromisoformat)


def _text(values: Mapping[str, Any]) -> str:
    text = json.dumps({name: _stored(value) for name, value in values.items()}, ensure_ascii=False)
    limits.require(len(text), limits.CASE_CHARACTERS, "characters in one case")
    return text


def _stored(value: Any) -> Any:
    """JSON has no dates, and would lose the types inside a box."""
    if isinstance(value, tuple):
        return [_stored(each) for each in value]
    if isinstance(value, Boxed):
        if value.holds_function:
            raise InputError("a case cannot store a function; give a plain value, or leave that fact out")
        return {"feel": value[:]}
    return {"date": value.isoformat()} if isinstance(value, date) else value


def _values(text: str) -> dict[str, Any]:
    return {name: _loaded(v) if isinstance(v, list | dict) else v for name, v in json.loads(text).items()}


def _loaded(value: Any) -> Any:
    if isinstance(value, dict):
        return date.fromisoformat(value["date"]) if "date" in value else unspelt(value["feel"])
    return tuple(map(_loaded, value)) if isinstance(value, list) else value
