"""This module turns assessments into rows of three tables, and back."""

import json
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from operator import attrgetter
from typing import Any

import sqlalchemy as sa

from kbstore.errors import StoreError
from kbstore.findings.reasons import Assessment, Fix, Reason, Severity
from kbstore.rules import Computed, Formula
from kbstore.similarity.neighbour import Neighbour
from kbstore.storage import rows
from kbstore.storage.rows import Row, to_json
from kbstore.storage.schema import assessments, findings, neighbours

DAMAGED = "the stored analysis is damaged; run `kbstore doctor --repair`"
_FETCHES = 20
_ROWS_FOR_A_FETCH = 100
"""Going to the database takes about as long as reading the rows of so many rules."""
_UNFLAGGED, _SEVERITY = {Severity.INFO}, attrgetter("severity")

Fetched = dict[str, list[Row]]
"""Each rule has its row of `assessments`, its row of `neighbours`, and then its rows of `findings`."""

Listed = list[tuple[str, Assessment]]


def is_flagged(assessment: Assessment) -> bool:
    return not _UNFLAGGED.issuperset(map(_SEVERITY, assessment.reasons))


def _ranking_rows(base: int, listed: Listed) -> list[Row]:
    return [(base, key, int(is_flagged(a)), a.score, a.tiebreak, to_json(a.evidence)) for key, a in listed]


def _neighbour_rows(base: int, listed: Listed) -> list[Row]:
    return [(base, key, one.lof, to_json(one.neighbours)) for key, one in listed]


def _finding_rows(base: int, listed: Listed) -> list[Row]:
    return [
        (base, key, ordinal, r.kind, str(r.severity), r.strength, r.message, to_json(_details(r)))
        for key, one in listed
        for ordinal, r in enumerate(one.reasons, start=1)
    ]


PARTS: dict[sa.Table, tuple[Callable[[Assessment], object], Callable[[int, Listed], list[Row]]]] = {
    assessments: (lambda one: (is_flagged(one), one.score, one.tiebreak, one.evidence), _ranking_rows),
    neighbours: (attrgetter("lof", "neighbours"), _neighbour_rows),
    findings: (attrgetter("reasons"), _finding_rows),
}
"""Each table holds one part of an assessment. These give that part, and the rows of some assessments of a base."""


def _details(reason: Reason) -> dict[str, Any]:
    details: dict[str, Any] = {}
    if names := reason.attributes:
        details["attributes"] = names
        if computed := [n for n, name in enumerate(names) if isinstance(name, Computed)]:
            details["computed"] = computed
    if reason.example is not None:
        details["example"] = reason.example
    if fix := reason.fix:
        details["fix"] = {name: part for name in Fix.__slots__ if (part := getattr(fix, name))}
    if reason.others:
        details["others"] = reason.others
    return details


def _reason(kind: str, severity: str, strength: float, message: str, text: str) -> Reason:
    details = json.loads(text)
    marked, others = tuple(details.get("attributes", ())), tuple(details.get("others", ()))
    if computed := details.get("computed"):
        marked = tuple(Formula(name).attribute if n in computed else name for n, name in enumerate(marked))
    fix = Fix(**details["fix"]) if "fix" in details else None
    return Reason(kind, message, Severity(severity), strength, marked, others, details.get("example"), fix)


class StoredAssessments(Mapping[str, Assessment]):
    """These are the assessments of some keys. Each is fetched and decoded when it is wanted: an edit needs few.

    Rows stay as they were when they were first fetched, whatever is written over them.
    """

    def __init__(self, keys: Collection[str], fetch: Callable[[Collection[str] | None], Fetched]) -> None:
        self._keys, self._fetch = keys, fetch
        self._rows: Fetched = {}
        self._fetches_left = _FETCHES + len(keys) // _ROWS_FOR_A_FETCH

    def expect(self, keys: Iterable[str]) -> None:
        """Fetch together those that are about to be read, or else all, if that has become the cheaper way."""
        if wanted := {key for key in keys if key not in self._rows and key in self._keys}:
            self._fetches_left -= 1
            is_many = self._fetches_left < 0 or 2 * len(wanted) > len(self)
            for key, found in self._fetch(None if is_many else wanted).items():
                self._rows.setdefault(key, found)
            if not wanted <= self._rows.keys():
                raise StoreError(DAMAGED)

    def __getitem__(self, key: str) -> Assessment:
        self.expect([key])
        (_, _, score, tiebreak, evidence), (_, lof, nearest), *found = self._rows[key]
        try:
            reasons = tuple(_reason(*row[2:]) for row in found)
            near = tuple(map(Neighbour._make, json.loads(nearest)))
            return Assessment(key, score, tiebreak, reasons, near, lof, json.loads(evidence))
        except (ValueError, KeyError, TypeError) as error:
            raise StoreError(DAMAGED) from error

    def __contains__(self, key: object) -> bool:
        return key in self._keys

    def __iter__(self) -> Iterator[str]:
        return iter(self._keys)

    def __len__(self) -> int:
        return len(self._keys)


def fetch(connection: sa.Connection, base_id: int, keys: Collection[str] | None) -> Fetched:
    """Read the rows of the keys' rules, or of all."""
    nearest = {row[0]: row for row in rows.select(connection, neighbours, base_id, keys)}
    try:
        found = {
            row[0]: [row, nearest[row[0]]] for row in rows.select(connection, assessments, base_id, keys)
        }
        for row in sorted(rows.select(connection, findings, base_id, keys)):
            found[row[0]].append(row)
    except KeyError as error:
        raise StoreError(DAMAGED) from error
    return found


def load(connection: sa.Connection, base_id: int, keys: Collection[str] | None = None) -> StoredAssessments:
    """Read the assessments of the keys' rules, or of all."""
    found = fetch(connection, base_id, keys)
    return StoredAssessments(found, lambda wanted: {key: found[key] for key in wanted or found})
