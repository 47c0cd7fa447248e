"""Exact word counts, added up from the tables of several threads."""

from collections.abc import Callable, Hashable, Iterator, Mapping
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from fastvec._native import core
from fastvec.corpus.words import Counts, Words


class Tally(NamedTuple):
    """Distinct words, how often each came, and a rank that follows their first appearance."""

    text: NDArray[np.uint8]
    starts: NDArray[np.int64]
    counts: Counts
    first_seen: NDArray[np.int64]

    @property
    def words(self) -> Words:
        return Words(self.text, self.starts)


class WordCounts:
    """The sum of some tallies. It is worked out in parts, of about `most_words` at most."""

    def __init__(self, tallies: list[Tally], most_words: int | None = None) -> None:
        self.tallies = tallies
        entries = sum(len(tally.counts) for tally in tallies)
        self._part_count = entries // most_words + 1 if most_words else 1

    @classmethod
    def from_mapping(cls, frequencies: Mapping[Any, int]) -> Self:
        given = np.array(list(frequencies.values()), np.float64)
        if not np.all((given >= 0) & (given < 2.0**63) & (given % 1 == 0)):
            raise ValueError("each word's count must be a whole number that is not negative")
        counts = np.array(list(frequencies.values()), np.int64)
        return cls([Tally(*Words.from_keys(frequencies), counts, np.arange(len(counts)))])

    def _merge(self, part: int) -> Tally:
        table = core.WordTable()
        counts = first_seen = np.empty(0, np.int64)
        for tally in self.tallies:
            ids = table.encode_words(*tally.words, add=True, part=part, parts=self._part_count)
            new = len(table) - len(counts)
            counts = np.append(counts, np.zeros(new, np.int64))
            first_seen = np.append(first_seen, np.full(new, np.iinfo(np.int64).max))
            here = ids >= 0
            ids = ids[here]
            counts[ids] += tally.counts[here]
            first_seen[ids] = np.minimum(first_seen[ids], tally.first_seen[here])
        return Tally(*table.words(), counts, first_seen)

    @cached_property
    def _whole(self) -> Tally:
        return self.tallies[0] if len(self.tallies) == 1 else self._merge(0)

    def _parts(self) -> Iterator[Tally]:
        if self._part_count == 1:
            return iter([self._whole])
        return map(self._merge, range(self._part_count))

    def count_at_rank(self, rank: int) -> int:
        """The count of the word that `rank` others come before, or 0 if there is none."""
        best = np.empty(0, np.int64)
        for part in self._parts():
            best = np.sort(np.append(best, part.counts))[-rank - 1 :]
        return int(best[0]) if len(best) > rank else 0

    def select(
        self, min_count: int, keep: Callable[[Hashable, int], bool] | None = None
    ) -> tuple[list[Any], Counts]:
        """The words that reach `min_count` and pass `keep`, by first appearance, with counts."""
        keys: list[Any] = []
        counts, first_seen = [], []
        for part in self._parts():
            chosen = np.flatnonzero(part.counts >= min_count)
            words = part.words.keys(chosen)
            if keep is not None:
                verdicts = list(map(keep, words, part.counts[chosen].tolist()))
                words = [word for word, kept in zip(words, verdicts, strict=True) if kept]
                chosen = chosen[np.array(verdicts, bool)]
            keys += words
            counts.append(part.counts[chosen])
            first_seen.append(part.first_seen[chosen])
        order = np.argsort(np.concatenate(first_seen))
        return [keys[place] for place in order.tolist()], np.concatenate(counts)[order]

    def of(self, table: core.WordTable) -> Counts:
        """The count of each word in a lookup table."""
        counts = np.zeros(len(table), np.int64)
        for tally in self.tallies:
            ids = table.encode_words(*tally.words, add=False)
            counts[ids[ids >= 0]] += tally.counts[ids >= 0]
        return counts
