"""How far threads and windows may share rows before quality suffers.

benchmarks/stability.py tests these figures, on real and on simulated cores.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

_MOST_HOT_FLOATS = 1 << 19
_HOT_ROWS_IF_SMALL, _HOT_ROWS_IF_LARGE, _USES_BETWEEN_MERGES = 1024, 4096, 128
_DAMPED_ROWS_IN_ALL, _FEWEST_HOT_ROWS, _USES_BETWEEN_DAMPED_MERGES = 4096, 32, 64
_FEWEST_TOKENS_FOR_COPIES, _FEWEST_TOKENS_IF_LARGE = 2_000_000, 10_000_000
_FEWEST_WORDS_FOR_DAMPED_COPIES = 500

# How many updates of the busiest row may be under way at once, at the usual rate. They start from
# the same values, so their steps add up. Skip-gram blows up at about 45.
_MOST_UPDATES_IN_FLIGHT = 16
_USUAL_RATES = {"skip-gram": 0.025, "cbow": 0.05}

_WIDEST_SKIP_GRAM_FOR_REUSE, _WIDEST_CBOW_FOR_REUSE = 15, 10
_FEWEST_CBOW_TOKENS_FOR_REUSE = 10_000_000


class HotRows(NamedTuple):
    """The rows that each thread copies. csrc/kernels/hot_rows.h does the work."""

    hot_rows: int
    merge_after: int
    hot_copies: int


PLAIN_HOGWILD = HotRows(0, 1, 1)


def choose_hot_rows(
    workers: int, dimensions: int, tokens: int, targets: NDArray[np.float64]
) -> HotRows:
    """A small corpus shares every row: copies slow the first tokens, in which all rows move fast.

    The more copies there are, the staler each is, so they are kept to ever busier rows. Those are
    also the rows that many cores would queue for. They need shared rows to anchor them: where
    every word is copied, even damped merges blow up.
    """
    most_rows = _MOST_HOT_FLOATS // dimensions
    is_large = tokens >= _FEWEST_TOKENS_IF_LARGE
    if workers == 2 and tokens >= _FEWEST_TOKENS_FOR_COPIES:
        rows = _HOT_ROWS_IF_LARGE if is_large else _HOT_ROWS_IF_SMALL
        return HotRows(min(rows, most_rows), _USES_BETWEEN_MERGES, workers)
    if workers > 2 and is_large and len(targets) >= _FEWEST_WORDS_FOR_DAMPED_COPIES:
        half_of_the_text = int(np.searchsorted(np.cumsum(targets), targets.sum() / 2))
        rows = min(max(_DAMPED_ROWS_IN_ALL // workers, _FEWEST_HOT_ROWS), half_of_the_text)
        return HotRows(min(rows, most_rows), _USES_BETWEEN_DAMPED_MERGES, workers)
    return PLAIN_HOGWILD


def stable_workers(
    targets: NDArray[np.float64],
    noise: NDArray[np.float64],
    negatives: int,
    hierarchical: bool,
    skip_gram: bool,
    rate: float,
) -> int:
    """The most threads that may race, given each word's weight as a target and as a negative.

    This is some hundreds on ordinary text, and falls to tens when a few words make up all of it.
    """
    target_shares = targets / targets.sum()
    # A thread works on one tile at a time, which holds five negatives.
    busiest = (target_shares + min(negatives, 5) * noise / noise.sum()).max()
    if hierarchical:  # Every window uses the root, but only one side of the product is so busy.
        busiest = max(busiest, 0.2 + 2 * target_shares.max())
    load = busiest * rate / _USUAL_RATES["skip-gram" if skip_gram else "cbow"]
    return 1 + int(_MOST_UPDATES_IN_FLIGHT / max(load, 1e-6))


def may_reuse_negatives(skip_gram: bool, window: int, tokens: int) -> bool:
    """Whether a drawn negative may serve several windows.

    Wide windows would overlap. On a small corpus, CBOW loses over half a point of analogy accuracy.
    """
    if skip_gram:
        return window <= _WIDEST_SKIP_GRAM_FOR_REUSE
    return window <= _WIDEST_CBOW_FOR_REUSE and tokens >= _FEWEST_CBOW_TOKENS_FOR_REUSE
