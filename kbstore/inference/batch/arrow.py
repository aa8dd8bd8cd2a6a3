"""This module turns Arrow tables and Polars frames into cases, and answers into Arrow columns."""

import json
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from kbstore.errors import InputError
from kbstore.inference.batch.cells import without_attrs
from kbstore.inference.network import Network
from kbstore.rules import Kind, Policy, quote
from kbstore.rules.boxes import plain
from kbstore.rules.values import jsonable

try:
    import pyarrow as pa
    import pyarrow.parquet as pq
except ImportError as error:
    raise InputError(
        "Parquet, Arrow and Polars need pyarrow; install it with: pip install 'kbstore[parquet]'"
    ) from error

__all__ = ["answer_fields", "answer_table", "answers_like", "as_text", "frame_of", "pa", "pq"]

_TYPES = {Kind.BOOLEAN: pa.bool_(), Kind.DATE: pa.date32(), Kind.INTEGER: pa.int64()}


def frame_of(table: "pa.Table", index: pd.Index | None = None) -> pd.DataFrame:
    """No column changes its type, so a whole number with gaps stays whole."""
    index = pd.RangeIndex(len(table)) if index is None else index
    frame = pd.DataFrame(dict(enumerate(_cells(column, index) for column in table.columns)), index=index)
    return frame.set_axis(table.column_names, axis="columns")


def _cells(column: "pa.ChunkedArray", index: pd.Index) -> "pd.Series[Any]":
    if pa.types.is_dictionary(column.type):
        values = [
            chunk.dictionary.cast(_common(column.type.value_type)).take(chunk.indices)
            for chunk in column.chunks
        ]
        column = pa.chunked_array(values, _common(column.type.value_type))
    if not (pa.types.is_nested(column.type) or pa.types.is_null(column.type)):
        return pd.Series(pd.arrays.ArrowExtensionArray(column.cast(_common(column.type))), index)
    if (wide := _widened(column.type, pa.float64())) != column.type:
        column = column.cast(_widened(column.type, pa.string())).cast(wide)  # A float32's 0.1 means 0.1.
    return pd.Series(np.fromiter(column.to_pylist(maps_as_pydicts="lossy"), object), index, object)


def _common(kind: "pa.DataType") -> "pa.DataType":
    """Polars holds text in views, on which pandas cannot work."""
    return {pa.string_view(): pa.large_string(), pa.binary_view(): pa.large_binary()}.get(kind, kind)


def _widened(kind: "pa.DataType", wide: "pa.DataType") -> "pa.DataType":
    if pa.types.is_struct(kind):
        return pa.struct([field.with_type(_widened(field.type, wide)) for field in kind])
    if pa.types.is_list(kind) or pa.types.is_large_list(kind):
        inner = _widened(kind.value_type, wide)
        return kind if inner == kind.value_type else pa.large_list(inner)
    return wide if kind == pa.float32() else kind


def answer_fields(network: Network, status_columns: dict[str, str], given: Iterable[str]) -> "pa.Schema":
    """The types follow from the rules alone, so every part of a table gets the same.

    The cases may bring any value for the concluded attributes that are `given`.
    """
    fields = []
    for name, label in status_columns.items():
        kind, policy = _type(network, name, name in given), network.base.attributes[name].policy
        fields += [(name, pa.list_(kind) if policy.collects else kind), (label, pa.string())]
    return pa.schema(fields)


def _type(network: Network, name: str, is_given: bool) -> "pa.DataType":
    attribute, known = network.base.attributes[name], list(map(plain, network.vocabulary[name].known))
    if attribute.policy is Policy.COUNT:
        return pa.int64()
    is_open = is_given or (network.plan is not None and name in network.plan.concluding)
    if attribute.kind is Kind.ANY and not is_open:
        kinds = [
            k for k in (Kind.BOOLEAN, Kind.NUMERIC, Kind.DATE) if all(v is None or k.has(v) for v in known)
        ]
        kind = kinds[0] if len(kinds) == 1 else Kind.ANY
    else:
        kind = attribute.kind
    if not kind.is_number:
        return _TYPES.get(kind, pa.string())
    numbers = [value for value in known if value is not None]
    if not all(isinstance(number, int | float) for number in numbers):
        return pa.string()
    is_whole = all(abs(number) < 2**63 and number == int(number) for number in numbers)
    if is_whole and (kind is Kind.INTEGER or not is_open):
        return pa.int64()
    return pa.string() if any(isinstance(n, int) and abs(n) > 2**53 for n in numbers) else pa.float64()


def answers_like(cases: Any, answers: pd.DataFrame, schema: "pa.Schema") -> Any:
    """Return the answers as the same kind of table as the cases. Arrow's metadata takes the place of `attrs`."""
    table = answer_table(answers, schema)
    if any(kind.__module__.startswith("polars.") for kind in type(cases).__mro__):
        return type(cases)(table)
    table = table.replace_schema_metadata({"kbstore": json.dumps(jsonable(answers.attrs))})
    if isinstance(cases, pa.RecordBatch):
        return pa.record_batch([column.combine_chunks() for column in table.columns], schema=table.schema)
    return table


def answer_table(answers: pd.DataFrame, schema: "pa.Schema") -> "pa.Table":
    answers = without_attrs(answers)
    return pa.table([_column(answers[field.name], field) for field in schema], schema=schema)


def _column(answers: "pd.Series[Any]", field: "pa.Field") -> "pa.Array":
    if isinstance(answers.dtype, pd.CategoricalDtype):
        return pa.array(answers.cat.categories.tolist(), field.type).take(answers.cat.codes.to_numpy())
    values = answers.to_numpy(object, na_value=None)  # type: ignore[call-overload]
    try:
        if field.type == pa.list_(pa.string()):
            return pa.array([each and list(map(as_text, each)) for each in values], field.type)
        if field.type == pa.string() and pd.api.types.infer_dtype(values) != "string":
            return pa.array(list(map(as_text, values)), field.type)
        if field.type == pa.int64():
            return pa.array(values).cast(
                field.type
            )  # This refuses a fraction, where a given type would cut it.
        return pa.array(values, field.type)
    except (pa.ArrowException, OverflowError, TypeError) as error:
        raise InputError(
            f"an answer for {quote(field.name)} does not fit its column of {field.type}: {str(error)[:100]}; "
            "declare the attribute's kind, or ANY to get text"
        ) from error


def as_text(value: Any) -> str | None:
    """A column of text holds any other value as JSON, and a date, a time or a duration in ISO form."""
    value = jsonable(value)
    return value if value is None or isinstance(value, str) else json.dumps(value, ensure_ascii=False)
