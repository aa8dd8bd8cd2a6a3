"""This module reads and writes a base's derived data as a whole."""

import json
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from operator import attrgetter
from typing import Any
from uuid import uuid4

import sqlalchemy as sa

from kbstore.clusters.nodes import Node
from kbstore.findings.reasons import Assessment
from kbstore.progress import Progress, counting, silent
from kbstore.storage import bases, rows
from kbstore.storage.assessments import PARTS, Listed
from kbstore.storage.checkpoints import parts
from kbstore.storage.schema import analyses, cluster_nodes, representatives

_OUTLINED = attrgetter("tiebreak", "neighbours", "lof")
_BY_NODE = cluster_nodes, representatives
_OWN = analyses.c.base_id == sa.bindparam("base")
_TOKEN = sa.select(analyses.c.token).where(_OWN)
_LOCK = _TOKEN.with_for_update()
_UPDATE = analyses.update().where(_OWN)
_ROWS: dict[sa.Table, Callable[[int, Any], list[rows.Row]]] = {
    **{table: rows_of for table, (_, rows_of) in PARTS.items()},
    cluster_nodes: lambda base, nodes: [
        (base, node, parent, height, size, rule, int(is_cluster))  # SQLite's driver is slow with a bool.
        for node, parent, height, size, rule, is_cluster, _ in nodes
    ],
    representatives: lambda base, nodes: [(base, n.id, n.representative) for n in nodes if n.representative],
}
_DELETE = {
    table: table.delete().where(table.c.base_id == sa.bindparam("base"), table.c[1] == sa.bindparam("item"))
    for table in _ROWS
}


class Patch:
    """A patch is what updates a stored analysis. Its rows are made a batch at a time, to save memory."""

    def __init__(self, base_id: int, rules: int, *, whole: bool, checkpoint: parts.Checkpoint | None) -> None:
        """The `checkpoint` is of the analysis that a `whole` patch writes, or else of the one that it changes."""
        self._id, self._rules, self._is_whole, self._checkpoint = base_id, rules, whole, checkpoint
        self._outlined: set[str] = set()
        self._emptied = set(_DELETE) if whole else set()
        self._outdated: dict[sa.Table, list[str | int]] = defaultdict(list)
        self._fresh: dict[sa.Table, list[Any]] = defaultdict(list)

    def put_assessments(self, listed: Listed) -> None:
        """Add the assessments of rules that have none stored."""
        for table in PARTS:
            self._fresh[table] += listed

    def put_assessment(self, key: str, old: Assessment | None, new: Assessment | None) -> None:
        if not (old and new and _OUTLINED(old) == _OUTLINED(new)):
            self._outlined.add(key)
        for table, (part, _) in PARTS.items():
            if not (old and new and part(old) == part(new)):
                self._outdated[table] += [key] if old else []
                self._fresh[table] += [(key, new)] if new else []

    def put_nodes(self, changed: Iterable[Node], removed: Sequence[int] = (), rebuilt: bool = False) -> None:
        nodes = sorted(changed, key=attrgetter("id"))  # The order of the tables' keys is the quickest.
        self._emptied.update(_BY_NODE if rebuilt else ())
        for table in _BY_NODE:
            self._fresh[table] += nodes
            if table not in self._emptied:
                self._outdated[table] += [*removed, *(node.id for node in nodes)]

    def apply(
        self, connection: sa.Connection, expected: str | None, progress: Progress = silent, **header: Any
    ) -> str | None:
        """Write over the analysis with the expected token. Return the new token, or None if that has changed."""
        if expected is None:
            bases.lock(connection, self._id)  # There may be no row of its own to lock yet.
        if connection.scalar(_LOCK, {"base": self._id}) != expected:
            return None
        header.update(token=uuid4().hex, summary=json.dumps(header["summary"], sort_keys=True))
        if expected is None:
            connection.execute(analyses.insert(), {"base_id": self._id, **header})
        else:
            connection.execute(_UPDATE, {"base": self._id, **header})
        advance = counting(progress, "Saving the analysis", sum(map(len, self._fresh.values())))
        for table, rows_of in _ROWS.items():
            if table in self._emptied:
                connection.execute(table.delete().where(table.c.base_id == self._id))
            elif self._outdated[table]:
                items = [{"base": self._id, "item": item} for item in self._outdated[table]]
                connection.execute(_DELETE[table], items)
            for some in rows.chunks(self._fresh[table], rows.BATCH):
                rows.insert(connection, table, rows_of(self._id, some), scattered=bool(table.indexes))
                advance(len(some))
        self._keep_checkpoint(connection, header["token"])
        return str(header["token"])

    def _keep_checkpoint(self, connection: sa.Connection, token: str) -> None:
        if self._is_whole or self._checkpoint:
            parts.write(connection, self._id, self._checkpoint)
        if self._is_whole:
            return
        nodes = set(map(int, self._outdated[cluster_nodes]))
        if self._emptied or len(self._outlined) + len(nodes) > parts.most_changes(self._rules):
            parts.drop_outline(connection, self._id)
        else:
            parts.note_changes(connection, self._id, token, self._outlined, nodes)


def token(connection: sa.Connection, base_id: int) -> str | None:
    found: str | None = connection.scalar(_TOKEN, {"base": base_id})
    return found


def summary(connection: sa.Connection, base_id: int) -> Mapping[str, Any]:
    stored: dict[str, Any] = json.loads(
        connection.execute(sa.select(analyses.c.summary).where(_OWN), {"base": base_id}).scalar_one()
    )
    return stored


def nodes(connection: sa.Connection, base_id: int, ids: Collection[int] | None = None) -> list[Node]:
    described: dict[int, str] = dict(rows.select(connection, representatives, base_id, ids))
    return [
        Node(node, parent, height, size, rule, bool(is_cluster), described.get(node, ""))
        for node, parent, height, size, rule, is_cluster in rows.select(
            connection, cluster_nodes, base_id, ids
        )
    ]
