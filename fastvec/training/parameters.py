"""What GloVe and RAND-WALK learn, laid out for their kernel."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastvec._checks import is_finite
from fastvec._native import core
from fastvec.counts.triangle import slots_of
from fastvec.training import tables
from fastvec.training.memory import require_memory
from fastvec.training.tables import Table

_FLOATS_A_BATCH = 1 << 20


class Parameters:
    """One or two tables, biases for words and contexts, and a constant; each with AdaGrad's sums.

    Rows lie in their slots, so that those of a block are together. In `vectors` and `biases`, the
    third index is 0 for a value and 1 for its sum.
    """

    def __init__(self, shape: tuple[int, int], dimensions: int, is_tied: bool) -> None:
        self.shape, self.dimensions = shape, dimensions
        words, count, stride = max(shape), 2 - is_tied, tables.stride_of(dimensions)
        rows = core.STRIPS * core.strip_rows(words)
        self._slots = slots_of(np.arange(words), words)
        require_memory(
            count * 2 * words * stride * 4,
            f"a model of {words:,} words by {dimensions:,} dimensions",
            "raise min_count or lower vector_size",
        )
        self.vectors = tables.zeros(count * rows * 2, stride).reshape(count, rows, 2, stride)
        self.biases = np.zeros((2, rows, 2), np.float32)
        self.constant = np.array([0.0, 1.0])
        self.vectors[:, self._slots, 1] = self.biases[:, :, 1] = 1

    @property
    def row_bytes(self) -> int:
        return int(self.vectors[0, 0].nbytes)

    def slots(self, side: int) -> NDArray[np.int64]:
        """Of the words (side 0) or the contexts (side 1)."""
        return self._slots[: self.shape[side]]

    def _batches(self, side: int) -> Iterator[tuple[slice, NDArray[np.int64]]]:
        slots, size = self.slots(side), _FLOATS_A_BATCH // self.dimensions + 1
        for first in range(0, len(slots), size):
            yield slice(first, first + size), slots[first : first + size]

    def randomise(self, seed: np.random.SeedSequence, biases_too: bool) -> None:
        """Uniform within 0.5 / dimensions of 0, as Stanford's GloVe starts."""
        random = np.random.default_rng(seed)

        def draw(*shape: int) -> Table:
            return (random.random(shape, np.float32) - 0.5) / self.dimensions

        for side, table in enumerate(self.vectors):
            for _, slots in self._batches(side):
                table[slots, 0, : self.dimensions] = draw(len(slots), self.dimensions)
            if biases_too:
                self.biases[side, self.slots(side), 0] = draw(self.shape[side])

    def fix_biases(self, row_sums: NDArray[np.float64], column_sums: NDArray[np.float64]) -> None:
        """Set the biases and the constant so that what is left of a log count is its PMI."""
        for side, sums in enumerate((row_sums, column_sums)):
            self.biases[side, self.slots(side), 0] = np.log(np.where(sums > 0, sums, 1))
        self.constant[0] = -np.log(row_sums.sum())

    def sum_of(self, *sides: int) -> Table:
        """The vectors of the words, the contexts, or both added up; a copy, in the words' order."""
        total = np.zeros((self.shape[sides[0]], self.dimensions), np.float32)
        for side in sides:
            for rows, slots in self._batches(side):
                total[rows] += self.vectors[side, slots, 0, : self.dimensions]
        return total

    def biases_of(self, side: int) -> Table:
        return self.biases[side, :, 0].take(self.slots(side))

    def _parts(self) -> Iterator[tuple[str, Table, NDArray[np.int64]]]:
        for side, owner in enumerate(("word", "context")):
            for part, suffix in enumerate(("", "_sums")):
                yield f"{owner}_biases{suffix}", self.biases[side, :, part], self.slots(side)
                if side < len(self.vectors):
                    table = self.vectors[side, :, part, : self.dimensions]
                    yield f"{owner}_vectors{suffix}", table, self.slots(side)

    def to_arrays(self) -> dict[str, NDArray[Any]]:
        """Copies of everything, in the words' order."""
        arrays: dict[str, NDArray[Any]] = {name: part[slots] for name, part, slots in self._parts()}
        return arrays | {"constant": self.constant.copy()}

    def fill_from(self, arrays: dict[str, NDArray[Any]]) -> None:
        parts: list[tuple[str, NDArray[Any], NDArray[Any]]]
        parts = [*self._parts(), ("constant", self.constant, np.arange(2))]
        for name, part, slots in parts:
            given = arrays[name]
            least = 1 if name.endswith("_sums") else -np.finfo(np.float32).max
            is_sized = given.shape == (len(slots), *part.shape[1:]) and given.dtype == part.dtype
            if not is_sized or not least <= given.min() <= given.max() < np.inf:
                raise ValueError(f"{name} has the wrong shape or values")
            part[slots] = given
        if self.constant[1] < 1:
            raise ValueError("constant has the wrong values")

    def is_finite(self) -> bool:
        return is_finite(self.vectors, self.biases, self.constant)

    def group(self, number: int, groups: int) -> list[Table]:
        """Views of the rows whose words leave `number` when divided by `groups`."""
        by_strip = (
            array.reshape(len(array), core.STRIPS, -1) for array in (self.vectors, self.biases)
        )
        return [array[:, number::groups] for array in by_strip]
