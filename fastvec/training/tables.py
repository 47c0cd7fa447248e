"""Tables that users see as contiguous arrays, and kernels as rows of whole cache lines.

Both layouts live in the same memory, one at a time, so a model is never held twice.
"""

import mmap
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastvec._native import core
from fastvec._parallel import map_in_order

Table = NDArray[np.float32]

_HUGE_PAGE = 1 << 21
_RANDOM_BLOCK = _HUGE_PAGE // 4


class _TableMemory(mmap.mmap):
    """Zeroed, page-aligned memory, private after a fork, with room for padded rows."""

    shape: tuple[int, int]
    is_padded = False


def stride_of(dimensions: int) -> int:
    return -(-dimensions // core.LINE_FLOATS) * core.LINE_FLOATS


def zeros(rows: int, dimensions: int) -> Table:
    size = max(rows, 1) * stride_of(dimensions) * 4
    if size > _HUGE_PAGE:  # Linux aligns a map to huge pages if its size is.
        size += -size % _HUGE_PAGE
    try:
        memory = _TableMemory(-1, size, access=mmap.ACCESS_COPY)
    except (OSError, OverflowError):
        raise MemoryError(
            f"a table of {rows:,} words by {dimensions:,} dimensions needs {size / 2**30:,.1f} GiB"
        ) from None
    with suppress(AttributeError, OSError):  # Only Linux takes this advice.
        memory.madvise(mmap.MADV_HUGEPAGE)
    memory.shape = (rows, dimensions)
    return np.ndarray(memory.shape, np.float32, memory)


def extended(table: NDArray[Any], rows: int) -> Table:
    """A copy of `table`, with zero rows added to make `rows`."""
    longer = zeros(rows, table.shape[1])
    longer[: len(table)] = table
    return longer


def randomise(rows: Table, seed: np.random.SeedSequence, workers: int = 1) -> None:
    """Fill with values uniform within 1 / dimensions of 0: gensim's, for the same seed."""
    values = rows.reshape(-1)

    def fill(first: int) -> None:
        block = values[first : first + _RANDOM_BLOCK]
        bits = np.random.PCG64(seed).advance(first // 2)  # One draw gives two floats.
        np.random.Generator(bits).random(out=block, dtype=np.float32)
        block *= 2
        block -= 1
        block /= rows.shape[1]

    list(map_in_order(fill, range(0, len(values), _RANDOM_BLOCK), workers))


def trainable(table: NDArray[Any]) -> Table:
    """`table` if it came from `zeros`; a copy if a user replaced or mapped it."""
    memory = table.base
    is_ours = (
        isinstance(memory, _TableMemory)
        and (table.shape, table.dtype) == (memory.shape, np.float32)
        and table.flags.c_contiguous
        and table.flags.writeable
    )
    return table if is_ours else extended(table, len(table))


@contextmanager
def padded(table: Table) -> Iterator[Table]:
    """Spread a trainable table's rows out. `table` itself is scrambled until the block ends."""
    rows, dimensions = table.shape
    stride = stride_of(dimensions)
    assert isinstance(table.base, _TableMemory)
    memory = np.frombuffer(table.base, np.float32, rows * stride)
    if table.base.is_padded:
        raise RuntimeError("another model is training on this same array; give each its own copy")
    try:
        table.base.is_padded = True
        core.change_stride(memory, rows, dimensions, dimensions, stride)
        yield memory.reshape(rows, stride)
    finally:
        core.change_stride(memory, rows, dimensions, stride, dimensions)
        table.base.is_padded = False
