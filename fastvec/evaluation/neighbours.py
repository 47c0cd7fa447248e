"""Exact nearest-neighbour search by cosine, in memory that does not grow with the table."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from fastvec._native import core
from fastvec.evaluation.cosines import Array, Floats, Rows, cosine_blocks, spans, unit_rows

NO_ROW = -1

# A block of scores is 32 MB. Smaller ones keep BLAS below its speed.
_QUERIES_PER_BLOCK = 1024
_ROWS_PER_BLOCK = 8192
# Each word's scores are read again by many questions, so these blocks are smaller.
_OFFSET_SCORES_PER_BLOCK = 1 << 19


@dataclass(frozen=True)
class Shortlists:
    """The best rows for each query. Places that no row has filled hold `NO_ROW`."""

    scores: Floats
    rows: Rows

    @classmethod
    def empty(cls, queries: int, size: int) -> Self:
        shape = (queries, size)
        return cls(np.full(shape, -np.inf, np.float32), np.full(shape, NO_ROW, np.int64))

    def ranked(self) -> Iterator[list[tuple[int, float]]]:
        """For each query, (row, score) from the best down. The earlier row wins a tie."""
        order = np.lexsort((self.rows, -self.scores))
        for rows, scores, places in zip(self.rows, self.scores, order, strict=True):
            filled = places[rows[places] != NO_ROW]
            yield list(zip(rows[filled].tolist(), scores[filled].tolist(), strict=True))


def best_of(
    scores: Floats, count: int, excluded: list[int], first_row: int = 0
) -> list[tuple[int, float]]:
    """The `count` best (row, score), where `scores` begins at `first_row`."""
    best = Shortlists.empty(1, min(count, len(scores)))
    barred = np.array([excluded], np.int64)
    core.offer_scores(best.scores, best.rows, barred, scores[np.newaxis], first_row)
    return next(best.ranked())


def nearest(
    table: Array, queries: Array, count: int, excluded: Rows
) -> Iterator[list[tuple[int, float]]]:
    """For each query, the `count` nearest (row, cosine) outside its row of `excluded`."""
    for batch in spans(len(queries), _QUERIES_PER_BLOCK):
        directions = unit_rows(queries[batch])
        best = Shortlists.empty(len(directions), min(count, len(table)))
        for block, scores in cosine_blocks(table, directions, _ROWS_PER_BLOCK):
            core.offer_scores(best.scores, best.rows, excluded[batch], scores, block.start)
        yield from best.ranked()


def nearest_to_offsets(table: Array, triples: Rows, labels: Rows | None = None) -> Shortlists:
    """For each triple of rows (a, b, c), the row x with the best cos(x,b) - cos(x,a) + cos(x,c).

    x is none of the three, nor a row whose entry in `labels` is one of them. Each distinct row
    of `triples` is scored against the table once, however many triples it is in.
    """
    triples = np.ascontiguousarray(triples)
    words, places = np.unique(triples, return_inverse=True)
    terms = places.reshape(triples.shape).astype(np.int64)
    best = Shortlists.empty(len(triples), 1)
    width = max(64, _OFFSET_SCORES_PER_BLOCK // max(len(words), 256) // 64 * 64)
    for block, scores in cosine_blocks(table, unit_rows(table[words]), width):
        block_labels = None if labels is None else labels[block]
        core.offer_scores(best.scores, best.rows, triples, scores, block.start, block_labels, terms)
    return best
