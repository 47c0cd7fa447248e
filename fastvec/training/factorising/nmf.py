"""Non-negative matrix factorisation by coordinate descent (HALS: Cichocki and Phan, 2009).

scikit-learn's solver takes the same steps, but on one thread, deaf to Ctrl-C, and on a copy of the
matrix in memory.
"""

from collections.abc import Iterator
from concurrent.futures import Executor
from typing import Any

import numpy as np

from fastvec.training.factorising import tall
from fastvec.training.factorising.factors import Factors
from fastvec.training.factorising.sparse_blocks import SparseBlocks
from fastvec.training.factorising.tall import Small
from fastvec.training.tables import Table


def nmf_epochs(
    matrix: SparseBlocks, svd: Factors, tolerance: float, pool: Executor
) -> Iterator[Factors]:
    """Ever better non-negative factors, starting from the matrix's truncated SVD.

    They have converged when an epoch adds less than `tolerance` of what they explain.
    """
    words, contexts = _non_negative_start(svd)
    squares, explained = matrix.sum_of_squares(), 0.0
    context_gram = tall.summed(lambda rows: tall.gram(contexts[rows]), len(contexts), pool)
    while True:
        word_gram = _sweep(words, matrix.times(contexts, pool), context_gram, pool)
        product = matrix.transposed.times(words, pool)
        context_gram = _sweep(contexts, product, word_gram, pool)
        # |X - W H'|^2 = |X|^2 - 2 <X'W, H> + <W'W, H'H>, with no need to form W H'.
        agreement = np.einsum("ij,ij", product, contexts, dtype=np.float64)
        before, explained = explained, float(2 * agreement - np.vdot(word_gram, context_gram))
        word_lengths, context_lengths = word_gram.diagonal() ** 0.5, context_gram.diagonal() ** 0.5
        strengths = word_lengths * context_lengths
        order = np.argsort(-strengths)[: np.count_nonzero(strengths)]
        yield Factors(
            np.divide(words.take(order, 1), word_lengths[order], dtype=np.float32),
            strengths[order],
            np.divide(contexts.take(order, 1), context_lengths[order], dtype=np.float32),
            loss=max(1 - explained / squares, 0.0),
            has_converged=explained - before <= tolerance * explained,
        )


def _sweep(side: Table, product: Table, other_gram: Small, pool: Executor) -> Small:
    """Give each column of `side` in turn its best values. Returns the new Gram matrix.

    `product` is the matrix times the other side.
    """
    squares = other_gram.diagonal()
    scales = np.divide(1, squares, out=np.zeros(len(squares)), where=squares > 0)
    overlaps = (other_gram * scales[:, np.newaxis]).astype(np.float32)
    np.fill_diagonal(overlaps, 0)

    def sweep(rows: slice) -> Small:
        columns = side[rows].T.copy()
        targets = np.multiply(product[rows].T, scales[:, np.newaxis], dtype=np.float32, order="C")
        for number in np.flatnonzero(scales):
            np.maximum(targets[number] - overlaps[number] @ columns, 0, out=columns[number])
        side[rows] = columns.T
        return tall.gram(columns.T)

    return tall.summed(sweep, len(side), pool)


def _non_negative_start(svd: Factors) -> tuple[Table, Table]:
    """NNDSVD (Boutsidis and Gallopoulos, 2008): of each singular pair, its heavier sign."""

    def lengths(side: Table) -> Any:
        return np.linalg.norm(side.clip(min=0), axis=0)

    is_positive = lengths(svd.left) * lengths(svd.right) >= lengths(-svd.left) * lengths(-svd.right)
    scales = (np.where(is_positive, 1, -1) * np.sqrt(svd.strengths)).astype(np.float32)
    return (svd.left * scales).clip(min=0), (svd.right * scales).clip(min=0)
