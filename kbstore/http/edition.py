"""An edition is one revision of one base, ready to answer requests."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any

from kbstore import Consultation, Engine, Kind, Result
from kbstore.cases.reading import with_times
from kbstore.http.pace import Pace

_MOST_WRITTEN, _MOST_FIRED = 4096, 64


class Edition:
    def __init__(self, name: str, engine: Engine) -> None:
        self.name, self.engine = name, engine
        self.revision = engine.provenance.revision if engine.provenance else None
        self.release = engine.provenance.release if engine.provenance else None
        self.stamp = {"base": name, "revision": self.revision, "release": self.release}
        """Every answer carries this. A file has neither a revision nor a release."""
        self.pace = Pace(engine.base)
        attributes = engine.base.attributes.values()
        self._untyped = {each.name for each in attributes if not (each.exact or each.kind is Kind.ANY)}
        self._has_types = len(self._untyped) < len(attributes)
        self._is_plain = not (self._has_types or engine.network.plan)
        self._written: dict[tuple[str, ...], dict[str, Any]] = {}

    def infer(self, facts: Mapping[str, Any], goal: str | None, now: datetime | None) -> Result:
        return self.engine.infer(self._read(facts), goal, now=now)

    def consult(self, facts: Mapping[str, Any], goal: str | None, now: datetime | None) -> Consultation:
        return Consultation(self.engine, goal, self._read(facts).items(), now=now)

    def answer(self, result: Result) -> dict[str, Any]:
        """Writing an answer takes longer than inferring it, so what the same rules conclude is written once."""
        if not self._rests_on_rules_alone(result) or len(fired := result.fired) > _MOST_FIRED:
            return self._write(result)
        if (written := self._written.get(fired)) is None:
            if len(self._written) >= _MOST_WRITTEN:
                self._written.clear()
            written = self._written[fired] = self._write(result) | {"facts": {}, "unknown_values": {}}
        return {**written, "facts": result.facts, "unknown_values": result.unknown_values}

    def _rests_on_rules_alone(self, result: Result) -> bool:
        """If so, the rules that fired fix all of the answer but its facts."""
        values, conflicts, _ = result.outcome
        return (
            self._is_plain
            and not (result.goal or conflicts)
            and len(values) == len(result.scope.outputs)
            and values.keys().isdisjoint(result.facts)
        )

    def _write(self, result: Result) -> dict[str, Any]:
        now = result.network.now
        return result.to_json() | self.stamp | ({"now": now.isoformat()} if now else {})

    def _read(self, facts: Mapping[str, Any]) -> Mapping[str, Any]:
        """Where text stays text, dates and durations are written as in a JSON file of cases."""
        if not self._has_types:
            return facts
        return {name: fact if name in self._untyped else with_times(fact) for name, fact in facts.items()}
