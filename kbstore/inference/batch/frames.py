"""DataFrame in, DataFrame out."""

from collections.abc import Iterable, Mapping
from datetime import datetime, timedelta
from functools import cache
from itertools import compress
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from kbstore.inference.batch.cases import Cases, Swept, as_frame
from kbstore.inference.batch.faults import Faults, is_strict
from kbstore.inference.batch.planes import Positions
from kbstore.inference.batch.sweep import DECIDED, NO_RULE, STATUSES, Sweep
from kbstore.inference.facts import as_count
from kbstore.inference.network import Network
from kbstore.inference.strata import Scope
from kbstore.progress import Progress
from kbstore.rules import Kind, Policy
from kbstore.rules.boxes import plain


class Answers(NamedTuple):
    """One attribute over some cases."""

    options: list[Any]
    """These are the answers that occur, as tuples where the policy collects. The first is None."""
    codes: Positions
    """Each case has its position among the options, which is 0 where it is undecided."""
    status: NDArray[np.int8]

    @classmethod
    def none(cls, cases: int) -> "Answers":
        return cls([None], np.zeros(cases, np.intp), np.full(cases, NO_RULE, np.int8))

    @classmethod
    def of(cls, network: Network, sweep: Sweep, name: str) -> "Answers":
        (codes, readings), status = sweep.held(name), sweep.status(name)
        codes = (codes + 1) * (status == DECIDED)
        occurs = np.zeros(len(readings) + 1, bool)
        occurs[codes] = occurs[0] = True
        options: list[Any] = list(compress(readings, occurs[1:].tolist()))
        if not network.decision[name].policy.collects:
            options = [each[0] if each else None for each in options]
        if name in network.spelt_counts:
            options = list(map(as_count, options))
        return cls([None, *options], (occurs.cumsum() - 1).take(codes), status)

    @property
    def values(self) -> NDArray[np.object_]:
        return np.fromiter(self.options, object)[self.codes]


def answers(network: Network, scope: Scope, sweeps: Iterable[Swept], count: int) -> dict[str, Answers]:
    found = {name: Answers.none(count) for name in scope.outputs}
    for rows, sweep, _ in sweeps:
        at = rows.span if rows.kept is None else rows.positions
        for name, whole in found.items():
            options, codes, whole.status[at] = Answers.of(network, sweep, name)
            earlier = len(whole.options) - 1
            whole.codes[at] = np.where(codes, codes + earlier, 0) if earlier else codes
            is_boxed = _is_computed(network, name) or network.base.attributes[name].kind is Kind.ANY
            whole.options.extend(map(_plain, options[1:]) if is_boxed else options[1:])
    return found


def _is_computed(network: Network, name: str) -> bool:
    return network.plan is not None and name in network.plan.concluding


def _plain(answer: Any) -> Any:
    return tuple(map(plain, answer)) if isinstance(answer, tuple) else plain(answer)


def status_column(status: NDArray[np.int8], faults: Mapping[int, str] = {}) -> "pd.Categorical[str]":
    if not faults:
        return pd.Categorical.from_codes(status, dtype=_status_type(), validate=False)
    names = {name: code for code, name in enumerate(dict.fromkeys([*map(str, STATUSES), *faults.values()]))}
    codes = status.astype(np.int32)
    codes[list(faults)] = [names[fault] for fault in faults.values()]
    return pd.Categorical.from_codes(codes, pd.Index(list(names)))


@cache
def _status_type() -> Any:
    return pd.CategoricalDtype(list(map(str, STATUSES)))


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
    scope = scope_of(network, goal)
    answer = answer_frame(network, cases, frame.index, scope, cases.sweeps(scope, progress))
    if frame is table:
        return answer
    from kbstore.inference.batch.arrow import answer_fields, answers_like

    return answers_like(table, answer, answer_fields(network, answer.attrs["status_columns"], cases.given))


def scope_of(network: Network, goal: str | None) -> Scope:
    return network.scope(None if goal is None else network.goal(goal)[0])


def answer_frame(
    network: Network, cases: Cases, index: pd.Index, scope: Scope, sweeps: Iterable[Swept]
) -> pd.DataFrame:
    cases.require_a_match()
    columns: dict[str, Any] = {}
    status_columns = {}
    for name, (options, codes, status) in answers(network, scope, sweeps, len(index)).items():
        label = f"{name}_status"
        while label in network.base.attributes or label in columns:
            label += "_"
        status_columns[name] = label
        columns[name] = _column(network, name, options, codes, index)
        columns[label] = status_column(status, cases.faults.statuses)
    answer = pd.DataFrame(columns, index=index, copy=False)
    answer.attrs = {
        "unmatched_columns": cases.unmatched,
        "absent_inputs": cases.absent,
        "unknown_values": cases.unknown_values,
        "status_columns": status_columns,
    }
    if network.provenance:
        answer.attrs.update(network.provenance._asdict().items())
    return answer


def _column(network: Network, name: str, options: list[Any], codes: Positions, index: pd.Index) -> Any:
    """Only the answers that occur are converted, and not each case's."""
    values = np.fromiter(options, object)
    if network.plan and any(isinstance(value, datetime | timedelta) for value in options):
        return pd.Series(
            values[codes], index, object
        )  # Left to itself, pandas would give them its own types.
    typed = pd.Series(_typed(network, name, values))
    return values[codes] if typed.dtype == object else typed.array.take(codes)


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
