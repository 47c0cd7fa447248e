"""A count matrix from cells that come in any order."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from fastvec._native import core
from fastvec.counts.matrix import CountMatrix
from fastvec.counts.sorting import Cells
from fastvec.counts.triangle import Budget, Shelf, Triangle, added_up, slots_of

_BYTES_A_CELL = 100  # With the copies that sorting makes.
_CELLS_A_BLOCK = 1 << 20
_FLOAT32 = np.finfo(np.float32)


def cells_of_matrix(matrix: Any, shape: tuple[int, int]) -> Iterator[Cells]:
    """The checked cells of anything that SciPy takes for a matrix."""
    from scipy.sparse import coo_array, issparse

    given = matrix if issparse(matrix) else np.asarray(matrix)
    if given.dtype.kind not in "biuf":
        raise TypeError(f"the matrix must hold real numbers, not {given.dtype}")
    if given.shape != shape:
        fix = "; columns of their own need context_keys" if given.shape[:1] == shape[:1] else ""
        raise ValueError(f"the matrix has shape {given.shape}, but the keys give {shape}{fix}")
    cells = coo_array(given if issparse(given) else given.astype(np.float64))
    for first in range(0, cells.nnz, _CELLS_A_BLOCK):
        part = slice(first, first + _CELLS_A_BLOCK)
        rows, columns, values = cells.row[part], cells.col[part], cells.data[part].astype(float)
        for at in np.flatnonzero(~((values >= 0) & (values < np.inf)))[:1]:
            raise ValueError(
                f"the count at row {rows[at]}, column {columns[at]} is {values[at]};"
                " counts must be finite and not negative"
            )
        yield rows, columns, values


def _batches(blocks: Iterable[Cells], size: int) -> Iterator[Cells]:
    held: list[Cells] = [(np.empty(0, np.int32), np.empty(0, np.int32), np.empty(0))]
    for block in blocks:
        held.append(block)
        if sum(len(values) for *_, values in held) >= size:
            yield _joined(held)
            del held[1:]
    yield _joined(held)


def _joined(blocks: list[Cells]) -> Cells:
    rows, columns, values = map(np.concatenate, zip(*blocks, strict=True))
    return rows, columns, values


def _triangle(cells: Cells, words: int) -> Triangle:
    from scipy.sparse import coo_array

    chosen = (cells[1] <= cells[0]) & (cells[2] > 0)
    rows, columns, values = (array[chosen] for array in cells)
    shape = (core.STRIPS * core.strip_rows(words), words)
    matrix = coo_array((values, (slots_of(rows, words), columns)), shape).tocsr()
    with np.errstate(over="ignore"):  # The check of the whole matrix names the cell.
        narrow = np.maximum(matrix.data, _FLOAT32.tiny).astype(np.float32)
    return Triangle(matrix.indptr.astype(np.int64), matrix.indices.astype(np.int32), narrow)


def _are_equal(lower: Triangle, upper: Triangle, words: int) -> bool:
    """To within rounding: other tools add up a pair's two orders separately."""
    if not np.array_equal(lower.starts, upper.starts):
        return False
    for strips in zip(lower.strips(), upper.strips(), strict=True):
        mine, theirs = (strip.as_scipy(words).sorted_indices() for strip in strips)
        if not np.array_equal(mine.indices, theirs.indices):
            return False
        if not np.allclose(mine.data, theirs.data, rtol=_FLOAT32.eps, atol=0):
            return False
    return True


def from_cells(blocks: Iterable[Cells], shape: tuple[int, int], budget: Budget) -> CountMatrix:
    """Zeros are left out, and repeats are added up. The caller has checked each cell."""
    words = max(shape)
    shelves = [Shelf(budget, 1 / 8), Shelf(budget, 1 / 8)]
    for rows, columns, values in _batches(blocks, budget.memory_bytes // 2 // _BYTES_A_CELL):
        shelves[0].add(_triangle((rows, columns, values), words).strips())
        shelves[1].add(_triangle((columns, rows, values), words).strips())
    lower, upper = (added_up(shelves.pop(0).take(), words, budget, 1 / 8) for _ in range(2))
    is_symmetric = shape[0] == shape[1] and _are_equal(lower, upper, words)
    matrix = CountMatrix(shape, lower, lower if is_symmetric else upper)
    try:
        matrix.check()
    except ValueError as error:
        raise ValueError(f"a count is above {_FLOAT32.max:.1e}: {error}") from None
    return matrix
