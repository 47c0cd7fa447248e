"""Taking vectors from whatever holds them."""

from typing import Any

import numpy as np

from fastvec._checks import whole_number
from fastvec.evaluation.cosines import Array, Rows
from fastvec.models.keyedvectors import KeyedVectors

#: A KeyedVectors, or any trained model, which has one as `wv`.
type Vectors = Any


def keyed_vectors(source: Vectors) -> KeyedVectors:
    vectors = getattr(source, "wv", source)
    if not isinstance(vectors, KeyedVectors):
        raise TypeError(
            f"expected fastvec's KeyedVectors or a trained model, not {source!r:.60}; make one with"
            " KeyedVectors.load, load_word2vec_format, from_arrays or from_gensim"
        )
    return vectors


def finite_table(source: Vectors, restrict_vocab: int | None = None) -> tuple[Array, Array]:
    """The first `restrict_vocab` vectors, not copied, and their squared lengths."""
    vectors = keyed_vectors(source)
    table = vectors._table(whole_number("restrict_vocab", restrict_vocab or 0, 0))
    squares = np.einsum("ij,ij->i", table, table, dtype=np.float64)
    if len(damaged := np.flatnonzero(~np.isfinite(squares))):
        key = vectors.index_to_key[damaged[0]]
        raise ValueError(f"the vector of {key!r} holds NaN or infinity")
    return table, squares


def nonzero_rows(squares: Array) -> Rows:
    """The rows that are not zero vectors, which are padding or words that were never trained."""
    rows = np.flatnonzero(squares)
    if len(rows) < 2:
        raise ValueError(
            f"this needs at least 2 vectors that are not zero, and {len(rows)} of"
            f" {len(squares):,} are"
        )
    return rows
