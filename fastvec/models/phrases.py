"""Phrases and FrozenPhrases: joining words that belong together, with gensim's interface."""

from collections.abc import Hashable, Iterable, Mapping
from types import SimpleNamespace
from typing import Any, Self, cast

import numpy as np

from fastvec._checks import real_number, switch, whole_number, worker_count
from fastvec._files import StrPath
from fastvec.corpus.joiner import Joiner
from fastvec.corpus.pair_counts import PairCounts
from fastvec.corpus.pair_scores import (
    Reading,
    Rule,
    Scores,
    readings,
    score_pairs,
    score_sentence,
)
from fastvec.corpus.scratch import check_scratch_dir
from fastvec.corpus.sources import CorpusFile, Sentences, as_source
from fastvec.corpus.spellings import Entries, spelled
from fastvec.corpus.words import Words
from fastvec.formats.model_file import Arrays, StoredModel
from fastvec.models._phrase_model import PhraseModel
from fastvec.models._phrase_scorers import (
    Scoring,
    as_scorer,
    npmi_scorer,
    original_scorer,
    phrase_rule,
    scorer_name,
)
from fastvec.models._phrasegrams import Phrasegrams, by_spelling

__all__ = [
    "ENGLISH_CONNECTOR_WORDS",
    "FrozenPhrases",
    "Phraser",
    "Phrases",
    "npmi_scorer",
    "original_scorer",
]

ENGLISH_CONNECTOR_WORDS = frozenset(
    {"a", "an", "and", "at", "by", "for", "from", "in", "of", "on", "or", "the", "to", "with"}
    | {"without"}
)
# Scoring a token singly takes as long as this many entries in bulk, and starting, as many tokens.
_ENTRIES_A_TOKEN, _TOKENS_A_QUERY = 10, 20


class Phrases(PhraseModel):
    """Learns which words follow each other more often than by chance.

    A pair is a phrase if its score is over `threshold`. `connector_words` may stand inside a
    phrase, but not at its ends. Counts are exact: past `max_vocab_size` entries they move to a
    temporary file. `threshold`, `min_count` and `scoring` may be changed at any time.
    With `normalize`, all text that it learns from or joins is lower-cased and split into words.
    """

    _KIND = "Phrases"
    scoring: Scoring
    scratch_dir: StrPath | None = None
    _queries: tuple[object, int] = None, 0  # A state, and the tokens scored singly in it.

    def __init__(
        self,
        sentences: Sentences | None = None,
        min_count: float = 5,
        threshold: float = 10.0,
        max_vocab_size: int | None = 40_000_000,
        delimiter: str = "_",
        progress_per: int = 10000,
        scoring: str | Scoring = "default",
        connector_words: Iterable[str] = frozenset(),
        *,
        corpus_file: CorpusFile | None = None,
        workers: int | None = None,
        encoding: str | None = None,
        unicode_errors: str = "strict",
        normalize: bool = False,
        scratch_dir: StrPath | None = None,
    ) -> None:
        check_scratch_dir(scratch_dir)
        if real_number("min_count", min_count) <= 0:
            raise ValueError(f"min_count must be positive, not {min_count}")
        limit = 1 if scoring == "npmi" else np.inf
        if real_number("threshold", threshold, -limit, limit) <= 0 and scoring == "default":
            raise ValueError(f"threshold must be positive for default scoring, not {threshold}")
        if not isinstance(delimiter, str):
            raise TypeError(f"delimiter must be a str, such as '_', not {delimiter!r}")
        self._connector_words = frozenset(connector_words)
        if isinstance(connector_words, str) or not all(
            isinstance(word, str) for word in self._connector_words
        ):
            raise TypeError("connector_words must be a set of str, such as {'of', 'the'}")
        self._delimiter = delimiter
        self.min_count = min_count
        self.threshold = threshold
        self.max_vocab_size = max_vocab_size and whole_number("max_vocab_size", max_vocab_size, 1)
        self.progress_per = progress_per
        self.scoring = as_scorer(scoring)
        self.workers = worker_count("workers", workers)
        self.normalize = switch("normalize", normalize)
        self.scratch_dir = scratch_dir
        self._counts = PairCounts(delimiter, self._connector_words)
        if sentences is not None or corpus_file is not None:
            self.add_vocab(
                sentences, corpus_file=corpus_file, encoding=encoding, unicode_errors=unicode_errors
            )

    def __str__(self) -> str:
        return (
            f"{type(self).__name__}<{len(self.vocab)} vocab, min_count={self.min_count}, "
            f"threshold={self.threshold}, max_vocab_size={self.max_vocab_size}>"
        )

    @property
    def vocab(self) -> Mapping[str, int]:
        """The count of each word and each pair. It cannot be edited."""
        return self._counts

    @property
    def corpus_word_count(self) -> int:
        return self._counts.tokens

    def add_vocab(
        self,
        sentences: Sentences | None = None,
        *,
        corpus_file: CorpusFile | None = None,
        encoding: str | None = None,
        unicode_errors: str = "strict",
    ) -> None:
        """Add the counts of more text."""
        self._counts.workers, self._counts.most_entries = self.workers, self.max_vocab_size
        self._counts.scratch_dir = self.scratch_dir
        source = as_source(
            sentences,
            corpus_file,
            encoding=encoding,
            unicode_errors=unicode_errors,
            normalize=self.normalize,
        )
        self._counts.add(source)

    def __getstate__(self) -> dict[str, Any]:
        """A copy may be opened on a machine that lacks the scratch folder."""
        return super().__getstate__() | {"scratch_dir": None, "_queries": (None, 0)}

    def _state(self) -> object:
        return self._counts.tokens, self.threshold, self.min_count, self.scoring

    def _scores(self) -> Scores:
        self._counts.parts()  # Before `len`, which would ready them for single look-ups.
        return score_pairs(self._counts, self._rule())

    def _joiner_for(self, tokens: list[str]) -> Joiner:
        """Once scores are stale, score single sentences until that has cost as much as all."""
        state, cached = self._state(), self._cached
        if cached and cached[0] == state:
            return cached[1]
        spent = self._queries[1] if self._queries[0] == state else 0
        spent += len(tokens) + _TOKENS_A_QUERY
        self._queries = state, spent
        if not cached or spent * _ENTRIES_A_TOKEN >= self._counts.bulk_cost:
            return self._joiner()
        scores = score_sentence(self._counts, tokens, self._rule())
        return Joiner(scores, self.delimiter, self.connector_words)

    def _rule(self) -> Rule:
        scoring = as_scorer(self.scoring)
        return phrase_rule(
            scoring, self.threshold, self.min_count, len(self._counts), self._counts.tokens
        )

    def export_phrases(self) -> dict[str, float]:
        """Every phrase with its score, best first."""
        return by_spelling(self._joiner().scores, self.delimiter)

    def freeze(self) -> FrozenPhrases:
        """A small model that joins the same phrases, and holds no counts."""
        return FrozenPhrases(self)

    def _contents(self) -> tuple[dict[str, Any], list[Hashable], Arrays]:
        words, entries = self._counts.contents()
        settings = {"max_vocab_size": self.max_vocab_size, "tokens": self.corpus_word_count}
        arrays = {"word_text": words.text, "word_starts": words.starts, **entries._asdict()}
        return settings, [], arrays

    @classmethod
    def _restored(
        cls, values: Mapping[str, Any], scoring: str | Scoring, words: Words, entries: Entries
    ) -> Self:
        names = "min_count", "max_vocab_size", "delimiter", "connector_words"
        self = cls(**{name: values[name] for name in names})
        self.threshold, self.scoring = values["threshold"], as_scorer(scoring)
        self._counts = PairCounts.restored(
            self.delimiter, self.connector_words, values["tokens"], words, entries
        )
        return self

    @classmethod
    def _from_stored(cls, stored: StoredModel, scoring: str | Scoring | None) -> Self:
        if scoring is None:
            raise ValueError(
                "this model had its own scoring function, which a model file cannot hold;"
                " give it again, as in Phrases.load(path, scoring=function)"
            )
        arrays = stored.arrays
        words = Words(arrays["word_text"], arrays["word_starts"])
        entries = Entries(*(arrays[name] for name in Entries._fields))
        return cls._restored(stored.settings, scoring, words, entries)

    @classmethod
    def from_gensim(cls, source: Any) -> Self:
        """A copy of one of gensim's Phrases models."""
        # gensim does not record which entries came as tokens, so all may have.
        counts = {key: count for key, count in source.vocab.items() if count > 0}
        words = spelled(counts)
        entries = Entries(*words, np.fromiter(counts.values(), np.int64))
        values = {**vars(source), "tokens": source.corpus_word_count}
        return cls._restored(values, scorer_name(source.scoring) or source.scoring, words, entries)

    def to_gensim(self) -> Any:
        """A copy as gensim's Phrases. This needs gensim."""
        target = _empty_gensim_model(self)
        target.max_vocab_size = self.max_vocab_size or np.iinfo(np.int64).max
        target.corpus_word_count = self.corpus_word_count
        target.vocab = dict(self.vocab.items())
        return target


class FrozenPhrases(PhraseModel):
    """The phrases of a Phrases model without its counts. It cannot learn more.

    `phrasegrams` maps each phrase to its score. Add or delete entries to force or forbid phrases.
    """

    _KIND = "FrozenPhrases"

    def __init__(self, phrases_model: Phrases) -> None:
        self._copy_settings(phrases_model)
        self.workers, self.normalize = phrases_model.workers, phrases_model.normalize
        joiner = phrases_model._joiner()
        self._learnt = joiner.scores
        self.phrasegrams = by_spelling(self._learnt, self.delimiter)
        self._cached = self._state(), joiner

    def _copy_settings(self, source: Any) -> None:
        self.threshold, self.min_count = source.threshold, source.min_count
        self._delimiter = source.delimiter
        self._connector_words = frozenset(source.connector_words)
        scoring = scorer_name(source.scoring) or source.scoring
        self.scoring = as_scorer(scoring) if scoring else None

    def __str__(self) -> str:
        return (
            f"{type(self).__name__}<{len(self.phrasegrams)} phrases, "
            f"min_count={self.min_count}, threshold={self.threshold}>"
        )

    @property
    def phrasegrams(self) -> dict[str, float]:
        return self._phrasegrams

    @phrasegrams.setter
    def phrasegrams(self, phrases: Mapping[str, float]) -> None:
        self._phrasegrams = Phrasegrams(phrases)
        self._cached = None

    def _state(self) -> object:
        return self._phrasegrams.edits, self.threshold

    def _scores(self) -> Scores:
        """A learnt phrase joins the tokens that earned it; an edited one, any that spell it."""
        delimiter = self.delimiter
        learnt = by_spelling(self._learnt, delimiter)
        kept = {phrase for phrase, score in learnt.items() if self.phrasegrams.get(phrase) == score}
        scores = {key: score for key, score in self._learnt.items() if delimiter.join(key) in kept}
        for phrase in self.phrasegrams.keys() - kept:
            found = readings(phrase, delimiter, self.connector_words)
            scores |= dict.fromkeys(found, self.phrasegrams[phrase])
        return {reading: score for reading, score in scores.items() if score > self.threshold}

    def _contents(self) -> tuple[dict[str, Any], list[Hashable], Arrays]:
        scores = np.array([*self.phrasegrams.values(), *self._learnt.values()], np.float64)
        return {}, [*self.phrasegrams, *self._learnt], {"scores": scores}

    @classmethod
    def _restored(cls, settings: object, phrasegrams: Mapping[str, float], learnt: Scores) -> Self:
        self = cls.__new__(cls)
        self._copy_settings(settings)
        self.phrasegrams, self._learnt = dict(phrasegrams), learnt
        return self

    @classmethod
    def _from_stored(cls, stored: StoredModel, scoring: str | Scoring | None) -> Self:
        scores = dict(zip(stored.keys, stored.arrays["scores"].tolist(), strict=True))
        names = "threshold", "min_count", "delimiter", "connector_words"
        return cls._restored(
            SimpleNamespace(**{name: stored.settings[name] for name in names}, scoring=scoring),
            {key: score for key, score in scores.items() if isinstance(key, str)},
            {cast(Reading, key): score for key, score in scores.items() if isinstance(key, tuple)},
        )

    @classmethod
    def from_gensim(cls, source: Any) -> Self:
        """A copy of one of gensim's FrozenPhrases models."""
        return cls._restored(source, source.phrasegrams, {})

    def to_gensim(self) -> Any:
        """A copy as gensim's FrozenPhrases. This needs gensim."""
        target = _empty_gensim_model(self).freeze()
        target.phrasegrams = dict(self.phrasegrams)
        return target


Phraser = FrozenPhrases


def _empty_gensim_model(model: PhraseModel) -> Any:
    from gensim.models import phrases

    target = phrases.Phrases(delimiter=model.delimiter, connector_words=model.connector_words)
    target.min_count, target.threshold = model.min_count, model.threshold
    name = scorer_name(model.scoring)
    target.scoring = getattr(phrases, as_scorer(name).__name__) if name else model.scoring
    return target
