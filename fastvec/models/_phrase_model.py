"""What Phrases and FrozenPhrases share: applying phrases, and the model file."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable, Iterator
from itertools import chain, islice
from typing import Any, BinaryIO, Self

import numpy as np

from fastvec._files import StrPath, atomic_output
from fastvec.corpus.joiner import Joiner
from fastvec.corpus.line_corpora import LineSentence
from fastvec.corpus.normaliser import normal_words
from fastvec.corpus.pair_scores import Scores
from fastvec.corpus.sources import CorpusFile, Sentences, as_tokens
from fastvec.corpus.text_files import TextFiles, find_files
from fastvec.formats import model_file
from fastvec.models._phrase_scorers import Scoring, scorer_name


class PhraseModel(ABC):
    """Joins the phrases that a subclass chooses."""

    _KIND: str
    threshold: float
    min_count: float
    scoring: Scoring | None
    workers: int | None = None
    normalize = False
    _delimiter: str
    _connector_words: frozenset[str]
    _cached: tuple[object, Joiner] | None = None

    @property
    def delimiter(self) -> str:
        return self._delimiter

    @property
    def connector_words(self) -> frozenset[str]:
        return self._connector_words

    @abstractmethod
    def _state(self) -> object:
        """A value that changes whenever the phrases may have."""

    @abstractmethod
    def _scores(self) -> Scores: ...

    def _joiner(self) -> Joiner:
        state, cached = self._state(), self._cached
        if cached is None or cached[0] != state:
            joiner = Joiner(self._scores(), self.delimiter, self.connector_words)
            cached = self._cached = state, joiner
        return cached[1]

    def _joiner_for(self, tokens: list[str]) -> Joiner:
        """A joiner that knows at least the phrases in `tokens`."""
        return self._joiner()

    def _tokens(self, sentence: Iterable[str]) -> list[str]:
        tokens = sentence if type(sentence) is list else as_tokens(sentence)
        if not self.normalize:
            return tokens
        # The joiner refuses what is not text.
        return [word for t in tokens for word in (normal_words(t) if isinstance(t, str) else [t])]

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_cached": None}

    def __getitem__(self, sentence: Iterable[Any]) -> Any:
        """A sentence with its phrases joined, as a list; or a corpus of such, made on demand."""
        if type(sentence) is list and sentence and isinstance(sentence[0], str):
            return self._join(sentence)
        if isinstance(sentence, str | bytes):
            raise TypeError("a sentence must be a list of tokens; split it, as in text.split()")
        if isinstance(sentence, LineSentence):  # A look at its start would use up a pipe.
            is_one_shot = sentence.text_files().is_one_shot
            return map(self._join, sentence) if is_one_shot else PhrasedCorpus(self, sentence)
        items = iter(sentence)
        head = list(islice(items, 1))
        if not head or isinstance(head[0], str):
            return self._join(chain(head, items))
        if items is sentence:
            return map(self._join, chain(head, items))
        return PhrasedCorpus(self, sentence)

    def _join(self, sentence: Iterable[str]) -> list[str]:
        # On short lines, calls cost more than the joining.
        is_ready = type(sentence) is list and not self.normalize
        tokens: Any = sentence if is_ready else self._tokens(sentence)
        if (cached := self._cached) and cached[0] == self._state():
            return cached[1].join(tokens)
        return self._joiner_for(tokens).join(tokens)

    def analyze_sentence(self, sentence: Iterable[str]) -> Iterator[tuple[str, float | None]]:
        """Each token of `self[sentence]`, with its score if it is a phrase and None if not."""
        tokens = self._tokens(sentence)
        return self._joiner_for(tokens).analyze(tokens)

    def score_candidate(
        self, word_a: str, word_b: str, in_between: Iterable[str]
    ) -> tuple[str, float] | tuple[None, None]:
        """The phrase that these tokens make and its score, or (None, None)."""
        reading = (word_a, *in_between, word_b)
        score = self._joiner_for(list(reading)).scores.get(reading)
        return (None, None) if score is None else (self.delimiter.join(reading), score)

    def find_phrases(self, sentences: Sentences) -> dict[str, float]:
        """The phrases that are joined in `sentences`, with their scores."""
        return {
            token: score
            for sentence in sentences
            for token, score in self.analyze_sentence(sentence)
            if score is not None
        }

    def apply_to_file(
        self,
        corpus_file: CorpusFile,
        output: StrPath,
        *,
        encoding: str | None = None,
        unicode_errors: str = "strict",
    ) -> None:
        """Write `corpus_file` to `output` with its phrases joined, line for line, in UTF-8.

        `output` is replaced only once it is complete.
        """
        if isinstance(corpus_file, LineSentence):
            raise TypeError("apply_to_file keeps the file's own lines; pass it the file's path")
        files = TextFiles(
            find_files(corpus_file), encoding, unicode_errors, normalize=self.normalize
        )
        with atomic_output(output) as file:
            self._joiner().join_files(files, file, self.workers)

    @abstractmethod
    def _contents(self) -> tuple[dict[str, Any], list[Hashable], model_file.Arrays]:
        """The class's own settings, keys and arrays."""

    @classmethod
    @abstractmethod
    def _from_stored(
        cls, stored: model_file.StoredModel, scoring: str | Scoring | None
    ) -> Self: ...

    def save(self, fname_or_handle: StrPath | BinaryIO) -> None:
        """Write one model file. It holds no code, so not a scoring function of your own."""
        settings, keys, arrays = self._contents()
        settings |= {
            "threshold": np.asarray(self.threshold).item(),
            "min_count": np.asarray(self.min_count).item(),
            "scoring": scorer_name(self.scoring),
            "delimiter": self.delimiter,
            "connector_words": sorted(self.connector_words),
            "normalize": self.normalize,
        }
        stored = model_file.StoredModel(self._KIND, settings, keys, arrays)
        model_file.write_model(fname_or_handle, stored)

    @classmethod
    def load(
        cls,
        fname: StrPath | BinaryIO,
        mmap: str | None = None,
        *,
        scoring: str | Scoring | None = None,
    ) -> Any:
        """Read the Phrases or FrozenPhrases in a model file, whichever it holds.

        A Phrases model that had its own scoring function needs it again, as `scoring`.
        """
        stored = model_file.read_model(fname, mmap)
        kinds = {kind._KIND: kind for kind in (*PhraseModel.__subclasses__(), cls)}
        if stored.kind not in kinds:
            raise ValueError(f"{fname} holds a {stored.kind}; use {stored.kind}.load")
        with model_file.reporting_damage(fname, unless=ValueError):
            model = kinds[stored.kind]._from_stored(stored, scoring or stored.settings["scoring"])
        model.normalize = bool(stored.settings.get("normalize"))
        return model


class PhrasedCorpus:
    """A corpus whose phrases are joined as it is read. It can be read as often as the corpus."""

    def __init__(self, obj: PhraseModel, corpus: Any) -> None:
        self.obj = obj
        self.corpus = corpus

    def __iter__(self) -> Iterator[list[str]]:
        return map(self.obj._join, self.corpus)

    def __len__(self) -> int:
        return len(self.corpus)

    def __getitem__(self, place: Any) -> Any:
        if not hasattr(self.corpus, "__getitem__"):
            raise RuntimeError(f"a {type(self.corpus).__name__} can be iterated, but not indexed")
        return self.obj[self.corpus[place]]
