"""Half of a count matrix: the cells whose column is at most their row.

Words are numbered by falling count, so a cell lies in the row of its rarer word. Rows are stored
strip by strip; csrc/counts/strips.h says what a strip is.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from fastvec._checks import positive_number, worker_count
from fastvec._files import StrPath
from fastvec._native import core
from fastvec._pages import release_pages
from fastvec._parallel import map_in_order
from fastvec._system import usable_cores
from fastvec.corpus.scratch import Scratch, check_scratch_dir
from fastvec.counts.sorting import CompressedRows

type Strip = tuple[NDArray[np.int64], NDArray[np.int32], NDArray[np.float32]]

DEFAULT_MEMORY = 2.0
_LEAST_BYTES = 1 << 16


class Budget(NamedTuple):
    """What work on counts may use."""

    memory_bytes: int
    scratch_dir: StrPath | None
    workers: int

    @classmethod
    def checked(
        cls, memory: float, scratch_dir: StrPath | None = None, workers: int | None = None
    ) -> Self:
        """From the arguments of these names. `memory` is in GiB."""
        check_scratch_dir(scratch_dir)
        memory_bytes = max(int(positive_number("memory", memory, 1e9) * 2**30), _LEAST_BYTES)
        return cls(memory_bytes, scratch_dir, worker_count("workers", workers) or usable_cores())

    def scratch(self, share: float) -> Scratch:
        return Scratch(int(self.memory_bytes * share), self.scratch_dir)

    def threads(self, bytes_a_task: float) -> int:
        """Few enough that the tasks in hand, two a thread, fit a quarter of the memory."""
        return max(1, min(self.workers, int(self.memory_bytes / 8 / max(bytes_a_task, 1))))


def slots_of(rows: NDArray[np.integer[Any]], words: int) -> NDArray[np.int64]:
    """Where rows are stored."""
    wide = rows.astype(np.int64)
    return wide % core.STRIPS * core.strip_rows(words) + wide // core.STRIPS


class Triangle(NamedTuple):
    """Compressed rows, in the order of their slots. Within a row, cells are in no order."""

    starts: NDArray[np.int64]
    columns: NDArray[np.int32]
    values: NDArray[np.float32]

    def strip(self, number: int, first: int = 0, end: int | None = None) -> CompressedRows:
        """With `first` or `end`, only its rows among the words from the one to the other."""
        height = len(self.starts) // core.STRIPS
        stop = height if end is None else _rows_before(end, number)
        starts = self.starts[number * height :][_rows_before(first, number) : stop + 1]
        cells = slice(starts[0], starts[-1])
        return CompressedRows(starts - starts[0], self.columns[cells], self.values[cells])

    def strips(self, first: int = 0, end: int | None = None) -> Iterator[CompressedRows]:
        for number in range(core.STRIPS):
            yield self.strip(number, first, end)
            self.release()

    def release(self) -> None:
        """Give back the memory that reading from disk has taken."""
        for array in self:
            release_pages(array)


def _rows_before(word: int, number: int) -> int:
    return (word - number + core.STRIPS - 1) // core.STRIPS


def rows_of(strip: CompressedRows, number: int, first: int = 0) -> NDArray[np.int32]:
    """The row of each cell of `Triangle.strip(number, first)`."""
    lengths = strip.starts[1:] - strip.starts[:-1]
    rows = np.arange(len(lengths), dtype=np.int32) + _rows_before(first, number)
    return (rows * core.STRIPS + number).repeat(lengths)


class Shelf:
    """Stores triangles as their strips arrive, in two files at most once they outgrow `share`."""

    def __init__(self, budget: Budget, share: float) -> None:
        self._indexes, self._values = budget.scratch(share / 2), budget.scratch(share / 2)
        self._places: list[tuple[slice, slice, slice]] = []

    def add(self, strips: Iterable[Strip]) -> None:
        first_column, first_value, size = self._indexes.size, self._values.size, 0
        starts = [np.zeros(1, np.int64)]
        for strip_starts, columns, values in strips:
            self._indexes.append(columns)
            self._values.append(values)
            starts.append(strip_starts[1:] + size)
            size += len(values)
        cells = slice(first_column, self._indexes.size), slice(first_value, self._values.size)
        self._places.append((self._indexes.append(np.concatenate(starts)), *cells))

    def take(self) -> list[Triangle]:
        indexes, values = self._indexes.view(), self._values.view()
        return [
            Triangle(
                indexes[starts].view(np.int64),
                indexes[columns].view(np.int32),
                values[cells].view(np.float32),
            )
            for starts, columns, cells in self._places
        ]


def shelve(shelf: Shelf, make_strip: Callable[[int], Strip], threads: int) -> None:
    if threads == 1:  # Handing a small strip over takes longer than making it.
        shelf.add(map(make_strip, range(core.STRIPS)))
        return
    with closing(map_in_order(make_strip, range(core.STRIPS), threads)) as strips:
        shelf.add(strips)


def added_up(parts: list[Triangle], words: int, budget: Budget, share: float) -> Triangle:
    """The sum of some triangles, taken in float64."""
    if len(parts) == 1:
        return parts[0]

    def add(number: int) -> Strip:
        total = core.add_strips([part.strip(number) for part in parts], words)
        parts[0].release()  # They lie on one shelf.
        return total

    shelf = Shelf(budget, share)
    shelve(shelf, add, budget.threads(16 * sum(len(part.values) for part in parts) / core.STRIPS))
    return shelf.take()[0]


def added_across_ranks(
    own: Triangle, words: int, budget: Budget, share: float, comm: Any
) -> Triangle:
    """The sum of every rank's triangle, on every rank. Each adds up some of the strips."""

    def strips() -> Iterator[Strip]:
        for first in range(0, core.STRIPS, comm.size):
            numbers = range(first, first + comm.size)
            parts = comm.alltoall([own.strip(n) if n < core.STRIPS else None for n in numbers])
            own.release()
            total = core.add_strips(parts, words) if parts[0] else None
            yield from filter(None, comm.allgather(total))

    shelf = Shelf(budget, share)
    shelf.add(strips())
    return shelf.take()[0]
