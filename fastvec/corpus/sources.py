"""Recognising what a user passed as a corpus, and reading token lists in blocks."""

import dataclasses
import inspect
import os
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from typing import Any

import numpy as np

from fastvec._checks import text_encoding
from fastvec._native import core
from fastvec.corpus.line_corpora import LineSentence
from fastvec.corpus.normaliser import Normaliser
from fastvec.corpus.text_files import File, TextFiles, find_files
from fastvec.corpus.words import Words, spell

type Sentences = Iterable[Iterable[Any]]
type CorpusFile = File | Iterable[File]

BLOCK_TOKENS = 1 << 17


class TokenLists:
    """A Python iterable of token lists. Its blocks hold whole sentences."""

    def __init__(self, sentences: Sentences, cache: bool = False, normalize: bool = False) -> None:
        if isinstance(sentences, str | bytes | os.PathLike):
            raise TypeError(
                "sentences must be an iterable of token lists, such as [text.split()];"
                " pass the path of a text file as corpus_file="
            )
        if not isinstance(sentences, Iterable) and not hasattr(sentences, "__getitem__"):
            raise TypeError(f"sentences must be an iterable of token lists, not {sentences!r:.60}")
        self.sentences = sentences
        self.cache = cache
        self.normalize = normalize
        self.is_one_shot = isinstance(sentences, Iterator)
        self.sentences_read = 0

    def __str__(self) -> str:
        return "the corpus"

    @property
    def may_change(self) -> bool:
        """Whether each epoch must read it again, since it may reshuffle or draw afresh."""
        is_fixed = type(self.sentences) in (list, tuple, np.ndarray)
        return not (self.cache or self.is_one_shot or is_fixed)

    def is_same(self, other: object) -> bool:
        return (
            isinstance(other, TokenLists)
            and other.sentences is self.sentences
            and other.normalize == self.normalize
        )

    def decode(self, text: bytes) -> str:
        return text.decode("utf8", "surrogateescape")

    @cached_property
    def _normaliser(self) -> Normaliser:
        """Kept from one epoch to the next."""
        return Normaliser(self.decode)

    def blocks(self) -> Iterator[Words]:
        blocks = self.raw_blocks()
        return map(self._normaliser.words, blocks) if self.normalize else blocks

    def only_block(self) -> Words | None:
        """The whole corpus, if it is a short list of lists. It can still be read after this."""
        lines = self.sentences
        if type(lines) is not list or len(lines) > BLOCK_TOKENS or set(map(type, lines)) != {list}:
            return None
        return next(self.blocks()) if sum(map(len, lines), len(lines)) < BLOCK_TOKENS else None

    def raw_blocks(self) -> Iterator[Words]:
        """The blocks before they are normalised."""
        packer, sentences = core.WordPacker(spell), self.sentences
        self.sentences_read = 0
        if isinstance(sentences, np.ndarray) and _is_integer_matrix(sentences):
            step = BLOCK_TOKENS // max(sentences.shape[1], 1) + 1
            for first in range(0, len(sentences), step):
                lines = np.ascontiguousarray(sentences[first : first + step], np.int64)
                packer.add_integer_lines(lines)
                self.sentences_read += len(lines)
                yield Words(*packer.take())
            return
        unread, is_full = iter(sentences), True
        while is_full:
            self.sentences_read += packer.add_sentences(unread, BLOCK_TOKENS, as_tokens)
            is_full = len(packer) >= BLOCK_TOKENS
            yield Words(*packer.take())
        # A class that is its own iterator may rewind. Only a whole pass tells, and leaves it ready.
        if self.is_one_shot and inspect.ismethod(self.sentences.__iter__):
            self.is_one_shot = not sum(1 for _ in self.sentences)


type Source = TextFiles | TokenLists


def _is_integer_matrix(array: np.ndarray[Any, Any]) -> bool:
    is_integer = array.dtype.kind in "iu" and np.can_cast(array.dtype, np.int64)
    return is_integer and array.ndim == 2 and not hasattr(array, "mask")


def as_tokens(sentence: object) -> list[Any]:
    """A sentence as a list, or a TypeError that shows how to make one."""
    if isinstance(sentence, np.ndarray) and sentence.ndim:
        return list(sentence.tolist())
    if isinstance(sentence, str | bytes):
        fix = "split it, as in [text.split() for text in texts], or use corpus_file= for a file"
    elif isinstance(sentence, Mapping):
        fix = "take the tokens out, as in [row['text'].split() for row in rows]"
    elif isinstance(sentence, Iterable):
        return list(sentence)
    else:
        fix = "drop missing values, and put single tokens in lists"
    raise TypeError(f"each sentence must be a list of tokens, not {sentence!r:.60}: {fix}")


def as_source(
    sentences: Sentences | None,
    corpus_file: CorpusFile | None,
    *,
    encoding: str | None = None,
    unicode_errors: str = "strict",
    cache: bool = False,
    normalize: bool = False,
) -> Source:
    """The one corpus that was given. `cache` promises that an iterable will not change."""
    if (sentences is None) == (corpus_file is None):
        raise TypeError("give either an iterable of token lists or corpus_file, and not both")
    given = corpus_file if sentences is None else sentences
    if isinstance(given, LineSentence):
        # A subclass that iterates in its own way must be iterated, and decodes for itself.
        is_plain = type(given).__iter__ is LineSentence.__iter__
        _check_decoding(given, encoding, unicode_errors, can_change=is_plain)
        if not is_plain:
            return TokenLists(given, cache, normalize)
        own = given.text_files()
        return dataclasses.replace(
            own,
            encoding=own.encoding or encoding,
            unicode_errors=own.unicode_errors if unicode_errors == "strict" else unicode_errors,
            normalize=own.normalize or normalize,
        )
    if sentences is not None:
        return TokenLists(sentences, cache, normalize)
    assert corpus_file is not None
    return TextFiles(find_files(corpus_file), encoding, unicode_errors, normalize=normalize)


def _check_decoding(
    lines: LineSentence, encoding: str | None, unicode_errors: str, can_change: bool
) -> None:
    """Refuse a way of decoding that `lines` contradicts, or cannot take on."""
    encodings = [text_encoding("encoding", name) for name in (encoding, lines.encoding)]
    for name, default, wanted, own in (
        ("encoding", None, *encodings),
        ("unicode_errors", "strict", unicode_errors, lines.unicode_errors),
    ):
        if wanted not in (default, own) and not (can_change and own == default):
            raise ValueError(
                f"{name} is {wanted!r} for the model, but {own!r} for the {type(lines).__name__};"
                " give it to the corpus alone"
            )
