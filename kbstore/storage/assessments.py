"""This module turns assessments into rows of three tables, and back."""

import json
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Collection, Iterator, Mapping
from operator import attrgetter, itemgetter
from typing import Any, NamedTuple

import sqlalchemy as sa

from kbstore.errors import StoreError
from kbstore.findings.reasons import Assessment, Fix, Reason, Severity
from kbstore.rules import Computed, Formula
from kbstore.similarity.neighbour import Neighbour
from kbstore.storage import rows
from kbstore.storage.rows import Row, to_json
from kbstore.storage.schema import assessments, findings, neighbours

DAMAGED = "the stored analysis is damaged; run `kbstore doctor --repair`"

Listed = list[tuple[str, Assessment]]


def is_flagged(assessment: Assessment) -> bool:
    return any(reason.severity is not Severity.INFO for reason in assessment.reasons)


def _ranking_rows(base: int, listed: Listed) -> list[Row]:
    return [(base, key, is_flagged(a), a.score, a.tiebreak, to_json(a.evidence)) for key, a in listed]


def _neighbour_rows(base: int, listed: Listed) -> list[Row]:
    return [(base, key, one.lof, to_json(one.neighbours)) for key, one in listed]


def _finding_rows(base: int, listed: Listed) -> list[Row]:
    return [
        (base, key, ordinal, r.kind, r.severity.value, r.strength, r.message, to_json(_details(r)))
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
    fix = reason.fix and {name: part for name in Fix.__slots__ if (part := getattr(reason.fix, name))}
    details = {
        "attributes": reason.attributes,
        "computed": tuple([n for n, name in enumerate(reason.attributes) if isinstance(name, Computed)]),
        "others": reason.others,
        "example": reason.example,
        "fix": fix,
    }
    return {name: detail for name, detail in details.items() if detail not in (None, ())}


def _reason(kind: str, severity: str, strength: float, message: str, text: str) -> Reason:
    details = json.loads(text)
    marked, others = tuple(details.get("attributes", ())), tuple(details.get("others", ()))
    if computed := details.get("computed"):
        marked = tuple(Formula(name).attribute if n in computed else name for n, name in enumerate(marked))
    fix = Fix(**details["fix"]) if "fix" in details else None
    return Reason(kind, message, Severity(severity), strength, marked, others, details.get("example"), fix)


class ListedNeighbours(NamedTuple):
    neighbours: list[tuple[str, float]]
    lof: float


class NeighbourLists(Mapping[str, ListedNeighbours]):
    """These are the rules' neighbours as plain pairs, which decode several times quicker than assessments."""

    def __init__(self, found: Mapping[str, Row]) -> None:
        self._rows = found

    def radii(self) -> dict[str, float]:
        """Return the distance of each rule's last neighbour, read from the end of the JSON alone."""
        try:
            return {
                key: float(text[text.rfind(",") + 1 :].strip("[]") or 0)
                for key, _, text in self._rows.values()
            }
        except ValueError as error:
            raise StoreError(DAMAGED) from error

    def __getitem__(self, key: str) -> ListedNeighbours:
        _, lof, text = self._rows[key]
        return ListedNeighbours(json.loads(text), lof)

    def __iter__(self) -> Iterator[str]:
        return iter(self._rows)

    def __len__(self) -> int:
        return len(self._rows)


class StoredAssessments(Mapping[str, Assessment]):
    """These are assessments as they were read, each decoded when it is asked for: an edit needs few of them."""

    def __init__(self, read: Callable[[sa.Table], list[Row]]) -> None:
        self._ranks = {row[0]: row for row in read(assessments)}
        self._nearest = {row[0]: row for row in read(neighbours)}
        self._findings = sorted(read(findings))

    def __getitem__(self, key: str) -> Assessment:
        _, _, score, tiebreak, evidence = self._ranks[key]
        start, end = (find(self._findings, key, key=itemgetter(0)) for find in (bisect_left, bisect_right))
        try:
            _, lof, nearest = self._nearest[key]
            reasons = tuple(_reason(*row[2:]) for row in self._findings[start:end])
            near = tuple(map(Neighbour._make, json.loads(nearest)))
            return Assessment(key, score, tiebreak, reasons, near, lof, json.loads(evidence))
        except (ValueError, KeyError, TypeError) as error:
            raise StoreError(DAMAGED) from error

    def tiebreaks(self) -> dict[str, str]:
        return {key: row[3] for key, row in self._ranks.items()}

    def neighbour_lists(self) -> "NeighbourLists":
        return NeighbourLists(self._nearest)

    def __contains__(self, key: object) -> bool:
        return key in self._ranks

    def __iter__(self) -> Iterator[str]:
        return iter(self._ranks)

    def __len__(self) -> int:
        return len(self._ranks)


def load(connection: sa.Connection, base_id: int, keys: Collection[str] | None = None) -> StoredAssessments:
    """Read the assessments of the keys' rules, or of all."""
    return StoredAssessments(lambda table: rows.select(connection, table, base_id, keys))
