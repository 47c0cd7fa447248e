"""What a Word2Vec model holds: its settings, vocabulary and tables."""

import operator
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np

from fastvec._native import core
from fastvec.corpus.vocabulary import TrimRule, choose_vocabulary, why_none_is_left
from fastvec.corpus.word_counts import WordCounts
from fastvec.corpus.words import Counts, lookup_table
from fastvec.models._iterative import Epoch  # Older pickles look for it here.
from fastvec.models._settings import SETTINGS
from fastvec.models.keyedvectors import KeyedVectors
from fastvec.training import tables
from fastvec.training.huffman import Tree
from fastvec.training.memory import require_memory
from fastvec.training.sampling import Distributions
from fastvec.training.tables import Table

_settings_of = operator.attrgetter(*SETTINGS)
_BYTES_A_WORD = 200  # Roughly: a string, its places in a list and a dict, and the native tables.


class EmptyVocabularyError(ValueError, RuntimeError):
    """Also a RuntimeError, which is what gensim raises when it has no words to train."""


class Lookup(NamedTuple):
    keys: list[Any]
    table: core.WordTable


class Word2VecState:
    """The part of Word2Vec that stores things. Users may edit or replace every attribute."""

    vector_size: int
    alpha: float
    min_alpha: float
    window: int
    min_count: int
    max_vocab_size: int | None
    max_final_vocab: int | None
    sample: float
    seed: int | None
    workers: int
    sg: int
    hs: int
    negative: int
    ns_exponent: float
    cbow_mean: int
    epochs: int
    null_word: int
    sorted_vocab: int
    shrink_windows: bool
    compute_loss: bool
    batch_words: int
    comment: Any
    tied: bool
    encoding: str | None
    unicode_errors: str
    normalize: bool
    deterministic = False  # Older files and pickles lack it.

    # Kept from call to call, with copies of what they were made from, which show a user's edits.
    _last_distributions: Distributions | None = None
    _last_lookup: Lookup | None = None
    _last_settings: tuple[Any, ...] | None = None

    def __init__(self, settings: Mapping[str, Any]) -> None:
        settings = {"deterministic": False, **settings}
        vars(self).update({name: settings[name] for name in SETTINGS})
        self._check_settings()
        self.wv = KeyedVectors(self.vector_size)
        self.history: list[Epoch] = []
        self.corpus_count = self.corpus_total_words = self.train_count = 0
        self.total_train_time = self.running_training_loss = 0.0
        self.min_alpha_yet_reached = self.alpha
        self.effective_min_count = self.min_count
        self.raw_vocab: dict[Any, int] = {}
        self._output_tables: dict[str, Table] = {}
        self._tree: Tree | None = None

    def _check_settings(self) -> None:
        last = self._last_settings
        if last and all(map(operator.is_, last, _settings_of(self), strict=True)):
            return
        for name, check in SETTINGS.items():
            setattr(self, name, check(name, getattr(self, name)))
        if self.tied and self.hs:
            raise ValueError("tied=True needs hs=0: the tree's nodes are not words")
        self._last_settings = _settings_of(self)

    def __repr__(self) -> str:
        return (
            f"{type(self).__name__}<vocab={len(self.wv)}, "
            f"vector_size={self.vector_size}, alpha={self.alpha}>"
        )

    @property
    def layer1_size(self) -> int:
        return self.vector_size

    def _output_table(self, name: str, when: str) -> Table:
        if name not in self._output_tables:
            raise AttributeError(f"{name} exists only with {when}, once there is a vocabulary")
        return self._output_tables[name]

    @property
    def syn1neg(self) -> Table:
        """The output vectors of negative sampling, one row a word."""
        return self.wv.vectors if self.tied else self._output_table("syn1neg", "negative > 0")

    @syn1neg.setter
    def syn1neg(self, table: Table) -> None:
        if self.tied:
            self.wv.vectors = table
        else:
            self._output_tables["syn1neg"] = table

    @property
    def syn1(self) -> Table:
        """The vectors of the tree's inner nodes in hierarchical softmax."""
        return self._output_table("syn1", "hs=1")

    @syn1.setter
    def syn1(self, table: Table) -> None:
        self._output_tables["syn1"] = table

    @property
    def context_vectors(self) -> KeyedVectors:
        """A copy of `syn1neg`, by key."""
        return KeyedVectors.from_arrays(
            self.wv.index_to_key, np.array(self.syn1neg), self._counts()
        )

    def _require_vocabulary(self) -> None:
        if not len(self.wv):
            raise RuntimeError("the model has no vocabulary yet; call build_vocab first")

    def _counts(self) -> Counts:
        counts = self.wv.expandos.get("count")
        if counts is None or np.shape(counts) != (len(self.wv),) or not np.all(counts >= 0):
            raise ValueError(
                "training needs a count for each word: use build_vocab or build_vocab_from_freq,"
                " then warm_start to bring vectors in"
            )
        return np.array(counts, np.int64)

    def _distributions(self) -> Distributions:
        last, settings = self._last_distributions, (self.sample, self.ns_exponent)
        is_fresh = last and len(last.counts) == len(self.wv)
        if not (last and is_fresh and last.follow_from(self.wv.expandos.get("count"), *settings)):
            last = self._last_distributions = Distributions(self._counts(), *settings)
        return last

    def _lookup(self) -> Lookup:
        """The words as they now stand, and a table that gives each one's row."""
        keys = self.wv.index_to_key
        if not (self._last_lookup and isinstance(keys, list) and self._last_lookup.keys == keys):
            self._last_lookup = None  # Its memory can serve the new one.
            self._last_lookup = Lookup(list(keys), lookup_table(keys))
        return self._last_lookup

    def _adopt(self, counts: WordCounts, update: bool, trim_rule: TrimRule | None) -> None:
        """Make the vocabulary from `counts`, or add to it, and size the tables to match."""
        sort = bool(self.sorted_vocab) and not update
        chosen = choose_vocabulary(
            counts, self.min_count, self.max_final_vocab, trim_rule, sort=sort
        )
        keys, totals = chosen.keys, chosen.counts
        if self.null_word and "\0" not in keys:
            keys, totals = [*keys, "\0"], np.append(totals, 1)
        if update:
            self._grow_vocabulary(keys, totals, counts)
        elif chosen.keys:
            self._start_vocabulary(keys, totals)
        else:
            raise EmptyVocabularyError(
                why_none_is_left(counts, chosen.min_count, self.max_final_vocab)
                + (", or check trim_rule" if trim_rule else "")
            )
        self.effective_min_count = chosen.min_count

    def _start_vocabulary(self, keys: list[Any], counts: Counts) -> None:
        vectors = tables.zeros(len(keys), self.vector_size)
        require_memory(
            self.estimate_memory(len(keys))["total"],
            f"a model of {len(keys):,} words by {self.vector_size:,} dimensions",
            "raise min_count or lower vector_size",
        )
        tables.randomise(vectors, np.random.SeedSequence(self.seed), self.workers)
        # In place, since programs keep references to wv.
        vars(self.wv).update(vars(KeyedVectors.from_arrays(keys, vectors, counts)))
        self._output_tables, self._tree = {}, None
        self._fit_outputs()

    def _grow_vocabulary(self, keys: list[Any], counts: Counts, all_counts: WordCounts) -> None:
        new = [place for place, key in enumerate(keys) if key not in self.wv.key_to_index]
        old_counts = self._counts() + all_counts.of(self._lookup().table)
        vectors = np.empty((len(new), self.vector_size), np.float32)
        tables.randomise(vectors, np.random.SeedSequence(self.seed, spawn_key=(len(self.wv),)))
        self.wv.add_vectors([keys[place] for place in new], vectors)
        self.wv.expandos["count"] = np.append(old_counts, counts[new])
        self._fit_outputs()

    def _fit_outputs(self) -> None:
        """Give the output tables and the tree a place for each word, keeping what they learnt."""
        words = len(self.wv)
        wanted = {"syn1neg": self.negative and not self.tied, "syn1": self.hs}
        for name in filter(wanted.get, wanted):
            table = self._output_tables.get(name, np.empty((0, self.vector_size), np.float32))
            if len(table) < words:
                self._output_tables[name] = tables.extended(np.asarray(table), words)
        if self.hs and words and not (self._tree and len(self._tree.starts) == words + 1):
            counts = self._counts()
            self._tree = self._tree.grown(counts) if self._tree else Tree.from_counts(counts)

    def estimate_memory(
        self, vocab_size: int | None = None, report: dict[str, int] | None = None
    ) -> dict[str, int]:
        """The bytes that a model of these settings needs, by part and in "total"."""
        words = vocab_size or len(self.wv)
        table = words * tables.stride_of(self.vector_size) * 4
        report = report or {}
        report |= {"vocab": words * _BYTES_A_WORD, "vectors": table}
        if self.hs:
            report["syn1"] = table
        if self.negative and not self.tied:
            report["syn1neg"] = table
        report["total"] = sum(report.values())
        return report

    def freeze(self, words: Iterable[Any], frozen: bool = True) -> None:
        """Keep training from moving these words' vectors; with `frozen=False`, let it again."""
        self._require_vocabulary()
        rows = [self.wv.get_index(word) for word in ([words] if isinstance(words, str) else words)]
        scales = np.resize(self.wv.vectors_lockf, len(self.wv)).astype(np.float32)
        scales[rows] = not frozen
        self.wv.vectors_lockf = scales

    def _fitting_vectors(self, source: Any) -> Any:
        given = getattr(source, "wv", source)
        if not hasattr(given, "key_to_index"):
            raise TypeError(f"a warm start needs KeyedVectors or a Word2Vec, not {source!r:.60}")
        if given.vectors.shape[1] != self.vector_size:
            raise ValueError(
                f"the given vectors have {given.vectors.shape[1]} dimensions,"
                f" but vector_size is {self.vector_size}"
            )
        return given

    def warm_start(self, source: Any, freeze: bool = False) -> int:
        """Take the vectors of the words that `source` shares, and return how many those are.

        `source` is a KeyedVectors, or a Word2Vec, whose context vectors are then taken too.
        """
        self._require_vocabulary()
        given = self._fitting_vectors(source)
        shared = [key for key in self.wv.index_to_key if key in given.key_to_index]
        if not shared:
            raise ValueError("the given vectors share no word with the vocabulary")
        rows = [self.wv.key_to_index[key] for key in shared]
        given_rows = [given.key_to_index[key] for key in shared]
        self.wv.vectors = tables.trainable(self.wv.vectors)
        self.wv.vectors[rows] = given.vectors[given_rows]
        if "syn1neg" in self._output_tables and hasattr(source, "syn1neg"):
            self.syn1neg = tables.trainable(self.syn1neg)
            self.syn1neg[rows] = source.syn1neg[given_rows]
        if freeze:
            self.freeze(shared)
        return len(shared)
