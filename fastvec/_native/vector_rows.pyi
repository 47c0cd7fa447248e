from typing import Literal

import numpy as np
from numpy.typing import NDArray

def parse_vector_rows(
    block: bytes, dimensions: int, binary: bool, tab_ends_key: bool
) -> tuple[list[bytes], NDArray[np.float32], int]:
    """The keys and values up to the first incomplete or malformed row, and where that starts."""

def print_vector_rows(
    keys: bytes,
    values: NDArray[np.float32],
    style: Literal["binary", "binary_line", "shortest", "fixed", "tabbed"],
) -> memoryview:
    """The bytes of one row for each LF-ended key. The values must be finite."""
