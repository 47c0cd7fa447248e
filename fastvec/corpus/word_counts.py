"""Exact word counts, added up part by part from many tables."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from fastvec._native import core
from fastvec._pages import release_pages
from fastvec._parallel import map_in_order
from fastvec.corpus.words import Counts, Ids, Words

# About the most entries that are added up at a time, in a table that stays in cache.
GROUP_ENTRIES = 1 << 17


class Tally(NamedTuple):
    """Distinct words, how often each came, and a rank that follows their first appearance."""

    text: NDArray[np.uint8]
    starts: NDArray[np.int64]
    counts: Counts
    first_seen: NDArray[np.int64]

    @property
    def words(self) -> Words:
        return Words(self.text, self.starts)

    def between(self, first: int, last: int) -> Tally:
        starts = self.starts[first : last + 1]
        text = self.text[starts[0] : starts[-1]]
        return Tally(text, starts - starts[0], self.counts[first:last], self.first_seen[first:last])

    def take(self, chosen: NDArray[np.integer[Any]]) -> Tally:
        return Tally(*self.words.take(chosen), self.counts[chosen], self.first_seen[chosen])


def add_up(tallies: Sequence[Tally]) -> tuple[Tally, list[Ids]]:
    """The sum, and where each tally's words stand in it."""
    table = core.WordTable()
    places = [table.encode_words(*tally.words, add=True) for tally in tallies]
    counts = np.zeros(len(table), np.int64)
    first_seen = np.full(len(table), np.iinfo(np.int64).max)
    for tally, ids in zip(tallies, places, strict=True):
        np.add.at(counts, ids, tally.counts)
        np.minimum.at(first_seen, ids, tally.first_seen)
    return Tally(*table.words(), counts, first_seen), places


class SortedTally(NamedTuple):
    """A table's tally, sorted by the parts into which their hash divides words."""

    tally: Tally
    bounds: NDArray[np.int64]  # Part p lies from bounds[p] to bounds[p + 1].
    ids: Ids  # What the table called each word.

    @classmethod
    def of(cls, tally: Tally, parts: NDArray[np.uint16]) -> Self:
        order = np.argsort(parts, kind="stable")
        bounds = np.append(0, np.bincount(parts, minlength=core.WORD_PARTS).cumsum())
        return cls(tally.take(order), bounds, order.astype(np.int32))


def groups_of_parts(count: int) -> list[tuple[int, int]]:
    """The bounds of `count` runs of parts, or of as many as there can be."""
    count = min(count, core.WORD_PARTS)
    return list(pairwise(core.WORD_PARTS * group // count for group in range(count + 1)))


def add_up_group(tallies: Sequence[SortedTally], group: tuple[int, int]) -> tuple[Tally, list[Ids]]:
    total = add_up([tally.between(*bounds[list(group)]) for tally, bounds, _ in tallies])
    if tallies:  # Those on disk share one file.
        release_pages(tallies[0].ids)
    return total


def sums_of(tallies: Sequence[SortedTally], threads: int) -> Iterator[tuple[Tally, list[Ids]]]:
    """`add_up` for one group of parts after another."""
    entries = sum(len(tally.ids) for tally in tallies)
    # Smaller groups keep every thread busy, but each costs a call for each tally.
    count = max(entries // GROUP_ENTRIES, min(4 * entries // GROUP_ENTRIES, 15)) + 1
    return map_in_order(lambda group: add_up_group(tallies, group), groups_of_parts(count), threads)


class WordCounts:
    """Counts in pieces that share no word. Only a few pieces are in memory at a time."""

    def __init__(self, pieces: Callable[[], Iterator[Tally]]) -> None:
        self.pieces = pieces

    @classmethod
    def from_pieces(cls, stored: Sequence[Tally]) -> Self:
        def pieces() -> Iterator[Tally]:
            for piece in stored:
                yield piece
                release_pages(piece.counts)

        return cls(pieces)

    @classmethod
    def from_tallies(cls, tallies: Sequence[SortedTally], threads: int) -> Self:
        return cls(lambda: (total for total, _ in sums_of(tallies, threads)))

    @classmethod
    def from_mapping(cls, frequencies: Mapping[Any, int]) -> Self:
        given = np.array(list(frequencies.values()), np.float64)
        if not np.all((given >= 0) & (given < 2.0**63) & (given % 1 == 0)):
            raise ValueError("each word's count must be a whole number that is not negative")
        counts = np.array(list(frequencies.values()), np.int64)
        tally = Tally(*Words.from_keys(frequencies), counts, np.arange(len(counts)))
        return cls.from_pieces([tally])

    def count_at_rank(self, rank: int) -> int:
        """The count of the word that `rank` others come before, or 0 if there is none."""
        best, least = np.empty(0, np.int64), 0
        for piece in self.pieces():
            best = np.append(best, piece.counts[piece.counts > least])
            if len(best) > rank:
                best = np.partition(best, -rank - 1)[-rank - 1 :]
                least = int(best[0])
        return least

    def tally(self, min_count: int = 0, keep: Callable[[Any, int], bool] | None = None) -> Tally:
        """The words that reach `min_count` and pass `keep`, by first appearance."""
        kept = []
        for piece in self.pieces():
            chosen = piece.take(np.flatnonzero(piece.counts >= min_count))
            if keep is not None:
                verdicts = map(keep, chosen.words.keys(), chosen.counts.tolist(), strict=True)
                chosen = chosen.take(np.flatnonzero(np.fromiter(verdicts, bool)))
            kept.append(chosen)
        none = np.empty(0, np.int64)
        total = Tally(
            *Words.concatenated([piece.words for piece in kept]),
            np.concatenate([none, *(piece.counts for piece in kept)]),
            np.concatenate([none, *(piece.first_seen for piece in kept)]),
        )
        return total.take(np.argsort(total.first_seen))

    def select(self, min_count: int) -> tuple[list[Any], Counts]:
        """The keys and counts of `tally`."""
        chosen = self.tally(min_count)
        return chosen.words.keys(), chosen.counts

    def of(self, table: core.WordTable) -> Counts:
        """The count of each word in a lookup table."""
        counts = np.zeros(len(table), np.int64)
        for piece in self.pieces():
            ids = table.encode_words(*piece.words, add=False)
            counts[ids[ids >= 0]] = piece.counts[ids >= 0]
        return counts
