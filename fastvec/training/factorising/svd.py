"""Truncated SVD by block Lanczos bidiagonalisation with thick restarts.

A pass over the sparse matrix moves 32 vectors where ARPACK's moves one. The method is that of
Baglama and Reichel (2006). It never squares the matrix, so float32 is enough.
"""

from collections.abc import Iterator
from concurrent.futures import Executor

import numpy as np

from fastvec.training.factorising import tall
from fastvec.training.factorising.basis import Basis
from fastvec.training.factorising.factors import Factors
from fastvec.training.factorising.sparse_blocks import PANEL_WIDTH, SparseBlocks
from fastvec.training.factorising.tall import Small
from fastvec.training.memory import require_memory
from fastvec.training.tables import Table

# Beside the largest singular value, float32 cannot tell one this small from 0.
_NOISE = 1e-6
_MOST_SQUARES = 1e36
_LEAST_PANELS_AN_EPOCH = 6
# Up to this many rows or columns, a direct solution takes no longer.
_DIRECT_LIMIT = 512


class _Operator:
    """The matrix, less its mean row if `centred`, which is never subtracted entry by entry."""

    def __init__(self, matrix: SparseBlocks, centred: bool, pool: Executor) -> None:
        self._matrix, self.shape, self.pool = matrix, matrix.shape, pool
        self._centred, self._mean_squares = centred, 0.0
        squares = matrix.sum_of_squares()
        if not 1 / _MOST_SQUARES < squares < _MOST_SQUARES:
            raise ValueError("the raw counts are too large or small for float32; rescale them")
        if centred:
            sums = matrix.transposed.times(np.ones((self.shape[0], 1)), pool)
            self._mean_squares = tall.gram(sums).item() / self.shape[0]
        self._squares = squares - self._mean_squares

    def times(self, dense: Table) -> Table:
        product = self._matrix.times(dense, self.pool)
        if self._centred:
            product -= product.mean(axis=0, dtype=np.float64).astype(np.float32)
        return product

    def transposed_times(self, dense: Table) -> Table:
        if self._centred:
            dense = dense - dense.mean(axis=0, dtype=np.float64).astype(np.float32)
        return self._matrix.transposed.times(dense, self.pool)

    def noise(self, singular_values: Small) -> float:
        return _NOISE * float(max(singular_values[0], self._mean_squares**0.5))

    def rank(self, singular_values: Small) -> int:
        return int(np.count_nonzero(singular_values > self.noise(singular_values)))

    def loss(self, singular_values: Small) -> float:
        if not len(singular_values) or self._squares <= 0:
            return 0.0
        return max(1 - float(np.square(singular_values).sum()) / self._squares, 0.0)


def svd_epochs(
    matrix: SparseBlocks,
    size: int,
    pool: Executor,
    *,
    centred: bool,
    tolerance: float,
    seed: int | None,
) -> Iterator[Factors]:
    """Ever better estimates of the `size` largest singular values, or of all that are not 0.

    They have converged when each triplet's residual is under `tolerance` times its value.
    """
    operator = _Operator(matrix, centred, pool)
    # Spare vectors widen the gap to the values that are left out, which sets the pace.
    kept = _whole_panels(size + max(size // 5, PANEL_WIDTH // 2))
    room = kept + max(_whole_panels(size), _LEAST_PANELS_AN_EPOCH * PANEL_WIDTH)
    needed = 4 * sum(matrix.shape) * (min(room, *matrix.shape) + size)
    require_memory(needed, "the decomposition", "lower vector_size, or raise min_count")
    if min(matrix.shape) <= max(_DIRECT_LIMIT, room + 2 * PANEL_WIDTH):
        yield _direct(operator, size)
    else:
        yield from _lanczos(operator, size, kept, room, tolerance, np.random.default_rng(seed))


def _whole_panels(columns: int) -> int:
    return columns + -columns % PANEL_WIDTH


def _direct(operator: _Operator, size: int) -> Factors:
    """From the Gram matrix of the shorter side. The dense matrix is no larger than a basis."""
    is_wide = operator.shape[0] < operator.shape[1]
    multiply = operator.transposed_times if is_wide else operator.times
    dense = multiply(np.eye(min(operator.shape), dtype=np.float32))
    gram = tall.summed(lambda rows: tall.gram(dense[rows]), len(dense), operator.pool)
    squares, axes = np.linalg.eigh(gram)
    values = np.sqrt(squares.clip(min=0))[::-1][:size]
    values = values[: operator.rank(values)]
    short = axes[:, ::-1][:, : len(values)]
    sides = tall.mixed(dense, short / values, operator.pool), short.astype(np.float32)
    left, right = sides[::-1] if is_wide else sides
    return Factors(left, values, right, operator.loss(values), has_converged=True)


def _lanczos(
    operator: _Operator,
    size: int,
    kept: int,
    room: int,
    tolerance: float,
    random: np.random.Generator,
) -> Iterator[Factors]:
    rows, columns = operator.shape
    later_room = kept + _whole_panels((room - kept) // 2)
    left = Basis(rows, room, random, operator.pool)
    right = Basis(columns, room + PANEL_WIDTH, random, operator.pool)
    right.add(random.standard_normal((columns, PANEL_WIDTH), np.float32), near=0)
    # Throughout, matrix x right = left x projected, leaving out right's newest panel.
    projected = np.zeros((room, room))
    while True:
        near = left.size  # After a restart, the first panel overlaps all that was kept.
        while left.size < len(projected):
            coordinates = left.add(operator.times(right.newest), near)
            projected[: left.size, left.size - PANEL_WIDTH : left.size] = coordinates
            near = PANEL_WIDTH
            overflow = right.add(operator.transposed_times(left.newest), near)[-PANEL_WIDTH:]
        left_mix, values, right_mix = np.linalg.svd(projected)
        left.combine(left_mix[:, :kept])
        right.combine(right_mix[:kept].T)
        # The first epoch does most of the work. Shorter ones after it overshoot by less.
        projected = np.zeros((later_room, later_room))
        projected[:kept, :kept] = np.diag(values[:kept])

        rank = operator.rank(values[:size])
        residuals = np.linalg.norm(overflow @ left_mix[-PANEL_WIDTH:, :size], axis=0)
        allowed = np.maximum(tolerance * values[:size], operator.noise(values))
        yield Factors(
            left.first(rank),
            values[:rank],
            right.first(rank),
            operator.loss(values[:rank]),
            has_converged=bool((residuals <= allowed).all()),
        )
