"""Checking a table of vectors and printing its rows, without copying it whole."""

from collections.abc import Hashable, Sequence
from contextlib import closing
from typing import Any, BinaryIO, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fastvec._native import core
from fastvec._parallel import file_threads, map_in_order

type RowStyle = Literal["binary", "binary_line", "shortest", "fixed", "tabbed"]

BLOCK_VALUES = 1 << 17


def first_non_finite_row(values: NDArray[np.float32]) -> int | None:
    finite = np.isfinite(values)
    return None if finite.all() else int(finite.all(axis=1).argmin())


class RowWriter:
    """The rows of `vectors`, taken in `order`. Making one checks that they can be written."""

    def __init__(
        self, keys: Sequence[Hashable], vectors: ArrayLike, order: ArrayLike | None = None
    ) -> None:
        self._vectors: NDArray[Any] = np.asarray(vectors)
        shape = self._vectors.shape
        if len(shape) != 2 or shape[0] != len(keys) or shape[1] == 0:
            raise ValueError(f"{len(keys)} keys need a vector each, but the table is {shape}")
        if self._vectors.dtype.kind not in "fiub":
            raise ValueError(f"vectors must be real numbers, not {self._vectors.dtype}")
        self.dimensions: int = shape[1]
        self._order = None if order is None else np.asarray(order, np.intp)
        self.keys = keys if self._order is None else [keys[row] for row in self._order.tolist()]
        step = max(1, BLOCK_VALUES // self.dimensions)
        self._blocks = [slice(start, start + step) for start in range(0, len(self.keys), step)]
        for block in self._blocks:
            if (row := first_non_finite_row(self._values(block))) is not None:
                key = self.keys[block.start + row]
                raise ValueError(f"the vector of {key!r} holds NaN or infinity as float32")

    def _values(self, block: slice) -> NDArray[np.float32]:
        rows = self._vectors[block if self._order is None else self._order[block]]
        with np.errstate(over="ignore"):
            return np.require(rows, np.float32, ["C_CONTIGUOUS", "ALIGNED"])

    def write(self, file: BinaryIO, words: Sequence[bytes], style: RowStyle) -> None:
        """Write each row after its word. No word may hold an LF."""

        def printed(block: slice) -> memoryview:
            lines = b"\n".join(words[block]) + b"\n"
            return core.print_vector_rows(lines, self._values(block), style)

        with closing(map_in_order(printed, self._blocks, file_threads())) as contents:
            for content in contents:
                file.write(content)
