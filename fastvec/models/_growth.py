"""Lengthening arrays, so that adding rows one at a time does not copy a table each time."""

from typing import Any

import numpy as np

from fastvec.evaluation.cosines import Array


class _Room(np.ndarray[Any, Any]):
    """Memory whose first `used` rows are an array's, and whose others nothing has seen."""

    used: int


def lengthened(array: Array, length: int) -> Array:
    """`array` with more rows, which are not yet set. It may share its memory with `array`."""
    shape, room = (length, *array.shape[1:]), array.base
    if array.dtype.hasobject:
        return np.concatenate([array, np.empty((length - len(array), *shape[1:]), array.dtype)])
    # A copy of the table's owner may have taken the spare rows already.
    if not (isinstance(room, _Room) and _is_start_of(room, array) and length <= len(room)):
        room = _Room((max(length, len(array) + len(array) // 8), *shape[1:]), array.dtype)
        room[: len(array)] = array
    room.used = length
    return np.ndarray(shape, array.dtype, room)


def _is_start_of(room: _Room, array: Array) -> bool:
    return (array.shape, array.dtype) == ((room.used, *room.shape[1:]), room.dtype)


def resized(array: Array, length: int, fill: int) -> Array:
    """`array` cut or padded to `length` rows."""
    if len(array) >= length:
        return array[:length]
    longer = lengthened(array, length)
    longer[len(array) :] = fill
    return longer
