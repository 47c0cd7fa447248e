"""Rows of vectors and of attributes, found and changed by key."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from fastvec.evaluation.cosines import Array, taken, unit, unit_rows
from fastvec.evaluation.space import first_rows, keyed_rows
from fastvec.models._growth import lengthened, resized
from fastvec.models._unknown_key import UnknownKeyError

type Key = str | bytes | int | np.integer[Any]
INTEGER_TYPES = (int, np.integer)
KEY_TYPES = (str, bytes, int, np.integer)

_UNKNOWN_COUNTS = (
    "these vectors have no word counts; load them with fvocab= (a file of `word count` lines),"
    " or set expandos['count'] to an array with one count a row"
)


class KeyedTable:
    """The part of KeyedVectors that stores things. Users may edit or replace every attribute."""

    # The dictionary and its length when last searched for integer keys, and the finding.
    _integer_search: tuple[object, int, bool] = (None, 0, False)

    def __init__(self, vector_size: int, count: int = 0, dtype: DTypeLike = np.float32) -> None:
        """Make an empty table, with `count` rows set aside for `add_vector` to fill."""
        self.vector_size = vector_size
        self.index_to_key: list[Any] = [None] * count
        self.key_to_index: dict[Any, int] = {}
        self.vectors: Array = np.zeros((count, vector_size), dtype)
        self.expandos: dict[str, Array] = {}
        self.vectors_lockf: Array = np.ones(1, np.float32)

    @classmethod
    def from_arrays(
        cls, keys: Iterable[Any], vectors: ArrayLike, counts: ArrayLike | None = None
    ) -> Self:
        """Wrap `vectors`, one row a key. A contiguous array of floats is not copied."""
        table = np.asanyarray(vectors)
        if table.ndim != 2:
            raise ValueError(f"vectors must have one row a key, not shape {table.shape}")
        self = cls(table.shape[1])
        self.vectors = np.require(table, None if table.dtype.kind == "f" else np.float32, "C")
        self._set_keys(keys.tolist() if isinstance(keys, np.ndarray) else list(keys))
        if len(self.key_to_index) != len(self):
            repeated = Counter(self.index_to_key).most_common(1)[0][0]
            raise ValueError(f"the key {repeated!r} is given more than once")
        self._table()
        if counts is not None:
            self.expandos["count"] = np.asarray(counts, np.int64)
            self._attribute("count")
        return self

    def _set_keys(self, keys: list[Any]) -> None:
        self.index_to_key = keys
        self.key_to_index = dict(zip(keys, range(len(keys)), strict=True))

    @property
    def next_index(self) -> int:
        """The number of rows that have a key, which is where the next one goes."""
        keys = self.index_to_key
        return len(self.key_to_index if keys and keys[-1] is None else keys)

    def _table(self, limit: int | None = None) -> Array:
        """The first `limit` rows that have a key, once `vectors` is seen to fit the keys."""
        table = keyed_rows(self.vectors, len(self.index_to_key))[: self.next_index]
        return table[first_rows(limit)] if limit else table

    def __len__(self) -> int:
        return len(self.index_to_key)

    def __iter__(self) -> Iterator[Array]:
        return iter(self._table())

    def __repr__(self) -> str:
        return f"{type(self).__name__}<vector_size={self.vector_size}, {len(self)} keys>"

    def _has_integer_keys(self) -> bool:
        searched, length, found = self._integer_search
        if searched is not self.key_to_index or length != len(self.key_to_index):
            found = any(isinstance(key, INTEGER_TYPES) for key in self.key_to_index)
            self._integer_search = (self.key_to_index, len(self.key_to_index), found)
        return found

    def get_index(self, key: Key, default: int | None = None) -> int:
        """The row of `key`. An integer is a row number only if no key is an integer."""
        row = self.key_to_index.get(key)
        if row is not None:
            return row
        is_row_number = isinstance(key, INTEGER_TYPES) and not self._has_integer_keys()
        if is_row_number and 0 <= int(key) < self.next_index:
            return int(key)
        if default is None:
            raise UnknownKeyError(key, self.key_to_index)
        return default

    def has_index_for(self, key: Key) -> bool:
        return key in self.key_to_index or (type(key) is not str and self.get_index(key, -1) >= 0)

    __contains__ = has_index_for

    def get_vector(self, key: Key, norm: bool = False) -> Array:
        """The key's row, read-only; with `norm`, scaled to length 1."""
        vector: Array = self.vectors[self.get_index(key)]
        if norm:
            vector = unit(vector).astype(np.promote_types(vector.dtype, np.float16), copy=False)
        vector.setflags(False)  # type: ignore[call-arg, unused-ignore]
        return vector

    def __getitem__(self, keys: Key | Iterable[Key]) -> Array:
        """One key's vector, or a matrix with a row for each of several keys."""
        if type(keys) is str and (row := self.key_to_index.get(keys)) is not None:
            # Programs do this millions of times. Two more calls, or naming `write`, double it.
            vector: Array = self.vectors[row]
            vector.setflags(False)  # type: ignore[call-arg, unused-ignore]
            return vector
        if isinstance(keys, KEY_TYPES) or not isinstance(keys, Iterable):
            return self.get_vector(keys)
        return taken(self.vectors, [self.get_index(key) for key in keys])

    @property
    def norms(self) -> Array:
        """The length of each vector, as it is now."""
        table = self._table()
        squares = np.einsum("ij,ij->i", table, table, dtype=np.float64)
        lengths: Array = np.sqrt(squares).astype(np.result_type(table, np.float32))
        return lengths

    @norms.setter
    def norms(self, _: object) -> None:
        """Programs clear gensim's cache of lengths this way. There is none to clear."""

    def fill_norms(self, force: bool = False) -> None:
        """Does nothing, since lengths are never cached."""

    def get_normed_vectors(self) -> Array:
        """A copy of `vectors` with each row scaled to length 1."""
        return unit_rows(self._table()).astype(np.result_type(self.vectors, np.float16), copy=False)

    def unit_normalize_all(self) -> None:
        """Scale each vector to length 1, in place."""
        self.vectors[: self.next_index] = self.get_normed_vectors()

    def add_vectors(
        self,
        keys: Key | Iterable[Key],
        weights: ArrayLike,
        extras: Mapping[str, ArrayLike] | None = None,
        replace: bool = False,
    ) -> None:
        """Add a vector, and a value of each attribute in `extras`, for each key.

        A key that is present keeps its vector unless `replace` is set.
        """
        values = np.asarray(weights, self._table().dtype)
        if isinstance(keys, KEY_TYPES):
            keys, values = [keys], values.reshape(1, -1)
        keys = keys.tolist() if isinstance(keys, np.ndarray) else list(keys)
        expected = (len(keys), self.vectors.shape[1])
        if values.shape != expected and (keys or values.size):
            raise ValueError(f"expected vectors of shape {expected}, got {values.shape}")
        columns = {name: np.atleast_1d(column) for name, column in (extras or {}).items()}
        for name, column in columns.items():
            if len(column) != len(keys):
                raise ValueError(f"extras[{name!r}] has {len(column)} values for {len(keys)} keys")

        places = dict(zip(keys, range(len(keys)), strict=True))
        if len(places) < len(keys) and not replace:  # A repeated key keeps its first vector.
            places.update(zip(reversed(keys), reversed(range(len(keys))), strict=True))
        known = self.key_to_index
        present = {known[key]: places.pop(key) for key in places.keys() & known.keys()}

        def store(rows: slice | list[int], sources: list[int] | slice) -> None:
            self.vectors[rows] = values[sources]
            for name, column in columns.items():
                self._attribute_for(name, column.dtype)[rows] = column[sources]

        if places:
            are_all_new = len(places) == len(keys)
            store(self._append_keys(places), slice(None) if are_all_new else [*places.values()])
        if present and replace:
            store([*present], [*present.values()])

    def _append_keys(self, keys: Collection[Key]) -> slice:
        """Give each key a row, to be filled: one that was set aside, or else a new one."""
        start, size = self.next_index, self.next_index + len(keys)
        if size > len(self):
            self.vectors = lengthened(self.vectors, size)
            self.expandos = {name: resized(old, size, 0) for name, old in self.expandos.items()}
            if len(self.vectors_lockf) > 1:
                self.vectors_lockf = resized(self.vectors_lockf, size, 1)
        elif not self.vectors.flags.writeable:
            raise ValueError("vectors is read-only; load without mmap, or with mmap='c'")
        self.index_to_key[start:size] = keys
        self.key_to_index.update(zip(keys, range(start, size), strict=True))
        return slice(start, size)

    def add_vector(self, key: Key, vector: Array | Sequence[float]) -> int:
        """Add one vector, unless the key is present, and return the key's row."""
        keys, rows = self.index_to_key, self.key_to_index
        row = len(rows)
        try:
            # Filling a row that was set aside takes a twentieth of the time of add_vectors.
            if keys[row] is None and key not in rows and len(vector) == self.vector_size:
                self.vectors[row] = vector
                keys[row], rows[key] = key, row
                return row
        except IndexError, TypeError, ValueError:
            pass  # add_vectors makes room, or names the fault.
        self.add_vectors([key], np.reshape(vector, (1, -1)))
        return rows[key]

    def __setitem__(self, keys: Key | Iterable[Key], weights: ArrayLike) -> None:
        self.add_vectors(keys, weights, replace=True)

    def _attribute(self, name: str) -> Array:
        if name not in self.expandos:
            raise KeyError(_UNKNOWN_COUNTS if name == "count" else name)
        column = self.expandos[name]
        if np.shape(column)[:1] != (len(self),):
            raise ValueError(f"{name!r} has shape {np.shape(column)}, for {len(self)} keys")
        return column

    def _attribute_for(self, name: str, kind: np.dtype[Any]) -> Array:
        """The attribute's array, made or widened so that it can hold values of `kind`."""
        kind = kind if kind.kind in "biufc" else np.dtype(object)
        column = self._attribute(name) if name in self.expandos else np.zeros(len(self), kind)
        if not np.can_cast(kind, column.dtype, "same_kind"):
            column = column.astype(np.result_type(column, kind))
        self.expandos[name] = column
        return column

    def allocate_vecattrs(self, attrs: Iterable[str] = (), types: Iterable[DTypeLike] = ()) -> None:
        """Make room for attributes, one value a row."""
        self.expandos = {name: resized(old, len(self), 0) for name, old in self.expandos.items()}
        for name, kind in zip(attrs, types, strict=True):
            self._attribute_for(name, np.dtype(kind))

    def get_vecattr(self, key: Key, attr: str) -> Any:
        """A key's attribute, such as its "count"."""
        return self._attribute(attr)[self.get_index(key)]

    def set_vecattr(self, key: Key, attr: str, val: object) -> None:
        """Set a key's attribute. A new attribute starts at 0 for the other keys."""
        row = self.get_index(key)
        self._attribute_for(attr, np.dtype(type(val)))[row] = val

    def sort_by_descending_frequency(self) -> None:
        """Put the commonest keys first. As in gensim, ties end in reverse order."""
        if self.next_index:
            order = np.argsort(self._attribute("count")[: self.next_index], kind="stable")[::-1]
            vars(self).update(vars(self._subset(order, attributes=True)))

    def vectors_for_all(
        self, keys: Iterable[Key], allow_inference: bool = True, copy_vecattrs: bool = False
    ) -> Self:
        """A new table of those `keys` that are present, in the order given.

        `allow_inference` has no effect: only subword models can infer a vector.
        """
        rows = [self.key_to_index[key] for key in dict.fromkeys(keys) if key in self.key_to_index]
        return self._subset(np.array(rows, np.int64), attributes=copy_vecattrs)

    def _subset(self, rows: Array, *, attributes: bool) -> Self:
        subset = self.from_arrays([self.index_to_key[row] for row in rows], self._table()[rows])
        if attributes:
            subset.expandos = {name: self._attribute(name)[rows] for name in self.expandos}
            locks = self.vectors_lockf
            subset.vectors_lockf = locks[rows] if len(locks) > 1 else locks.copy()
        return subset
