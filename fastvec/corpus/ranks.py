"""Agreeing on errors and word counts among the ranks of an mpi4py communicator."""

import pickle
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from fastvec._files import StrPath
from fastvec.corpus.scratch import Scratch, shelve, unshelve
from fastvec.corpus.word_counts import (
    GROUP_ENTRIES,
    SortedTally,
    Tally,
    WordCounts,
    add_up,
    add_up_group,
    groups_of_parts,
)

type Comm = Any  # An mpi4py.MPI.Comm, or None for one process.

_ROUND_ENTRIES = 1 << 21  # About the most that a rank receives at once.
_COUNTS_IN_MEMORY = 1 << 26  # Bytes


@contextmanager
def failing_together(comm: Comm) -> Iterator[None]:
    """If the block fails on one rank, all raise that error at its end. It must not use `comm`."""
    if comm is None:
        yield
        return
    try:
        yield
    except BaseException as error:
        comm.allgather(_portable(error))
        raise
    for rank, failure in enumerate(comm.allgather(None)):
        if failure is not None:
            failure.add_note(f"This happened on rank {rank}.")
            raise failure


def _portable(error: BaseException) -> BaseException:
    try:
        return pickle.loads(pickle.dumps(error))  # type: ignore[no-any-return]
    except Exception:  # A user's iterable may raise anything.
        return RuntimeError(f"{type(error).__name__}: {error}")


def require_same_corpus(comm: Comm, description: object) -> None:
    descriptions = comm.allgather(description)
    for rank, other in enumerate(descriptions):
        if other != descriptions[0]:
            raise ValueError(
                f"the corpus on rank {rank} is not that on rank 0; give every rank the whole"
                " corpus, in the same order, and each will take its own share"
            )


def counts_of_all_ranks(
    tallies: Sequence[SortedTally], comm: Comm, scratch_dir: StrPath | None
) -> WordCounts:
    """In each round, every rank adds up one group of parts and sends the sum to all."""
    ranks = comm.Get_size()
    entries = sum(comm.allgather(sum(len(tally.ids) for tally in tallies)))
    rounds = entries // min(GROUP_ENTRIES * ranks, _ROUND_ENTRIES) + 1
    groups = groups_of_parts(rounds * ranks)
    groups += [(0, 0)] * (-len(groups) % ranks)
    shelf, places = Scratch(_COUNTS_IN_MEMORY, scratch_dir), []
    for first in range(0, len(groups), ranks):
        with failing_together(comm):
            own = [add_up_group(tallies, group)[0] for group in groups[first : first + ranks]]
        received = comm.alltoall(own)
        with failing_together(comm):
            total, _ = add_up(received)
        totals = comm.allgather(total)
        with failing_together(comm):
            places += [shelve(shelf, *total) for total in totals]
    with failing_together(comm):
        content = shelf.view()
    return WordCounts.from_pieces([Tally(*unshelve(content, place)) for place in places])
