from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

type _Strip = tuple[NDArray[np.int64], NDArray[np.int32], NDArray[np.float32]]

STRIPS: int

def strip_rows(words: int) -> int: ...
def add_strips(strips: Sequence[_Strip], words: int) -> _Strip: ...
def add_margins(
    starts: NDArray[np.int64],
    columns: NDArray[np.int32],
    values: NDArray[np.float32],
    number: int,
    row_sums: NDArray[np.float64],
    column_sums: NDArray[np.float64],
    column_cells: NDArray[np.int64],
) -> float: ...
def count_groups(groups: NDArray[np.int32], sizes: NDArray[np.int64]) -> None: ...
def deal_cells(
    groups: NDArray[np.int32],
    indexes: NDArray[np.int32],
    values: NDArray[np.float32],
    places: NDArray[np.int64],
    dealt_indexes: NDArray[np.int32],
    dealt_values: NDArray[np.float32],
) -> None: ...

class Segment:
    def __init__(
        self,
        ids: NDArray[np.int32],
        begin: int,
        end: int,
        *,
        keep_up_to: NDArray[np.uint32],
        seed: int,
        window: int,
        weigh: Callable[[NDArray[np.int64]], NDArray[Any]],
    ) -> None: ...
    def count_strip(self, strip: int, before: bool, after: bool) -> _Strip: ...
