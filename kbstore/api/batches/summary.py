"""This module sums up the answers to a table of cases, in memory that does not grow with the table."""

from collections import Counter, defaultdict
from functools import cached_property
from typing import Any

import pandas as pd

from kbstore.api.batches.job import Answered
from kbstore.errors import LimitError
from kbstore.formats.chunks import Stream
from kbstore.inference import Evaluation, RuleScore, Score
from kbstore.inference.batch.cases import UNKNOWN_VALUES_KEPT
from kbstore.inference.batch.cells import without_attrs
from kbstore.inference.batch.faults import BAD_INPUT
from kbstore.inference.provenance import Provenance
from kbstore.rules import Value
from kbstore.rules.values import jsonable

KEPT_ROWS = 100_000
"""Beside an output, `answer_cases` keeps at most this many rows, unless it is given `keep_all=True`."""
CONFUSION_PAIRS = 100_000
"""A confusion matrix has at most this many pairs of answers. Further pairs count only towards the accuracy."""
_FAULTS_KEPT = 5


class AnsweredCases:
    """This is the outcome of a batch. It holds the `rows` and `answers` too, unless there are too many."""

    def __init__(self, stream: Stream, provenance: Provenance | None, *, keep_all: bool) -> None:
        self.file, self.notes = stream.file, stream.notes
        self.header: list[str] = []
        """These are the names of the output's columns."""
        self.provenance: Provenance | None = provenance
        """Answers from a stored base end with a column for each of its parts."""
        self.first = pd.DataFrame()
        """These are the answers to the first chunk."""
        self.count: int = 0
        """This many cases were read."""
        self.bad_rows: int = 0
        """This many of them had a bad cell, and got no decision."""
        self.faults: list[str] = []
        """These are the statuses of the first few bad rows."""
        self.unmatched_columns: list[str] = []
        """These columns match no attribute."""
        self.absent_inputs: list[str] = []
        """No column gives these inputs."""
        self.unknown_values: dict[str, list[Value]] = {}
        """The base neither names nor declares these values."""
        self._statuses: dict[str, Counter[str]] = defaultdict(Counter)
        self._scores = _Scores()
        self._kept: list[Answered] | None = [] if keep_all or stream.count <= KEPT_ROWS else None

    def add(self, part: Answered) -> None:
        noticed = part.answers.attrs
        if not self.header:
            self.header, self.first = part.header, part.answers
            self.unmatched_columns, self.absent_inputs = (
                noticed["unmatched_columns"],
                noticed["absent_inputs"],
            )
        self.count, self.bad_rows = self.count + len(part.answers), self.bad_rows + len(part.faults)
        self.faults += part.faults[: _FAULTS_KEPT - len(self.faults)]
        # Nested facts may give an attribute in one chunk and not in another.
        self.unmatched_columns = [n for n in self.unmatched_columns if n in noticed["unmatched_columns"]]
        self.absent_inputs = [name for name in self.absent_inputs if name in noticed["absent_inputs"]]
        for name, values in noticed["unknown_values"].items():
            seen = dict.fromkeys([*self.unknown_values.get(name, ()), *values])
            self.unknown_values[name] = list(seen)[:UNKNOWN_VALUES_KEPT]
        answers = without_attrs(part.answers)
        for name, column in noticed["status_columns"].items():
            for status, count in answers[column].value_counts(sort=False).items():
                self._statuses[name][BAD_INPUT if status.startswith(BAD_INPUT) else status] += int(count)
        if part.evaluation:
            self._scores.add(part.evaluation)
        if self._kept is not None:
            self._kept.append(part)

    @property
    def statuses(self) -> dict[str, dict[str, int]]:
        """For each concluded attribute, this counts the cases that end in each status."""
        return {name: dict(+counts) for name, counts in self._statuses.items()}

    @cached_property
    def evaluation(self) -> Evaluation | None:
        """There is no evaluation unless the cases hold expected answers. It leaves out the bad rows."""
        scores = self._scores
        if not any(scores.confusion.values()):
            return None
        attributes = {name: scores.score(name) for name in scores.statuses}
        unknown = {name: tuple(values) for name, values in self.unknown_values.items()}
        noticed = tuple(self.unmatched_columns), tuple(self.absent_inputs), unknown
        return Evaluation(scores.cases, attributes, scores.rules, *noticed)

    @cached_property
    def rows(self) -> list[tuple[Any, ...]]:
        """Each row has the values that `header` names."""
        return [row for part in self._parts() for row in zip(*part.columns(), strict=True)]

    @cached_property
    def answers(self) -> pd.DataFrame:
        """These are the answers as `infer_many` gives them."""
        answers = pd.concat([part.answers for part in self._parts()])
        answers.attrs = self.first.attrs | self._noticed()
        return answers

    def _parts(self) -> list[Answered]:
        if self._kept is None:
            raise LimitError(
                f"over {KEPT_ROWS:,} rows were written and not kept; read the output, or pass keep_all=True"
            )
        return self._kept

    def _noticed(self) -> dict[str, Any]:
        return {
            name: getattr(self, name) for name in ("unmatched_columns", "absent_inputs", "unknown_values")
        }

    def to_json(self) -> dict[str, Any]:
        summary = {
            "cases": self.count,
            "statuses": self.statuses,
            "bad_rows": self.bad_rows,
            "faults": self.faults,
            **jsonable(self._noticed()),
            "evaluation": self.evaluation and self.evaluation.to_json(),
        }
        return summary | (self.provenance._asdict() if self.provenance else {})


class _Scores:
    """This adds up the evaluations of the chunks."""

    def __init__(self) -> None:
        self.cases = 0
        self.rules: dict[str, RuleScore] = {}
        self.statuses: dict[str, Counter[Any]] = defaultdict(Counter)
        self.confusion: dict[str, Counter[tuple[str, str]]] = defaultdict(Counter)
        self._judged: Counter[str] = Counter()
        self._correct: Counter[str] = Counter()

    def add(self, scores: Evaluation) -> None:
        self.cases += scores.cases
        for key, (hits, errors) in scores.rules.items():
            so_far = self.rules.get(key, RuleScore(0, 0))
            self.rules[key] = RuleScore(so_far.hits + hits, so_far.errors + errors)
        for name, score in scores.attributes.items():
            self.statuses[name].update(score.statuses)
            self._judged[name] += score.judged
            self._correct[name] += score.correct
            pairs = self.confusion[name]
            for expected, answers in score.confusion.items():
                for answer, count in answers.items():
                    if len(pairs) < CONFUSION_PAIRS or (expected, answer) in pairs:
                        pairs[expected, answer] += count

    def score(self, name: str) -> Score:
        confusion: dict[str, dict[str, int]] = {}
        for (expected, answer), count in sorted(self.confusion[name].items()):
            confusion.setdefault(expected, {})[answer] = count
        return Score(dict(self.statuses[name]), self._judged[name], self._correct[name], confusion)
