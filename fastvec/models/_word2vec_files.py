"""Saving a Word2Vec model, and converting it from and to gensim's."""

import dataclasses
from typing import Any, BinaryIO, Self

import numpy as np

from fastvec._files import StrPath
from fastvec.formats import model_file
from fastvec.models._word2vec_state import SETTINGS, Epoch, Word2VecState
from fastvec.models.keyedvectors import KeyedVectors
from fastvec.training.huffman import Tree
from fastvec.training.sampling import survival_thresholds

_KIND = "Word2Vec"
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
_NOT_IN_GENSIM = {"tied": False, "encoding": None, "unicode_errors": "strict", "normalize": False}


class WrongModelError(ValueError, AttributeError):
    """Also an AttributeError, which is what gensim raises for a file of another class."""


class Word2VecFiles(Word2VecState):
    """The part of Word2Vec that reads and writes."""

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
        stored = self.wv.to_stored()
        stored.kind = _KIND
        stored.settings |= self._values()
        stored.settings["history"] = [dataclasses.asdict(epoch) for epoch in self.history]
        stored.arrays |= {name: np.asarray(table) for name, table in self._output_tables.items()}
        if self._tree:
            stored.arrays |= {"path_starts": self._tree.starts, "path_steps": self._tree.steps}
        model_file.write_model(fname_or_handle, stored)

    @classmethod
    def load(cls, fname: StrPath | BinaryIO, mmap: str | None = None) -> Self:
        """Read a model file. With `mmap="r"`, its tables stay on disk until they are used."""
        stored = model_file.read_model(fname, mmap)
        if stored.kind != _KIND:
            raise WrongModelError(f"{fname} holds a {stored.kind}; use {stored.kind}.load")
        arrays = stored.arrays
        try:
            self = cls._from_values(stored.settings, KeyedVectors.from_stored(stored))
            self.history = [Epoch(**epoch) for epoch in stored.settings["history"]]
            if "path_starts" in arrays:
                self._tree = Tree(arrays["path_starts"], arrays["path_steps"])
        except (KeyError, TypeError) as error:
            raise ValueError(f"{fname}: the model file is damaged ({error!r})") from None
        self._output_tables = {name: arrays[name] for name in ("syn1neg", "syn1") if name in arrays}
        return self

    @classmethod
    def from_gensim(cls, source: Any) -> Self:
        """A copy of one of gensim's Word2Vec models, ready for further training."""
        if not hasattr(source, "wv"):
            raise TypeError(
                f"from_gensim needs one of gensim's Word2Vec models, not {source!r:.60}"
            )
        values = {**_NOT_IN_GENSIM, **vars(source)}
        self = cls._from_values(values, KeyedVectors.from_gensim(source.wv))
        self._output_tables = {
            name: np.array(values[name]) for name in ("syn1neg", "syn1") if name in values
        }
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
