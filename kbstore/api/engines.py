"""This module keeps the engines that a program asks for again and again."""

from kbstore.api.resolving import At, is_live, resolve
from kbstore.inference import Engine
from kbstore.rules import RuleBase
from kbstore.storage.bases import Head
from kbstore.storage.database import Connection
from kbstore.storage.snapshots import Snapshots


class Engines:
    """It holds three: the newest, the live one, and the last other one, so that none pushes out another.

    It needs no lock: where two threads race, an engine is merely made twice.
    """

    def __init__(self, snapshots: Snapshots) -> None:
        self._snapshots = snapshots
        self._kept: dict[str, Engine] = {}

    def at(self, connection: Connection, head: Head, at: At = None) -> Engine:
        wanted = resolve(connection, head, at)
        slot = "live" if is_live(at) else "newest" if wanted.revision == head.revision else "other"
        engine = self._kept.get(slot)
        if engine is None or engine.provenance != wanted:
            engine = self.of(self._snapshots.at(connection, wanted.revision)).stamped(wanted)
            self._kept = self._kept | {slot: engine}
        return engine

    def of(self, base: RuleBase) -> Engine:
        """Return an engine for any state of the base, by patching one that is kept. It has no provenance."""
        kept = self._kept
        for engine in kept.values():
            if engine.base is base:
                return engine.stamped(None)
        last = kept.get("newest") or next(iter(kept.values()), None)
        return last.updated(base) if last else Engine(base)
