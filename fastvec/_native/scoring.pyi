import numpy as np
from numpy.typing import NDArray

def fill_cosines(
    rows: NDArray[np.float32],
    unit_queries: NDArray[np.float32],
    cosines: NDArray[np.float32],
    first_column: int,
    portable: bool = False,
) -> bool: ...
def fill_unit_rows(rows: NDArray[np.float32], units: NDArray[np.float32]) -> bool: ...
def pair_cosine(a: NDArray[np.float32], b: NDArray[np.float32]) -> float: ...
def best_of(
    scores: NDArray[np.float32], count: int, excluded: list[int], first_row: int
) -> list[tuple[int, float]]: ...
def transport_cost(
    costs: NDArray[np.float64], supplies: NDArray[np.int64], demands: NDArray[np.int64]
) -> float: ...
def offer_scores(
    best_scores: NDArray[np.float32],
    best_rows: NDArray[np.int64],
    excluded: NDArray[np.int64],
    scores: NDArray[np.float32],
    first_row: int,
    labels: NDArray[np.int64] | None = None,
    terms: NDArray[np.int64] | None = None,
    constants: NDArray[np.float32] | None = None,
    rule: str = "add",
) -> None: ...
