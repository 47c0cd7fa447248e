"""Putting cells in the order of their rows and columns, in steps short enough to heed Ctrl-C."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastvec._native import core

if TYPE_CHECKING:
    from scipy.sparse import csr_array

type Cells = tuple[NDArray[Any], NDArray[Any], NDArray[Any]]  # Rows, columns and values.

BYTES_A_SORTED_CELL = 16  # At the peak, beside the cells that are given.
_CELLS_A_STEP = 1 << 18


class CompressedRows(NamedTuple):
    starts: NDArray[np.int64]
    columns: NDArray[np.int32]
    values: NDArray[np.float32]

    def cells(self) -> Iterator[Cells]:
        """In order, a bounded number at a time."""
        for first in range(0, len(self.values), _CELLS_A_STEP):
            end = min(first + _CELLS_A_STEP, len(self.values))
            low, high = self.starts.searchsorted([first, end - 1], "right") - 1
            lengths = np.diff(self.starts[low : high + 2].clip(first, end))
            rows = np.arange(low, high + 1, dtype=np.int32).repeat(lengths)
            yield rows, self.columns[first:end], self.values[first:end]

    def as_scipy(self, width: int) -> csr_array:
        """It shares the cells."""
        from scipy.sparse import csr_array

        starts, columns, values = self
        narrow = starts.astype(np.int32) if len(values) < 2**31 else starts  # Or SciPy widens both.
        return csr_array((values, columns, narrow), (len(starts) - 1, width))


def sorted_rows(parts: Iterable[Cells], shape: tuple[int, int]) -> CompressedRows:
    """Two counting sorts: by column, then by row. Indexes are int32, and values float32."""
    held, (row_sizes, column_sizes) = [], (np.zeros(size, np.int64) for size in shape)
    for part in parts:
        core.count_groups(part[0], row_sizes)
        core.count_groups(part[1], column_sizes)
        held.append(part)
    transposed = _transposed((held.pop() for _ in range(len(held))), column_sizes)
    return _transposed(transposed.cells(), row_sizes)


def _transposed(parts: Iterable[Cells], column_sizes: NDArray[np.int64]) -> CompressedRows:
    starts = np.append(0, np.cumsum(column_sizes))
    places = starts[:-1].copy()
    result = CompressedRows(
        starts, np.empty(starts[-1], np.int32), np.empty(starts[-1], np.float32)
    )
    for rows, columns, values in parts:
        core.deal_cells(columns, rows, values, places, result.columns, result.values)
    return result
