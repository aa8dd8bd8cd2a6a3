"""An edition is one revision of one base, ready to answer requests."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any

from kbstore import Consultation, Engine, Kind, Result
from kbstore.cases.reading import with_times
from kbstore.http.pace import Pace


class Edition:
    def __init__(self, name: str, engine: Engine) -> None:
        self.name, self.engine = name, engine
        _, self.revision, self.release = engine.provenance or (name, None, None)
        self.stamp = {"base": name, "revision": self.revision, "release": self.release}
        """Every answer carries this. A file has neither a revision nor a release."""
        self.pace = Pace(engine.base)
        attributes = engine.base.attributes.values()
        self._untyped = {each.name for each in attributes if not (each.exact or each.kind is Kind.ANY)}
        self._has_types = len(self._untyped) < len(attributes)

    def infer(self, facts: Mapping[str, Any], goal: str | None, now: datetime | None) -> Result:
        return self.engine.infer(self._read(facts), goal, now=now)

    def consult(self, facts: Mapping[str, Any], goal: str | None, now: datetime | None) -> Consultation:
        return Consultation(self.engine, goal, self._read(facts).items(), now=now)

    def answer(self, result: Result) -> dict[str, Any]:
        answer = result.to_json()
        if self.revision is None:
            answer |= self.stamp
        if now := result.network.now:
            answer["now"] = now.isoformat()
        return answer

    def _read(self, facts: Mapping[str, Any]) -> Mapping[str, Any]:
        """Where text stays text, dates and durations are written as in a JSON file of cases."""
        if not self._has_types:
            return facts
        return {name: fact if name in self._untyped else with_times(fact) for name, fact in facts.items()}
