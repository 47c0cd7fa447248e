"""A sparse matrix in blocks of rows, and its products with dense ones on threads."""

import threading
from collections.abc import Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from fastvec._native import core
from fastvec._pages import release_pages
from fastvec._parallel import map_in_order
from fastvec.counts.sorting import BYTES_A_SORTED_CELL, Cells, sorted_rows
from fastvec.training import tables
from fastvec.training.epoch import chosen_isa
from fastvec.training.memory import require_memory
from fastvec.training.tables import Table

type Csr = Any  # SciPy's csr_array

PANEL_WIDTH = core.PANEL_WIDTH
# About a millisecond's work, so Ctrl-C is prompt at any size.
ENTRIES_PER_BLOCK = 1 << 19
# A small matrix gets smaller blocks, for the threads to share evenly.
_FEWEST_BLOCKS, _FEWEST_ENTRIES = 8, 1 << 17
_BLOCKS_A_RELEASE = 16
# A thread's own sums cost about as much to clear and add up as this many entries a row.
_ENTRIES_PER_OWN_SUM = 32


class Block(NamedTuple):
    """Compressed rows. Rows and columns may come in any order, but no row comes twice."""

    rows: NDArray[np.int32]
    starts: NDArray[np.int64]
    columns: NDArray[np.int32]
    values: NDArray[np.float32]

    def for_each_entry(self, by_row: NDArray[Any]) -> NDArray[Any]:
        return by_row.repeat(np.diff(self.starts))


def blocks_of(
    rows: NDArray[Any], starts: NDArray[Any], columns: NDArray[Any], values: NDArray[Any]
) -> Iterator[Block]:
    """Cut up compressed rows, leaving out the empty ones. Entries are copied only to convert."""
    filled = np.flatnonzero(np.diff(starts))
    starts = np.append(starts[filled], starts[-1]).astype(np.int64)
    share = max((starts[-1] - starts[0]) // _FEWEST_BLOCKS + 1, _FEWEST_ENTRIES)
    cuts = starts.searchsorted(np.arange(starts[0], starts[-1], min(share, ENTRIES_PER_BLOCK)))
    for first, end in pairwise(sorted({*cuts.tolist(), len(filled)})):
        entries = slice(starts[first], starts[end])
        yield Block(
            rows[filled[first:end]].astype(np.int32),
            starts[first : end + 1] - starts[first],
            np.ascontiguousarray(columns[entries], np.int32),
            np.ascontiguousarray(values[entries], np.float32),
        )


def _in_turn(blocks: list[Block]) -> Iterator[Block]:
    """If they lie on disk, only those read lately stay in memory."""
    for number, block in enumerate(blocks, 1):
        yield block
        if number % _BLOCKS_A_RELEASE == 0:
            release_pages(block.values)


@dataclass(frozen=True)
class SparseBlocks:
    """The entries of `direct`, and those of `mirrored` with row and column exchanged.

    Counts are stored as two triangles of this kind, so they need never be transposed.
    """

    shape: tuple[int, int]
    direct: list[Block]
    mirrored: list[Block]
    workers: int

    @classmethod
    def from_scipy(cls, matrix: Csr, workers: int, rows: range) -> Self:
        """A run of the matrix's rows, sharing its arrays."""
        starts = matrix.indptr[rows.start :][: len(rows) + 1]
        blocks = blocks_of(np.arange(len(rows)), starts, matrix.indices, matrix.data)
        return cls((len(rows), matrix.shape[1]), list(blocks), [], workers)

    def _cells(self) -> Iterator[Cells]:
        for block in self.direct:
            yield block.for_each_entry(block.rows), block.columns, block.values
        for block in self.mirrored:
            yield block.columns, block.for_each_entry(block.rows), block.values

    def to_scipy(self) -> Csr:
        size = (4 + BYTES_A_SORTED_CELL) * self.nnz
        require_memory(size, "a table of sparse vectors", "raise shift or min_count, or reduce it")
        return sorted_rows(self._cells(), self.shape).as_scipy(self.shape[1])

    @property
    def nnz(self) -> int:
        return sum(len(block.values) for block in self.direct + self.mirrored)

    @property
    def transposed(self) -> Self:
        return replace(self, shape=self.shape[::-1], direct=self.mirrored, mirrored=self.direct)

    def sum_of_squares(self) -> float:
        def add(block: Block) -> float:
            return float(np.einsum("i,i", block.values, block.values, dtype=np.float64))

        return sum(map_in_order(add, _in_turn(self.direct + self.mirrored), self.workers))

    def empty_rows(self) -> NDArray[np.bool_]:
        is_empty = np.ones(self.shape[0], bool)
        for block in self.direct:
            is_empty[block.rows[np.diff(block.starts) > 0]] = False
        for block in _in_turn(self.mirrored):
            if not is_empty.any():
                break
            is_empty[block.columns] = False
        return is_empty

    def times(self, dense: NDArray[Any], pool: Executor | None = None) -> Table:
        """For many products, a `pool` of `workers` threads saves starting them each time."""
        if dense.ndim != 2 or len(dense) != self.shape[1]:
            raise ValueError(f"a matrix of shape {self.shape} cannot multiply one of {dense.shape}")
        if pool is None:
            with ThreadPoolExecutor(self.workers, "fastvec") as pool:
                return self.times(dense, pool)
        if dense.shape[1] == PANEL_WIDTH:
            return self._times_panel(dense, pool)
        product = np.empty((self.shape[0], dense.shape[1]), np.float32)
        for first in range(0, dense.shape[1], PANEL_WIDTH):
            part = slice(first, first + PANEL_WIDTH)
            product[:, part] = self._times_panel(dense[:, part], pool)
        return product

    def _times_panel(self, dense: NDArray[Any], pool: Executor) -> Table:
        stopped, isa, (height, width) = threading.Event(), chosen_isa(), self.shape
        # Mirrored blocks write to every row, so each thread needs sums of its own for them.
        worthwhile = self.nnz // (_ENTRIES_PER_OWN_SUM * max(height, 1))
        threads = max(min(self.workers, worthwhile, len(self.mirrored)), 1)
        # Its rows start on cache lines. As one table, they reach the size for huge pages sooner.
        table = tables.zeros(width + threads * height, PANEL_WIDTH)
        panel, (total, *others) = table[:width], np.split(table[width:], threads)
        panel[:, : dense.shape[1]] = dense

        def add_up(blocks: list[Block], is_mirrored: bool, sums: list[Table]) -> None:
            """On a thread for each of `sums`. Shares are fixed, so the result repeats."""

            def add_share(share: int) -> None:
                for block in _in_turn(blocks[share :: len(sums)]):
                    if not stopped.is_set():
                        core.add_sparse_product(*block, panel, sums[share], is_mirrored, isa)

            shares = range(min(len(sums), len(blocks)))
            list((pool.map if len(shares) > 1 else map)(add_share, shares))

        try:
            add_up(self.mirrored, True, [total, *others])
            for other in others:
                total += other
            add_up(self.direct, False, [total] * self.workers)
        finally:
            stopped.set()
        return total[:, : dense.shape[1]]
