"""Dividing a corpus among ranks. docs/scale.md gives the rules."""

import dataclasses
import re
import zlib
from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate, pairwise
from pathlib import Path

import numpy as np

from fastvec._checks import text_encoding
from fastvec._files import StrPath, is_plain
from fastvec.corpus.saved_file import is_saved_corpus
from fastvec.corpus.sources import Source
from fastvec.corpus.text_files import File, FileRange, TextFiles, local_path
from fastvec.corpus.words import Words

_LINE_END = re.compile(rb"[\r\n]")
_GAP = re.compile(rb"[ \t\r\n]")
REACH = 1 << 16


def reach_of(share_bytes: int) -> int:
    """How far a share runs on to reach the end of its last line. A longer line is cut."""
    return max(REACH, share_bytes // 16)


class Share:
    """One rank's blocks, numbered so that the blocks of all ranks sort in the corpus's order."""

    def __init__(self, source: Source, rank: int, ranks: int, scratch_dir: StrPath | None) -> None:
        if isinstance(source, TextFiles):
            source = dataclasses.replace(source, scratch_dir=scratch_dir)
        self._source, self._rank, self._ranks = source, rank, ranks
        # What must be equal on every rank: file sizes, or once it is read, the text's checksum.
        self.description: object = None
        if ranks > 1 and isinstance(source, TextFiles) and source.is_one_shot:
            raise ValueError(f"ranks cannot share {source}, which is a pipe; save it to a file")

    def blocks(self) -> Iterator[tuple[int, bytes | Words]]:
        source = self._source
        if self._ranks == 1:
            return enumerate(source.raw_blocks())
        if isinstance(source, TextFiles) and (layout := _Layout.of(source, self._ranks)):
            self.description = layout.ends
            own = dataclasses.replace(source, files=tuple(layout.files_of(self._rank)))
            return enumerate(own.raw_blocks(), 2**31 // self._ranks * self._rank)
        return self._dealt(
            _whole_lines(source.raw_blocks())
            if isinstance(source, TextFiles)
            else source.raw_blocks()
        )

    def _dealt(self, blocks: Iterator[bytes | Words]) -> Iterator[tuple[int, bytes | Words]]:
        """Every rank reads everything, and keeps a run of lines from each block."""
        checksum = 0
        for number, block in enumerate(blocks):
            # Turning spreads the blocks that are one line.
            place = (self._rank + number) % self._ranks
            if isinstance(block, bytes):
                checksum = zlib.crc32(block, checksum)
                lines: bytes | Words = _lines_of_text(block, place, self._ranks)
            else:
                checksum = zlib.crc32(block.text.data, zlib.crc32(block.starts.data, checksum))
                lines = _lines_of_words(block, place, self._ranks)
            yield number * self._ranks + place, lines
        self.description = checksum


def _whole_lines(blocks: Iterator[bytes]) -> Iterator[bytes]:
    """The same text in blocks that end with a line. A line that fills two blocks is cut."""
    rest = b""
    for block in blocks:
        if cut := 1 + max(block.rfind(b"\n"), block.rfind(b"\r")):
            yield rest + block[:cut]
            rest = block[cut:]
        elif len(rest) > REACH:
            yield rest + block + b"\n"
            rest = b""
        else:
            rest += block


def _lines_of_text(block: bytes, place: int, places: int) -> bytes:
    """The lines that start in one of `places` even parts of the block."""

    def line_start(at: int) -> int:
        found = _LINE_END.search(block, at - 1) if at else None
        return found.end() if found else at

    return block[slice(*(line_start(len(block) * at // places) for at in (place, place + 1)))]


def _lines_of_words(block: Words, place: int, places: int) -> Words:
    line_starts = np.append(0, np.flatnonzero(np.diff(block.starts) == 0) + 1)
    wanted = [line_starts[-1] * at // places for at in (place, place + 1)]
    first, last = line_starts[np.searchsorted(line_starts, wanted)]
    starts = block.starts[first : last + 1]
    return Words(block.text[starts[0] : starts[-1]], starts - starts[0])


@dataclasses.dataclass
class _Layout:
    """Local files laid end to end, by their sizes on disk."""

    paths: list[Path]
    ends: list[int]
    is_read_as_bytes: bool
    ranks: int

    @classmethod
    def of(cls, source: TextFiles, ranks: int) -> _Layout | None:
        """None if the files cannot be divided about evenly without reading them."""
        paths = [path for path in map(local_path, source.files) if path]
        if len(paths) < len(source.files):
            return None
        sizes = [path.stat().st_size for path in paths]
        is_utf8 = text_encoding("encoding", source.encoding) in (None, "utf-8")
        layout = cls(paths, [0, *accumulate(sizes)], is_utf8 and source.line_limit is None, ranks)
        small = sum(sizes) / ranks / 8
        large = (path for path, size in zip(paths, sizes, strict=True) if size > small)
        return layout if all(map(layout._can_cut, large)) else None

    def _can_cut(self, path: Path) -> bool:
        return self.is_read_as_bytes and is_plain(path) and not is_saved_corpus(path)

    def files_of(self, rank: int) -> Iterator[File]:
        first, last = self._cut(rank), self._cut(rank + 1)
        for path, (start, end) in zip(self.paths, pairwise(self.ends), strict=True):
            if first <= start < end <= last:
                yield path
            elif max(first, start) < min(last, end):
                yield FileRange(path, max(first, start) - start, min(last, end) - start)  # type: ignore[misc]

    def _cut(self, rank: int) -> int:
        """Where a rank's share starts. It is never before that of the rank before."""
        total = self.ends[-1]
        wanted = total * rank // self.ranks
        if wanted in self.ends:
            return wanted
        number = bisect_right(self.ends, wanted) - 1
        start, end = self.ends[number : number + 2]
        if not self._can_cut(self.paths[number]):
            return end
        path, reach = self.paths[number], reach_of(total // self.ranks)
        line_end = _find(_LINE_END, path, wanted - start, min(wanted + reach, end) - start)
        if line_end < wanted + reach - start:
            return start + line_end
        return start + _find(_GAP, path, wanted - start, end - start)


def _find(pattern: re.Pattern[bytes], path: Path, start: int, stop: int) -> int:
    """The place of the first byte that matches, or `stop`."""
    text = FileRange(path, start, stop)
    while piece := text.read(REACH):
        if found := pattern.search(piece):
            return start + found.start()
        start += len(piece)
    return stop
