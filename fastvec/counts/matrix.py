"""A count matrix as two triangles, which are one and the same if it is symmetric."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastvec._native import core
from fastvec.counts.sorting import Cells, sorted_rows
from fastvec.counts.triangle import Triangle, rows_of, slots_of

if TYPE_CHECKING:
    from scipy.sparse import csr_array


class Margins(NamedTuple):
    """A triangle's figures by word."""

    row_sums: NDArray[np.float64]
    column_sums: NDArray[np.float64]  # These two leave out the diagonal.
    column_cells: NDArray[np.int64]
    largest: float


def _margins(triangle: Triangle, height: int, width: int) -> Margins:
    """Raises a ValueError at a cell that is out of place, or is not positive and finite."""
    totals = np.zeros(height), np.zeros(width), np.zeros(width, np.int64)
    strips = enumerate(triangle.strips())
    return Margins(
        *totals, max(core.add_margins(*strip, number, *totals) for number, strip in strips)
    )


@dataclass(frozen=True, eq=False)
class CountMatrix:
    """`upper` is stored transposed. Both triangles hold the diagonal."""

    shape: tuple[int, int]
    lower: Triangle
    upper: Triangle

    @property
    def words(self) -> int:
        return max(self.shape)

    @property
    def is_symmetric(self) -> bool:
        return self.upper is self.lower

    @property
    def triangles(self) -> list[Triangle]:
        """Those that are stored."""
        return [self.lower] if self.is_symmetric else [self.lower, self.upper]

    @cached_property
    def _margins(self) -> tuple[Margins, Margins]:
        height, width = self.shape
        lower = _margins(self.lower, height, width)
        is_same = self.is_symmetric and height == width
        return lower, lower if is_same else _margins(self.upper, width, height)

    @cached_property
    def _row_cells(self) -> NDArray[np.int64]:
        slots = slots_of(np.arange(self.shape[0]), self.words)
        return np.diff(self.lower.starts)[slots] + self._margins[1].column_cells

    @cached_property
    def nnz(self) -> int:
        return int(self._row_cells.sum())

    @property
    def largest(self) -> float:
        return max(half.largest for half in self._margins)

    def row_sums(self) -> NDArray[np.float64]:
        return self._margins[0].row_sums + self._margins[1].column_sums

    def column_sums(self) -> NDArray[np.float64]:
        return self._margins[1].row_sums + self._margins[0].column_sums

    def cells(self, first: int = 0, end: int | None = None) -> Iterator[Cells]:
        """Those of a run of rows, in no order. Any run reads all of `upper` that lies beyond it."""
        end = self.shape[0] if end is None else end
        for number, strip in enumerate(self.lower.strips(first, end)):
            yield rows_of(strip, number, first), strip.columns, strip.values
        for number, strip in enumerate(self.upper.strips(first)):
            columns, rows = rows_of(strip, number, first), strip.columns
            wanted = (first <= rows) & (rows < end) & (rows != columns)
            yield rows[wanted], columns[wanted], strip.values[wanted]

    def cells_in_order(self, most_cells: int) -> Iterator[Cells]:
        """By row and then column. About `most_cells` are sorted at a time."""
        ends = np.cumsum(self._row_cells)
        edges = ends.searchsorted(np.arange(most_cells, ends[-1], most_cells)).tolist()
        for first, end in pairwise(sorted({0, *edges, self.shape[0]})):
            yield from sorted_rows(self.cells(first, end), self.shape).cells()

    def to_scipy(self) -> csr_array:
        return sorted_rows(self.cells(), self.shape).as_scipy(self.shape[1])

    def check(self) -> None:
        """Refuse triangles that could not have been made here, as from a damaged file."""
        slots = core.STRIPS * core.strip_rows(self.words)
        for triangle in self.triangles:
            layout: list[object] = [(array.dtype, array.shape) for array in triangle]
            cells = (triangle.starts.ravel()[-1:].sum(),)
            if layout != [(np.int64, (slots + 1,)), (np.int32, cells), (np.float32, cells)]:
                raise ValueError("its arrays do not fit its words")
            if triangle.starts[0] or (np.diff(triangle.starts) < 0).any():
                raise ValueError("its rows overlap")
        _ = self._margins  # Adding them up checks each cell.
