"""Cooccurrence: how often each word stands near each other. Count once, then train many models."""

import hashlib
import os
from collections.abc import Iterable, Mapping
from functools import cached_property
from string import whitespace
from typing import TYPE_CHECKING, Any, BinaryIO, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fastvec._files import StrPath, check_writable, errors_naming, is_plain, local_file
from fastvec._progress import Meter
from fastvec.corpus.scan import scan
from fastvec.corpus.sources import CorpusFile, Sentences, as_source
from fastvec.corpus.vocabulary import choose_vocabulary, why_none_is_left
from fastvec.corpus.words import Counts, lookup_table
from fastvec.counts.cells import cells_of_matrix, from_cells
from fastvec.counts.matrix import CountMatrix
from fastvec.counts.sorting import BYTES_A_SORTED_CELL
from fastvec.counts.triangle import DEFAULT_MEMORY, Budget, Triangle
from fastvec.counts.windows import Windows, count_windows
from fastvec.formats import glove_records, model_file, vocabulary_file
from fastvec.models._counting import checked_counting, is_file_argument
from fastvec.training.ranks import Ranks
from fastvec.training.ranks import shared as on_every_rank
from fastvec.training.sampling import survival_thresholds

if TYPE_CHECKING:
    from scipy.sparse import csr_array

__all__ = ["Cooccurrence", "counts_from"]

_KIND = "Cooccurrence"
_BYTES_A_WRITTEN_CELL = 12 + BYTES_A_SORTED_CELL


class Cooccurrence:
    """A sparse matrix of counts, with a row for each word and a column for each context.

    Make one with `from_corpus`, `from_scipy`, `load` or `load_glove`. It does not change.

    index_to_key, key_to_index: the words.
    context_keys: the columns' keys, or None if they are the words.
    word_counts: how often each word occurs, or None if that is not known.
    counting: the arguments that `from_corpus` counted with; empty for other sources.
    """

    def __init__(
        self,
        matrix: CountMatrix,
        keys: list[Any],
        context_keys: list[Any] | None = None,
        word_counts: ArrayLike | None = None,
        counting: Mapping[str, Any] | None = None,
    ) -> None:
        if not isinstance(matrix, CountMatrix):
            raise TypeError("use Cooccurrence.from_corpus, from_scipy, load or load_glove")
        self.matrix, self.index_to_key, self.context_keys = matrix, keys, context_keys
        self.key_to_index = dict(zip(keys, range(len(keys)), strict=True))
        self.word_counts = None if word_counts is None else _checked_counts(word_counts, len(keys))
        self.counting = dict(counting or {})

    def __repr__(self) -> str:
        return f"Cooccurrence<{self.shape[0]} x {self.shape[1]}, {self.nnz} nonzeros>"

    @property
    def shape(self) -> tuple[int, int]:
        return self.matrix.shape

    @property
    def nnz(self) -> int:
        """The number of nonzero cells."""
        return self.matrix.nnz

    @property
    def is_symmetric(self) -> bool:
        return self.context_keys is None and self.matrix.is_symmetric

    def row_sums(self) -> NDArray[np.float64]:
        return self.matrix.row_sums()

    def column_sums(self) -> NDArray[np.float64]:
        return self.matrix.column_sums()

    def require_one_vocabulary(self, method: str) -> None:
        if self.context_keys is not None:
            raise ValueError(
                f"{method} needs counts whose contexts are the words, but these have context_keys"
            )

    @cached_property
    def fingerprint(self) -> str:
        """A digest of the keys and cells.

        The last bits of counted values depend on `memory`, so what gave them stands in for them.
        """
        digest = hashlib.sha256(model_file.pack_keys(self.index_to_key).data)
        if self.counting:
            ways = [self.counting[name] for name in ("window", "weighting", "sample")]
            digest.update(repr(ways).encode() + np.asarray(self.word_counts).tobytes())
        for triangle in self.matrix.triangles:
            for strip in triangle.strips():
                for array in strip[:2] if self.counting else strip:
                    digest.update(array.data)
        return digest.hexdigest()

    @classmethod
    def from_corpus(
        cls,
        corpus: Sentences | CorpusFile,
        window: int = 15,
        min_count: int = 5,
        *,
        symmetric: bool = True,
        weighting: str = "harmonic",
        sample: float = 0,
        max_final_vocab: int | None = None,
        vocabulary: Iterable[Any] | None = None,
        seed: int | None = 1,
        encoding: str | None = None,
        unicode_errors: str = "strict",
        normalize: bool = False,
        workers: int | None = None,
        memory: float = DEFAULT_MEMORY,
        scratch_dir: StrPath | None = None,
        comm: Any = None,
        progress: bool = False,
    ) -> Self:
        """Count a text file, a list of them, or an iterable of token lists.

        Two words at most `window` apart on one line add to the cell (earlier, later) and, if
        `symmetric`, to its mirror. They add 1 / distance ("harmonic"), an amount that falls evenly
        to 1 / window ("linear"), or 1 ("uniform"). Words that are rarer than `min_count`, not in
        `vocabulary`, or dropped by word2vec's subsampling at `sample` take no position.

        Work that does not fit `memory`, in GiB, goes to `scratch_dir`. With `comm`, an mpi4py
        communicator, each rank counts a share and all get the sum.
        """
        counting = checked_counting(locals())
        budget, ranks = Budget.checked(memory, scratch_dir, workers), Ranks(comm)
        given = None if vocabulary is None else _checked_keys("vocabulary", vocabulary)
        if given and max_final_vocab:
            raise ValueError("max_final_vocab cannot be given with vocabulary")
        progress = progress and ranks.is_first
        files, sentences = (corpus, None) if is_file_argument(corpus) else (None, corpus)
        source = as_source(
            sentences,  # type: ignore[arg-type]
            files,  # type: ignore[arg-type]
            encoding=counting["encoding"],
            unicode_errors=unicode_errors,
            normalize=counting["normalize"],
        )
        with ranks.aborting():
            scanned = scan(
                source, budget.workers, progress=progress, scratch_dir=scratch_dir, comm=comm
            )
            if not scanned.total_size.tokens:
                raise on_every_rank(ValueError(f"{source} holds no words"))
            if given is None:
                limits = counting["min_count"], counting["max_final_vocab"]
                keys, totals, least = choose_vocabulary(scanned.counts, *limits)
                if not keys:
                    advice = why_none_is_left(scanned.counts, least, max_final_vocab)
                    raise on_every_rank(ValueError(advice))
            else:
                keys, totals = given, scanned.counts.of(lookup_table(given))
            ids = scanned.encode(lookup_table(keys), budget.workers).ids
            del scanned
            seeds = np.random.SeedSequence(counting["seed"], spawn_key=(ranks.rank,))
            windows = Windows(
                **{name: counting[name] for name in ("window", "symmetric", "weighting")},
                keep_up_to=survival_thresholds(totals, counting["sample"]),
                seed=int(seeds.generate_state(1, np.uint64)[0]),
            )
            with Meter("Counting", len(ids), progress) as meter:
                matrix = count_windows(ids, windows, budget, meter, comm)
        return cls(matrix, keys, None, totals, counting)

    @classmethod
    def from_scipy(
        cls,
        matrix: Any,
        keys: Iterable[Any],
        context_keys: Iterable[Any] | None = None,
        word_counts: ArrayLike | None = None,
        *,
        workers: int | None = None,
        memory: float = DEFAULT_MEMORY,
        scratch_dir: StrPath | None = None,
    ) -> Self:
        """Copy a sparse or dense matrix. Without `context_keys`, its columns follow `keys` too."""
        budget = Budget.checked(memory, scratch_dir, workers)
        words = _ordered_keys("keys", keys)
        contexts = None if context_keys is None else _ordered_keys("context_keys", context_keys)
        shape = (len(words), len(contexts or words))
        return cls(
            from_cells(cells_of_matrix(matrix, shape), shape, budget), words, contexts, word_counts
        )

    def to_scipy(self) -> "csr_array":  # noqa: UP037  (`help` would look the name up)
        """A copy in float32. Rows follow `index_to_key`; columns too, or else `context_keys`."""
        return self.matrix.to_scipy()

    def save(self, fname_or_handle: StrPath | BinaryIO) -> None:
        arrays = {
            f"{half}.{name}": array
            for half, triangle in zip(("lower", "upper"), self.matrix.triangles, strict=False)
            for name, array in triangle._asdict().items()
        }
        if self.word_counts is not None:
            arrays["counts"] = self.word_counts
        if self.context_keys is not None:
            arrays["context_keys"] = model_file.pack_keys(self.context_keys)
        stored = model_file.StoredModel(_KIND, self.counting, list(self.index_to_key), arrays)
        model_file.write_model(fname_or_handle, stored)

    @classmethod
    def load(cls, fname: StrPath | BinaryIO, mmap: str | None = "auto") -> Self:
        """Read what `save` wrote. An uncompressed file stays on disk, unless `mmap` is None."""
        if mmap == "auto":
            is_path = isinstance(fname, str | os.PathLike)
            mmap = "r" if is_path and is_plain(fname) and local_file(fname) else None  # type: ignore[arg-type]
        stored = model_file.read_model(fname, mmap)
        stored.require_kind(_KIND, fname)
        arrays = stored.arrays

        def triangle(half: str) -> Triangle:
            return Triangle(*(np.asarray(arrays[f"{half}.{name}"]) for name in Triangle._fields))

        with model_file.reporting_damage(fname):
            keys, contexts = _checked_keys("keys", stored.keys), None
            if "context_keys" in arrays:
                unpacked = model_file.unpack_keys(arrays["context_keys"])
                contexts = _checked_keys("context_keys", unpacked)
            lower = triangle("lower")
            upper = triangle("upper") if "upper.starts" in arrays else lower
            matrix = CountMatrix((len(keys), len(contexts or keys)), lower, upper)
            matrix.check()
            counting = checked_counting(stored.settings) if stored.settings else {}
            return cls(matrix, keys, contexts, arrays.get("counts"), counting)

    def save_glove(
        self,
        records_file: StrPath,
        vocab_file: StrPath,
        *,
        memory: float = DEFAULT_MEMORY,
        unicode_errors: str = "strict",
    ) -> None:
        """Write the two files of Stanford's `vocab_count` and `cooccur`."""
        self.require_one_vocabulary("Stanford's format")
        if self.word_counts is None:
            raise ValueError(
                "Stanford's vocabulary file needs word_counts; give them to from_scipy"
            )
        for word in map(str, self.index_to_key):
            if not word or any(blank in word for blank in whitespace):
                raise ValueError(f"Stanford's format cannot hold the key {word!r}; use save")
        if os.path.realpath(records_file) == os.path.realpath(vocab_file):
            raise ValueError("records_file and vocab_file must be two files")
        most_cells = Budget.checked(memory).memory_bytes // 2 // _BYTES_A_WRITTEN_CELL + 1
        check_writable(records_file)
        vocabulary_file.write_counts(
            vocab_file, self.index_to_key, self.word_counts.tolist(), unicode_errors=unicode_errors
        )
        glove_records.write_records(records_file, self.matrix.cells_in_order(most_cells))

    @classmethod
    def load_glove(
        cls,
        records_file: StrPath,
        vocab_file: StrPath,
        *,
        encoding: str = "utf8",
        unicode_errors: str = "strict",
        workers: int | None = None,
        memory: float = DEFAULT_MEMORY,
        scratch_dir: StrPath | None = None,
    ) -> Self:
        """Read Stanford's records, shuffled or not, and their vocabulary. Repeats are added up."""
        budget = Budget.checked(memory, scratch_dir, workers)
        words, totals = vocabulary_file.read_rows(
            vocab_file, encoding=encoding, unicode_errors=unicode_errors
        )
        with errors_naming(vocab_file):
            keys = _checked_keys("the vocabulary", words)
        records = glove_records.read_records(records_file, len(keys))
        return cls(from_cells(records, (len(keys), len(keys)), budget), keys, None, totals)


def counts_from(
    counts: Cooccurrence | None,
    corpus_file: CorpusFile | None,
    sentences: Sentences | None,
    *,
    workers: int | None = None,
    progress: bool = False,
    shared: Mapping[str, Any] | None = None,
    **counting: Any,
) -> Cooccurrence:
    """The counts that a trainer's arguments name.

    `counting` holds the arguments that only `from_corpus` takes; `shared`, the trainer's too.
    """
    if sum(given is not None for given in (counts, corpus_file, sentences)) != 1:
        raise TypeError("give one of counts, corpus_file and sentences")
    if counts is None:
        as_source(sentences, corpus_file)  # For its advice, if one is given in the other's place.
        corpus: Any = corpus_file if sentences is None else sentences
        if sentences is not None and is_file_argument(sentences):
            corpus = iter(sentences)  # Or a list of texts would pass for one of paths.
        return Cooccurrence.from_corpus(
            corpus, workers=workers, progress=progress, **{**(shared or {}), **counting}
        )
    if not isinstance(counts, Cooccurrence):
        fix = (
            "use Cooccurrence.from_scipy(matrix, keys)" if hasattr(counts, "shape")
            else "pass text as corpus_file=, or token lists as sentences="
        )  # fmt: skip
        raise TypeError(f"counts must be a Cooccurrence, not {counts!r:.60}; {fix}")
    if counting:
        raise TypeError(f"{', '.join(counting)} cannot be given with counts that are already made")
    return counts


def _checked_keys(name: str, given: Iterable[Any]) -> list[Any]:
    if isinstance(given, str | bytes | os.PathLike):
        raise TypeError(f"{name} must be a list of words, not {given!r:.60}")
    keys = list(given.tolist() if isinstance(given, np.ndarray) else given)
    if not keys:
        raise ValueError(f"{name} is empty")
    places: dict[Any, int] = {}
    for place, key in enumerate(keys, 1):
        if places.setdefault(key, place) != place:
            raise ValueError(f"{name} holds {key!r} twice, as entries {places[key]} and {place}")
    return keys


def _ordered_keys(name: str, given: Iterable[Any]) -> list[Any]:
    """The labels of rows or columns. A mapping, such as scikit-learn's, gives each one's place."""
    if isinstance(given, Mapping) and set(given.values()) == set(range(len(given))):
        given = sorted(given, key=given.__getitem__)
    elif isinstance(given, Mapping | set | frozenset):
        raise TypeError(
            f"{name} must be a list in the matrix's order, or map each key to its place"
        )
    return _checked_keys(name, given)


def _checked_counts(given: ArrayLike, words: int) -> Counts:
    counts = np.asarray(given)
    is_sized = counts.shape == (words,) and counts.dtype.kind in "iuf"
    if not is_sized or not np.all((counts >= 0) & (counts < 2.0**63) & (counts == counts.round())):
        raise ValueError(f"word_counts must be {words} whole numbers that are not negative")
    return counts.astype(np.int64)
