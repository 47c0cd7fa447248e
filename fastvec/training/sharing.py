"""How threads share the rows of the commonest words. csrc/kernels/hot_rows.h does the work."""

from typing import NamedTuple

_MOST_HOT_ROWS = 1024
_MOST_HOT_FLOATS = 1 << 19

# How many uses of a row all the other threads together may hold back. Changes made from the
# same starting point add up, and too many overshoot; benchmarks/stability.py tests this figure.
_UNMERGED_USES = 64
# With fewer uses than this between merges, merging costs as much as it saves.
_FEWEST_USES = 16


class Sharing(NamedTuple):
    hot_rows: int
    merge_after: int


PLAIN_HOGWILD = Sharing(0, 1)


def choose_sharing(workers: int, dimensions: int) -> Sharing:
    if workers == 1 or (uses := _UNMERGED_USES // (workers - 1)) < _FEWEST_USES:
        return PLAIN_HOGWILD
    return Sharing(min(_MOST_HOT_ROWS, _MOST_HOT_FLOATS // dimensions), uses)
