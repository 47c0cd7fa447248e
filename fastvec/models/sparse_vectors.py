"""SparseVectors: explicit vectors, with a dimension for each context."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from fastvec._checks import is_finite
from fastvec.evaluation.cosines import Array, Floats, spans, unit
from fastvec.evaluation.solvers import SPARSE_EPSILON
from fastvec.formats.model_file import (
    SPARSE_VALUES,
    StoredModel,
    pack_keys,
    reporting_damage,
    unpack_keys,
)
from fastvec.models._keyed_table import KEY_TYPES, Key
from fastvec.models._sparse_rows import SparseRows, SparseSpace, congruent_table, has_negatives
from fastvec.models._vector_queries import Neighbours, Term
from fastvec.models.keyedvectors import KeyedVectors
from fastvec.training.factorising.sparse_blocks import PANEL_WIDTH, Csr

_PARTS = ("data", "indices", "indptr")


class SparseVectors(KeyedVectors):
    """KeyedVectors whose `vectors` is a SciPy CSR matrix, with `context_keys` for its columns.

    They answer queries, are scored, saved and loaded. What needs a dense table raises TypeError.
    3CosMul suits them better than 3CosAdd. It shifts cosines only if a value is negative.
    """

    vectors: Csr
    context_keys: list[Any]

    _cosmul_epsilon = SPARSE_EPSILON

    @classmethod
    def from_scipy(
        cls,
        matrix: Csr,
        keys: Iterable[Any],
        context_keys: Iterable[Any] | None = None,
        counts: ArrayLike | None = None,
    ) -> Self:
        """Wrap a matrix with a row for each key. Without `context_keys`, columns follow `keys`."""
        from scipy.sparse import csr_array

        matrix = csr_array(matrix, dtype=np.float32)
        self = cls(0)
        vars(self).update(vars(_without_vectors(keys, matrix.shape[0], counts)))
        self.context_keys = list(self.index_to_key if context_keys is None else context_keys)
        if matrix.shape[1:] != (len(self.context_keys),):
            raise ValueError(f"got {len(self.context_keys)} contexts for shape {matrix.shape}")
        matrix.check_format()
        if not is_finite(matrix.data):
            raise ValueError("the matrix holds NaN or infinity")
        if not matrix.has_canonical_format:
            matrix = matrix.copy()
            matrix.sum_duplicates()
        self.vectors, self.vector_size = matrix, matrix.shape[1]
        return self

    def _matrix(self) -> Csr:
        matrix = self.vectors
        if getattr(matrix, "format", None) != "csr" or matrix.shape[0] != len(self):
            raise ValueError(f"vectors must be a SciPy CSR matrix with {len(self)} rows")
        return matrix

    def _vectors_at(self, rows: int | list[int]) -> Array:
        dense: Array = self._matrix()[np.array(rows, np.int64, ndmin=1)].toarray()
        return dense if isinstance(rows, list) else dense.ravel()

    def _cosines(self, queries: Array, rows: slice | list[int]) -> Floats:
        matrix = self._matrix()
        searched = SparseRows(matrix, rows) if isinstance(rows, slice) else SparseRows(matrix[rows])
        return searched.cosines(queries)

    def _nearest(self, terms: list[Term], topn: int, rows: slice) -> list[Neighbours]:
        searched, found = SparseRows(self._matrix(), rows), []
        for batch in spans(len(terms), PANEL_WIDTH):
            cosines = searched.cosines(np.array(list(map(self._vector, terms[batch]))))
            for term, scores in zip(terms[batch], cosines, strict=True):
                found.append(self._best(scores, topn, [term]))
        return found

    def _cosmul_shifts(self) -> bool:
        return has_negatives(self._matrix())

    def _sparse_space(self, rows: slice, fold: Callable[[str], str]) -> SparseSpace:
        return SparseSpace(self.index_to_key[rows], self._matrix(), fold)

    def get_vector(self, key: Key, norm: bool = False) -> Array:
        """A dense copy of the key's row; with `norm`, scaled to length 1."""
        vector = self._vectors_at(self.get_index(key))
        return unit(vector) if norm else vector

    def __getitem__(self, keys: Key | Iterable[Key]) -> Array:
        if isinstance(keys, KEY_TYPES) or not isinstance(keys, Iterable):
            return self.get_vector(keys)
        return self._vectors_at([self.get_index(key) for key in keys])

    def __iter__(self) -> Iterator[Array]:
        return map(self.get_vector, self.index_to_key)

    @property
    def norms(self) -> Array:
        return SparseRows(self._matrix()).lengths.astype(np.float32)

    @norms.setter
    def norms(self, _: object) -> None:
        """There is no cache to clear."""

    def top_contexts(self, key: Key, topn: int = 10) -> list[tuple[Any, float]]:
        """The `topn` (context, weight) of a word, from the heaviest."""
        row = self._matrix()[[self.get_index(key)]]
        best = np.argsort(-row.data, kind="stable")[: max(topn, 0)]
        return [(self.context_keys[row.indices[at]], float(row.data[at])) for at in best]

    def to_dense(self, keys: Iterable[Key]) -> KeyedVectors:
        """Vectors for those of `keys` that are present, with the same lengths and cosines.

        They have as many dimensions as there are keys, which suits up to a few thousand.
        """
        known = [key for key in dict.fromkeys(keys) if key in self.key_to_index]
        rows = np.array([self.key_to_index[key] for key in known], np.int64)
        counts = self._attribute("count")[rows] if "count" in self.expandos else None
        return KeyedVectors.from_arrays(known, congruent_table(self._matrix()[rows]), counts)

    def to_stored(self) -> StoredModel:
        keyed = _without_vectors(self.index_to_key, len(self))
        keyed.expandos = self.expandos
        stored = keyed.to_stored()
        del stored.arrays["vectors"]
        stored.kind = "SparseVectors"
        stored.arrays |= {f"sparse.{part}": getattr(self._matrix(), part) for part in _PARTS}
        stored.arrays["context_keys"] = pack_keys(self.context_keys)
        return stored

    @classmethod
    def from_stored(cls, stored: StoredModel) -> Self:
        from scipy.sparse import csr_array

        if SPARSE_VALUES not in stored.arrays:
            raise ValueError(f"this {stored.kind} file holds no sparse vectors")
        with reporting_damage():
            contexts = unpack_keys(stored.arrays["context_keys"])
            parts = tuple(stored.arrays[f"sparse.{part}"] for part in _PARTS)
            # SciPy checks nothing of the rows if the last ends at 0 or less, and then trusts them.
            ends = stored.arrays["sparse.indptr"]
            if (ends[1:] < ends[:-1]).any() or ends[-1:].tolist() != [len(parts[0])]:
                raise ValueError("the rows overlap, or do not cover the values")
            matrix = csr_array(parts, (len(stored.keys), len(contexts)))
            matrix.check_format()
            self = cls.from_scipy(matrix, stored.keys, contexts)
        arrays = stored.arrays | {"vectors": np.empty((len(self), 0), np.float32)}
        del arrays[SPARSE_VALUES]
        self.expandos = KeyedVectors.from_stored(replace(stored, arrays=arrays)).expandos
        return self


def _without_vectors(
    keys: Iterable[Any], rows: int, counts: ArrayLike | None = None
) -> KeyedVectors:
    """So that keys and attributes are checked and stored as those of dense vectors are."""
    return KeyedVectors.from_arrays(keys, np.empty((rows, 0), np.float32), counts)
