"""The file that holds an encoded corpus. docs/formats.md gives the layout."""

import json
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from fastvec._files import StrPath
from fastvec._native import core
from fastvec._pages import in_pieces, release_pages
from fastvec.corpus.scratch import Scratch
from fastvec.corpus.word_counts import Tally
from fastvec.corpus.words import Ids

# As in PNG, these bytes show a transfer that took the file for text.
MAGIC = b"\x89fastvec-ids\0\r\n\x1a"
VERSION = 1
SECTION_IDS = 1 << 20
_NUMBER = 8  # Bytes, of each number outside the index; also the alignment of each section.
_COLUMN_TYPES = "u1", "<i8", "<i8", "<i8"

type Section = tuple[int, int, int]  # Its offset, size and CRC-32.


class Facts(NamedTuple):
    tokens: int
    sentences: int
    is_normalized: bool
    is_utf8: bool


def _number(value: int) -> bytes:
    return value.to_bytes(_NUMBER, "little")


def is_saved_corpus(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(len(MAGIC)) == MAGIC


class Writer:
    """Writes from start to end, so the file may be compressed or a pipe."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._size = len(MAGIC) + _NUMBER
        file.write(MAGIC + _number(VERSION))

    def _section(self, values: object, dtype: str) -> Section:
        content = np.asarray(values, dtype).view(np.uint8).data
        start, padding = self._size, bytes(-len(content) % _NUMBER)
        self._file.write(content)
        self._file.write(padding)
        self._size += len(content) + len(padding)
        return start, len(content), zlib.crc32(content)

    def add_words(self, tally: Tally) -> list[Section]:
        return [self._section(*column) for column in zip(tally, _COLUMN_TYPES, strict=True)]

    def finish(self, facts: Facts, words: list[list[Section]], ids: Ids) -> None:
        """`ids` number the words in the order of `words`."""
        sections = [self._section(part, "<i4") for part in in_pieces(ids, 4 * SECTION_IDS)]
        index = json.dumps({**facts._asdict(), "words": words, "ids": sections}).encode()
        self._file.write(index + _number(len(index)) + _number(zlib.crc32(index)) + MAGIC)


def _damaged(detail: object) -> ValueError:
    return ValueError(f"the encoded corpus is cut off or damaged ({detail}); encode the text again")


class SavedFile:
    """Checks the words at once, and each section of ids when it is read. Nothing is written."""

    def __init__(self, content: NDArray[np.uint8]) -> None:
        self._content = content
        version = int.from_bytes(content[len(MAGIC) :][:_NUMBER].tobytes(), "little")
        if version > VERSION:
            raise ValueError(
                f"the encoded corpus is of version {version}, and this fastvec reads version"
                f" {VERSION}; upgrade fastvec, or encode the text again"
            )
        trailer = content[-2 * _NUMBER - len(MAGIC) :].tobytes()
        if version < 1 or len(content) < 2 * len(trailer) or not trailer.endswith(MAGIC):
            raise _damaged("its index is missing")
        size, self.checksum = np.frombuffer(trailer, "<u8", 2).tolist()
        text = self._read((len(content) - len(trailer) - size, size, self.checksum), "u1").tobytes()
        try:
            index = json.loads(text)
            self.facts = Facts(*(int(index[name]) for name in Facts._fields))  # type: ignore[arg-type]
            self._sections = [(int(start), int(size), crc) for start, size, crc in index["ids"]]
            words = [[(int(at), int(size), crc) for at, size, crc in s] for s in index["words"]]
        except (ValueError, TypeError, LookupError) as error:
            raise _damaged(repr(error)) from None
        self.pieces = list(map(self._tally, words))
        self.word_count = sum(len(piece.counts) for piece in self.pieces)
        # Section s holds the ids from bounds[s] to bounds[s + 1].
        self.bounds = np.cumsum([0, *(size // 4 for _, size, _ in self._sections)])

    @classmethod
    def spooled(cls, stream: IO[bytes], scratch_dir: StrPath | None) -> Self:
        """The corpus in a stream, whose index comes last."""
        store = Scratch(None, scratch_dir)
        while piece := stream.read(1 << 20):
            store.append(np.frombuffer(piece, np.uint8))
        return cls(store.view())

    def _read(self, section: Section, dtype: str) -> NDArray[Any]:
        start, size, checksum = section
        content, kind = self._content[start : start + size], np.dtype(dtype)
        is_whole = len(content) == size and not start % kind.itemsize and not size % kind.itemsize
        if not is_whole or zlib.crc32(content.data) != checksum:
            raise _damaged(f"in the {size:,} bytes from byte {start:,}")
        return content.view(kind).astype(kind.newbyteorder("="), copy=False)

    def _tally(self, sections: list[Section]) -> Tally:
        if len(sections) != len(_COLUMN_TYPES):
            raise _damaged("a list of words lacks a column")
        tally = Tally(*map(self._read, sections, _COLUMN_TYPES, strict=True))
        if not len(tally.starts) - 1 == len(tally.counts) == len(tally.first_seen):
            raise _damaged("its words do not match their counts")
        release_pages(self._content)
        return tally

    def section(self, number: int) -> Ids:
        """A copy of one section's ids."""
        ids = self._read(self._sections[number], "<i4").copy()
        release_pages(self._content)
        if len(ids) and not core.LINE_END <= ids.min() <= ids.max() < self.word_count:
            raise _damaged("an id has no word")
        return ids

    def text(self) -> Iterator[bytes]:
        """The corpus as text, for whatever needs more than its ids."""
        texts, widths = [np.frombuffer(b"\n", np.uint8)], [np.array([0, 1])]
        for piece in self.pieces:
            table = core.WordTable()
            table.encode_text(piece.text.tobytes())
            text, starts = table.words()
            if not np.array_equal(text, piece.text) or not np.array_equal(starts, piece.starts):
                raise ValueError(
                    "this encoded corpus has tokens that text cannot hold, such as numbers or"
                    " words with spaces; give it alone, as an uncompressed file, to a trainer"
                )
            texts.append(piece.text)
            widths.append(np.diff(piece.starts))
        text, starts = np.concatenate(texts), np.concatenate(widths).cumsum()
        for number in range(len(self._sections)):
            for ids in in_pieces(self.section(number), 1 << 19):
                yield core.spell_ids(ids - core.LINE_END, text, starts).tobytes()

    def check_decoding(self, encoding: str | None, unicode_errors: str) -> None:
        """Text was decoded when it was encoded, or its bytes were passed through."""
        if not self.facts.is_utf8 and (encoding or unicode_errors != "surrogateescape"):
            raise ValueError(
                "the text of this encoded corpus was not UTF-8; encode it again with its"
                " encoding, as encoding='latin-1' or -encoding latin-1"
            )
