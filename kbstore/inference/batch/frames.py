"""DataFrame in, DataFrame out."""

from collections.abc import Iterable, Mapping
from datetime import datetime, timedelta
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from kbstore.inference.batch.cases import Cases, as_frame
from kbstore.inference.batch.faults import Faults, is_strict
from kbstore.inference.batch.sweep import DECIDED, NO_RULE, STATUSES, Sweep
from kbstore.inference.facts import as_count
from kbstore.inference.network import Network, Scope
from kbstore.progress import Progress
from kbstore.rules import Kind, Policy
from kbstore.rules.boxes import plain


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
        values, status = sweep.held(name), sweep.status(name)
        if name in network.spelt_counts:
            values = np.fromiter(map(as_count, values), object)
        values[status != DECIDED] = None
        return cls(values, status)


def answers(
    network: Network, scope: Scope, cases: Cases, count: int, progress: Progress
) -> dict[str, Answers]:
    found = {name: Answers.none(count) for name in scope.outputs}
    for rows, sweep, _ in cases.sweeps(scope, progress):
        at = rows.positions
        for name, whole in found.items():
            whole.values[at], whole.status[at] = Answers.of(network, sweep, name)
    for name, (values, _) in found.items():
        if _is_computed(network, name) or network.base.attributes[name].kind is Kind.ANY:
            values[:] = np.fromiter(map(_plain, values), object)
    return found


def _is_computed(network: Network, name: str) -> bool:
    return network.plan is not None and name in network.plan.concluding


def _plain(answer: Any) -> Any:
    return tuple(map(plain, answer)) if isinstance(answer, tuple) else plain(answer)


def status_column(status: NDArray[np.int8], faults: Mapping[int, str] = {}) -> "pd.Categorical[str]":
    names = {name: code for code, name in enumerate(dict.fromkeys([*map(str, STATUSES), *faults.values()]))}
    codes = status.astype(np.int32)
    codes[list(faults)] = [names[fault] for fault in faults.values()]
    return pd.Categorical.from_codes(codes, pd.Index(list(names)))


def infer_many(
    network: Network,
    table: Any,
    goal: str | None,
    as_facts: bool | Iterable[str],
    errors: str,
    progress: Progress,
) -> Any:
    frame = as_frame(table)
    cases = Cases(network, frame, as_facts, Faults(frame.index, strict=is_strict(errors)))
    answer = answer_frame(network, cases, frame.index, goal, progress)
    if frame is table:
        return answer
    from kbstore.inference.batch.arrow import answer_fields, answers_like

    return answers_like(table, answer, answer_fields(network, answer.attrs["status_columns"], cases.given))


def answer_frame(
    network: Network, cases: Cases, index: pd.Index, goal: str | None, progress: Progress
) -> pd.DataFrame:
    cases.require_a_match()
    columns: dict[str, Any] = {}
    status_columns = {}
    scope = network.scope(None if goal is None else network.goal(goal)[0])
    for name, (values, status) in answers(network, scope, cases, len(index), progress).items():
        label = f"{name}_status"
        while label in network.base.attributes or label in columns:
            label += "_"
        status_columns[name] = label
        columns[name] = _typed(network, name, values)
        if network.plan and any(isinstance(value, datetime | timedelta) for value in values):
            # Left to itself, pandas would turn them into its own types.
            columns[name] = pd.Series(values, index, object)
        columns[label] = status_column(status, cases.faults.statuses)
    answer = pd.DataFrame(columns, index=index)
    answer.attrs = {
        "unmatched_columns": cases.unmatched,
        "absent_inputs": cases.absent,
        "unknown_values": cases.unknown_values,
        "status_columns": status_columns,
    }
    if network.provenance:
        answer.attrs.update(network.provenance._asdict().items())
    return answer


def _typed(network: Network, name: str, values: NDArray[np.object_]) -> Any:
    """A nullable array of numbers or booleans, where it can hold the values exactly."""
    attribute = network.base.attributes[name]
    numeric, computed = attribute.kind.is_number, _is_computed(network, name)
    if computed and not all(value is None or attribute.kind.has(value) for value in values):
        return values if attribute.policy is not Policy.COUNT else pd.Series(values, dtype="Int64").array
    if attribute.policy.collects or not (numeric or attribute.policy is Policy.COUNT):
        dtype = not attribute.policy.collects and attribute.kind.dtype
        return pd.Series(values, dtype=dtype).array if dtype else values
    # The base's own numbers count too, so that the parts of a table get one type.
    numbers = [*pd.unique(values[pd.notna(values)]), *(network.vocabulary[name].known if numeric else ())]
    if any(isinstance(number, str) or abs(number) >= 2**53 for number in numbers):
        return values
    open_ended = computed and attribute.kind is Kind.NUMERIC and attribute.policy is not Policy.COUNT
    whole = not open_ended and all(n == int(n) for n in numbers)
    return pd.Series(values, dtype="Int64" if whole else "Float64").array
