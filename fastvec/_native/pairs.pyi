from collections.abc import Callable, Iterable

import numpy as np
from numpy.typing import NDArray

from fastvec._native.text import WordTable

PAIR_PARTS: int

def counts_of(table: WordTable, keys: list[str], spell: Callable[[str], bytes]) -> list[int]: ...
def add_counts(
    table: WordTable,
    text: NDArray[np.uint8],
    starts: NDArray[np.int64],
    counts: NDArray[np.int64],
    chosen: NDArray[np.int64],
) -> None: ...

class PairCounter:
    def __init__(self, words: WordTable, connector_count: int, delimiter: bytes) -> None: ...
    def count_unsorted(self, table: WordTable, ids: NDArray[np.int32]) -> None:
        """Count the words as well as the pairs."""

    def sort(
        self,
        ids: NDArray[np.int32],
        starts_before: int,
        word_parts: NDArray[np.uint8],
        delimiter_part: int,
    ) -> tuple[NDArray[np.int32], NDArray[np.int64]]:
        """The pairs' ids by part, and where each part starts and ends."""

    def count(
        self, table: WordTable, records: NDArray[np.int32], spans: NDArray[np.int64]
    ) -> None: ...

class PairJoiner:
    word_ids: dict[str, int]
    def __init__(
        self, readings: Iterable[tuple[str, ...]], connectors: frozenset[str], delimiter: str
    ) -> None: ...
    def join(self, tokens: list[str]) -> list[str]: ...
    def group[Phrase](
        self, tokens: list[str], merge: Callable[[tuple[str, ...]], Phrase]
    ) -> list[str | Phrase]:
        """The tokens, with those of each phrase merged."""

    def join_text(
        self, text: bytes, words: WordTable, delimiter: bytes, *, indents: bool, is_line_begun: bool
    ) -> tuple[NDArray[np.uint8], WordTable]:
        """The joined text and its distinct words. `words` numbers words as `word_ids` does."""
