"""What the grids for queries and files share: their tables, test sets and way of timing."""

import argparse
import statistics
import time
from collections.abc import Callable, Iterable, Sequence
from itertools import permutations
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from benchmarks.quality import print_row
from fastvec import KeyedVectors

Job = Callable[[], Any]

SHAPES = {"small": (2_000, 100), "medium": (71_734, 100), "large": (200_000, 300)}
TURN_SECONDS = 0.02
# BLAS threads spin for a while after a call, which would slow whichever side runs next.
SETTLE_SECONDS = 0.12


class Cell(NamedTuple):
    """Each side's job, and how many calls of the row's kind it stands for."""

    name: str
    ours: Job
    peer: Job | None = None
    our_calls: float = 1
    peer_calls: float = 1


def random_vectors(rows: int, size: int, first_keys: Sequence[str] = ()) -> KeyedVectors:
    keys = [*first_keys, *(f"word{row}" for row in range(rows - len(first_keys)))]
    values = np.random.default_rng(0).standard_normal((rows, size), np.float32)
    values *= 0.2
    return KeyedVectors.from_arrays(keys, values, np.arange(rows, 0, -1))


def write_test_sets(folder: Path) -> tuple[str, str]:
    """As many pairs as WordSim-353, a few unknown, and one section like Google's smallest."""
    random = np.random.default_rng(0)
    pairs, analogies = folder / "pairs.tsv", folder / "analogies.txt"
    rated = [(*random.choice(2_000, 2, replace=False), random.random()) for _ in range(350)]
    lines = [f"word{a}\tword{b}\t{10 * rating:.2f}\n" for a, b, rating in rated]
    pairs.write_text("".join(lines) + "word1\tunknown\t5.00\n" * 3)
    halves = [f"word{row} word{row + 50}" for row in range(0, 2_000, 100)]
    analogies.write_text(": all\n" + "".join(f"{a} {b}\n" for a, b in permutations(halves, 2)))
    return str(pairs), str(analogies)


def _turn(job: Job, calls: int) -> tuple[float, Any]:
    """The seconds for each call, and the last result, whose freeing is not timed."""
    start, cpu = time.perf_counter(), time.process_time()
    for _ in range(calls):
        result = job()
    seconds = time.perf_counter() - start
    if time.process_time() - cpu > 1.2 * seconds + 0.002:
        time.sleep(SETTLE_SECONDS)
    return seconds / calls, result


def in_turns(jobs: Sequence[Job], repeats: int) -> tuple[list[float], list[Any]]:
    """Each job's median seconds, and its last result. A turn repeats a short job."""
    seconds: list[list[float]] = [[] for _ in jobs]
    results, calls = [None] * len(jobs), [1] * len(jobs)
    for _ in range(repeats):
        for side, job in enumerate(jobs):
            results[side] = None
            taken, results[side] = _turn(job, calls[side])
            while taken * calls[side] < TURN_SECONDS / 2:
                calls[side] = int(TURN_SECONDS / taken)
                taken, results[side] = _turn(job, calls[side])
            seconds[side].append(taken)
    return list(map(statistics.median, seconds)), results


def _shown(seconds: float) -> str:
    unit, scale = next(u for u in (("µs", 1e6), ("ms", 1e3), ("s", 1)) if seconds * u[1] < 995)
    value = seconds * scale
    return f"{value:.{0 if value >= 9.95 else 1 if value >= 0.995 else 2}f} {unit}"


def _measured(cell: Cell, repeats: int) -> str:
    seconds, _ = in_turns([job for job in (cell.ours, cell.peer) if job], repeats)
    ours = seconds[0] / cell.our_calls
    if not cell.peer:
        return _shown(ours)
    ratio = seconds[1] / cell.peer_calls / ours
    return f"{_shown(ours)}, {ratio:,.{0 if ratio >= 9.95 else 1 if ratio >= 0.995 else 2}f}x"


def grid_parser(description: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--sizes", nargs="+", choices=SHAPES, default=list(SHAPES))
    parser.add_argument("--only", nargs="+", default=[""], help="parts of rows' names")
    parser.add_argument("--repeats", type=int, default=3)
    return parser


def print_grid(
    cells: Callable[[KeyedVectors], Iterable[Cell]], options: argparse.Namespace
) -> None:
    """A column for each size, with fastvec's time and the peer's time over that."""
    rows: dict[str, list[str]] = {}
    for size in options.sizes:
        for cell in cells(random_vectors(*SHAPES[size])):
            if any(part in cell.name for part in options.only):
                rows.setdefault(cell.name, []).append(_measured(cell, options.repeats))
    print_row("Job", *("{:,} x {}".format(*SHAPES[size]) for size in options.sizes), header=True)
    for name, texts in rows.items():
        print_row(name, *texts)
