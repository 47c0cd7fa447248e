"""Words and pairs as the pair counter spells them, with their counts.

Unlike those of `words.spell`, these spellings can be laid end to end: the bytes of a pair are
the bytes of its pieces, whatever characters they hold.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from fastvec._native import core
from fastvec.corpus.words import Counts, Words

_BYTE_PARTS = np.random.default_rng(0).permutation(core.PAIR_PARTS).astype(np.uint8)


def encode(text: str) -> bytes:
    if not isinstance(text, str):
        raise TypeError(f"phrases are made of str tokens, not {text!r:.60}")
    return text.encode("utf8", "surrogatepass")


def pack(spellings: Sequence[bytes]) -> Words:
    starts = np.cumsum([0, *(len(spelling) + 1 for spelling in spellings)], dtype=np.int64)
    return Words(np.frombuffer(b" ".join([*spellings, b""]), np.uint8), starts)


def spelled(texts: Iterable[str]) -> Words:
    return pack([encode(text) for text in texts])


def respelled(words: Words) -> Words:
    """Words from a scan, in this module's spelling. Nearly always that is the same."""
    has_literals = np.any(words.text[words.starts[:-1]] == ord(core.LITERAL_MARK))
    text = words.text.tobytes()
    if has_literals or text.decode("utf8", "replace").encode() != text:
        return spelled(words.keys(np.arange(len(words.starts) - 1)))
    return words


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
        widths = np.concatenate([[0], *(np.diff(piece.starts) for piece in pieces)])
        return cls(
            np.concatenate([piece.text for piece in pieces]),
            np.cumsum(widths, out=widths),
            np.concatenate([piece.counts for piece in pieces]),
        )

    @property
    def words(self) -> Words:
        return Words(self.text, self.starts)

    def as_dict(self, least_count: float = 0) -> dict[str, int]:
        chosen = np.flatnonzero(self.counts >= least_count)
        text = self.text.tobytes()
        columns = self.starts[chosen], self.starts[chosen + 1] - 1, self.counts[chosen]
        return {
            text[start:end].decode("utf8", "surrogatepass"): count
            for start, end, count in zip(*(column.tolist() for column in columns), strict=True)
        }

    def places_by_part(self) -> list[NDArray[np.int64]]:
        """For each part, the places of its entries that have a count."""
        counted = np.flatnonzero(self.counts)
        parts = parts_of(self.words)[counted]
        ends = np.bincount(parts, minlength=core.PAIR_PARTS).cumsum()
        return np.split(counted[np.argsort(parts, kind="stable")], ends[:-1])
