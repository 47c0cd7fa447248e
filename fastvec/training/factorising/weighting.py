"""Counts as they are, or their mutual information as Levy, Goldberg and Dagan (2015) take it."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import closing

import numpy as np
from numpy.typing import NDArray

from fastvec._parallel import map_in_order
from fastvec._progress import Meter
from fastvec.corpus.scratch import shelve, unshelve
from fastvec.counts.matrix import CountMatrix
from fastvec.counts.triangle import Budget, Triangle, slots_of
from fastvec.training.factorising.sparse_blocks import (
    ENTRIES_PER_BLOCK,
    Block,
    SparseBlocks,
    blocks_of,
)
from fastvec.training.memory import require_memory

WEIGHTINGS = ("ppmi", "pmi", "raw")

type Scales = NDArray[np.float64]
# Given a block and whether it is mirrored, each entry's weight, with 0 for those to leave out.
type Rule = Callable[[Block, bool], NDArray[np.float32]]

# Counts are float32, so they cannot show a weaker association than this.
_ROUNDING = 2e-7
_BYTES_WHILE_WEIGHING = 16  # An entry, over the tasks that run and those that wait.


def weighted(
    counts: CountMatrix,
    weighting: str,
    smoothing: float,
    shift: float,
    budget: Budget,
    meter: Meter,
) -> SparseBlocks:
    """Pairs that were never seen stay 0 under every weighting."""
    fits = 8 * counts.nnz <= budget.memory_bytes / 2
    if fits:
        require_memory(8 * counts.nnz, "the weighted matrix", "lower memory, or raise min_count")
    rule = _raw if weighting == "raw" else _pmi(counts, smoothing, shift, weighting == "ppmi")

    def weigh_all(triangle: Triangle, is_mirrored: bool) -> Iterator[Block]:
        def weigh(block: Block) -> tuple[Block, int]:
            weights = rule(block, is_mirrored)
            is_kept, seen = weights != 0, len(weights)
            if is_mirrored:  # Both triangles hold the diagonal.
                is_own = block.columns != block.for_each_entry(block.rows)
                is_kept, seen = is_kept & is_own, int(np.count_nonzero(is_own))
            kept = np.flatnonzero(is_kept)
            starts = kept.searchsorted(block.starts)
            return Block(block.rows, starts, block.columns.take(kept), weights.take(kept)), seen

        rows = np.zeros(len(triangle.starts) - 1, np.int32)
        rows[slots_of(np.arange(counts.words), counts.words)] = np.arange(counts.words)
        with closing(map_in_order(weigh, blocks_of(rows, *triangle), threads)) as results:
            for block, seen in results:
                meter.advance(seen)
                triangle.release()
                yield block

    threads = budget.threads(_BYTES_WHILE_WEIGHING * ENTRIES_PER_BLOCK)
    halves = weigh_all(counts.lower, False), weigh_all(counts.upper, True)
    direct, mirrored = (list(half) if fits else _on_disk(half, budget) for half in halves)
    return SparseBlocks(counts.shape, direct, mirrored, budget.workers)


def _on_disk(blocks: Iterable[Block], budget: Budget) -> list[Block]:
    store = budget.scratch(0)
    places = [(rows, starts, shelve(store, *entries)) for rows, starts, *entries in blocks]
    stored = store.view()
    return [Block(rows, starts, *unshelve(stored, entries)) for rows, starts, entries in places]


def _raw(block: Block, is_mirrored: bool) -> NDArray[np.float32]:
    return block.values


def _pmi(counts: CountMatrix, smoothing: float, shift: float, positive: bool) -> Rule:
    """log(X_wc sum_k X_k^a / (X_w X_c^a)) - log(shift), and with `positive`, at least 0."""
    column_sums = counts.column_sums()
    smoothed = np.where(column_sums > 0, column_sums**smoothing, 0)
    factors = _quotients(smoothed.sum() / shift, counts.row_sums()), _quotients(1, smoothed)

    def rule(block: Block, is_mirrored: bool) -> NDArray[np.float32]:
        by_row, by_column = factors[::-1] if is_mirrored else factors
        ratios = by_column.take(block.columns)
        ratios *= block.values
        ratios *= block.for_each_entry(by_row[block.rows])
        limits = np.finfo(np.float32)
        weights = np.log(ratios.clip(limits.tiny, limits.max, out=ratios).astype(np.float32))
        weights *= (weights if positive else abs(weights)) > _ROUNDING
        return weights

    return rule


def _quotients(numerator: float, denominators: Scales) -> Scales:
    """0 where a word or context was never seen."""
    quotients = np.zeros(len(denominators))
    return np.divide(numerator, denominators, out=quotients, where=denominators > 0)
