"""A corpus as trainers see it: each epoch is some runs of vocabulary ids."""

import hashlib
import logging
import zlib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

from fastvec._native import core
from fastvec._pages import in_pieces, release_pages
from fastvec._parallel import file_threads, map_in_order
from fastvec.corpus.sources import TokenLists
from fastvec.corpus.words import Ids

logger = logging.getLogger(__name__)

_RUN_IDS = 1 << 24  # Ids on disk take memory for about one run.


class Size(NamedTuple):
    """Either figure is 0 where it is not known."""

    tokens: int
    sentences: int


def agreed_size(source: TokenLists, *claims: Size) -> Size | None:
    """What the claims and the iterable's length say, if they say anything and do not conflict."""
    with suppress(TypeError, NotImplementedError):  # Wrappers have a __len__ that may fail.
        claims += (Size(0, len(source.sentences)),)  # type: ignore[arg-type]
    figures = [set(column) - {0} for column in zip(*claims, strict=True)]
    if any(figures) and all(len(values) <= 1 for values in figures):
        return Size(*(max(values, default=0) for values in figures))
    return None


class Run(NamedTuple):
    """The centres are ids[begin:end], and their contexts lie anywhere in `ids`."""

    ids: Ids
    begin: int
    end: int
    share_done: float  # How much of the epoch is over once they are.


@dataclass
class EncodedCorpus:
    """Ids that were written once."""

    ids: Ids
    size: Size

    def epoch(self) -> Iterator[Run]:
        total = len(self.ids)
        for begin in range(0, total, _RUN_IDS):
            end = min(begin + _RUN_IDS, total)
            yield Run(self.ids, begin, end, end / total)
            release_pages(self.ids)

    def fingerprint(self) -> str:
        """A digest of every id, which tells whether a checkpoint was made from the same ones."""
        pieces = in_pieces(self.ids, 1 << 22)
        sums = list(map_in_order(lambda ids: zlib.crc32(ids.data), pieces, file_threads()))
        release_pages(self.ids)
        return hashlib.sha256(f"{len(self.ids)} {sums}".encode()).hexdigest()[:32]


@dataclass
class StreamedCorpus:
    """An iterable that is read again each epoch. `size` is a forecast, for the rate schedule."""

    source: TokenLists
    vocabulary: core.WordTable
    size: Size

    def epoch(self) -> Iterator[Run]:
        cutter, share = core.LineCutter(None, True), 1.0
        for block in self.source.blocks():
            ids = cutter.cut(self.vocabulary.encode_words(*block, add=False))
            if self.size.tokens:
                share = cutter.tokens / self.size.tokens
            elif self.size.sentences:
                share = self.source.sentences_read / self.size.sentences
            yield Run(ids, 0, len(ids), share)
        if cutter.tokens and not 0.8 < share < 1.25:
            logger.warning(
                "an epoch was %.3g times as long as expected, so its learning rate fell unevenly;"
                " if you gave total_examples or total_words, check them",
                share,
            )
        self.size = Size(cutter.tokens, self.source.sentences_read)


type Corpus = EncodedCorpus | StreamedCorpus
