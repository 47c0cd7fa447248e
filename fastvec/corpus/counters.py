"""Threads count blocks of text, each in a table of its own. Full tables wait on disk."""

import threading
from collections.abc import Callable

import numpy as np

from fastvec._files import StrPath
from fastvec._native import core
from fastvec._parallel import map_in_order
from fastvec.corpus.normaliser import Rewriter, encode_block, normal_spellings, spelt_words
from fastvec.corpus.scratch import Place, Scratch, shelve, unshelve
from fastvec.corpus.sources import Source
from fastvec.corpus.word_counts import SortedTally, Tally
from fastvec.corpus.words import Counts, Ids, Words

# In all tables together. Shared among 1, 2, 4 or 8, it stops each just before its slots double.
MOST_WORDS = 3_600_000
# Smaller tables would save little memory, and multiply the entries to add up.
SMALLEST_WORD_LIMIT = 1 << 20
_BYTES_A_WORD = 24  # Longer words fill a table sooner.


class Counter:
    """One thread's table. Ids mean something only beside the counter that wrote them."""

    def __init__(self) -> None:
        self._table = core.WordTable()
        self._blocks: list[int] = []
        self._sizes: list[int] = []  # Of the table, after each of the blocks.
        self.shelved: list[Place] | None = None

    def encode(self, number: int, block: bytes | Words) -> Ids:
        ids = self._ids_of(block)
        self._blocks.append(number)
        self._sizes.append(len(self._table))
        return ids

    def _ids_of(self, block: bytes | Words) -> Ids:
        return encode_block(self._table, block)

    def _take_counts(self) -> Counts:
        return self._table.counts()

    @property
    def load(self) -> int:
        return _load(self._table)

    def take_tally(self) -> SortedTally:
        counts, words, parts = self._take_counts(), self._table.words(), self._table.parts()
        self._table = core.WordTable()
        first_seen = np.repeat(np.array(self._blocks, np.int64), np.diff(self._sizes, prepend=0))
        first_seen <<= 32
        first_seen |= np.arange(len(counts))
        return SortedTally.of(Tally(*words, counts, first_seen), parts)


class _Normalising(Counter):
    """Counts raw tokens, and remembers the ids of the words that each one splits into."""

    def __init__(self, decode: Callable[[bytes], str]) -> None:
        super().__init__()
        self._tokens = Rewriter(np.int32(core.LINE_END))
        self._decode = decode

    def _ids_of(self, block: bytes | Words) -> Ids:
        return self._tokens.rewrite(block, self._word_ids).view(np.int32)

    def _word_ids(self, tokens: Words) -> Ids:
        words = spelt_words(normal_spellings(tokens, self._decode))
        return self._table.encode_words(*words, add=True)

    def _take_counts(self) -> Counts:
        counts = np.zeros(len(self._table), np.int64)
        np.add.at(counts, *self._tokens.uses())
        del self._tokens
        return counts

    @property
    def load(self) -> int:
        return super().load + _load(self._tokens.table)


def _load(table: core.WordTable) -> int:
    """The memory that a table takes, in ordinary words."""
    return max(len(table), table.text_bytes // _BYTES_A_WORD)


class Counters:
    """Gives each thread that calls `encode` a counter, and a new one when that is full."""

    def __init__(
        self,
        source: Source,
        threads: int,
        most_words: int | None,
        scratch_dir: StrPath | None,
    ) -> None:
        most_words = min(max(most_words or MOST_WORDS, SMALLEST_WORD_LIMIT), MOST_WORDS)
        self._most_load = most_words // threads
        self._source = source
        self._shelf = Scratch(0, scratch_dir)
        self._local = threading.local()
        self._generation = 0

    def encode(self, numbered: tuple[int, bytes | Words]) -> tuple[Counter, Ids]:
        local = self._local
        # When one table is full all are shelved, side by side. In turn, each would hold up the
        # other threads, since results are taken in order.
        if getattr(local, "generation", None) != self._generation:
            local.generation = self._generation
            if hasattr(local, "counter"):
                self._shelve(local.counter)
            source = self._source
            local.counter = _Normalising(source.decode) if source.normalize else Counter()
        ids = local.counter.encode(*numbered)
        if local.counter.load > self._most_load:
            self._generation = max(self._generation, local.generation + 1)
        return local.counter, ids

    def _take_tally(self, counter: Counter) -> SortedTally:
        taken = counter.take_tally()
        self._source.decode(taken.tally.text.tobytes())  # To refuse a word that is not text.
        return taken

    def _shelve(self, counter: Counter) -> None:
        if not counter.shelved:
            tally, bounds, ids = self._take_tally(counter)
            counter.shelved = shelve(self._shelf, *tally, bounds, ids)

    def tallies(self, counters: list[Counter], threads: int) -> list[SortedTally]:
        """Each counter's tally: all in memory, or all on disk if any is."""
        if not self._shelf.size:
            return list(map_in_order(self._take_tally, counters, threads))
        list(map_in_order(self._shelve, counters, threads))
        content = self._shelf.view()
        stored = (unshelve(content, counter.shelved or []) for counter in counters)
        return [SortedTally(Tally(*tally), bounds, ids) for *tally, bounds, ids in stored]
