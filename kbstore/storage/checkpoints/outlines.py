"""An outline is all of a stored analysis that an edit needs of every rule. The rest is read as it is reached."""

from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from itertools import repeat
from typing import Any, NamedTuple

import numpy as np
import sqlalchemy as sa
from numpy.typing import NDArray

from kbstore.clusters.nodes import Node
from kbstore.clusters.stored import NodeTable
from kbstore.errors import StoreError
from kbstore.findings.reasons import Assessment
from kbstore.rules import RuleBase
from kbstore.storage import analyses, assessments
from kbstore.storage.checkpoints import parts, rules
from kbstore.storage.schema import rule_versions


class Outline(NamedTuple):
    """Its arrays are in the order of the base's rules."""

    base: RuleBase
    tiebreaks: list[str]
    radii: NDArray[np.float64]
    """These are the distances of each rule's last neighbour."""
    nodes: NodeTable
    is_saved: bool = False
    """This says whether it came from a checkpoint that is recent enough."""

    @classmethod
    def of(cls, base: RuleBase, assessed: Mapping[str, Assessment], nodes: Iterable[Node]) -> "Outline":
        found = list(map(assessed.__getitem__, base.postings.keys))
        radii = np.array([one.radius for one in found], np.float64)
        return cls(base, [one.tiebreak for one in found], radii, NodeTable.of(nodes, base.postings.numbers))

    def checkpoint(self, revision: int) -> parts.Checkpoint | None:
        """Return a checkpoint of it, if it needs a new one."""
        if self.is_saved or len(self.base) < parts.LEAST_RULES:
            return None
        own = parts.pack(
            keys=self.base.postings.keys, tiebreaks=self.tiebreaks, radii=self.radii, **self.nodes._asdict()
        )
        return parts.Checkpoint(revision, {parts.RULES: rules.packed(self.base), parts.OUTLINE: own})


def load(connection: sa.Connection, base_id: int, base: RuleBase, revision: int) -> Outline:
    """Read the outline of the stored analysis, which is that of this base at this revision."""
    if found := parts.read(connection, base_id, parts.OUTLINE, revision):
        with suppress(ValueError, TypeError, KeyError, IndexError):
            keys, nodes = parts.changes(connection, base_id)
            is_recent = len(keys) + len(nodes) + _versions_since(
                connection, base_id, found[0]
            ) <= parts.most_changes(len(base))
            return _patched(connection, base_id, _aligned(base, found[1]), keys, nodes)._replace(
                is_saved=is_recent
            )
    return _from_tables(connection, base_id, base)


def agrees(connection: sa.Connection, base_id: int, base: RuleBase, revision: int) -> bool:
    """Say whether the checkpoint leads to the same outline as the tables do."""
    try:
        outlines = load(connection, base_id, base, revision), _from_tables(connection, base_id, base)
    except StoreError:
        return False
    quick, sure = ((each.tiebreaks, each.radii.tolist(), each.nodes.rows()) for each in outlines)
    return quick == sure


def _from_tables(connection: sa.Connection, base_id: int, base: RuleBase) -> Outline:
    blank = Outline(base, [""] * len(base), np.full(len(base), np.nan), NodeTable.of((), {}))
    return _patched(connection, base_id, blank, None, None)


def _versions_since(connection: sa.Connection, base_id: int, revision: int) -> int:
    later = rule_versions.c.base_id == base_id, rule_versions.c.since > revision
    return connection.execute(sa.select(sa.func.count()).where(*later)).scalar_one()


def _aligned(base: RuleBase, fields: Mapping[str, Any]) -> Outline:
    """Put what a checkpoint says in the order of a later base. A rule that has gone gets the number -1."""
    numbers = np.fromiter(map(base.postings.numbers.get, fields["keys"], repeat(-1)), np.intp)
    tiebreaks, radii = np.full(len(base) + 1, "", object), np.full(len(base) + 1, np.nan)
    tiebreaks[numbers], radii[numbers] = np.fromiter(fields["tiebreaks"], object), fields["radii"]
    nodes = NodeTable(*(fields[name] for name in NodeTable._fields))
    nodes = nodes._replace(rules=np.append(numbers, -1)[nodes.rules])
    return Outline(base, tiebreaks[:-1].tolist(), radii[:-1], nodes)


def _patched(
    connection: sa.Connection,
    base_id: int,
    outline: Outline,
    keys: Collection[str] | None,
    nodes: Collection[int] | None,
) -> Outline:
    """Read some rules and nodes from the tables, or all, in place of what the outline says of them."""
    numbers = outline.base.postings.numbers
    for key, tiebreak, radius in assessments.outlined(connection, base_id, keys):
        if key not in numbers:
            raise StoreError(assessments.DAMAGED)
        outline.tiebreaks[numbers[key]], outline.radii[numbers[key]] = tiebreak, radius
    if np.isnan(outline.radii).any():
        raise StoreError(assessments.DAMAGED)
    fresh = NodeTable.of(analyses.nodes(connection, base_id, nodes), numbers)
    return outline._replace(nodes=outline.nodes.replaced(nodes or (), fresh))
