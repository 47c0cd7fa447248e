"""One epoch of GloVe or RAND-WALK: rounds of tiles, on threads and on ranks."""

import math
from collections.abc import Callable
from functools import partial
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from fastvec._native import core
from fastvec._pages import fetch_pages, release_pages
from fastvec._parallel import worker_pool
from fastvec._progress import Meter
from fastvec.training.checkpoints import Position
from fastvec.training.parameters import Parameters
from fastvec.training.ranks import Ranks, shared
from fastvec.training.tiles import Round, Tiles

_FEWEST_RECORDS_TO_JUDGE = 100_000

type _Parcel = dict[int, list[NDArray[np.float32]]]  # Rows, by their group.


class Sums(NamedTuple):
    """The kernel's fv_fit_totals."""

    loss: float = 0.0
    untrained_loss: float = 0.0
    weight: float = 0.0
    constant_change: float = 0.0
    constant_sum_change: float = 0.0
    pull: float = 0.0
    share: float = 0.0
    records: float = 0.0

    @classmethod
    def of(cls, figures: list[float]) -> Self:
        return cls(*figures[: len(cls._fields)])

    @property
    def has_diverged(self) -> bool:
        """Whether the fit is far worse than none. Clipping and AdaGrad keep such a run finite."""
        return not self.loss <= 4 * self.untrained_loss + self.weight


class Fitting(NamedTuple):
    kernel: core.RecordKernel
    parameters: Parameters
    tiles: Tiles
    threads: int
    ranks: Ranks
    rate: float


def divergence(rate: float) -> FloatingPointError:
    return FloatingPointError(
        f"training diverged at a learning rate of {rate:.3g}; lower learning_rate (-eta)"
    )


class _Custody:
    """Which rank has the latest rows of each group. At first, all have all of them."""

    def __init__(self, fitting: Fitting) -> None:
        self._ranks, self._layout = fitting.ranks, fitting.tiles.layout
        self._rows = partial(fitting.parameters.group, groups=self._layout.groups)
        self._holders: NDArray[np.intp] | None = None

    def _take(self, parcels: list[_Parcel]) -> None:
        for parcel in parcels:
            for group, arrays in parcel.items():
                for own, latest in zip(self._rows(group), arrays, strict=True):
                    own[...] = latest

    def hand_over(self, round_: Round) -> None:
        if self._ranks.size == 1:
            return
        before, self._holders = self._holders, self._layout.holders(round_.offset)
        if before is not None and (before != self._holders).any():
            parcels: list[_Parcel] = [{} for _ in range(self._ranks.size)]
            is_leaving = (before == self._ranks.rank) & (before != self._holders)
            for group in np.flatnonzero(is_leaving).tolist():
                parcels[self._holders[group]][group] = [rows.copy() for rows in self._rows(group)]
            self._take(self._ranks.exchange(parcels))

    def share_all(self) -> None:
        if self._holders is None:
            return
        own = np.flatnonzero(self._holders == self._ranks.rank).tolist()
        parcel = {group: [rows.copy() for rows in self._rows(group)] for group in own}
        for steps in range(1, self._ranks.size):
            self._take([self._ranks.pass_on(parcel, steps)])


def run_rounds(
    fitting: Fitting, position: Position, meter: Meter, should_pause: Callable[[], bool]
) -> Sums | None:
    """Train the rest of the epoch and return its sums, or pause and bring `position` up to date."""
    kernel, parameters, tiles, threads, ranks, rate = fitting
    rounds, custody = tiles.layout.rounds(position.seed), _Custody(fitting)
    totals = np.array(Sums.of(position.sums))
    with worker_pool(threads, kernel.stop) as pool:
        for round_ in rounds[position.step :]:
            custody.hand_over(round_)
            train = partial(
                kernel.train, tiles.records, upper=round_.upper, constant=parameters.constant
            )
            tasks = tiles.tasks(round_, threads)
            results = (pool.map if len(tasks) > 1 else map)(train, tasks)
            for coming in rounds[position.step + 1 : position.step + 2]:
                for task in tiles.tasks(coming, threads):
                    fetch_pages(tiles.records, task)
            # Added tile by tile, so that how they were shared out changes no bit.
            own = np.concatenate(list(results)).sum(axis=0)
            release_pages(tiles.records)
            sums = Sums(*np.sum(ranks.gather(own), axis=0).tolist())
            if sums.share > 0:  # Small changes add up, and converged ones are averaged.
                damping = -math.expm1(-sums.pull) / sums.share
                parameters.constant += damping * sums.constant_change, sums.constant_sum_change
            totals += sums
            so_far = Sums(*totals.tolist())
            position.step += 1
            if so_far.has_diverged:
                if so_far.records > _FEWEST_RECORDS_TO_JUDGE or position.step == len(rounds):
                    raise shared(divergence(rate))
                continue  # Such a model is not put in a checkpoint.
            meter.advance(int(sums.records), so_far.loss / max(so_far.records, 1))
            if position.step < len(rounds) and should_pause():
                break
    custody.share_all()
    position.sums = totals.tolist()
    return Sums(*position.sums) if position.step >= len(rounds) else None
