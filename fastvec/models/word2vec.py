"""Word2Vec: skip-gram and CBOW, with gensim's interface."""

import logging
from collections.abc import Callable, Iterable, Mapping, Sequence
from inspect import signature
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from fastvec._checks import whole_number, worker_count
from fastvec._files import StrPath
from fastvec.corpus.encoded import Corpus, EncodedCorpus, Size
from fastvec.corpus.line_corpora import (
    MAX_WORDS_IN_BATCH,
    LineSentence,
    PathLineSentences,
    Text8Corpus,
)
from fastvec.corpus.ranks import failing_together
from fastvec.corpus.scan import Scan
from fastvec.corpus.sources import CorpusFile, Sentences, Source, as_tokens
from fastvec.corpus.vocabulary import TrimRule
from fastvec.corpus.word_counts import WordCounts
from fastvec.evaluation.neighbours import best_of
from fastvec.models._iterative import Epoch, RunOptions
from fastvec.models._settings import SETTINGS
from fastvec.models._word2vec_corpus import Seen, Word2VecCorpus, require_words
from fastvec.models._word2vec_files import Word2VecFiles
from fastvec.models._word2vec_training import Job
from fastvec.models.callbacks import CallbackAny2Vec, checked_callbacks
from fastvec.models.keyedvectors import KeyedVectors
from fastvec.training.checkpoints import CheckpointPlan
from fastvec.training.ranks import Ranks

__all__ = [
    "FAST_VERSION",
    "MAX_WORDS_IN_BATCH",
    "Epoch",
    "KeyedVectors",
    "LineSentence",
    "PathLineSentences",
    "Text8Corpus",
    "Word2Vec",
]

logger = logging.getLogger(__name__)

FAST_VERSION = 1  # Programs for gensim check that this is not -1, which means no compiled code.

_NOT_COPIED = (
    "_seen",
    "_tables_in_use",
    "_ranks",
    "_last_distributions",
    "_last_lookup",
    "_last_settings",
)
_RENAMED = {"size": "vector_size", "iter": "epochs"}
# Members that gensim has or had, by what to write in their place.
_INSTEAD = {
    "build_vocab, which takes every step; keep_raw_vocab=True keeps all counts": (
        "scan_vocab", "prepare_vocab", "prepare_weights", "init_weights", "update_weights",
        "create_binary_tree", "add_null_word",
    ),
    "nothing: each train() draws from the counts in wv": ("make_cum_table", "cum_table"),
    "seed": ("random", "hashfxn", "seeded_vector"),
    "held_out_loss": ("score",),
    "history": ("lifecycle_events", "add_lifecycle_event"),
    "the model's own attributes, and wv": ("vocabulary", "trainables"),
    "the method of that name on wv": (
        "most_similar", "most_similar_cosmul", "similarity", "n_similarity", "doesnt_match",
        "similar_by_word", "similar_by_vector", "wmdistance", "evaluate_word_pairs",
        "save_word2vec_format", "intersect_word2vec_format",
    ),
    **{new: (old,) for old, new in _RENAMED.items()},
}  # fmt: skip


class _Waiting(NamedTuple):
    """Arguments of a constructor that had no corpus, which build_vocab and train will use."""

    trim_rule: TrimRule | None = None
    callbacks: Sequence[Any] = ()
    vectors: Any = None
    freeze: bool = False
    checkpoints: CheckpointPlan = CheckpointPlan()


class _KeepsItsWords(CallbackAny2Vec):
    """Runs after the user's callbacks, which may add words but not move the ones in use."""

    def __init__(self, keys: list[Any]) -> None:
        self._keys = keys

    def on_epoch_begin(self, model: Any) -> None:
        now = model.wv.index_to_key
        if now != self._keys and now[: len(self._keys)] != self._keys:
            raise RuntimeError("a callback moved or removed words; do that between train() calls")


class Word2Vec(Word2VecCorpus, Word2VecFiles):
    """Word vectors by skip-gram (`sg=1`) or CBOW. Given a corpus, it trains at once.

    The corpus is `sentences`, an iterable of token lists, or `corpus_file`, text with one
    sentence a line. The vectors are then in `wv`, and each epoch's loss in `history`.

    The arguments up to `shrink_windows` are gensim's; docs/training.md explains them all.
    `workers` defaults to every usable core. The others are:

    tied: use one table for words and contexts.
    initial_vectors, freeze_initial: start from these vectors; see `warm_start`.
    cache_corpus: promise that the corpus will not change, so that it is read only once.
    encoding, unicode_errors: how `corpus_file` is decoded. The default is strict UTF-8.
    normalize: lower-case each token and split it into words, dropping punctuation.
    progress: show progress on standard error.
    scratch_dir: the folder for what does not stay in memory.
    checkpoint, checkpoint_minutes, checkpoint_epochs: where and how often to save progress. The
        same call resumes from there; see docs/checkpoints.md.
    deterministic: give the same bits for the same seed and `workers`; see docs/parallel.md.
    comm: an mpi4py communicator, whose ranks share the corpus and end with the same model.
    """

    _waiting = _Waiting()

    def __init__(
        self,
        sentences: Sentences | None = None,
        corpus_file: CorpusFile | None = None,
        vector_size: int = 100,
        alpha: float = 0.025,
        window: int = 5,
        min_count: int = 5,
        max_vocab_size: int | None = None,
        sample: float = 1e-3,
        seed: int | None = 1,
        workers: int | None = None,
        min_alpha: float = 0.0001,
        sg: int = 0,
        hs: int = 0,
        negative: int = 5,
        ns_exponent: float = 0.75,
        cbow_mean: int = 1,
        hashfxn: Callable[[Any], int] = hash,
        epochs: int = 5,
        null_word: int = 0,
        trim_rule: TrimRule | None = None,
        sorted_vocab: int = 1,
        batch_words: int = MAX_WORDS_IN_BATCH,
        compute_loss: bool = False,
        callbacks: Iterable[Any] = (),
        comment: Any = None,
        max_final_vocab: int | None = None,
        shrink_windows: bool = True,
        *,
        tied: bool = False,
        initial_vectors: Any = None,
        freeze_initial: bool = False,
        cache_corpus: bool = False,
        encoding: str | None = None,
        unicode_errors: str = "strict",
        normalize: bool = False,
        progress: bool = False,
        scratch_dir: StrPath | None = None,
        checkpoint: StrPath | None = None,
        checkpoint_minutes: float | None = None,
        checkpoint_epochs: int | None = None,
        deterministic: bool = False,
        comm: Any = None,
        **unknown: object,
    ) -> None:
        for name in unknown:
            from difflib import get_close_matches

            known = signature(Word2Vec).parameters
            near = [_RENAMED[name]] if name in _RENAMED else get_close_matches(name, known, 1, 0.75)
            fix = f"; use {near[0]}=" if near else ""
            raise TypeError(f"Word2Vec has no argument {name!r}{fix}")
        arguments = locals()
        own_cores = Ranks(comm).own_cores()
        if worker_count("workers", workers) is None:
            arguments = arguments | {"workers": own_cores}
        super().__init__({name: arguments[name] for name in SETTINGS})
        self.cache_corpus, self.progress, self.scratch_dir = cache_corpus, progress, scratch_dir
        if initial_vectors is not None:
            self._fitting_vectors(initial_vectors)
        elif freeze_initial:
            raise ValueError("freeze_initial needs initial_vectors")
        options = RunOptions.checked(
            callbacks=callbacks,
            checkpoint=checkpoint,
            checkpoint_minutes=checkpoint_minutes,
            checkpoint_epochs=checkpoint_epochs,
            comm=comm,
        )
        self._ranks = options.ranks
        self._waiting = _Waiting(
            trim_rule, options.callbacks, initial_vectors, freeze_initial, options.checkpoints
        )
        if sentences is None and corpus_file is None:
            return
        self._check_objective()
        source = self._source(sentences, corpus_file)
        corpus = self._encode(source, self._read_vocabulary(source, not source.may_change))
        self._waiting = _Waiting()
        self._train(corpus, options.callbacks, options.checkpoints)

    if not TYPE_CHECKING:  # Or type checkers would accept any attribute.

        def __getattr__(self, name):
            for fix, names in _INSTEAD.items():
                if name in names:
                    raise AttributeError(f"fastvec's Word2Vec has no {name!r}; use {fix}")
            return object.__getattribute__(self, name)  # For its error, or a property's.

    def __getstate__(self) -> dict[str, Any]:
        """Pickles and copies leave out the corpus, the user's functions, checkpoints and MPI."""
        waiting = self._waiting._replace(trim_rule=None, callbacks=(), checkpoints=CheckpointPlan())
        state = {name: value for name, value in vars(self).items() if name not in _NOT_COPIED}
        return state | {"_waiting": waiting}

    def _read_vocabulary(
        self,
        source: Source,
        keep_ids: bool,
        update: bool = False,
        keep_raw_vocab: bool = False,
        trim_rule: TrimRule | None = None,
    ) -> Scan:
        rule = trim_rule or self._waiting.trim_rule
        if rule is not None and not callable(rule):
            raise TypeError(f"trim_rule must be a function, not {rule!r:.60}")
        scanned = self._scan(source, keep_ids, self._ranks.comm)
        if not update:
            require_words(source, scanned.total_size)
        with failing_together(self._ranks.comm):
            self._use_counts(scanned.counts, update, keep_raw_vocab, trim_rule)
        self.corpus_total_words, self.corpus_count = scanned.total_size
        return scanned

    def _use_counts(
        self, counts: WordCounts, update: bool, keep_raw_vocab: bool, trim_rule: TrimRule | None
    ) -> None:
        waiting = self._waiting
        self._adopt(counts, update, trim_rule or waiting.trim_rule)
        self._seen, self.raw_vocab = None, {}
        if keep_raw_vocab:
            keys, totals = counts.select(0)
            self.raw_vocab = dict(zip(keys, totals.tolist(), strict=True))
        if waiting.vectors is not None:
            self.warm_start(waiting.vectors, waiting.freeze)
            self._waiting = waiting._replace(vectors=None)
        logger.info("the vocabulary has %d words", len(self.wv))

    def build_vocab(
        self,
        corpus_iterable: Sentences | None = None,
        corpus_file: CorpusFile | None = None,
        update: bool = False,
        progress_per: int = 10000,
        keep_raw_vocab: bool = False,
        trim_rule: TrimRule | None = None,
        *,
        min_count: int | None = None,
        sample: float | None = None,
    ) -> None:
        """Count a corpus's words and start their vectors.

        With `update`, add to the vocabulary: counts add up, and trained vectors stay.
        `trim_rule(word, count, min_count)` returns one of the RULE_ values in `fastvec.utils`.
        """
        if update:
            self._require_vocabulary()
        self.min_count = self.min_count if min_count is None else min_count
        self.sample = self.sample if sample is None else sample
        source = self._source(corpus_iterable, corpus_file)
        keep_ids = source.is_one_shot or self.cache_corpus
        scanned = self._read_vocabulary(source, keep_ids, update, keep_raw_vocab, trim_rule)
        if keep_ids or source.may_change:
            self._seen = Seen(source, self._encode(source, scanned), self._lookup().keys)

    def build_vocab_from_freq(
        self,
        word_freq: Mapping[Any, int],
        keep_raw_vocab: bool = False,
        corpus_count: int | None = None,
        trim_rule: TrimRule | None = None,
        update: bool = False,
    ) -> None:
        """`build_vocab`, from counts that are already known."""
        if update:
            self._require_vocabulary()
        self._check_settings()
        self._use_counts(WordCounts.from_mapping(word_freq), update, keep_raw_vocab, trim_rule)
        self.corpus_count = corpus_count or 0

    def train(
        self,
        corpus_iterable: Sentences | None = None,
        corpus_file: CorpusFile | None = None,
        total_examples: int | None = None,
        total_words: int | None = None,
        epochs: int | None = None,
        start_alpha: float | None = None,
        end_alpha: float | None = None,
        word_count: int = 0,
        queue_factor: int = 2,
        report_delay: float = 1.0,
        compute_loss: bool = False,
        callbacks: Iterable[Any] = (),
        *,
        checkpoint: StrPath | None = None,
        checkpoint_minutes: float | None = None,
        checkpoint_epochs: int | None = None,
    ) -> tuple[int, int]:
        """Train further, and return the numbers of tokens trained on and read.

        The rate falls from `start_alpha` to `end_alpha`. These and `epochs` default to the
        model's own, and replace them. The totals are needed only to spare an iterable that has
        no length one counting pass. A checkpoint serves one call: the constructor's, the first.
        """
        self._check_objective()
        self._require_vocabulary()
        given = {"epochs": epochs, "alpha": start_alpha, "min_alpha": end_alpha}
        changes = {
            name: SETTINGS[name](name, new) for name, new in given.items() if new is not None
        }
        vars(self).update(changes, compute_loss=compute_loss)
        stated = Size(
            whole_number("total_words", total_words or 0, 0),
            whole_number("total_examples", total_examples or 0, 0),
        )
        callbacks = checked_callbacks(callbacks) or self._waiting.callbacks
        plan = CheckpointPlan.checked(checkpoint, checkpoint_minutes, checkpoint_epochs)
        plan = plan.agreed(self._ranks)
        source = self._source(corpus_iterable, corpus_file)
        plan = plan if plan.path else self._waiting.checkpoints
        # The first epoch corrects a forecast, which a resumed run would not know of.
        corpus = self._corpus(source, stated, is_exact=plan.path is not None)
        is_new = not self._seen or self._seen.corpus is not corpus
        is_kept = isinstance(corpus, EncodedCorpus) and (source.is_one_shot or self.cache_corpus)
        if is_new and is_kept:
            self._seen = Seen(source, corpus, self._lookup().keys)
        totals = self._train(corpus, callbacks, plan)
        self._waiting = self._waiting._replace(checkpoints=CheckpointPlan())
        return totals

    def _train(
        self, corpus: Corpus, callbacks: Sequence[Any], checkpoints: CheckpointPlan
    ) -> tuple[int, int]:
        if callbacks:
            callbacks = [*callbacks, _KeepsItsWords(self._lookup().keys)]
        ranks, self.running_training_loss = self._ranks, 0.0
        options = RunOptions(callbacks, checkpoints, ranks, self.progress and ranks.is_first)
        tokens = sum(ranks.gather(corpus.size.tokens))
        epochs = self._fit(Job(corpus, ranks, tokens), tokens, options)
        return sum(epoch.trained_tokens for epoch in epochs), sum(epoch.tokens for epoch in epochs)

    def held_out_loss(
        self, sentences: Sentences | None = None, corpus_file: CorpusFile | None = None
    ) -> float:
        """The mean loss on other text, on the scale of `history`. Nothing is trained.

        Each call draws the same windows and negatives, so calls can be compared.
        """
        self._require_vocabulary()
        return self._measure_loss(self._corpus(self._source(sentences, corpus_file), None))

    def predict_output_word(
        self, context_words_list: Iterable[Any], topn: int = 10
    ) -> list[tuple[Any, np.float32]] | None:
        """The likeliest centre words, with probabilities; None if no context word is known."""
        if not self.negative or not hasattr(self, "syn1neg"):
            raise RuntimeError("predict_output_word needs a model trained with negative > 0")
        known = [word for word in as_tokens(context_words_list) if word in self.wv]
        if not known:
            logger.warning("none of the context words is in the vocabulary")
            return None
        hidden = self.wv[known].sum(axis=0) / (len(known) if self.cbow_mean else 1)
        scores = self.syn1neg @ hidden
        probabilities = np.exp(scores - scores.max())
        probabilities /= probabilities.sum()
        best = best_of(probabilities.astype(np.float32), max(topn, 0), excluded=[])
        return [(self.wv.index_to_key[row], probabilities[row]) for row, _ in best]

    def reset_from(self, other_model: Word2Vec) -> None:
        """Take another model's vocabulary, with fresh vectors."""
        other_model._require_vocabulary()
        self._start_vocabulary(other_model.wv.index_to_key, other_model._counts())
        self.corpus_count = other_model.corpus_count
        self.corpus_total_words = other_model.corpus_total_words
        self._seen = None

    def init_sims(self, replace: bool = False) -> None:
        """With `replace`, scale the vectors to length 1. Lengths need no preparing."""
        if replace:
            self.wv.unit_normalize_all()
