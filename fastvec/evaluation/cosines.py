"""Cosines with lengths taken afresh, so that they are right after any edit to the vectors.

A zero vector has cosine 0 with everything. NaN and infinity are refused.
"""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastvec._native import core
from fastvec._system import usable_cores
from fastvec.evaluation.scan_threads import MOST_THREADS, share_blocks

type Array = NDArray[Any]
type Floats = NDArray[np.float32]
type Rows = NDArray[np.int64]

_FLOAT32 = np.dtype(np.float32)
# Waking a thread takes as long as scanning this many values.
_VALUES_PER_WAKING = 1 << 19
# A table that is not float32 is converted a block at a time.
_VALUES_PER_BLOCK = 1 << 22


def spans(count: int, size: int) -> Iterator[slice]:
    """Cut `range(count)` into slices of `size`, or of 1 if that is more."""
    size = max(size, 1)
    return (slice(start, min(start + size, count)) for start in range(0, count, size))


def taken(table: Array, rows: list[int]) -> Array:
    """`table[rows]`. `take` is twice as fast, but would copy all of a table with gaps."""
    is_plain = type(table) is np.ndarray and (flags := table.flags).c_contiguous and flags.aligned
    return table.take(rows, 0) if is_plain else table[rows]


def _native(values: Array) -> Floats:
    """The same values as native code takes them, copied only if they must be."""
    if values.dtype == _FLOAT32 and (flags := values.flags).c_contiguous and flags.aligned:
        return values
    return np.array(values, np.float32, order="C")


def require_finite(all_finite: bool) -> None:
    if not all_finite:
        raise ValueError(
            "a vector holds NaN or infinity; find such rows with ~np.isfinite(vectors).all(axis=1)"
        )


def unit_rows(table: Array) -> Floats:
    """A copy of the table with each row scaled to length 1."""
    units = np.empty(table.shape, np.float32)
    require_finite(core.fill_unit_rows(_native(table), units))
    return units


def unit(vector: Array) -> Floats:
    """A copy of the vector scaled to length 1."""
    return unit_rows(vector[np.newaxis]).ravel()


def pair_cosine(first: Array, second: Array) -> float:
    cosine = core.pair_cosine(_native(first), _native(second))
    require_finite(not math.isnan(cosine))
    return cosine


def cosines(table: Array, queries: Array) -> Floats:
    """queries x rows: the cosine of each of a few queries with each row."""
    directions = unit_rows(queries)
    scores = np.empty((len(queries), len(table)), np.float32)

    # This many minimise the time to wake them all plus that for each one's share.
    threads = math.isqrt(table.size * len(queries) // _VALUES_PER_WAKING)
    if threads < 2:
        require_finite(core.fill_cosines(_native(table), directions, scores, 0))
        return scores

    def score(block: slice) -> None:
        require_finite(core.fill_cosines(_native(table[block]), directions, scores, block.start))

    threads = min(threads, usable_cores(), MOST_THREADS)
    # The caller takes the first block, and would lose two wakings if it had to wait for another.
    head_start = 2 * _VALUES_PER_WAKING // (table.shape[1] * len(queries))
    blocks = threads * math.ceil(table.size / threads / _VALUES_PER_BLOCK)
    ends = [head_start + (len(table) - head_start) * n // blocks for n in range(1, blocks + 1)]
    share_blocks(score, map(slice, [0, *ends[:-1]], ends, strict=True), threads)
    return scores


def paired_cosines(left: Array, right: Array) -> Floats:
    """The cosine of each row of `left` with the same row of `right`."""
    scores: Floats = np.einsum("ij,ij->i", unit_rows(left), unit_rows(right))
    return scores


def cosine_blocks(table: Array, unit_queries: Floats, width: int) -> Iterator[tuple[slice, Floats]]:
    """Yield (rows, queries x rows cosines), `width` rows at a time, in one reused buffer."""
    buffer = np.empty(len(unit_queries) * min(width, len(table)), np.float32)
    for block in spans(len(table), width):
        units = unit_rows(table[block])
        scores = buffer[: len(unit_queries) * len(units)].reshape(len(unit_queries), len(units))
        yield block, np.matmul(unit_queries, units.T, out=scores)
