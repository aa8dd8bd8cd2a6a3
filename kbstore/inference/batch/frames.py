"""DataFrame in, DataFrame out."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from kbstore.inference.batch.cases import Cases
from kbstore.inference.batch.planes import members
from kbstore.inference.batch.sweep import DECIDED, NO_RULE, STATUSES, Sweep
from kbstore.inference.facts import as_count
from kbstore.inference.network import Network, Scope
from kbstore.progress import Progress
from kbstore.rules import Policy


class Answers(NamedTuple):
    """One attribute over some cases."""

    values: NDArray[np.object_]
    """None where undecided; a tuple where the policy collects."""
    status: NDArray[np.int8]

    @classmethod
    def none(cls, cases: int) -> "Answers":
        return cls(np.full(cases, None), np.full(cases, NO_RULE, np.int8))

    @classmethod
    def of(cls, network: Network, sweep: Sweep, name: str) -> "Answers":
        planes, _, ordered = sweep.settled[name]
        if network.decision[name].policy.collects:
            values = np.fromiter(ordered or planes.each_case(sweep.cases), object)
        else:
            shown = map(as_count, planes.values) if name in network.spelt_counts else planes.values
            values = np.full(sweep.cases, None)
            rows, cases = members(planes.bits, sweep.cases)
            values[cases] = np.fromiter(shown, object)[rows]
        status = sweep.status(name)
        values[status != DECIDED] = None
        return cls(values, status)


def answers(
    network: Network, scope: Scope, cases: Cases, count: int, progress: Progress
) -> dict[str, Answers]:
    found = {name: Answers.none(count) for name in scope.outputs}
    for rows, sweep in cases.sweeps(scope, progress):
        for name, whole in found.items():
            whole.values[rows], whole.status[rows] = Answers.of(network, sweep, name)
    return found


def status_column(status: NDArray[np.int8]) -> "pd.Categorical[str]":
    return pd.Categorical.from_codes(status, pd.Index([str(each) for each in STATUSES]))


def infer_many(
    network: Network,
    frame: pd.DataFrame,
    goal: str | None,
    as_facts: bool | Iterable[str],
    progress: Progress,
) -> pd.DataFrame:
    cases = Cases(network, frame, as_facts)
    cases.require_a_match()
    columns: dict[str, Any] = {}
    status_columns = {}
    scope = network.scope(None if goal is None else network.goal(goal)[0])
    for name, (values, status) in answers(network, scope, cases, len(frame), progress).items():
        label = f"{name}_status"
        while label in network.base.attributes or label in columns:
            label += "_"
        status_columns[name] = label
        columns[name] = _typed(network, name, values)
        columns[label] = status_column(status)
    answer = pd.DataFrame(columns, index=frame.index)
    answer.attrs = {
        "unmatched_columns": cases.unmatched,
        "absent_inputs": cases.absent,
        "unknown_values": cases.unknown_values,
        "status_columns": status_columns,
    }
    return answer


def _typed(network: Network, name: str, values: NDArray[np.object_]) -> Any:
    """A nullable array of numbers or booleans, where it can hold the values exactly."""
    attribute = network.base.attributes[name]
    numeric = attribute.kind.is_number
    if attribute.policy.collects or not (numeric or attribute.policy is Policy.COUNT):
        dtype = not attribute.policy.collects and attribute.kind.dtype
        return pd.Series(values, dtype=dtype).array if dtype else values
    # The base's own numbers count too, so that the parts of a table get one type.
    numbers = [*pd.unique(values[pd.notna(values)]), *(network.vocabulary[name].known if numeric else ())]
    if any(isinstance(number, str) or abs(number) >= 2**53 for number in numbers):
        return values
    return pd.Series(values, dtype="Int64" if all(n == int(n) for n in numbers) else "Float64").array
