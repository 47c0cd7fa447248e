"""Counts cut into tiles, and the rounds in which tiles are trained side by side.

A word belongs to block `word % blocks`. Tile (i, j) holds the cells between blocks i and j. Round k
pairs each block i with block i XOR k, so pairs in one round share no row of any table, in either
role. Nothing races, and a tile's commoner words stay in one core's cache.
"""

from contextlib import closing
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastvec._native import core
from fastvec._parallel import map_in_order
from fastvec.counts.matrix import CountMatrix
from fastvec.counts.triangle import Budget, slots_of
from fastvec.training.parameters import Parameters

RECORD_BYTES = 16

# Fewer blocks let a rare word's row serve more records each time that it is fetched. More keep
# the common words' rows in cache, and the order of the records closer to a shuffle.
_BLOCK_BYTES = 1 << 24
# One table needs more: with 16, SN is 4 points of analogy behind a full shuffle after 4 epochs.
# With 256 it is level, but an epoch takes a quarter longer, which 64 spend better on more epochs.
_FEWEST_BLOCKS = {2: 16, 1: 64}
_PAIRS_A_THREAD, _FEWEST_RECORDS_A_TILE = 2, 256
_TASKS_A_THREAD, _FEWEST_RECORDS_A_TASK = 2, 4096


class Round(NamedTuple):
    upper: bool  # Which triangle.
    offset: int


class Layout(NamedTuple):
    """Ranks hand each other whole groups of blocks. Block i is in group `i % groups`."""

    blocks: int
    groups: int
    ranks: int

    def holders(self, offset: int) -> NDArray[np.intp]:
        """The rank that trains each group in a round."""
        groups = np.arange(self.groups)
        pairs = np.minimum(groups, groups ^ offset % self.groups)
        holders: NDArray[np.intp] = (np.cumsum(pairs == groups) - 1)[pairs] % self.ranks
        return holders

    def pairs(self, offset: int, rank: int) -> NDArray[np.intp]:
        """The pairs of blocks that a rank trains in a round, one to a row."""
        blocks = np.arange(self.blocks)
        is_own = self.holders(offset)[blocks % self.groups] == rank
        first = blocks[is_own & (blocks <= blocks ^ offset)]
        return np.stack([first, first ^ offset], axis=1)

    def rounds(self, seed: int) -> list[Round]:
        """An epoch, shuffled. Rounds that keep the groups on the same ranks stand together."""
        random = np.random.default_rng(seed)
        numbers = random.permutation(2 * self.blocks)
        turn = random.permutation(self.groups)[numbers % self.groups]
        ordered = numbers[np.argsort(turn, kind="stable")].tolist()
        return [Round(number >= self.blocks, number % self.blocks) for number in ordered]


def _power_of_two(least: float) -> int:
    return min(1 << max(int(np.ceil(least)) - 1, 0).bit_length(), core.STRIPS)


def choose_layout(
    matrix: CountMatrix, parameters: Parameters, budget: Budget, ranks: int
) -> Layout:
    cells = max(len(triangle.values) for triangle in matrix.triangles)
    for_cache = matrix.words * parameters.row_bytes / _BLOCK_BYTES
    for_threads = 2 * _PAIRS_A_THREAD * budget.workers * ranks
    worthwhile = (cells / _FEWEST_RECORDS_A_TILE) ** 0.5 / 2
    for_memory = cells * RECORD_BYTES / (budget.memory_bytes / 8)
    is_power_of_two = ranks & (ranks - 1) == 0  # Or more groups share the work more evenly.
    groups = 1 if ranks == 1 else _power_of_two(ranks * (2 if is_power_of_two else 4))
    wanted = min(max(for_cache, for_threads, _FEWEST_BLOCKS[len(parameters.vectors)]), worthwhile)
    return Layout(_power_of_two(max(wanted, for_memory, groups)), groups, ranks)


@dataclass(frozen=True)
class Tiles:
    """Those that one rank trains."""

    layout: Layout
    rank: int
    records: NDArray[np.uint32]  # Each row is one fv_record.
    bounds: NDArray[np.int64]  # Begin and end, by triangle, row block and column block.
    _tasks: dict[tuple[Round, int], list[NDArray[np.int64]]] = field(default_factory=dict)

    def of_round(self, round_: Round) -> NDArray[np.int64]:
        """Bounds by pair of blocks, and by which of the two gives the rows."""
        pairs = self.layout.pairs(round_.offset, self.rank)
        by_block = self.bounds[-1 if round_.upper else 0]
        bounds: NDArray[np.int64] = by_block[pairs, pairs[:, ::-1]]
        return bounds if round_.offset else bounds[:, :1]

    def tasks(self, round_: Round, threads: int) -> list[NDArray[np.int64]]:
        """They are kept, since working them out takes as long as training a small round."""
        if (round_, threads) not in self._tasks:
            self._tasks[round_, threads] = _shared_out(self.of_round(round_), threads)
        return self._tasks[round_, threads]


def _shared_out(bounds: NDArray[np.int64], threads: int) -> list[NDArray[np.int64]]:
    """Runs of whole pairs' bounds, with about equal numbers of records."""
    sizes = np.diff(bounds).sum(axis=(1, 2))
    total = int(sizes.sum())
    count = min(threads * _TASKS_A_THREAD, total // _FEWEST_RECORDS_A_TASK) if threads > 1 else 1
    middles = sizes.cumsum() - sizes / 2
    edges = sorted(set(middles.searchsorted(np.arange(1, count) * total / max(count, 1)).tolist()))
    return [np.ascontiguousarray(run.reshape(-1, 2)) for run in np.split(bounds, edges)]


def make_tiles(
    matrix: CountMatrix,
    layout: Layout,
    weighting: tuple[float, float],
    seed: np.random.SeedSequence,
    budget: Budget,
    rank: int,
) -> Tiles:
    """The tiles that `rank` trains. In each, rows come in a shuffled order."""
    blocks, words = layout.blocks, matrix.words
    rows = np.random.default_rng(seed).permutation(words)
    rows = rows[np.argsort(rows % blocks, kind="stable")]
    slots = np.split(slots_of(rows, words), np.cumsum(np.bincount(rows % blocks, None, blocks)))
    holders = np.array([layout.holders(offset) for offset in range(layout.groups)])

    def tile(task: tuple[int, ...]) -> tuple[NDArray[np.uint32], NDArray[np.int64]]:
        triangle, block = matrix.triangles[task[0]], task[1]
        records, ends = core.tile_rows(triangle, words, slots[block], blocks, weighting)
        triangle.release()
        is_own = holders[(np.arange(blocks) ^ block) % layout.groups, block % layout.groups] == rank
        lengths = np.diff(ends, prepend=0)
        if not is_own.all():
            records = records[np.repeat(is_own, lengths)]
        return records, lengths * is_own

    shape = (len(matrix.triangles), blocks, blocks)
    threads = budget.threads(len(matrix.lower.values) * RECORD_BYTES / blocks)
    size = sum(len(half.values) for half in matrix.triangles) * RECORD_BYTES / layout.ranks
    store, lengths = budget.scratch(1 / 2 if size <= budget.memory_bytes / 2 else 0), []
    with closing(map_in_order(tile, np.ndindex(shape[:2]), threads)) as results:
        for records, tile_lengths in results:
            store.append(records.reshape(-1))
            lengths.append(tile_lengths)
    ends = np.cumsum(lengths).reshape(shape)
    bounds = np.stack([ends - np.reshape(lengths, shape), ends], axis=-1)
    return Tiles(layout, rank, store.view(np.uint32).reshape(-1, 4), bounds)
