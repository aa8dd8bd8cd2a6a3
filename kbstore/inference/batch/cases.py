"""Reads the columns of a DataFrame as attributes, a chunk of cases at a time."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np
import pandas as pd

from kbstore.errors import InputError
from kbstore.inference.batch.cells import factorized, moments, reader, ready_numbers
from kbstore.inference.batch.faults import BadCasesError, Faults, Rows
from kbstore.inference.batch.nesting import spread
from kbstore.inference.batch.planes import CLOCK, Coded, Planes, scatter, words_for
from kbstore.inference.batch.sweep import Sweep
from kbstore.inference.batch.tables import tables_of
from kbstore.inference.facts import unique_by_fold
from kbstore.inference.network import Network
from kbstore.inference.provenance import Provenance
from kbstore.inference.strata import Scope
from kbstore.progress import Progress
from kbstore.rules import Computed, RuleBase, Value, quote
from kbstore.rules.boxes import Typed
from kbstore.rules.sources import prefixes
from kbstore.rules.values import fold
from kbstore.wording import listed

CHUNK_CASES = 16384
CHUNK_NUMBERS = 4096
"""Cases in a chunk with numbers, each of which may need a row of bits to itself."""
CHUNK_BITS = 2**28
"""Rules and conditions, times cases, in one chunk."""
UNKNOWN_VALUES_KEPT = 20
CLOCK_LABELS = ("now", "now()")
"""Such a column has each case's own clock, unless an attribute is called so."""
_LOGGED = frozenset({*Provenance._fields, *CLOCK_LABELS, "status"})


Swept = tuple[Rows, Sweep, dict[str, Planes]]
"""A chunk has its rows, its sweep and its expected answers."""


class Cases:
    def __init__(
        self,
        network: Network,
        frame: pd.DataFrame,
        as_facts: bool | Iterable[str] = False,
        faults: Faults | None = None,
        *,
        labelled: bool = False,
    ) -> None:
        """A nested base may read the path that it concludes. Such a column is that fact, unless it is `labelled`."""
        self._network, frame = network, as_typed(frame, network.base)
        self.faults = faults or Faults(frame.index, strict=True)
        labels = [str(label) for label in frame.columns.tolist()]
        positions = matched_columns(labels, network)
        self._labels = {name: labels[position] for name, position in positions.items()}
        columns = [column.array for _, column in frame.items()]
        self._columns: dict[str, Any] = {name: columns[position] for name, position in positions.items()}
        matched = set(positions.values())
        others = [(label, columns[at]) for at, label in enumerate(labels) if at not in matched]
        self._clocks = None
        if network.now and (clocks := [each for each in others if fold(each[0]) in CLOCK_LABELS]):
            if len(clocks) > 1:
                raise InputError(
                    f"the columns {clocks[0][0]!r} and {clocks[1][0]!r} both stand for the clock; keep one"
                )
            ((self._labels[CLOCK], self._clocks),) = clocks
            others = [each for each in others if each is not clocks[0]]
        base = network.base
        both = [name for name in base.outputs if name in self._columns and _is_read(base, name)]
        facts = {name: cells for name, cells in self._columns.items() if not (labelled and name in both)}
        parts, nested = spread(network, dict(others) | facts, self.faults)
        for name in () if labelled else both:
            del self._columns[name]
        self._columns |= parts
        self.unread = [label for label, _ in others if label not in nested]
        is_log = set(Provenance._fields) <= {*labels, *base.attributes}
        self.unmatched = [label for label in self.unread if not (is_log and label in _LOGGED)]
        """These unread columns may be mistakes, as those that a decision log adds are not."""
        # One part of a table may lack the nested facts that the others have.
        paths = (network.base.attributes[name].path or name for name in network.base.inputs if others)
        wholes = {whole for path in paths for whole in prefixes(path)}
        self._may_nest = any(
            label in wholes and not any(isinstance(cell, str) for cell in cells) for label, cells in others
        )
        self.absent = [
            name for name in (*network.base.inputs, *sorted(network.assumed)) if name not in self._columns
        ]

        if isinstance(as_facts, bool):
            as_facts = network.base.outputs if as_facts and not network.base.is_nested else ()
        taken = {network.require_output(n) for n in ([as_facts] if isinstance(as_facts, str) else as_facts)}
        taken |= network.assumed
        self.expected = [name for name in network.base.outputs if name in self._columns and name not in taken]
        self._facts = [name for name in self._columns if name not in self.expected]
        self.given = taken.intersection(self._columns).union(() if labelled else both)
        """These concluded attributes are among the facts."""
        self.unknown_values: dict[str, list[Value]] = {}
        """The first few of each attribute, among the chunks read so far."""

    def require_a_match(self) -> None:
        """Defaults would answer a table of the wrong kind, or one without its header, as if nothing were amiss."""
        if self.unmatched and self.absent and not (self._facts or self._may_nest):
            columns, inputs = listed(list(map(quote, self.unmatched))), listed(list(map(quote, self.absent)))
            raise InputError(
                f"no column matches an attribute: the cases have {columns}; the rules test {inputs}; "
                "name the columns after those"
            )

    def sweeps(self, scope: Scope, progress: Progress, *, scored: bool = False) -> Iterator[Swept]:
        total = len(self.faults.marked)
        height = len(self._network.base) + tables_of(self._network).condition_count + 1
        numbers = self._network.plan or any(
            self._network.base.attributes[name].kind.is_ordered for name in self._facts
        )
        size = 64 * max(1, min(CHUNK_NUMBERS if numbers else CHUNK_CASES, CHUNK_BITS // height) // 64)
        for start in range(0, total, size):
            span = slice(start, min(start + size, total))
            while (rows := self.faults.without(span)).size:
                try:
                    expected = {name: self._read(name, rows) for name in self.expected if scored}
                    swept = rows, self._sweep(scope, rows), expected
                except BadCasesError as bad:
                    positions = rows.positions.tolist()
                    for case, error in bad.errors.items():
                        self.faults.add(positions[case], error, bad.column)
                else:
                    yield swept
                    break
            progress("answering cases", span.stop, total)

    def _sweep(self, scope: Scope, rows: Rows) -> Sweep:
        if self._network.plan:
            from kbstore.inference.batch.computing import ComputingSweep

            coded = {name: self._coded(name, rows) for name in self._facts}
            for name, (_, readings) in coded.items():
                self._note_unknown(name, (value for values in readings for value in values))
            if self._clocks is not None:
                coded[CLOCK] = self._each_distinct(CLOCK, rows.of(self._clocks), moments)
            return ComputingSweep(self._network, scope, coded, rows.size, strict=self.faults.strict)
        facts = {name: self._read(name, rows) for name in self._facts}
        for name, planes in facts.items():
            self._note_unknown(name, planes.values)
        return Sweep(self._network, scope, facts, rows.size)

    def _read(self, name: str, rows: Rows) -> Planes:
        cells = rows.of(self._columns[name])
        if numbers := ready_numbers(cells, self._network.base.attributes[name].kind):
            values, codes, present = numbers
            return Planes(values, scatter(codes, present, len(values), words_for(rows.size)))
        return self._each_distinct(name, cells, reader(self._network, name)).planes

    def _coded(self, name: str, rows: Rows) -> Coded:
        cells = rows.of(self._columns[name])
        if numbers := ready_numbers(cells, self._network.base.attributes[name].kind):
            column = Coded.none(len(cells))
            column.put(numbers[2], numbers[1], Coded.numbers(numbers[0]))
            return column
        return self._each_distinct(name, cells, reader(self._network, name))

    def _each_distinct(self, name: str, cells: Any, read: Callable[[Any], Any]) -> Coded:
        codes, distinct = factorized(cells)
        readings, errors = [], {}
        for code, cell in enumerate(distinct):
            try:
                readings.append(read(cell))
            except InputError as error:
                errors[code] = error
        if errors:
            bad = np.flatnonzero(np.isin(codes, list(errors))).tolist()
            raise BadCasesError({case: errors[codes[case]] for case in bad}, self._labels.get(name, name))
        return Coded(codes, readings)

    def _note_unknown(self, name: str, values: Iterable[Value]) -> None:
        vocabulary, seen = self._network.vocabulary[name], self.unknown_values.get(name, [])
        if len(seen) < UNKNOWN_VALUES_KEPT and not (
            vocabulary.is_continuous and not vocabulary.attribute.range
        ):
            values = values.tolist() if isinstance(values, np.ndarray) else values
            if strange := [value for value in values if not vocabulary.knows(value)]:
                self.unknown_values[name] = list(dict.fromkeys(seen + strange))[:UNKNOWN_VALUES_KEPT]


def _is_read(base: RuleBase, output: str) -> bool:
    """Say whether an input takes its fact from an output's path, or from one above or below it."""
    paths = [path for name in base.inputs if (path := base.attributes[name].path)] if base.is_nested else []
    return any(path in prefixes(output) or output in prefixes(path) for path in paths)


def as_frame(cases: Any) -> pd.DataFrame:
    """Arrow tables and Polars frames are known by their interface, so that neither library is imported for it."""
    if isinstance(cases, pd.DataFrame):
        return cases
    if not (hasattr(cases, "__arrow_c_stream__") and hasattr(cases, "schema")):
        kinds = "a pandas DataFrame, an Arrow table or a Polars DataFrame"
        raise InputError(f"cases must be {kinds}, not a {type(cases).__name__}")
    from kbstore.inference.batch.arrow import frame_of, pa

    return frame_of(pa.table(cases))


def as_typed(frame: pd.DataFrame, base: RuleBase) -> pd.DataFrame:
    """The cells of a sheet are all text, though not all are meant as text by a base that tells types apart."""
    if not (base.is_exact and frame.attrs.get("is_text")):
        return frame
    # Under any type but object, pandas would make plain text of them again.
    cells = [
        [Typed(cell) if isinstance(cell, str) else cell for cell in row] for row in frame.to_numpy(object)
    ]
    return pd.DataFrame(cells, frame.index, frame.columns, dtype=object)


def matched_columns(labels: list[str], network: Network) -> dict[str, int]:
    """Each attribute's column: by its exact name, else by one that differs in letter case or outer spaces."""
    attributes = {name: None for name in network.base.attributes if not isinstance(name, Computed)}
    folded, exact = unique_by_fold(attributes), set(labels)
    positions: dict[str, int] = {}
    for position, label in enumerate(labels):
        name = next((n for n in (label, label.strip()) if n in attributes), None) or folded.get(fold(label))
        if name is None or (name != label and name in exact):
            continue
        if positions.setdefault(name, position) != position:
            first = labels[positions[name]]
            raise InputError(f"the columns {first!r} and {label!r} both stand for {quote(name)}; keep one")
    return positions
