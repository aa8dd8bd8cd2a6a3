"""The cells of one column are read once for each distinct cell."""

from collections.abc import Callable, Iterable
from datetime import datetime
from types import NoneType
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from kbstore.inference.batch.planes import Positions
from kbstore.inference.expressions.plan import moment
from kbstore.inference.facts import Values
from kbstore.inference.network import Network
from kbstore.rules import Kind
from kbstore.rules.values import parse_number


def reader(network: Network, name: str) -> Callable[[Any], Values]:
    """Plain numbers and the words that the base knows skip the general reading, as most cells are such."""
    vocabulary = network.vocabulary[name]
    kind, familiar = vocabulary.attribute.kind, vocabulary.familiar

    def read_word(cell: Any) -> Values:
        return (type(cell) is str and familiar.get(cell)) or vocabulary.read(cell)

    def read_number(cell: Any) -> Values:
        number: Any = parse_number(cell) if type(cell) is str else cell
        is_plain = type(number) in kind.ready_types and abs(number) < 2**53
        return (number,) if is_plain else vocabulary.read(cell)

    return read_number if kind.is_number and not vocabulary.is_exact else read_word


def moments(cell: Any) -> tuple[datetime | None, ...]:
    """Read a case's clock. A blank cell gives none."""
    if pd.isna(cell) is True or (isinstance(cell, str) and not cell.strip()):
        return ()
    return (moment(cell.to_pydatetime(warn=False) if isinstance(cell, pd.Timestamp) else cell),)


def ready_numbers(cells: Any, kind: Kind) -> tuple[NDArray[np.float64], Positions, Positions] | None:
    """Return the distinct numbers, where each filled cell's is, and those cells, if none needs reading."""
    if cells.dtype.kind not in kind.ready_dtypes:
        return None
    numbers = cells.to_numpy(float, na_value=np.nan)
    present = np.flatnonzero(~np.isnan(numbers))
    values, codes = np.unique(numbers[present], return_inverse=True)
    if cells.dtype.kind == "f" and (narrow := cells[:0].to_numpy().dtype).itemsize < 8:
        values = values.astype(narrow).astype(str).astype(float)  # A float32's 0.1 means 0.1.
    return (values, codes, present) if np.all(np.abs(values) < 2**53) else None


def factorized(cells: Any) -> tuple[Positions, Iterable[Any]]:
    """Each cell's position among the distinct ones, or -1 for a blank."""
    if isinstance(cells, pd.arrays.ArrowExtensionArray) and cells.dtype.type is str:
        # On a chunk, pandas' wrapping of this call takes as long as the call.
        text = cells.__arrow_array__().dictionary_encode().combine_chunks()
        indices = text.indices.fill_null(-1) if text.null_count else text.indices
        return indices.to_numpy(), text.dictionary.to_pylist()
    if isinstance(cells, pd.arrays.NumpyExtensionArray):
        cells = np.asarray(cells)  # Its text is hashed several times faster without the wrapper.
    try:
        codes, distinct = pd.factorize(cells, size_hint=64)
    except (TypeError, NotImplementedError):  # Lists cannot be hashed.
        return np.arange(len(cells)), cells
    if cells.dtype != object:
        return codes, distinct
    # pandas hashes text only as far as a NUL, so it would hide a cell that holds one.
    if all(isinstance(cell, str) for cell in distinct) and "\0" not in "".join(cells[codes >= 0].tolist()):
        return codes, distinct
    if set(map(type, cells)) <= {int, NoneType}:
        return codes, distinct
    # True and 1 are equal, and so are the decimals 2.10 and 2.1, but as facts they differ.
    spellings = np.array([repr(cell) for cell in cells], object)
    codes, _ = pd.factorize(spellings)
    return codes, cells[np.unique(codes, return_index=True)[1]]


def without_attrs(frame: pd.DataFrame) -> pd.DataFrame:
    """Each column that is taken from a frame gets a deep copy of its `attrs`, which may name every column."""
    return pd.DataFrame(frame, copy=False)
