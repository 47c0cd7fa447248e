"""Vectors from a vector file or a model file, whichever the content turns out to be."""

from collections.abc import Hashable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastvec._files import StrPath, errors_naming
from fastvec.formats.model_file import is_model_file, peek_model, reporting_damage
from fastvec.formats.vector_file import read_vectors, row_limit


class LoadedVectors(NamedTuple):
    keys: list[Hashable]
    vectors: NDArray[np.float32]
    counts: NDArray[Any] | None  # None if the file does not give them


def read_any(
    path: StrPath,
    *,
    encoding: str = "utf8",
    unicode_errors: str = "strict",
    limit: int | None = None,
) -> LoadedVectors:
    """Read the keys, vectors and counts of a file, or its first `limit` rows (0 or None: all)."""
    if not is_model_file(path):
        words, vectors = read_vectors(
            path, encoding=encoding, unicode_errors=unicode_errors, limit=limit
        )
        return LoadedVectors(list(words), vectors, None)
    rows = slice(row_limit(limit))
    stored = peek_model(path)
    with errors_naming(path):
        vectors = stored.dense_vectors(if_sparse="of the commands, evaluate reads them")
    counts = stored.arrays.get("counts")
    with reporting_damage(path):
        if counts is not None and counts.shape != (len(stored.keys),):
            raise ValueError("its counts do not match its keys")
    kept_counts = None if counts is None else np.array(counts[rows])
    return LoadedVectors(stored.keys[rows], np.array(vectors[rows], np.float32), kept_counts)
