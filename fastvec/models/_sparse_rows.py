"""Comparing and scoring the rows of a sparse matrix, of which only a few are ever made dense."""

from collections.abc import Sequence

import numpy as np

from fastvec._parallel import map_in_order
from fastvec._system import usable_cores
from fastvec.evaluation.cosines import Array, Floats, Rows, require_finite, spans, unit_rows
from fastvec.evaluation.neighbours import NO_ROW, Shortlists, best_in_blocks
from fastvec.evaluation.solvers import SPARSE_EPSILON, CosAdd, CosMul, Exam, Solver
from fastvec.evaluation.space import Space
from fastvec.training.factorising.sparse_blocks import PANEL_WIDTH, Block, Csr, SparseBlocks

# Questions are answered in groups whose words have no more cosines than this: 512 MB.
_MOST_COSINES = 1 << 27
_CANDIDATES_PER_BLOCK = 512  # Their cosines stay in cache while every question reads them.


class SparseRows:
    """A run of a CSR matrix's rows, by default all, ready to be compared with dense vectors."""

    def __init__(self, matrix: Csr, run: slice = slice(None)) -> None:
        self._matrix, rows = matrix, range(matrix.shape[0])[run]
        self._blocks = SparseBlocks.from_scipy(matrix, usable_cores(), rows)
        self.lengths = np.zeros(len(rows))
        list(map_in_order(self._measure, self._blocks.direct, self._blocks.workers))
        require_finite(bool(np.isfinite(self.lengths).all()))
        self._divisors = np.where(self.lengths, self.lengths, 1).astype(np.float32)

    def _measure(self, block: Block) -> None:
        squares = np.square(block.values, dtype=np.float64)
        self.lengths[block.rows] = np.sqrt(np.add.reduceat(squares, block.starts[:-1]))

    def cosines(self, queries: Array) -> Floats:
        """queries x rows"""
        return np.divide(self._blocks.times(unit_rows(queries).T).T, self._divisors, order="C")

    def cosines_with_rows(self, rows: Rows) -> Floats:
        cosines = np.empty((len(rows), len(self.lengths)), np.float32)
        for batch in spans(len(rows), PANEL_WIDTH):
            cosines[batch] = self.cosines(self._matrix[rows[batch]].toarray())
        return cosines


def has_negatives(matrix: Csr) -> bool:
    return bool(matrix.data.min(initial=0) < 0)


def congruent_table(matrix: Csr) -> Floats:
    """A square, dense table whose rows have the same lengths and cosines as the matrix's."""
    from scipy.linalg.lapack import dpstrf

    rows, count = SparseRows(matrix), matrix.shape[0]
    table = np.zeros((count, count))
    if count:
        # Cholesky's factor, with pivoting, since some rows may depend on others.
        cosines = rows.cosines_with_rows(np.arange(count))
        factor, order, rank, _ = dpstrf(cosines, lower=True, tol=1e-6)
        table[order - 1, :rank] = np.tril(factor)[:, :rank]
    table *= rows.lengths[:, np.newaxis]
    return table.astype(np.float32)


class SparseSpace(Space):
    """A Space whose table is a CSR matrix. It may have more rows than there are keys."""

    table: Csr

    def _is_zero(self, rows: Rows) -> Array:
        return np.asarray(SparseRows(self.table[rows]).lengths == 0)

    def dense_for(self, records: Sequence[Sequence[str]]) -> Space:
        rows = np.unique(self.lexicon.rows([(word,) for words in records for word in words], 1))
        rows = rows[rows != NO_ROW]
        keys = [self.keys[row] for row in rows.tolist()]
        return Space(keys, congruent_table(self.table[rows]), self.lexicon.fold)

    def best_answers(
        self, exam: Exam, solver: Solver, count: int, labels: Rows | None
    ) -> Shortlists:
        if not isinstance(solver, CosAdd | CosMul):
            raise ValueError(f"{solver.name} needs dense vectors; use 3CosAdd or 3CosMul")
        searched = SparseRows(self.table, slice(len(self.keys)))
        epsilon = getattr(solver, "epsilon", None) or SPARSE_EPSILON

        def answer(triples: Rows) -> list[Shortlists]:
            words, places = np.unique(triples, return_inverse=True)
            if len(words) * len(self.keys) > _MOST_COSINES and len(triples) > 1:
                return [part for half in np.array_split(triples, 2) for part in answer(half)]
            cosines = searched.cosines_with_rows(words)
            if solver.rule == "multiply" and not has_negatives(self.table):
                cosines *= 2  # This undoes the rule's (1 + cosine) / 2.
                cosines -= 1
            blocks = (
                (block, np.ascontiguousarray(cosines[:, block]))
                for block in spans(len(self.keys), _CANDIDATES_PER_BLOCK)
            )
            rule = places.reshape(-1, 3), solver.rule, epsilon
            return [best_in_blocks(blocks, *rule, count, triples, labels)]

        parts = answer(exam.rows[:, :3])
        return Shortlists(np.vstack([p.scores for p in parts]), np.vstack([p.rows for p in parts]))
