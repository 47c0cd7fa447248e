"""Exact counts of words and of pairs of words, by spelling."""

import threading
from collections.abc import ItemsView, Iterator, Mapping
from contextlib import closing
from itertools import chain
from operator import itemgetter
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from fastvec._files import StrPath
from fastvec._native import core
from fastvec._parallel import file_threads, map_in_order
from fastvec.corpus.scan import scan
from fastvec.corpus.scratch import MEMORY_BYTES, Scratch, shelve, unshelve
from fastvec.corpus.sources import Source, TokenLists
from fastvec.corpus.spellings import (
    Entries,
    encode,
    is_plain,
    part_of,
    parts_of,
    respelled,
    spelled,
)
from fastvec.corpus.words import Ids, Words

# Threads sort this many tokens at a time. A shorter text is not worth sorting.
RUN_TOKENS = 1 << 19
_PAIR_BYTES = 8

# The ids of pairs, and for each run of text, the bounds of its parts among them.
type _SortedPairs = tuple[Ids, NDArray[np.int64]]


class PairCounts(Mapping[str, int]):
    """How often each word came, and each pair, spelt with `delimiter` between its words.

    Connector words have no counts and stand only inside pairs.

    A count is the sum of two. Long texts go to `_parts`, which are compact, are rewritten by many
    threads at once, and past `most_entries` lie in a temporary file. Short ones go to `_table`,
    where a token costs the same however much has been counted. Reading moves all to one side.
    """

    def __init__(self, delimiter: str, connectors: frozenset[str]) -> None:
        self.delimiter = delimiter
        self.connectors = connectors
        self.workers: int | None = None
        self.most_entries: int | None = None
        self.scratch_dir: StrPath | None = None
        self.tokens = 0
        self._words = core.WordTable()
        self._words.encode_words(*spelled(sorted(connectors)), add=True)
        self._counter = core.PairCounter(self._words, len(connectors), encode(delimiter))
        self._hold([], core.WordTable())
        # Native code reads the tables without the GIL, so they must not grow meanwhile.
        self._lock = threading.RLock()

    def _hold(self, parts: list[Entries], table: core.WordTable) -> None:
        """There are no parts, one as it was stored, or one for each value of `part_of`."""
        self._parts, self._table = parts, table
        self._indexes: dict[int, core.WordTable] = {}
        self._parts_size = sum(len(part.counts) for part in parts)
        # The table takes three times the memory of parts, and has only one thread.
        self._table_limit = max(2 * len(table), self._parts_size // 2, 8 * RUN_TOKENS)

    @classmethod
    def restored(
        cls, delimiter: str, connectors: frozenset[str], tokens: int, words: Words, entries: Entries
    ) -> Self:
        self = cls(delimiter, connectors)
        self.tokens = tokens
        self._words.encode_words(*words, add=True)
        self._hold([entries.checked()], self._table)
        return self

    def contents(self) -> tuple[Words, Entries]:
        """What `restored` needs: every word that was a token, and all counts."""
        with self._lock:
            return Words(*self._words.words()), Entries.concatenated(self.parts())

    def __reduce__(self) -> tuple[Any, ...]:
        return self.restored, (self.delimiter, self.connectors, self.tokens, *self.contents())

    def add(self, source: Source, progress: bool = False) -> None:
        """Count more text. If reading it fails, nothing changes."""
        # On a few lines, a scan would take longer to start than this takes to finish.
        if isinstance(source, TokenLists) and (block := source.only_block()) and is_plain(block):
            with self._lock:
                ids = self._words.encode_words(*block, add=True)
                self._add_to_table(ids, len(ids) - source.sentences_read)
            return
        threads = file_threads(self.workers)
        found = scan(source, threads, progress=progress, scratch_dir=self.scratch_dir)
        tally, own = found.counts.tally(), core.WordTable()
        own.encode_words(*tally.words, add=True)
        words = Entries(*respelled(tally.words), tally.counts)
        ids = found.encode(own, threads).ids
        with self._lock:
            is_first = not len(self._words)
            word_ids = self._words.encode_words(*words.words, add=True)
            if not is_first:
                core.renumber(ids, word_ids)
            if len(ids) <= max(RUN_TOKENS, min(self._size // 4, 8 * RUN_TOKENS)):
                self._add_to_table(ids, found.size.tokens)
            else:
                words.counts[word_ids < len(self.connectors)] = 0
                self._move_to_parts(words, pairs=self._sorted_pairs(ids))
                self.tokens += found.size.tokens

    @property
    def _size(self) -> int:
        """An entry that is on both sides counts twice."""
        return self._parts_size + len(self._table)

    def _add_to_table(self, ids: Ids, tokens: int) -> None:
        self._counter.count_unsorted(self._table, ids)
        self.tokens += tokens
        if len(self._table) > min(self._table_limit, self.most_entries or self._table_limit):
            self._move_to_parts()

    def _sorted_pairs(self, ids: Ids) -> _SortedPairs:
        parts = parts_of(Words(*self._words.words())), part_of(encode(self.delimiter))

        def sort(first: int) -> _SortedPairs:
            return self._counter.sort(ids[first:], RUN_TOKENS, *parts)

        memory_bytes = min(MEMORY_BYTES, _PAIR_BYTES * (self.most_entries or MEMORY_BYTES))
        store, threads = Scratch(memory_bytes, self.scratch_dir), file_threads(self.workers)
        with closing(map_in_order(sort, range(0, len(ids), RUN_TOKENS), threads)) as done:
            bounds = [bounds + store.append(records).start // 4 for records, bounds in done]
        return store.view(np.int32), np.array(bounds, np.int64)

    def _move_to_parts(self, *more: Entries, pairs: _SortedPairs | None = None) -> None:
        is_divided = len(self._parts) == core.PAIR_PARTS
        undivided = [*([] if is_divided else self._parts), Entries.of_table(self._table), *more]
        places = [entries.places_by_part() for entries in undivided]

        def merged(part: int) -> Entries:
            table = core.WordTable()
            if is_divided:
                self._parts[part].add_to(table)
            for entries, chosen in zip(undivided, places, strict=True):
                entries.add_to(table, chosen[part])
            if pairs:
                records, bounds = pairs
                self._counter.count(table, records, bounds[:, part : part + 2])
            return Entries.of_table(table)

        parts, shelved, size = [], [], 0
        shelf, threads = Scratch(0, self.scratch_dir), file_threads(self.workers)
        with closing(map_in_order(merged, range(core.PAIR_PARTS), threads)) as done:
            for entries in done:
                size += len(entries.counts)
                if self.most_entries and size > self.most_entries:
                    shelved.append(shelve(shelf, *entries))
                else:
                    parts.append(entries)
        on_disk = shelf.view()
        parts += (Entries(*unshelve(on_disk, columns)) for columns in shelved)
        self._hold(parts, core.WordTable())

    def _move_to_table(self) -> None:
        table = core.WordTable()
        for entries in (*self._parts, Entries.of_table(self._table)):
            entries.add_to(table)
        self._hold([], table)

    def _ready_for_look_ups(self) -> None:
        if self._parts and len(self._table):
            move = self._move_to_table if self.bulk_cost else self._move_to_parts
            move()

    @property
    def bulk_cost(self) -> int:
        """What single look-ups may cost, in entries, before a pass over all is better."""
        if self.most_entries and self._size > self.most_entries:
            return 0  # They would index in memory what was meant to stay on disk.
        return self._size + RUN_TOKENS // 32

    def parts(self) -> list[Entries]:
        """All counts, in pieces that share no entry."""
        with self._lock:
            if self._parts and len(self._table):
                self._move_to_parts()
            return self._parts or [Entries.of_table(self._table)]

    def words(self) -> Entries:
        """The entries that have come as a token."""

        def collect(part: Entries) -> None:
            ids = self._words.encode_words(*part.words, add=False)
            found = np.flatnonzero(ids >= 0)
            counts[ids[found]] = part.counts[found]

        with self._lock:
            counts = np.zeros(len(self._words), np.int64)
            list(map_in_order(collect, self.parts(), file_threads(self.workers)))
            return Entries(*self._words.words(), counts).take(np.flatnonzero(counts))

    def look_up(self, keys: list[str]) -> list[int]:
        with self._lock:
            if self._parts:
                self._move_to_table()
            return core.counts_of(self._table, keys, encode)

    def look_up_words(self, keys: list[str]) -> list[int]:
        """An entry that has never come as a token gets 0."""
        with self._lock:
            times_added = core.counts_of(self._words, keys, encode)
            return [added and n for added, n in zip(times_added, self.look_up(keys), strict=True)]

    def __len__(self) -> int:
        with self._lock:
            self._ready_for_look_ups()
            return self._size

    def __iter__(self) -> Iterator[str]:
        return map(itemgetter(0), self.items())

    def items(self) -> ItemsView[str, int]:
        return _Items(self)

    def __getitem__(self, key: str) -> int:
        if isinstance(key, str):
            with self._lock:
                self._ready_for_look_ups()
                table = self._index_for(key) if self._parts else self._table
                if count := core.counts_of(table, [key], encode)[0]:
                    return count
        raise KeyError(key)

    def _index_for(self, key: str) -> core.WordTable:
        number = part_of(encode(key)) % len(self._parts)
        if (index := self._indexes.get(number)) is None:
            index = core.WordTable()
            self._parts[number].add_to(index)
            self._indexes[number] = index
        return index

    def __repr__(self) -> str:
        return f"<counts of {len(self):,} words and pairs>"


class _Items(ItemsView[str, int]):
    """Mapping's own view would look each key up."""

    _mapping: PairCounts

    def __iter__(self) -> Iterator[tuple[str, int]]:
        return chain.from_iterable(map(Entries.items, self._mapping.parts()))
