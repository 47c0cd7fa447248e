"""Matching the words of a test set to rows of a table."""

import re
import unicodedata
from collections.abc import Callable, KeysView, Sequence
from functools import cached_property
from itertools import chain

import numpy as np

from fastvec.evaluation.cosines import Rows
from fastvec.evaluation.neighbours import NO_ROW

# Some sets give every word a part of speech, as in `sun-n`, which few vectors' keys have.
_TAGGED = re.compile(r".+[-_][nvjar]", re.IGNORECASE)


class Lexicon:
    """Words match keys that `fold` to the same text. The earliest such key stands for them all."""

    def __init__(self, keys: Sequence[object], fold: Callable[[str], str] = str.upper) -> None:
        self.fold = fold
        self._keys = keys
        self._was_searched = False

    def _folded_keys(self) -> list[str]:
        fold = self.fold
        return [fold(f"{key}") for key in self._keys]

    @cached_property
    def _first_rows(self) -> dict[str, int]:
        return _earliest(self._folded_keys(), range(len(self._keys)))

    @cached_property
    def representatives(self) -> Rows:
        """For each row, the row that stands for it."""
        if len(self._first_rows) == len(self._keys):
            return np.arange(len(self._keys))
        return np.fromiter(map(self._first_rows.__getitem__, self._folded_keys()), np.int64)

    def spellings(self) -> KeysView[str]:
        """The keys, folded."""
        return self._first_rows.keys()

    def _first_rows_of(self, spellings: set[str]) -> dict[str, int]:
        # One search takes a third of the time of indexing every key, and is often the only one.
        if self._was_searched or "_first_rows" in vars(self):
            return self._first_rows
        self._was_searched = True
        fold, keys = self.fold, self._keys
        rows = [row for row, key in enumerate(keys) if fold(f"{key}") in spellings]
        return _earliest([fold(f"{keys[row]}") for row in rows], rows)

    def _rows_of(self, words: Sequence[str]) -> list[int]:
        # Some editors save an accent apart from its letter, and phrases are keyed as new_york.
        composed = [unicodedata.normalize("NFC", word) for word in words]
        joined = [word.replace(" ", "_") for word in words]
        forms = [list(map(self.fold, form)) for form in (words, composed, joined)]
        find = self._first_rows_of(set(chain(*forms))).get
        return [find(a, find(b, find(c, NO_ROW))) for a, b, c in zip(*forms, strict=True)]

    def rows(self, records: Sequence[Sequence[str]], width: int) -> Rows:
        """The rows of records of `width` words each, with `NO_ROW` for an unknown word."""
        words = list(map(str, chain.from_iterable(records)))
        distinct = list(set(words))
        rows = self._rows_of(distinct)
        if set(rows) == {NO_ROW} and all(map(_TAGGED.fullmatch, distinct)):
            rows = self._rows_of([word[:-2] for word in distinct])
        found = dict(zip(distinct, rows, strict=True))
        return np.fromiter(map(found.__getitem__, words), np.int64).reshape(len(records), width)


def _earliest(spellings: Sequence[str], rows: Sequence[int]) -> dict[str, int]:
    return dict(zip(reversed(spellings), reversed(rows), strict=True))
