"""Dense algebra on matrices with a row for each word, a few thousand rows at a time.

BLAS's own threads would ignore `workers` and Ctrl-C, and spin while ours need the cores.
"""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from contextlib import contextmanager
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastvec.training.tables import Table

type Small = NDArray[np.float64]

ROWS_PER_TASK = 4096

_limits: list[Any] = []  # In force, from the earliest. Each knows the setting that it replaced.
_limits_lock = threading.Lock()


@cache
def _blas() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


@contextmanager
def one_blas_thread() -> Iterator[None]:
    with _limits_lock:
        _limits.append(_blas().limit(limits=1, user_api="blas"))
    try:
        yield
    finally:
        # Jobs on several threads end in any order, and only the last may lift the limit.
        with _limits_lock:
            _limits.pop().restore_original_limits()


def over_rows[Result](
    work: Callable[[slice], Result], rows: int, pool: Executor
) -> Iterator[Result]:
    def limited(span: slice) -> Result:
        with one_blas_thread():  # For some libraries, the caller's limit holds only in its thread.
            return work(span)

    spans = [slice(first, first + ROWS_PER_TASK) for first in range(0, rows, ROWS_PER_TASK)]
    return pool.map(limited, spans) if len(spans) > 1 else map(work, spans)


def summed(work: Callable[[slice], NDArray[Any]], rows: int, pool: Executor) -> Small:
    """The sum of `work` over blocks of rows, in float64 and in an order that never changes."""
    return np.asarray(sum(part.astype(np.float64) for part in over_rows(work, rows, pool)))


def gram(tall: NDArray[Any]) -> Small:
    """transpose(tall) x tall, in float64, since squaring doubles the digits that it needs."""
    wide = tall.astype(np.float64)
    return np.asarray(wide.T @ wide)


def mixed(tall: Table, mix: Small, pool: Executor, out: Table | None = None) -> Table:
    """tall x mix. `out` may be columns of `tall` itself."""
    product = np.empty((len(tall), mix.shape[1]), np.float32) if out is None else out
    narrow = mix.astype(np.float32)

    def multiply(rows: slice) -> None:
        product[rows] = tall[rows] @ narrow

    list(over_rows(multiply, len(tall), pool))
    return product
