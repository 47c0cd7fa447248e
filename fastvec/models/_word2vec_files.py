"""Saving a Word2Vec model, and converting it from and to gensim's."""

import hashlib
from typing import Any, BinaryIO, Self

import numpy as np

from fastvec._files import StrPath
from fastvec.corpus.encoded import EncodedCorpus
from fastvec.formats import model_file
from fastvec.formats.model_file import StoredModel
from fastvec.models._settings import SETTINGS
from fastvec.models._word2vec_state import Word2VecState
from fastvec.models._word2vec_training import Job, Word2VecTraining
from fastvec.models.keyedvectors import KeyedVectors
from fastvec.training.huffman import Tree
from fastvec.training.sampling import survival_thresholds
from fastvec.training.tables import require_finite

_KIND = "Word2Vec"
_OUTPUTS = ("syn1neg", "syn1")
# What a model has learnt of its corpus and its own training. gensim has the same attributes.
_RECORDS = (
    "corpus_count",
    "corpus_total_words",
    "effective_min_count",
    "train_count",
    "total_train_time",
    "running_training_loss",
    "min_alpha_yet_reached",
)
# The settings that gensim lacks, at the values that act as it does.
_NOT_IN_GENSIM = {
    "tied": False,
    "encoding": None,
    "unicode_errors": "strict",
    "normalize": False,
    "deterministic": False,
}
# The settings that may differ when a run resumes, since they do not change what is learnt.
_FREE_TO_CHANGE = ("workers", "max_vocab_size", "compute_loss", "batch_words", "comment")


class WrongModelError(ValueError, AttributeError):
    """Also an AttributeError, which is what gensim raises for a file of another class."""


def _digest(*arrays: Any) -> str:
    digest = hashlib.sha256()
    for array in arrays:
        digest.update(np.ascontiguousarray(array).data)
    return digest.hexdigest()


class Word2VecFiles(Word2VecTraining):
    """The part of Word2Vec that reads and writes."""

    _origin: dict[str, Any] | None = None  # What a run with checkpoints started from.

    def _values(self) -> dict[str, Any]:
        self._check_settings()
        return {name: getattr(self, name) for name in (*SETTINGS, *_RECORDS)}

    @classmethod
    def _from_values(cls, values: dict[str, Any], wv: KeyedVectors) -> Self:
        self = cls.__new__(cls)
        Word2VecState.__init__(self, values)
        vars(self).update({name: values[name] for name in _RECORDS if name in values})
        self.wv = wv
        return self

    def save(
        self,
        fname_or_handle: StrPath | BinaryIO,
        separately: object = None,
        sep_limit: int | None = None,
        ignore: object = (),
        pickle_protocol: int | None = None,
    ) -> None:
        """Write one model file, with all that further training needs.

        gensim's options for its side files and pickle have no effect.
        """
        if ignore:
            raise ValueError("save() cannot leave attributes out; for vectors alone, use wv.save()")
        model_file.write_model(fname_or_handle, self._to_stored())

    def _to_stored(self) -> StoredModel:
        stored = self.wv.to_stored()
        stored.kind = _KIND
        stored.settings |= self._values() | self._stored_history()
        if self._origin:
            stored.settings["origin"] = self._origin
        stored.arrays |= {name: np.asarray(table) for name, table in self._output_tables.items()}
        if self._tree:
            stored.arrays |= {"path_starts": self._tree.starts, "path_steps": self._tree.steps}
        return stored

    @classmethod
    def load(cls, fname: StrPath | BinaryIO, mmap: str | None = None) -> Self:
        """Read a model file. With `mmap="r"`, its tables stay on disk until they are used."""
        stored = model_file.read_model(fname, mmap)
        stored.require_kind(_KIND, fname, WrongModelError)
        return cls._from_stored(stored, fname)

    @classmethod
    def _from_stored(cls, stored: StoredModel, name: object) -> Self:
        arrays = stored.arrays
        with model_file.reporting_damage(name):
            self = cls._from_values(stored.settings, KeyedVectors.from_stored(stored))
            self._restore_history(stored.settings)
            if "path_starts" in arrays:
                self._tree = Tree(arrays["path_starts"], arrays["path_steps"]).checked()
        self._output_tables = {name: arrays[name] for name in _OUTPUTS if name in arrays}
        self._origin = stored.settings.get("origin")
        return self

    def _restore(self, stored: StoredModel) -> None:
        tables = ("vectors", *_OUTPUTS)
        for name in stored.arrays.keys() - tables:
            stored.arrays[name] = np.array(stored.arrays[name])
        state = vars(self._from_stored(stored, "the checkpoint"))
        vars(self.wv).update(vars(state.pop("wv")))  # In place, since programs keep references.
        for name in (*_FREE_TO_CHANGE, "raw_vocab"):
            del state[name]
        vars(self).update(state)
        for name, table in self._trainable_tables().items():
            require_finite(name, table)

    def _fingerprint(self, job: Job) -> dict[str, Any]:
        values = self._values()
        settings = {name: values[name] for name in SETTINGS if name not in _FREE_TO_CHANGE}
        if self.deterministic or job.ranks.size > 1:  # Their number sets the length of a round.
            settings["workers"] = sum(job.ranks.gather(self.workers))
        # A model that is partway through a run, or loaded from its checkpoint, knows its start.
        if not self._origin or self._origin["train_count"] != self.train_count:
            vectors = [self.wv.vectors] if self.seed is not None else []
            self._origin = {
                "train_count": self.train_count,
                "vocabulary": _digest(model_file.pack_keys(self.wv.index_to_key), self._counts()),
                "vectors": _digest(*vectors, self.wv.vectors_lockf),
            }
        # An iterable may differ from pass to pass, so only its vocabulary can be compared.
        own_share = job.corpus.fingerprint() if isinstance(job.corpus, EncodedCorpus) else None
        return settings | {
            "the corpus": str(job.ranks.gather(own_share)),
            "the vocabulary": self._origin["vocabulary"],
            "the starting point": job.ranks.broadcast(self._origin["vectors"]),
        }

    @classmethod
    def from_gensim(cls, source: Any) -> Self:
        """A copy of one of gensim's Word2Vec models, ready for further training."""
        if not hasattr(source, "wv"):
            raise TypeError(
                f"from_gensim needs one of gensim's Word2Vec models, not {source!r:.60}"
            )
        values = {**_NOT_IN_GENSIM, **vars(source)}
        self = cls._from_values(values, KeyedVectors.from_gensim(source.wv))
        self._output_tables = {name: np.array(values[name]) for name in _OUTPUTS if name in values}
        attributes = source.wv.expandos
        if "code" in attributes:
            paths = zip(attributes["point"], attributes["code"], strict=True)
            self._tree = Tree.from_paths(
                [2 * np.asarray(nodes) + 1 - np.asarray(bits) for nodes, bits in paths]
            )
        return self

    def to_gensim(self) -> Any:
        """A copy as gensim's Word2Vec, ready for further training. This needs gensim."""
        from gensim.models import Word2Vec

        target = Word2Vec(vector_size=self.vector_size, seed=self.seed)
        # A tied model's one table becomes two, which start equal and then part.
        values = {name: kept for name, kept in self._values().items() if name not in _NOT_IN_GENSIM}
        vars(target).update(values, wv=self.wv.to_gensim())
        if not len(self.wv):
            return target
        self._fit_outputs()
        attributes = target.wv.expandos
        attributes["sample_int"] = survival_thresholds(self._counts(), self.sample)
        if self.negative:
            target.syn1neg = np.array(self.syn1neg, np.float32)
            target.make_cum_table()
        if self.hs and self._tree:
            target.syn1 = np.array(self.syn1, np.float32)
            paths = self._tree.paths()
            attributes["point"] = np.fromiter((path // 2 for path in paths), object)
            attributes["code"] = np.fromiter(
                ((1 - path % 2).astype(np.uint8) for path in paths), object
            )
        return target
