"""An outline is all of a stored analysis that an edit needs of every rule. The rest is read as it is reached."""

import json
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
from kbstore.rules.digests import CODE, codes_of
from kbstore.similarity.stored import NEIGHBOURS, StoredLists
from kbstore.storage import analyses, rows
from kbstore.storage.assessments import DAMAGED
from kbstore.storage.checkpoints import parts, rules
from kbstore.storage.schema import assessments, neighbours, rule_versions


class Outline(NamedTuple):
    """Its arrays are in the order of the base's rules."""

    base: RuleBase
    tiebreaks: NDArray[np.void]
    lists: StoredLists
    nodes: NodeTable
    is_saved: bool = False
    """This says whether it came from a checkpoint that is recent enough."""

    @classmethod
    def of(
        cls, base: RuleBase, assessed: Mapping[str, Assessment], lists: StoredLists, nodes: Iterable[Node]
    ) -> "Outline":
        tiebreaks = codes_of([assessed[key].tiebreak for key in base.postings.keys])
        return cls(base, tiebreaks, lists, NodeTable.of(nodes, base.postings.numbers))

    def checkpoint(self, revision: int) -> parts.Checkpoint | None:
        """Return a checkpoint of it, if it needs a new one."""
        if self.is_saved or len(self.base) < parts.LEAST_RULES:
            return None
        nearest, distances, lof = self.lists
        levels = np.unique(distances)  # Most bases have only a few.
        steps = levels.searchsorted(distances).astype(np.min_scalar_type(len(levels)))
        lists = {"nearest": nearest, "levels": levels, "steps": steps, "lof": lof}
        nodes = self.nodes._asdict() | {"text": np.frombuffer(self.nodes.text.encode(), np.uint8)}
        own = parts.pack(
            keys=self.base.postings.keys, tiebreaks=self.tiebreaks.view(np.uint8), **lists, **nodes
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
    quick, sure = (
        (each.tiebreaks.tobytes(), [array.tolist() for array in each.lists], each.nodes.rows())
        for each in outlines
    )
    return quick == sure


def _from_tables(connection: sa.Connection, base_id: int, base: RuleBase) -> Outline:
    shape = len(base), NEIGHBOURS
    lists = StoredLists(np.zeros(shape, np.int32), np.zeros(shape), np.zeros(len(base)))
    blank = Outline(base, np.zeros(len(base), CODE), lists, NodeTable.of((), {}))
    return _patched(connection, base_id, blank, None, None)


def _versions_since(connection: sa.Connection, base_id: int, revision: int) -> int:
    later = rule_versions.c.base_id == base_id, rule_versions.c.since > revision
    return connection.execute(sa.select(sa.func.count()).where(*later)).scalar_one()


def _aligned(base: RuleBase, fields: Mapping[str, Any]) -> Outline:
    """Put what a checkpoint says in the order of a later base. A rule that has gone gets the number -1."""
    keys, sources = fields["keys"], np.arange(len(base))
    nodes = NodeTable(*(fields[name] for name in NodeTable._fields))._replace(
        text=str(fields["text"], "utf-8")
    )
    nearest = fields["nearest"]
    if keys != base.postings.keys:
        numbers: NDArray[Any] = np.fromiter(map(base.postings.numbers.get, [*keys, ""], repeat(-1)), np.int32)
        sources = np.zeros(len(base) + 1, np.intp)
        sources[numbers[:-1]] = np.arange(len(keys))
        sources, nearest, nodes = (
            sources[:-1],
            numbers.take(nearest),
            nodes._replace(rules=numbers[nodes.rules]),
        )
    distances = fields["levels"][fields["steps"].take(sources, 0)]
    lists = StoredLists(nearest.take(sources, 0), distances, fields["lof"][sources])
    return Outline(base, fields["tiebreaks"].view(CODE).take(sources), lists, nodes)


def _patched(
    connection: sa.Connection,
    base_id: int,
    outline: Outline,
    keys: Collection[str] | None,
    nodes: Collection[int] | None,
) -> Outline:
    """Read some rules and nodes from the tables, or all, in place of what the outline says of them."""
    numbers = outline.base.postings.numbers
    try:
        ranks, found = (rows.select(connection, table, base_id, keys) for table in (assessments, neighbours))
        if not len(ranks) == len(found) == len(numbers if keys is None else numbers.keys() & keys):
            raise StoreError(DAMAGED)
        outline.tiebreaks[[numbers[row[0]] for row in ranks]] = codes_of([row[3] for row in ranks])
        for some in rows.chunks(found):
            lists = StoredLists.of([(json.loads(text), lof) for _, lof, text in some], numbers)
            lines = [numbers[row[0]] for row in some]
            outline.lists.nearest[lines], outline.lists.distances[lines], outline.lists.lof[lines] = lists
    except (ValueError, TypeError, LookupError) as error:
        raise StoreError(DAMAGED) from error
    fresh = NodeTable.of(analyses.nodes(connection, base_id, nodes), numbers)
    return outline._replace(nodes=outline.nodes.replaced(nodes or (), fresh))
