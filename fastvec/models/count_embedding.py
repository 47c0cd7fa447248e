"""CountEmbedding: vectors from weighted counts, as they are or reduced by SVD, PCA or NMF."""

import dataclasses
import logging
import time
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import closing
from typing import Any, BinaryIO, Self

import numpy as np

from fastvec._checks import one_of, real_number
from fastvec._files import StrPath
from fastvec._progress import Meter
from fastvec.corpus.sources import CorpusFile, Sentences
from fastvec.counts.triangle import DEFAULT_MEMORY, Budget
from fastvec.counts.windows import WEIGHTINGS as DISTANCE_WEIGHTINGS
from fastvec.formats import model_file
from fastvec.models import _settings
from fastvec.models._counting import COUNTING, require_counting
from fastvec.models._iterative import Epoch
from fastvec.models.callbacks import call_hook, checked_callbacks
from fastvec.models.cooccurrence import Cooccurrence, counts_from
from fastvec.models.keyedvectors import KeyedVectors
from fastvec.models.sparse_vectors import SparseVectors
from fastvec.training.epoch import chosen_isa
from fastvec.training.factorising.factors import Factors
from fastvec.training.factorising.nmf import nmf_epochs
from fastvec.training.factorising.sparse_blocks import SparseBlocks
from fastvec.training.factorising.svd import svd_epochs
from fastvec.training.factorising.tall import one_blas_thread
from fastvec.training.factorising.weighting import WEIGHTINGS, weighted

logger = logging.getLogger(__name__)

REDUCTIONS = ("svd", "pca", "nmf")
_KIND = "CountEmbedding"
type _Step = tuple[SparseBlocks, Factors | None]
_TOLERANCES = {"svd": 0.04, "pca": 0.04, "nmf": 0.005}
_SETTINGS: Mapping[str, Callable[[str, Any], Any]] = {
    **{name: _settings.SETTINGS[name] for name in ("vector_size", "epochs", "seed", "workers")},
    "weighting": lambda name, value: one_of(name, value, WEIGHTINGS),
    "reduction": lambda name, value: None if value is None else one_of(name, value, REDUCTIONS),
    "smoothing": lambda name, value: real_number(name, value, 0, 1),
    "shift": lambda name, value: real_number(name, value, 1e-9, 1e9),
    "eigenvalue_weight": lambda name, value: real_number(name, value, 0, 1),
    "output": lambda name, value: one_of(name, value, ("w", "w+c")),
    "tolerance": lambda name, value: None if value is None else real_number(name, value, 0, 1),
}


class CountEmbedding:
    """Weights counts, and reduces each word's row to `vector_size`. Given data, it runs at once.

    The data is `counts`, or text as `corpus_file` or `sentences`; arguments of
    `Cooccurrence.from_corpus`, such as `window`, may then be added, with its `weighting` as
    `distance_weighting`. The vectors are in `wv`. docs/factorizing.md explains every argument.

    weighting: "ppmi", "pmi" or "raw".
    reduction: "svd", "pca", "nmf", or None for the weighted rows themselves, as `SparseVectors`.
    smoothing, shift: PMI raises the contexts' counts to `smoothing`, and subtracts log(`shift`).
    eigenvalue_weight: each dimension is scaled by its singular value to this power.
    output: "w", or "w+c" to add each word's context vector.
    epochs, tolerance: the solver stops at whichever it reaches first.
    """

    weighting: str
    reduction: str | None
    vector_size: int
    smoothing: float
    shift: float
    eigenvalue_weight: float
    output: str
    epochs: int
    tolerance: float | None
    seed: int | None
    workers: int

    progress = False
    memory = DEFAULT_MEMORY
    scratch_dir: StrPath | None = None
    _callbacks: Sequence[Any] = ()  # From a constructor that had nothing to train on.
    _is_training = _stop_requested = False

    def __init__(
        self,
        counts: Cooccurrence | None = None,
        corpus_file: CorpusFile | None = None,
        sentences: Sentences | None = None,
        weighting: str = "ppmi",
        reduction: str | None = "svd",
        vector_size: int = 100,
        *,
        smoothing: float = 0.75,
        shift: float = 1,
        eigenvalue_weight: float = 0.25,
        output: str = "w",
        epochs: int = 100,
        tolerance: float | None = None,
        seed: int | None = 1,
        workers: int | None = None,
        memory: float = DEFAULT_MEMORY,
        scratch_dir: StrPath | None = None,
        callbacks: Iterable[Any] = (),
        progress: bool = False,
        **counting: Any,
    ) -> None:
        require_counting(_KIND, counting.keys() - {"distance_weighting"}, {})
        if weighting in DISTANCE_WEIGHTINGS:
            raise ValueError(f"weighting is such as 'ppmi'; use distance_weighting={weighting!r}")
        self._start(locals())
        self._check_reduction()
        if "distance_weighting" in counting:
            given = counting.pop("distance_weighting")
            counting["weighting"] = COUNTING["weighting"]("distance_weighting", given)
        self._counting, self.progress = counting, progress
        self.memory, self.scratch_dir = memory, scratch_dir
        self._callbacks = checked_callbacks(callbacks)
        if any(given is not None for given in (counts, corpus_file, sentences)):
            self.train(counts, corpus_file, sentences)

    def _start(self, settings: Mapping[str, Any]) -> None:
        vars(self).update({name: settings[name] for name in _SETTINGS})
        self._check_settings()
        self._counting = {}
        self.history: list[Epoch] = []
        self.wv: KeyedVectors = KeyedVectors(self.vector_size)
        #: By context, scaled as the word vectors are. None without a reduction.
        self.context_vectors: KeyedVectors | None = None
        #: One a dimension, from the largest. For NMF, the sizes of its parts.
        self.singular_values = np.zeros(0)

    def _check_settings(self) -> dict[str, Any]:
        settings = {name: check(name, getattr(self, name)) for name, check in _SETTINGS.items()}
        vars(self).update(settings)
        return settings

    def _check_reduction(self) -> None:
        if self.weighting == "raw" and self.shift != 1:
            raise ValueError("shift is for PMI; raw counts cannot be shifted")
        if self.reduction is None and self.output == "w+c":
            raise ValueError("output 'w+c' needs a reduction; sparse vectors have no c")
        if self.reduction == "nmf" and self.weighting == "pmi":
            raise ValueError("NMF cannot fit the negative values of 'pmi'; use 'ppmi' or 'raw'")
        chosen_isa()

    def __repr__(self) -> str:
        return f"{_KIND}<vocab={len(self.wv)}, {self.weighting}, reduction={self.reduction}>"

    def __getstate__(self) -> dict[str, Any]:
        """Pickles and copies leave out the user's functions."""
        left_out = ("_callbacks", "_is_training")
        return {name: value for name, value in vars(self).items() if name not in left_out}

    def stop_training(self) -> None:
        """From a callback: keep the vectors as they are now. `train` then returns as usual."""
        self._stop_requested = True

    def train(
        self,
        counts: Cooccurrence | None = None,
        corpus_file: CorpusFile | None = None,
        sentences: Sentences | None = None,
        *,
        callbacks: Iterable[Any] = (),
    ) -> None:
        """Replace the vectors and `history` by those of this data, under the present settings."""
        if self._is_training:
            raise RuntimeError("this model is training already")
        self._check_settings()
        self._check_reduction()
        budget = Budget.checked(self.memory, self.scratch_dir, self.workers)
        listeners = checked_callbacks(callbacks) or self._callbacks
        # Once a model has counted text, its settings for that do not stand in the way of counts.
        counting = {} if counts is not None and self.history else self._counting
        counts = counts_from(
            *(counts, corpus_file, sentences),
            workers=self.workers,
            progress=self.progress,
            shared={"seed": self.seed, "memory": self.memory, "scratch_dir": self.scratch_dir},
            **counting,
        )
        if self.output == "w+c":
            counts.require_one_vocabulary("output 'w+c'")
        if not counts.nnz:
            raise ValueError("there are no counts: no two known words stood in one window")
        try:
            self._is_training, self._stop_requested, self._callbacks = True, False, ()
            call_hook(listeners, "on_train_begin", self)
            with closing(self._steps(counts, budget)) as steps:
                self._run(counts, steps, listeners)
            call_hook(listeners, "on_train_end", self)
        finally:
            self._is_training = False

    def _run(self, counts: Cooccurrence, steps: Iterator[_Step], callbacks: Sequence[Any]) -> None:
        history: list[Epoch] = []
        while len(history) < self.epochs and not self._stop_requested:
            call_hook(callbacks, "on_epoch_begin", self)
            if self._stop_requested:
                break
            started = time.perf_counter()
            with one_blas_thread():
                matrix, factors = next(steps)
            loss = factors.loss if factors else 0.0
            history.append(Epoch(loss, counts.nnz, time.perf_counter() - started, matrix.nnz))
            logger.info("epoch %d: %.1f s, loss %.4f", len(history), history[-1].seconds, loss)
            has_converged = factors is None or factors.has_converged
            is_last = has_converged or len(history) >= self.epochs
            if callbacks or is_last or self._stop_requested:
                self._publish(counts, matrix, factors)
                self.history = history
            call_hook(callbacks, "on_epoch_end", self)
            if is_last:
                self._warn_of_shortfalls(factors)
                break

    def _steps(self, counts: Cooccurrence, budget: Budget) -> Generator[_Step]:
        with Meter("Weighting", counts.nnz, self.progress, "counts") as meter:
            settings = self.weighting, self.smoothing, self.shift
            matrix = weighted(counts.matrix, *settings, budget, meter)
        if not matrix.nnz:
            fix = "lower shift" if self.shift > 1 else "words and contexts occur independently"
            raise ValueError(f"every {self.weighting.upper()} value is 0: {fix}")
        if self.reduction is None:
            yield matrix, None
            return
        with (
            Meter("Factorizing", None, self.progress, "epochs") as meter,
            ThreadPoolExecutor(budget.workers, "fastvec") as pool,
        ):
            for factors in self._estimates(matrix, self.reduction, pool):
                if not len(factors.strengths):
                    raise ValueError("every word has the same weights, so PCA finds no direction")
                meter.advance(1, factors.loss)
                try:
                    yield matrix, factors
                except GeneratorExit:  # The caller has had enough, which is no error to the meter.
                    return

    def _estimates(self, matrix: SparseBlocks, reduction: str, pool: Executor) -> Iterator[Factors]:
        tolerance = _TOLERANCES[reduction] if self.tolerance is None else self.tolerance
        estimates = svd_epochs(
            matrix,
            self.vector_size,
            pool,
            centred=reduction == "pca",
            tolerance=tolerance,
            seed=self.seed,
        )
        if reduction == "nmf":
            return nmf_epochs(matrix, next(estimates), tolerance, pool)
        return estimates

    def _publish(self, counts: Cooccurrence, matrix: SparseBlocks, factors: Factors | None) -> None:
        keys = counts.index_to_key
        totals = None if counts.word_counts is None else counts.word_counts.copy()
        wv: KeyedVectors
        if factors is None:
            wv = SparseVectors.from_scipy(matrix.to_scipy(), keys, counts.context_keys, totals)
            self.context_vectors, self.singular_values = None, np.zeros(0)
        else:
            words, contexts = factors.vectors(self.vector_size, self.eigenvalue_weight)
            # Rounding, and PCA's mean, would give a direction to words that nothing is known of.
            words[matrix.empty_rows()] = contexts[matrix.transposed.empty_rows()] = 0
            if self.output == "w+c":
                words += contexts
            wv = KeyedVectors.from_arrays(keys, words, totals)
            self.context_vectors = KeyedVectors.from_arrays(counts.context_keys or keys, contexts)
            self.singular_values = np.zeros(self.vector_size)
            self.singular_values[: len(factors.strengths)] = factors.strengths
        if type(wv) is type(self.wv):  # In place, since programs keep references to wv.
            vars(self.wv).update(vars(wv))
        else:
            self.wv = wv

    def _warn_of_shortfalls(self, factors: Factors | None) -> None:
        if factors and not factors.has_converged:
            logger.warning("the solver has not converged in %d epochs; allow more", self.epochs)
        if factors and len(factors.strengths) < self.vector_size:
            logger.warning(
                "the counts fill only %d of the %d dimensions; the others are 0",
                *(len(factors.strengths), self.vector_size),
            )

    def save(self, fname_or_handle: StrPath | BinaryIO) -> None:
        """Write one model file. It does not hold the counts."""
        stored = self.wv.to_stored()
        stored.kind = _KIND
        stored.settings |= self._check_settings()
        stored.settings["history"] = [dataclasses.asdict(epoch) for epoch in self.history]
        stored.settings["counting"] = {
            name: check(name, self._counting[name])
            for name, check in COUNTING.items()
            if name in self._counting
        }
        stored.arrays["singular_values"] = self.singular_values
        if self.context_vectors is not None:
            contexts = self.context_vectors.to_stored()
            stored.arrays["context_keys"] = model_file.pack_keys(contexts.keys)
            stored.arrays["context_vectors"] = contexts.arrays["vectors"]
        model_file.write_model(fname_or_handle, stored)

    @classmethod
    def load(cls, fname: StrPath | BinaryIO, mmap: str | None = None) -> Self:
        """Read a model file. With `mmap="r"`, its vectors stay on disk until they are used."""
        stored = model_file.read_model(fname, mmap)
        stored.require_kind(_KIND, fname)
        self, arrays, settings = cls.__new__(cls), stored.arrays, stored.settings
        with model_file.reporting_damage(fname):
            self._start(settings)
            self.history = [Epoch(**epoch) for epoch in settings["history"]]
            self._counting = {
                name: COUNTING[name](name, value)
                for name, value in dict(settings["counting"]).items()
            }
            self.wv = (KeyedVectors if "vectors" in arrays else SparseVectors).from_stored(stored)
            self.singular_values = arrays["singular_values"]
            if "context_vectors" in arrays:
                keys = model_file.unpack_keys(arrays["context_keys"])
                self.context_vectors = KeyedVectors.from_arrays(keys, arrays["context_vectors"])
        return self
