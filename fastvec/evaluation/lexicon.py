"""Matching the words of a test set to rows of a table."""

import unicodedata
from collections.abc import Callable, Iterable, Sequence
from itertools import chain

import numpy as np

from fastvec.evaluation.cosines import Rows
from fastvec.evaluation.neighbours import NO_ROW


class Lexicon:
    """Words match keys that `fold` to the same text. The earliest such key stands for them all."""

    def __init__(self, keys: Iterable[object], fold: Callable[[str], str] = str.upper) -> None:
        self.fold = fold
        self._first_rows: dict[str, int] = {}
        spellings = map(fold, map(str, keys))
        #: For each row, the row that stands for it.
        self.representatives: Rows = np.array(
            [self._first_rows.setdefault(word, row) for row, word in enumerate(spellings)], np.int64
        )

    def _row(self, word: str) -> int:
        # Some editors save an accent apart from its letter.
        composed = self._first_rows.get(self.fold(unicodedata.normalize("NFC", word)), NO_ROW)
        return self._first_rows.get(self.fold(word), composed)

    def rows(self, records: Sequence[Sequence[str]], width: int) -> Rows:
        """The rows of records of `width` words each, with `NO_ROW` for an unknown word."""
        words = list(chain.from_iterable(records))
        found = {word: self._row(word) for word in set(words)}
        rows = [found[word] for word in words]
        return np.array(rows, np.int64).reshape(len(records), width)
