"""Scores say how well an engine does on a table of cases."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from kbstore.inference.facts import Values
from kbstore.inference.run import Status

Confusion = Mapping[str, Mapping[str, int]]
"""Cases are counted by expected value, then by answer. An undecided case has its status in brackets."""


class RuleScore(NamedTuple):
    """This says how one rule did on the cases."""

    hits: int
    """The rule fires on so many cases."""
    errors: int
    """On so many of them its policy lets it win, and it concludes other than what is expected."""


@dataclass(frozen=True)
class Score:
    """A score says how often one concluded attribute was decided, and how often as expected."""

    statuses: Mapping[Status, int]
    judged: int
    """So many decided cases have an expected value."""
    correct: int
    confusion: Confusion

    @property
    def cases(self) -> int:
        return sum(self.statuses.values())

    @property
    def decided(self) -> int:
        return self.statuses[Status.DECIDED]

    @property
    def coverage(self) -> float | None:
        return _share(self.decided, self.cases)

    @property
    def accuracy(self) -> float | None:
        return _share(self.correct, self.judged)

    def to_json(self) -> dict[str, Any]:
        names = "coverage", "accuracy", "decided", "judged", "correct", "confusion"
        statuses = {str(status): count for status, count in self.statuses.items()}
        return {name: getattr(self, name) for name in names} | {"statuses": statuses}


@dataclass(frozen=True)
class Evaluation:
    """An evaluation says how well an engine does on a table of cases."""

    cases: int
    """This many cases were answered."""
    attributes: Mapping[str, Score]
    """Each concluded attribute has its own `coverage`, `accuracy` and `statuses` here."""
    rules: Mapping[str, RuleScore]
    """The rules are listed by key, in the order of the base."""
    unmatched_columns: tuple[str, ...]
    """These columns match no attribute."""
    absent_inputs: tuple[str, ...]
    """No column gives these inputs."""
    unknown_values: Mapping[str, Values]
    """The base neither names nor declares these values."""

    @property
    def confusion(self) -> dict[str, Confusion]:
        """Each attribute that has expected values has a confusion matrix."""
        return {name: score.confusion for name, score in self.attributes.items() if score.confusion}

    @property
    def coverage(self) -> float | None:
        """Coverage is the share decided, over the attributes with expected values, or over all if none has any."""
        scores = [self.attributes[name] for name in self.confusion or self.attributes]
        return _share(sum(score.decided for score in scores), self.cases * len(scores))

    @property
    def accuracy(self) -> float | None:
        """Accuracy is the share of the decided that is as expected, or None if nothing can be judged."""
        scores = self.attributes.values()
        return _share(sum(score.correct for score in scores), sum(score.judged for score in scores))

    def to_json(self) -> dict[str, Any]:
        return {
            "cases": self.cases,
            "coverage": self.coverage,
            "accuracy": self.accuracy,
            "attributes": {name: score.to_json() for name, score in self.attributes.items()},
            "rules": {key: score._asdict() for key, score in self.rules.items()},
            "unmatched_columns": list(self.unmatched_columns),
            "absent_inputs": list(self.absent_inputs),
            "unknown_values": {name: list(values) for name, values in self.unknown_values.items()},
        }


def _share(part: int, whole: int) -> float | None:
    return part / whole if whole else None
