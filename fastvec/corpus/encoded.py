"""A corpus as trainers see it: each epoch is some runs of vocabulary ids."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from fastvec._native import core
from fastvec.corpus.sources import TokenLists
from fastvec.corpus.words import Ids


class Size(NamedTuple):
    """Either figure is 0 where it is not known."""

    tokens: int
    sentences: int


class Run(NamedTuple):
    """Whole lines of ids, and how much of the epoch is over once they are."""

    ids: Ids
    share_done: float


@dataclass
class EncodedCorpus:
    """Ids that were written once."""

    ids: Ids
    size: Size

    def epoch(self) -> Iterator[Run]:
        yield Run(self.ids, 1.0)


@dataclass
class StreamedCorpus:
    """An iterable that is read again each epoch. `size` is a forecast, for the rate schedule."""

    source: TokenLists
    vocabulary: core.WordTable
    size: Size

    def epoch(self) -> Iterator[Run]:
        cutter = core.LineCutter(None, True)
        for block in self.source.blocks():
            ids = cutter.cut(self.vocabulary.encode_words(*block, add=False))
            if self.size.tokens:
                yield Run(ids, cutter.tokens / self.size.tokens)
            else:
                yield Run(ids, self.source.sentences_read / max(self.size.sentences, 1))
        self.size = Size(cutter.tokens, self.source.sentences_read)


Corpus: TypeAlias = EncodedCorpus | StreamedCorpus
