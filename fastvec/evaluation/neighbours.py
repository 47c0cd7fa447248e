"""Exact nearest-neighbour search by cosine, in memory that does not grow with the table."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal, Self

import numpy as np

from fastvec._native import core
from fastvec.evaluation.cosines import Array, Floats, Rows, cosine_blocks, spans, unit_rows

NO_ROW = -1
type Rule = Literal["add", "multiply", "direction"]

# A block of scores is 8 MB, which stays in cache. Smaller ones keep BLAS below its speed.
_QUERIES_PER_BLOCK = 1024
_ROWS_PER_BLOCK = 2048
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

    def best_first(self) -> Self:
        """Each list from the best down. The earlier row wins a tie."""
        order = np.lexsort((self.rows, -self.scores))
        queries = np.arange(len(order))[:, np.newaxis]
        return type(self)(self.scores[queries, order], self.rows[queries, order])

    def ranked(self) -> Iterator[list[tuple[int, float]]]:
        """For each query, (row, score) from the best down."""
        best = self.best_first()
        for rows, scores in zip(best.rows, best.scores, strict=True):
            places = zip(rows.tolist(), scores.tolist(), strict=True)
            yield [place for place in places if place[0] != NO_ROW]


@dataclass(frozen=True)
class Combination:
    """Queries that each score a row by a `rule` of csrc/scoring/scoring.h.

    A query's three `terms` say which `probes` the row's unit vector is multiplied with.
    """

    probes: Floats
    terms: Rows
    rule: Rule = "add"
    constants: Floats | float = 0.0


def best_of(
    scores: Floats, count: int, excluded: list[int], first_row: int = 0
) -> list[tuple[int, float]]:
    """The `count` best (row, score), where `scores` begins at `first_row`."""
    return core.best_of(scores, min(count, len(scores)), excluded, first_row)


def nearest_lists(table: Array, queries: Array, count: int, excluded: Rows) -> Shortlists:
    """For each query, the `count` nearest rows outside its row of `excluded`."""
    best = Shortlists.empty(len(queries), min(count, len(table)))
    for batch in spans(len(queries), _QUERIES_PER_BLOCK):
        lists = best.scores[batch], best.rows[batch], excluded[batch]
        for block, scores in cosine_blocks(table, unit_rows(queries[batch]), _ROWS_PER_BLOCK):
            core.offer_scores(*lists, scores, block.start)
    return best


def nearest(
    table: Array, queries: Array, count: int, excluded: Rows
) -> Iterator[list[tuple[int, float]]]:
    """For each query, the `count` nearest (row, cosine) outside its row of `excluded`."""
    for batch in spans(len(queries), _QUERIES_PER_BLOCK):
        yield from nearest_lists(table, queries[batch], count, excluded[batch]).ranked()


def best_combined(
    table: Array, queries: Combination, count: int, excluded: Rows, labels: Rows | None = None
) -> Shortlists:
    """For each query, the `count` best rows whose label, or else number, is not in `excluded`.

    Each probe is scored against the table once, however many queries it is in.
    """
    width = max(64, _OFFSET_SCORES_PER_BLOCK // max(len(queries.probes), 256) // 64 * 64)
    blocks = cosine_blocks(table, queries.probes, width)
    rule = queries.terms, queries.rule, queries.constants
    return best_in_blocks(blocks, *rule, count, excluded, labels)


def best_in_blocks(
    blocks: Iterable[tuple[slice, Floats]],
    terms: Rows,
    rule: Rule,
    constants: Floats | float,
    count: int,
    excluded: Rows,
    labels: Rows | None,
) -> Shortlists:
    """`best_combined`, given the probes' cosines with each run of rows in turn."""
    terms, excluded = (np.ascontiguousarray(rows, np.int64) for rows in (terms, excluded))
    constants = np.full(len(terms), constants, np.float32)
    best = Shortlists.empty(len(terms), count)
    for block, scores in blocks:
        candidates = scores, block.start, None if labels is None else labels[block]
        core.offer_scores(best.scores, best.rows, excluded, *candidates, terms, constants, rule)
    return best.best_first()
