"""Answers over a table of cases are compared with the expected ones, or with another engine's."""

from collections import Counter, deque
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, cast

import numpy as np
import pandas as pd

from kbstore.inference.batch.cases import Cases, Swept
from kbstore.inference.batch.frames import Answers, answers, status_column
from kbstore.inference.batch.planes import Bits, Planes, blank, pack, unions, words_for
from kbstore.inference.batch.sweep import DECIDED, STATUSES, UNSUPPORTED, Sweep
from kbstore.inference.batch.tables import DecisionTable
from kbstore.inference.bitsets import slots_of
from kbstore.inference.computing.doubts import having_a_say
from kbstore.inference.facts import Values, as_count
from kbstore.inference.network import Network
from kbstore.inference.run import Run
from kbstore.inference.scores import Evaluation, RuleScore, Score
from kbstore.progress import Progress
from kbstore.rules import Policy
from kbstore.rules.values import canonical

if TYPE_CHECKING:
    from kbstore.inference.batch.computing import ComputingSweep


class Scorer:
    """This scores the sweeps as they pass, so that the same ones can also give the answers."""

    def __init__(self, network: Network, cases: Cases) -> None:
        self._network, self._cases = network, cases
        self._outcomes = {name: Counter[tuple[Values, object, int]]() for name in network.base.outputs}
        self._counts = np.zeros((2, len(network.index.keys)), np.int64)

    def sweeps(self, progress: Progress) -> Iterator[Swept]:
        network = self._network
        for rows, sweep, labels in self._cases.sweeps(network.whole, progress, scored=True):
            for name, seen in self._outcomes.items():
                found = Answers.of(network, sweep, name)
                expected = labels[name].each_case(sweep.cases) if name in labels else [()] * sweep.cases
                seen.update(zip(expected, found.values.tolist(), found.status.tolist(), strict=True))
            if network.plan:
                _count_computed_hits(cast("ComputingSweep", sweep), labels, self._counts)
            else:
                _count_hits(sweep, labels, self._counts)
            yield rows, sweep, labels

    def evaluation(self) -> Evaluation:
        network, cases, (hits, errors) = self._network, self._cases, self._counts.tolist()
        return Evaluation(
            int((~cases.faults.marked).sum()),
            {name: _score(network, name, seen) for name, seen in self._outcomes.items()},
            {
                rule.key: RuleScore(hits[slot], errors[slot])
                for slot, rule in network.index.rules(network.index.live)
            },
            tuple(cases.unmatched),
            tuple(cases.absent),
            {name: tuple(values) for name, values in cases.unknown_values.items()},
        )


def evaluate(network: Network, cases: Cases, progress: Progress) -> Evaluation:
    cases.require_a_match()
    scorer = Scorer(network, cases)
    deque(scorer.sweeps(progress), maxlen=0)
    return scorer.evaluation()


def _count_hits(sweep: Sweep, labels: dict[str, Planes], counts: np.ndarray) -> None:
    """A rule errs on a case if its policy lets it speak for a labelled attribute, and it gives no expected value."""
    real = pack(np.ones(sweep.cases, bool))
    fired, wrong = np.zeros((2, counts.shape[1], len(real)), np.uint64)
    for table, firing in zip(sweep.strata, sweep.firing, strict=True):
        fired[table.slots] |= firing & real
        for decision in table.decisions:
            # A term of a total is neither right nor wrong.
            for name in () if decision.decision.policy in (Policy.SUM, Policy.COUNT) else decision.offers:
                if name in labels:
                    positions = decision.offers[name][1]
                    won = _winning(sweep, decision, name, firing)[positions]
                    rules, row = np.unique(decision.hits[positions], return_inverse=True)
                    order = np.argsort(row, kind="stable")
                    starts = np.searchsorted(row[order], np.arange(len(rules)))
                    right = unions(won & _offering(decision, name, labels[name]), starts, order)
                    wrong[table.slots[rules]] |= unions(won, starts, order) & labels[name].known & ~right
    counts[0] += np.bitwise_count(fired).sum(axis=1, dtype=np.int64)
    counts[1] += np.bitwise_count(wrong).sum(axis=1, dtype=np.int64)


def _count_computed_hits(sweep: "ComputingSweep", labels: dict[str, Planes], counts: np.ndarray) -> None:
    """What a rule gives may differ from case to case, so each case that is not answered as expected is run."""
    swept = np.ones(sweep.cases, bool)
    swept[list(sweep.referred)] = False
    fired = blank(counts.shape[1], words_for(sweep.cases))
    for table, firing in zip(sweep.strata, sweep.firing, strict=True):
        fired[table.slots] |= firing
    counts[0] += np.bitwise_count(fired & pack(swept)).sum(axis=1, dtype=np.int64)
    for run in sweep.referred.values():
        counts[0, slots_of(run.outcome[2])] += 1
    wrong: set[tuple[int, int]] = set()
    for name, planes in labels.items():
        held = sweep.held(name).of(np.arange(sweep.cases))
        answers = zip(planes.each_case(sweep.cases), held, sweep.status(name), strict=True)
        for case, (expected, answer, status) in enumerate(answers):
            if expected and not (status == DECIDED and answer == expected):
                wrong.update((slot, case) for slot in _erring(sweep.run(case), name, expected))
    np.add.at(counts[1], [slot for slot, _ in wrong], 1)


def _erring(run: Run, name: str, expected: Values) -> set[int]:
    decision = run.network.decision[name]
    if decision.policy in (Policy.SUM, Policy.COUNT) or name in run.unsupported:
        return set()
    fired = run.outcome[2] & decision.rules
    hits = [
        hit
        for hit in decision.winners(decision.hits(having_a_say(decision, fired, fired)))
        if name in hit.row
    ]
    if decision.policy.aggregates:
        hits = [hit for hit in hits if hit.row[name] in run.known(name)]
    return {hit.slot for hit in hits} - {hit.slot for hit in hits if hit.row[name] in expected}


def _winning(sweep: Sweep, table: DecisionTable, name: str, firing: Bits) -> Bits:
    """Return, for each hit, the cases on which it fires and no other overrules it."""
    decision, won = table.decision, table.unbeaten(firing)
    if decision.overridable and not decision.is_ranked:
        # A vote is for a whole row, while each output has its own least or greatest value.
        for output in table.offers if decision.policy is Policy.VOTE else [name]:
            won[table.offers[output][1]] &= _offering(table, output, sweep.settled[output].planes)
    return won


def _offering(table: DecisionTable, name: str, planes: Planes) -> Bits:
    """Return, for each hit that gives an output, the cases that have its value in the planes."""
    values, positions, starts = table.offers[name]
    return planes.aligned(values).repeat(np.diff(starts, append=len(positions)), axis=0)


def _score(network: Network, name: str, outcomes: Counter[tuple[Values, object, int]]) -> Score:
    statuses = dict.fromkeys(STATUSES if network.plan else STATUSES[:UNSUPPORTED], 0)
    confusion: dict[str, Counter[str]] = {}
    judged = correct = 0
    for (expected, answer, status), count in outcomes.items():
        statuses[STATUSES[status]] += count
        if not expected:
            continue
        wanted = _label(tuple(map(as_count, expected)) if name in network.spelt_counts else expected)
        got = f"({STATUSES[status]})" if answer is None else _label(answer)
        confusion.setdefault(wanted, Counter())[got] += count
        if answer is not None:
            judged += count
            correct += count * (got == wanted)
    return Score(
        statuses, judged, correct, {row: dict(sorted(confusion[row].items())) for row in sorted(confusion)}
    )


def _label(answer: Any) -> str:
    return ", ".join(sorted(map(canonical, answer if isinstance(answer, tuple) else [answer])))


def changed_decisions(old: Network, new: Network, frame: pd.DataFrame, progress: Progress) -> pd.DataFrame:
    sides = [(network, Cases(network, frame)) for network in (old, new)]
    sides[1][1].require_a_match()
    before, after = (
        answers(network, network.whole, cases.sweeps(network.whole, progress), len(frame))
        for network, cases in sides
    )
    nothing = Answers.none(len(frame))
    # The empty first part gives each column its type when nothing changes.
    parts: list[tuple[Any, ...]] = [
        tuple(np.empty(0, kind) for kind in (np.intp, object, object, np.int8, object, np.int8))
    ]
    for name in {**before, **after}:
        was, now = before.get(name, nothing), after.get(name, nothing)
        columns = was.values, was.status, now.values, now.status
        rows = np.flatnonzero((was.status != now.status) | (columns[0] != columns[2]))
        parts.append((rows, np.full(len(rows), name, object), *(column[rows] for column in columns)))
    rows, names, was_values, was_status, now_values, now_status = map(
        np.concatenate, zip(*parts, strict=True)
    )
    changes = pd.DataFrame(
        {
            "attribute": names,
            "before": pd.Series(was_values, dtype=object),
            "after": pd.Series(now_values, dtype=object),
            "before_status": status_column(was_status),
            "after_status": status_column(now_status),
        }
    )
    order = np.argsort(rows, kind="stable")
    changes = changes.iloc[order].set_axis(frame.index[rows[order]])
    unmatched = [label for label in sides[1][1].unmatched if label in sides[0][1].unmatched]
    changes.attrs = {
        "cases": len(frame),
        "changed_cases": len(np.unique(rows)),
        "unmatched_columns": unmatched,
    }
    return changes
