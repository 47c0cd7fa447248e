from collections.abc import Callable
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from fastvec._native.text import WordTable

_Phrase = TypeVar("_Phrase")

PAIR_PARTS: int

def find_word(table: WordTable, word: bytes) -> int: ...
def add_counts(
    table: WordTable,
    text: NDArray[np.uint8],
    starts: NDArray[np.int64],
    counts: NDArray[np.int64],
    chosen: NDArray[np.int64],
) -> None: ...

class PairCounter:
    def __init__(
        self, words: WordTable, roles: NDArray[np.uint8], delimiter: bytes, delimiter_part: int
    ) -> None: ...
    def sort(
        self, ids: NDArray[np.int32], starts_before: int
    ) -> tuple[NDArray[np.int32], NDArray[np.int64]]:
        """The pairs' ids by part, and where each part starts and ends."""

    def count(
        self, table: WordTable, records: NDArray[np.int32], spans: NDArray[np.int64]
    ) -> None: ...

class PairJoiner:
    def __init__(
        self, phrases: WordTable, word_ids: dict[str, int], connector_count: int
    ) -> None: ...
    def group(
        self, tokens: list[str], merge: Callable[[tuple[str, ...]], _Phrase]
    ) -> list[str | _Phrase]:
        """The tokens, with those of each phrase merged."""

    def join_text(
        self, text: bytes, words: WordTable, delimiter: bytes, *, indents: bool, is_line_begun: bool
    ) -> tuple[NDArray[np.uint8], WordTable]:
        """The joined text and its distinct words. `words` numbers words as `word_ids` does."""
