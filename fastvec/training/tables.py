"""Tables that users see as contiguous arrays, and kernels as rows of whole cache lines.

Both layouts live in the same memory, one at a time, so a model is never held twice.
"""

import mmap
import sys
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastvec._checks import is_finite
from fastvec._native import core
from fastvec._parallel import map_in_order

type Table = NDArray[np.float32]

_HUGE_PAGE = 1 << 21
_RANDOM_BLOCK = _HUGE_PAGE // 4
_CACHED_FLOATS = 1 << 15
_MADV_POPULATE_WRITE = 23  # Linux 5.14 and later; Python has no name for it.


class _TableMemory(mmap.mmap):
    """Zeroed, page-aligned memory, private after a fork, with room for padded rows."""

    shape: tuple[int, int]
    stride: int  # Of the rows as they now lie.
    is_reserved = False


def stride_of(dimensions: int) -> int:
    return -(-dimensions // core.LINE_FLOATS) * core.LINE_FLOATS


def zeros(rows: int, dimensions: int) -> Table:
    size = max(rows, 1) * stride_of(dimensions) * 4
    if size > _HUGE_PAGE:  # Linux aligns a map to huge pages if its size is.
        size += -size % _HUGE_PAGE
    try:
        memory = _TableMemory(-1, size, access=mmap.ACCESS_COPY)
    except OSError, OverflowError:
        raise MemoryError(
            f"a table of {rows:,} words by {dimensions:,} dimensions needs {size / 2**30:,.1f} GiB"
        ) from None
    with suppress(AttributeError, OSError):  # Only Linux takes this advice.
        memory.madvise(mmap.MADV_HUGEPAGE)
    memory.shape, memory.stride = (rows, dimensions), dimensions
    return np.ndarray(memory.shape, np.float32, memory)


def extended(table: NDArray[Any], rows: int) -> Table:
    """A copy of `table`, with zero rows added to make `rows`."""
    longer = zeros(rows, table.shape[1])
    longer[: len(table)] = table
    return longer


def _for_each(work: Callable[[Any], None], items: Collection[Any], workers: int, size: int) -> None:
    """On threads, unless the `size` in bytes of what is worked on would not repay starting them."""
    threads = min(workers, len(items))
    list(map_in_order(work, items, threads) if size > _HUGE_PAGE else map(work, items))


def randomise(rows: Table, seed: np.random.SeedSequence, workers: int = 1) -> None:
    """Fill with values uniform within 1 / dimensions of 0: gensim's, for the same seed."""
    values = rows.reshape(-1)

    def fill(first: int) -> None:
        block = values[first : first + _RANDOM_BLOCK]
        bits = np.random.PCG64(seed).advance(first // 2)  # One draw gives two floats.
        np.random.Generator(bits).random(out=block, dtype=np.float32)
        block -= 0.5
        block /= rows.shape[1] / 2

    _for_each(fill, range(0, len(values), _RANDOM_BLOCK), workers, rows.nbytes)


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


def require_finite(name: str, values: Table) -> None:
    if not is_finite(values):
        raise ValueError(f"{name} holds NaN or infinity")


def _memory_of(table: Table) -> _TableMemory:
    assert isinstance(table.base, _TableMemory)
    return table.base


@contextmanager
def reserved(tables: Collection[Table]) -> Iterator[None]:
    """Claim trainable tables, which a user may have given to several models."""
    memories = list(map(_memory_of, tables))
    if any(memory.is_reserved for memory in memories):
        raise RuntimeError("another model is training on this same array; give each its own copy")
    try:
        for memory in memories:
            memory.is_reserved = True
        yield
    finally:
        for memory in memories:
            memory.is_reserved = False


def _padded_rows(table: Table) -> Table:
    return np.ndarray((len(table), stride_of(table.shape[1])), np.float32, _memory_of(table))


def _set_stride(table: Table, stride: int) -> None:
    memory, values, (rows, width) = _memory_of(table), _padded_rows(table).ravel(), table.shape
    # Ctrl-C strikes at calls, so none may stand between this record and the move.
    old, memory.stride = memory.stride, stride
    core.change_stride(values, rows, width, old, stride)


@contextmanager
def padded(tables: Mapping[str, Table], workers: int = 1) -> Iterator[dict[str, Table]]:
    """Check trainable tables and spread their rows out. They are scrambled until the block ends."""

    def pad(name: str) -> None:
        table = tables[name]
        if sys.platform == "linux":
            # Before 6.13, a fresh huge page that is first read falls apart when it is written.
            with suppress(OSError):
                _memory_of(table).madvise(_MADV_POPULATE_WRITE)
        require_finite(name, table)
        _set_stride(table, stride_of(table.shape[1]))

    def unpad(table: Table) -> None:
        _set_stride(table, table.shape[1])

    size = sum(table.nbytes for table in tables.values())
    try:
        _for_each(pad, tables, workers, size)
        yield {name: _padded_rows(table) for name, table in tables.items()}
    finally:
        try:
            _for_each(unpad, tables.values(), workers, size)
        finally:  # After a Ctrl-C or a thread that could not start, some may be left.
            for table in tables.values():
                unpad(table)


def padded_copy(table: Table, chosen: NDArray[Any], rows: int) -> Table:
    """The `chosen` rows, padded, and then unset ones to make `rows`. This maps no memory."""
    dimensions, stride = table.shape[1], stride_of(table.shape[1])
    memory = np.empty(rows * stride + core.LINE_FLOATS, np.float32)
    start = -memory.ctypes.data // 4 % core.LINE_FLOATS
    copy = memory[start : start + rows * stride].reshape(rows, stride)
    step = max(_CACHED_FLOATS // stride, 1)
    for first in range(0, len(chosen), step):
        values = table.take(chosen[first : first + step], axis=0)
        block = copy[first : first + len(values)]
        block[:, :dimensions], block[:, dimensions:] = values, 0
    return copy
