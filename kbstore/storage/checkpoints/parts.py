"""This module stores the parts of a checkpoint, and the lists of what has changed since."""

import json
from collections.abc import Collection, Mapping
from math import prod
from typing import Any, NamedTuple
from zlib import crc32

import numpy as np
import sqlalchemy as sa
from numpy.typing import NDArray

from kbstore.storage import rows
from kbstore.storage.schema import checkpoint_changes, checkpoints

RULES, OUTLINE = "rules", "outline"
LEAST_RULES = 2_000
"""A smaller base is read quickly enough without one."""
_ALIGNMENT = 8

_OWN = checkpoints.c.base_id == sa.bindparam("base")
_NOTE = checkpoint_changes.insert().from_select(
    list(checkpoint_changes.columns),
    sa.select(
        checkpoints.c.base_id, *(sa.bindparam(name, type_=sa.Text) for name in ("mark", "keys", "ids"))
    ).where(_OWN, checkpoints.c.part == OUTLINE),
)


class Checkpoint(NamedTuple):
    revision: int
    packed: Mapping[str, bytes]
    """These are its parts, by name."""


def most_changes(rules: int) -> int:
    """Return how many changed rules and nodes make a new checkpoint worth its cost."""
    return 1_000 + rules // 25


def pack(**fields: Any) -> bytes:
    """Pack a checksum, a line of JSON and the bytes of the arrays. The JSON has their shapes and the other fields."""
    arrays = {name: _narrow(each) for name, each in fields.items() if isinstance(each, np.ndarray)}
    shapes = [(name, array.dtype.str, array.shape) for name, array in arrays.items()]
    line = rows.to_json(
        [shapes, {name: each for name, each in fields.items() if name not in arrays}]
    ).encode()
    pieces = [line + b" " * (-(len(line) + 1) % _ALIGNMENT) + b"\n"]
    checksum = crc32(pieces[0])
    for array in arrays.values():
        pieces.append(array.tobytes() + bytes(-array.nbytes % _ALIGNMENT))
        checksum = crc32(pieces[-1], checksum)
    return b"".join([checksum.to_bytes(_ALIGNMENT), *pieces])


def _narrow(array: NDArray[Any]) -> NDArray[Any]:
    return array.astype(np.int32) if array.dtype == np.int64 and array.max(initial=0) < 2**31 else array


def _unpacked(data: bytes) -> dict[str, Any]:
    """The arrays are views of the data, and cannot hold objects."""
    if int.from_bytes(data[:_ALIGNMENT]) != crc32(memoryview(data)[_ALIGNMENT:]):
        raise ValueError("the checksum is wrong")
    start = data.index(b"\n", _ALIGNMENT) + 1
    shapes, fields = json.loads(data[_ALIGNMENT:start])
    for name, kind, shape in shapes:
        array = fields[name] = np.frombuffer(data, kind, prod(shape), start).reshape(shape)
        start += array.nbytes + -array.nbytes % _ALIGNMENT
    return dict(fields)


def read(
    connection: sa.Connection, base_id: int, part: str, newest: int
) -> tuple[int, dict[str, Any]] | None:
    """Return the revision and the fields of a part, unless that is later than the `newest` that is of use."""
    if not rows.has_table(connection, checkpoints):
        return None
    own = checkpoints.c.base_id == base_id, checkpoints.c.part == part
    revision = connection.scalar(sa.select(checkpoints.c.revision).where(*own))
    if revision is None or revision > newest:
        return None
    data = rows.large_value(connection, checkpoints.c.arrays, *own, checkpoints.c.revision == revision)
    try:
        return revision, _unpacked(data)
    except (ValueError, TypeError):
        return None


def write(connection: sa.Connection, base_id: int, checkpoint: Checkpoint | None) -> None:
    """Replace a base's checkpoint, or remove it."""
    if not rows.has_table(connection, checkpoints):
        return
    drop_outline(connection, base_id)
    connection.execute(checkpoints.delete().where(_OWN), {"base": base_id})
    if checkpoint:
        revision, packed = checkpoint
        rows.insert(
            connection, checkpoints, [(base_id, name, revision, data) for name, data in packed.items()]
        )


def drop_outline(connection: sa.Connection, base_id: int) -> None:
    if rows.has_table(connection, checkpoints):
        connection.execute(checkpoints.delete().where(_OWN, checkpoints.c.part == OUTLINE), {"base": base_id})
        connection.execute(checkpoint_changes.delete().where(checkpoint_changes.c.base_id == base_id))


def note_changes(
    connection: sa.Connection, base_id: int, token: str, keys: Collection[str], nodes: Collection[int]
) -> None:
    """Note the rules and nodes for which the outline, if there is one, no longer holds."""
    if (keys or nodes) and rows.has_table(connection, checkpoints):
        lists = {"keys": rows.to_json(sorted(keys)), "ids": rows.to_json(sorted(nodes))}
        connection.execute(_NOTE, {"base": base_id, "mark": token, **lists})


def changes(connection: sa.Connection, base_id: int) -> tuple[set[str], set[int]]:
    """Return the keys and the nodes that were noted."""
    noted = rows.select(connection, checkpoint_changes, base_id)
    keys = {key for _, listed, _ in noted for key in json.loads(listed)}
    return keys, {node for _, _, listed in noted for node in json.loads(listed)}
