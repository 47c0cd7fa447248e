"""Saving, loading and converting a table of vectors."""

import copy
from typing import Any, BinaryIO, Self

import numpy as np
from numpy.typing import DTypeLike

from fastvec._files import StrPath, check_writable
from fastvec.evaluation.cosines import Array
from fastvec.formats import model_file, projector, vector_file, vocabulary_file
from fastvec.formats.model_file import StoredModel
from fastvec.models._keyed_table import KeyedTable

# In a model file, the arrays and settings that hold attributes other than counts.
_ATTRIBUTE_PREFIX = "attribute."
_GENSIM_TRAINING_ATTRIBUTES = ("sample_int", "code", "point")


class VectorFiles(KeyedTable):
    """The part of KeyedVectors that reads and writes."""

    def _keys(self) -> list[Any]:
        return self.index_to_key[: self.next_index]

    @classmethod
    def load_word2vec_format(
        cls,
        fname: StrPath,
        fvocab: StrPath | None = None,
        binary: bool | None = None,
        encoding: str = "utf8",
        unicode_errors: str = "strict",
        limit: int | None = None,
        datatype: DTypeLike = np.float32,
        no_header: bool | None = None,
    ) -> Self:
        """Read word2vec, GloVe or fastText `.vec` vectors, or only the first `limit`.

        The layout is recognised unless `binary` or `no_header` is given. Counts come from
        `fvocab`, a file of `word count` lines, and are unknown without it.
        """
        if np.dtype(datatype).kind != "f":
            raise ValueError(f"datatype must be a floating-point type, not {np.dtype(datatype)}")
        keys, vectors = vector_file.read_vectors(
            fname,
            binary=binary,
            no_header=no_header,
            encoding=encoding,
            unicode_errors=unicode_errors,
            limit=limit,
        )
        counts = None
        if fvocab is not None:
            known = vocabulary_file.read_counts(
                fvocab, encoding=encoding, unicode_errors=unicode_errors
            )
            if missing := [key for key in keys if key not in known]:
                raise ValueError(
                    f"{fvocab} lacks {len(missing)} of the words, first {missing[0]!r}"
                )
            counts = [known[key] for key in keys]
        with np.errstate(over="raise"):
            return cls.from_arrays(keys, vectors.astype(datatype, copy=False), counts)

    def save_word2vec_format(
        self,
        fname: StrPath,
        fvocab: StrPath | None = None,
        binary: bool = False,
        total_vec: int | None = None,
        write_header: bool = True,
        prefix: str = "",
        append: bool = False,
        sort_attr: str | None = "count",
    ) -> None:
        """Write word2vec's text or binary format, and the counts to `fvocab`.

        Rows go out by falling `sort_attr`, or in their own order if there is no such attribute.
        `total_vec` is the header's number of rows, for a file that will be appended to.
        """
        keys, table = self._keys(), self._table()
        order = None
        if sort_attr in self.expandos:
            order = _falling_order(self._attribute(sort_attr)[: len(keys)])
        if fvocab is not None:
            try:
                counts = self._attribute(sort_attr or "count")[: len(keys)]
            except KeyError as error:
                raise ValueError(f"fvocab needs {sort_attr or 'count'!r}: {error}") from None
            check_writable(fvocab)
        vector_file.write_vectors(
            fname,
            keys,
            table,
            binary=binary,
            header=write_header,
            order=order,
            prefix=prefix,
            append=append,
            header_rows=total_vec,
        )
        if fvocab is not None:
            rows = range(len(keys)) if order is None else order.tolist()
            words = [keys[row] for row in rows]
            vocabulary_file.write_counts(fvocab, words, counts[rows], prefix=prefix, append=append)

    def intersect_word2vec_format(
        self,
        fname: StrPath,
        lockf: float = 0.0,
        binary: bool | None = None,
        encoding: str = "utf8",
        unicode_errors: str = "strict",
    ) -> None:
        """Take the file's vector for each key that is in both, and set its `vectors_lockf`.

        A `lockf` of 0 freezes those vectors in later training, and 1 lets them move.
        """
        keys, vectors = vector_file.read_vectors(
            fname, binary=binary, encoding=encoding, unicode_errors=unicode_errors
        )
        size = self._table().shape[1]
        if vectors.shape[1] != size:
            raise ValueError(f"{fname} has vectors of size {vectors.shape[1]}, not {size}")
        # A file holds an integer key as its digits.
        own_rows = {str(key): row for key, row in self.key_to_index.items()} | self.key_to_index
        shared = [place for place, key in enumerate(keys) if key in own_rows]
        rows = [own_rows[keys[place]] for place in shared]
        locks = np.broadcast_to(self.vectors_lockf, len(self)).astype(np.float32)
        locks[rows] = lockf
        self.vectors[rows] = vectors[shared]
        self.vectors_lockf = locks

    def save_projector(self, prefix: StrPath) -> tuple[str, str]:
        """Write the two TSV files of TensorBoard's embedding projector, and return their names."""
        return projector.write_projector(prefix, self._keys(), self._table())

    def to_stored(self) -> StoredModel:
        """The content of a model file. It shares this table's arrays."""
        keys = self._keys()
        settings = {}
        arrays = {"vectors": self._table()}
        locks = np.asarray(self.vectors_lockf, np.float32)
        if locks.shape != (1,) or locks[0] != 1:
            arrays["vectors_lockf"] = locks[: max(len(keys), 1)]
        for name in self.expandos:
            column = self._attribute(name)[: len(keys)]
            if column.dtype.kind in "biuf":
                arrays["counts" if name == "count" else _ATTRIBUTE_PREFIX + name] = column
            else:
                settings[_ATTRIBUTE_PREFIX + name] = column.tolist()
        return StoredModel("KeyedVectors", settings, keys, arrays)

    @classmethod
    def from_stored(cls, stored: StoredModel) -> Self:
        """The vectors in any kind of model file. Other content is ignored."""
        self = cls.from_arrays(stored.keys, stored.dense_vectors("use SparseVectors.load"))
        if "counts" in stored.arrays:
            self.expandos["count"] = stored.arrays["counts"]
        for name, values in {**stored.settings, **stored.arrays}.items():
            if name.startswith(_ATTRIBUTE_PREFIX):
                column = values if name in stored.arrays else np.fromiter(values, object)
                self.expandos[name.removeprefix(_ATTRIBUTE_PREFIX)] = column
        for name in self.expandos:
            self._attribute(name)
        self.vectors_lockf = stored.arrays.get("vectors_lockf", self.vectors_lockf)
        return self

    def save(
        self,
        fname_or_handle: StrPath | BinaryIO,
        separately: object = None,
        sep_limit: int | None = None,
        ignore: object = (),
        pickle_protocol: int | None = None,
    ) -> None:
        """Write one model file. gensim's options for its side files and pickle have no effect."""
        if ignore:
            raise ValueError("save() cannot leave attributes out; remove ignore=")
        model_file.write_model(fname_or_handle, self.to_stored())

    @classmethod
    def load(cls, fname: StrPath | BinaryIO, mmap: str | None = None) -> Self:
        """Read the vectors in a model file. With `mmap="r"`, they stay on disk until used."""
        return cls.from_stored(model_file.read_model(fname, mmap))

    @classmethod
    def from_gensim(cls, source: Any) -> Self:
        """A copy of gensim's KeyedVectors, or of those in one of its models."""
        source = getattr(source, "wv", source)
        rows = [row for row, key in enumerate(source.index_to_key) if key is not None]
        self = cls.from_arrays([source.index_to_key[row] for row in rows], source.vectors[rows])
        for name, column in source.expandos.items():
            if name not in _GENSIM_TRAINING_ATTRIBUTES:
                # gensim leaves attributes short after add_vectors.
                self._attribute_for(name, column.dtype)[: len(column)] = column[: len(rows)]
        if _has_invented_counts(source):
            self.expandos.pop("count", None)
        self.vectors_lockf = np.array(getattr(source, "vectors_lockf", [1]), np.float32)
        return self

    def to_gensim(self) -> Any:
        """A copy as gensim's KeyedVectors. This needs gensim."""
        from gensim.models import KeyedVectors

        target = KeyedVectors(self._table().shape[1])
        for name in ("index_to_key", "key_to_index", "next_index"):
            setattr(target, name, copy.copy(getattr(self, name)))
        target.vectors, target.vectors_lockf = np.array(self.vectors), np.array(self.vectors_lockf)
        target.expandos = {name: np.array(column) for name, column in self.expandos.items()}
        return target


def _has_invented_counts(source: Any) -> bool:
    """Whether gensim loaded these vectors without counts, and numbered the rows down to 1."""
    events = [entry["event"] for entry in getattr(source, "lifecycle_events", None) or ()]
    countdown = np.arange(len(source), 0, -1)
    return "load_word2vec_format" in events and np.array_equal(
        source.expandos.get("count", ()), countdown
    )


def _falling_order(values: Array) -> Array | None:
    """The stable order of falling `values`, or None if they are in it already."""
    if (values[:-1] >= values[1:]).all():
        return None
    return len(values) - 1 - np.argsort(values[::-1], kind="stable")[::-1]
