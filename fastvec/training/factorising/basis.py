"""An orthonormal basis that grows by a panel at a time."""

from concurrent.futures import Executor

import numpy as np

from fastvec.training import tables
from fastvec.training.factorising import tall
from fastvec.training.factorising.sparse_blocks import PANEL_WIDTH
from fastvec.training.factorising.tall import Small
from fastvec.training.tables import Table

# A direction is only rounding noise if it is this much shorter than the panel it came from,
_NOISE = 1e-7
# or if a later pass, which should leave it whole, leaves less than this.
_NOISE_ON_REPEAT = 1e-3
# A pass that leaves every direction this long has lost no accuracy.
_SOUND_LENGTH = 0.7
_MOST_PASSES = 8
# A first pass is enough if it leaves no direction this much shorter than the panel,
_SOUND_SHARE = 0.02
# and a share no larger than this in random sums of the basis, which stand in for all of it.
_MOST_OVERLAP, _PROBES = 3e-5, 4


class Basis:
    def __init__(self, rows: int, room: int, random: np.random.Generator, pool: Executor) -> None:
        self._vectors = tables.zeros(rows, room)
        self._probes = np.zeros((rows, _PROBES), np.float32)
        self._random, self._pool = random, pool
        self.size = 0

    @property
    def newest(self) -> Table:
        return self._vectors[:, self.size - PANEL_WIDTH : self.size]

    def add(self, panel: Table, near: int) -> Small:
        """Add what is new in `panel`, which is overwritten, and return its coordinates.

        Only the last `near` vectors should have more than a rounding error's share in it.
        Where it has too few new directions, random ones make up the number.
        """
        coordinates = np.zeros((self.size + PANEL_WIDTH, PANEL_WIDTH))
        # Throughout, the panel as given = basis x coordinates + panel x rest.
        rest = np.eye(PANEL_WIDTH)
        for repeat in range(_MOST_PASSES):
            known = slice(0 if repeat else self.size - near, self.size)
            overlap, gram, probed = self._remove(self._vectors[:, known], panel)
            coordinates[known] += overlap @ rest
            squares, axes = np.linalg.eigh(gram)
            lengths = np.sqrt(squares.clip(min=0))
            given_length = np.sqrt((gram.trace() + np.square(overlap).sum()) / PANEL_WIDTH)
            is_noise = lengths <= (_NOISE_ON_REPEAT if repeat else _NOISE * given_length)
            rest = (axes * np.where(is_noise, 0, lengths)).T @ rest
            scaling = axes / np.where(is_noise, np.inf, lengths)
            if lengths.min() > (_SOUND_LENGTH if repeat else _SOUND_SHARE * given_length) and (
                repeat or np.linalg.norm(probed @ scaling) < _MOST_OVERLAP * _PROBES**0.5
            ):
                break
            tall.mixed(panel, scaling, self._pool, out=panel)
            if is_noise.any():
                fresh = self._random.standard_normal((len(panel), is_noise.sum()), np.float32)
                panel[:, is_noise] = fresh / len(panel) ** 0.5
        else:
            raise ArithmeticError("the decomposition has lost its accuracy; try another seed")
        self.size += PANEL_WIDTH
        tall.mixed(panel, scaling, self._pool, out=self.newest)
        self._probes += self._random_sums(self.newest)
        coordinates[-PANEL_WIDTH:] = rest
        return coordinates

    def _random_sums(self, vectors: Table) -> Table:
        weights = self._random.standard_normal((vectors.shape[1], _PROBES))
        return tall.mixed(vectors, weights, self._pool)

    def _remove(self, known: Table, panel: Table) -> tuple[Small, Small, Small]:
        """Take `known`'s share out of `panel`.

        Returns that share, and the rest's products with itself and with the probes.
        """
        overlap = tall.summed(lambda rows: known[rows].T @ panel[rows], len(panel), self._pool)
        narrow = overlap.astype(np.float32)

        def subtract(rows: slice) -> Small:
            panel[rows] -= known[rows] @ narrow
            return np.vstack([tall.gram(panel[rows]), self._probes[rows].T @ panel[rows]])

        products = tall.summed(subtract, len(panel), self._pool)
        return overlap, products[:PANEL_WIDTH], products[PANEL_WIDTH:]

    def combine(self, mix: Small) -> None:
        """Replace the first vectors by the fewer that `mix` makes of them. Later ones move up."""
        old, new = mix.shape
        tall.mixed(self._vectors[:, :old], mix, self._pool, out=self._vectors[:, :new])
        later = self._vectors[:, old : self.size]
        self.size = new + later.shape[1]
        self._vectors[:, new : self.size] = later
        self._probes = self._random_sums(self.first(self.size))

    def first(self, count: int) -> Table:
        return self._vectors[:, :count]
