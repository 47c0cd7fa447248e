"""Words and pairs as the pair counter spells them, with their counts.

Unlike those of `words.spell`, these spellings can be laid end to end: the bytes of a pair are
the bytes of its pieces, whatever characters they hold.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from fastvec._native import core
from fastvec.corpus.words import Counts, Words, is_utf8

_BYTE_PARTS = np.random.default_rng(0).permutation(core.PAIR_PARTS).astype(np.uint8)


def encode(text: str) -> bytes:
    if not isinstance(text, str):
        raise TypeError(f"phrases are made of str tokens, not {text!r:.60}")
    return text.encode("utf8", "surrogatepass")


def spelled(texts: Iterable[str]) -> Words:
    spellings = [encode(text) for text in texts]
    starts = np.cumsum([0, *(len(spelling) + 1 for spelling in spellings)], dtype=np.int64)
    return Words(np.frombuffer(b" ".join([*spellings, b""]), np.uint8), starts)


def is_plain(words: Words) -> bool:
    """Whether these words from a corpus are sure to be spelt here as they are there."""
    text = words.text.tobytes()
    return core.LITERAL_MARK.encode() not in text and is_utf8(text)


def respelled(words: Words) -> Words:
    """Words from a scan, in this module's spelling."""
    return words if is_plain(words) else spelled(words.keys())


def part_of(spelling: bytes) -> int:
    return sum(spelling.translate(_BYTE_PARTS.data)) % core.PAIR_PARTS


def parts_of(words: Words) -> NDArray[np.uint8]:
    """`part_of` each word. The sums wrap around, and leave out each word's spare byte."""
    parts = _BYTE_PARTS[words.text]
    parts[words.starts[1:] - 1] = 0
    return np.add.reduceat(parts, words.starts[:-1], dtype=np.uint8)


class Entries(NamedTuple):
    """Distinct spellings, and how often each came."""

    text: NDArray[np.uint8]
    starts: NDArray[np.int64]
    counts: Counts

    @classmethod
    def of_table(cls, table: core.WordTable) -> Self:
        return cls(*table.words(), table.counts())

    @classmethod
    def concatenated(cls, pieces: Sequence[Self]) -> Self:
        words = Words.concatenated([piece.words for piece in pieces])
        return cls(*words, np.concatenate([piece.counts for piece in pieces]))

    @property
    def words(self) -> Words:
        return Words(self.text, self.starts)

    def take(self, chosen: NDArray[np.int64]) -> Entries:
        return Entries(*self.words.take(chosen), self.counts[chosen])

    def items(self) -> Iterator[tuple[str, int]]:
        keys = core.decode_words(self.text, self.starts[:-1], self.starts[1:] - 1, b"surrogatepass")
        return zip(keys, self.counts.tolist(), strict=True)

    def lengths(self) -> NDArray[np.int64]:
        """Of each spelling, in characters."""
        return np.add.reduceat(self.text >> 6 != 0b10, self.starts[:-1], dtype=np.int64) - 1

    def checked(self) -> Self:
        """Refuse columns from a damaged file."""
        starts = self.starts
        if not (
            [column.dtype.name for column in self] == ["uint8", "int64", "int64"]
            and all(column.ndim == 1 for column in self)
            and len(starts) == len(self.counts) + 1
            and (starts[0], starts[-1]) == (0, len(self.text))
            and np.all(starts[1:] > starts[:-1])
            and np.all(self.counts > 0)
        ):
            raise LookupError("its words do not match their counts")
        return self

    def add_to(self, table: core.WordTable, chosen: NDArray[np.int64] | None = None) -> None:
        core.add_counts(table, *self, np.arange(len(self.counts)) if chosen is None else chosen)

    def places_by_part(self) -> list[NDArray[np.int64]]:
        """For each part, the places of its entries that have a count."""
        counted = np.flatnonzero(self.counts)
        parts = parts_of(self.words)[counted]
        ends = np.bincount(parts, minlength=core.PAIR_PARTS).cumsum()
        return np.split(counted[np.argsort(parts, kind="stable")], ends[:-1])
