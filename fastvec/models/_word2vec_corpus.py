"""Reading a corpus for a Word2Vec model, no more often than it must be."""

from typing import Any, NamedTuple

import numpy as np

from fastvec._files import StrPath
from fastvec.corpus.encoded import Corpus, EncodedCorpus, Size, StreamedCorpus, agreed_size
from fastvec.corpus.scan import Scan, scan
from fastvec.corpus.scratch import check_scratch_dir
from fastvec.corpus.sources import CorpusFile, Sentences, Source, TokenLists, as_source
from fastvec.models._word2vec_state import EmptyVocabularyError, Word2VecState
from fastvec.training.ranks import Ranks

_MOST_SENTENCES_LOOKED_UP = 1000  # Longer lists repay the threads that count them.


class Seen(NamedTuple):
    """The last corpus, if it cannot or need not be read or counted again."""

    source: Source
    corpus: Corpus
    keys: list[Any]  # What its ids stand for.


class Word2VecCorpus(Word2VecState):
    """The part of Word2Vec that turns text into ids."""

    _seen: Seen | None = None
    _ranks = Ranks()
    cache_corpus = progress = False
    scratch_dir: StrPath | None = None

    def _source(self, sentences: Sentences | None, corpus_file: CorpusFile | None) -> Source:
        self._check_settings()
        return as_source(
            sentences,
            corpus_file,
            encoding=self.encoding,
            unicode_errors=self.unicode_errors,
            cache=self.cache_corpus or self._ranks.size > 1,
            normalize=self.normalize,
        )

    def _scan(self, source: Source, keep_ids: bool, comm: Any) -> Scan:
        return scan(
            source,
            self.workers,
            keep_ids=keep_ids,
            most_words=self.max_vocab_size,
            progress=self.progress and self._ranks.is_first,
            scratch_dir=self.scratch_dir,
            comm=comm,
        )

    def _encode(self, source: Source, scanned: Scan) -> Corpus:
        vocabulary = self._lookup().table
        if isinstance(source, TokenLists) and source.may_change:
            return StreamedCorpus(source, vocabulary, scanned.size)
        return scanned.encode(vocabulary, self.workers)

    def _corpus(self, source: Source, stated: Size | None, is_exact: bool = False) -> Corpus:
        """The corpus in this model's ids, read no more often than it must be.

        `stated` is what the caller says of its size, or None if it is only to be scored, which
        each rank does alone. With `is_exact`, only a size that was counted will do.
        """
        comm = None if stated is None else self._ranks.comm
        seen = self._seen if self._seen and self._seen.source.is_same(source) else None
        if stated is None and self._ranks.size > 1:
            seen = None  # It holds only this rank's share.
        if seen and isinstance(seen.corpus, EncodedCorpus):
            if seen.keys == self.wv.index_to_key and (seen.source.is_one_shot or self.cache_corpus):
                return seen.corpus
            if seen.source.is_one_shot:
                raise ValueError(
                    f"the vocabulary has changed since {source} was read, and it can be read only"
                    " once; pass it afresh, or as a list"
                )
        elif seen and seen.source.may_change and not self.cache_corpus:
            source = seen.source  # It knows whether an iterator rewinds.
        if isinstance(source, TokenLists) and source.may_change:
            size: Size | None = Size(0, 0)
            if is_exact:
                size = seen.corpus.size if seen and seen.corpus.size.tokens else None
            elif stated is not None:
                size = agreed_size(source, stated, *([seen.corpus.size] if seen else []))
            if size is not None:
                return StreamedCorpus(source, self._lookup().table, size)
        if comm is None and isinstance(source, TokenLists) and _is_short_list(source):
            return self._looked_up(source)
        scanned = self._scan(source, not source.may_change, comm)
        require_words(source, scanned.total_size)
        return self._encode(source, scanned)

    def _looked_up(self, source: TokenLists) -> EncodedCorpus:
        check_scratch_dir(self.scratch_dir)
        streamed = StreamedCorpus(source, self._lookup().table, Size(0, 0))
        ids = np.concatenate([run.ids for run in streamed.epoch()])
        require_words(source, streamed.size)
        return EncodedCorpus(ids, streamed.size)


def _is_short_list(source: TokenLists) -> bool:
    """Whether it is a few lists, whose ids are sure to take less memory than they do."""
    lines: Any = source.sentences
    is_short = type(lines) in (list, tuple) and len(lines) <= _MOST_SENTENCES_LOOKED_UP
    return is_short and all(type(line) in (list, tuple) for line in lines)


def require_words(source: Source, size: Size) -> None:
    if not size.tokens:
        hint = "; has it been read before?" if source.is_one_shot else ""
        raise EmptyVocabularyError(f"{source} holds no words{hint}")
