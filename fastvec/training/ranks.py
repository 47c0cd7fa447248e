"""The processes of an MPI job. Without a communicator there is one, and nothing is sent."""

import os
import sys
import time
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastvec._system import usable_cores

_LARGEST_MESSAGE = 1 << 26  # Values. MPI before version 4 counts them in 31 bits.
_SECONDS_TO_FORWARD_OUTPUT = 0.3  # An abort ends the launcher, with whatever it has yet to print.
_SECONDS_FOR_THE_FIRST_TO_SPEAK = 1.0  # An error that all ranks meet is then printed once.
_SECONDS_OF_SPINNING = 0.0002
_is_guarded = ContextVar("is_guarded", default=False)


def world() -> Any:
    """The communicator of all the ranks that mpiexec started."""
    try:
        from mpi4py import MPI
    except (ImportError, RuntimeError) as error:  # The second, if mpi4py finds no MPI library.
        raise ImportError(
            "running on MPI needs mpi4py and an MPI library: pip install 'fastvec[mpi]' mpich"
            f" ({str(error).splitlines()[0]})"
        ) from None
    return MPI.COMM_WORLD


def is_shared(error: BaseException) -> bool:
    """Whether every rank raises this error, so that none is left waiting."""
    return getattr(error, "_on_every_rank", False)


def shared(error: BaseException) -> BaseException:
    """Mark an error as raised by every rank at the same point."""
    vars(error)["_on_every_rank"] = True
    return error


def _traceback_of(error: BaseException) -> str:
    return "".join(traceback.format_exception(error)).rstrip()


def _pieces(array: NDArray[Any]) -> list[NDArray[Any]]:
    values = np.frombuffer(array.data, array.dtype)
    return [values[at : at + _LARGEST_MESSAGE] for at in range(0, len(values), _LARGEST_MESSAGE)]


def _wait_for(request: Any) -> None:
    """MPI's own wait spins, which starves the ranks that share this core and defers Ctrl-C."""
    patient_until = time.perf_counter() + _SECONDS_OF_SPINNING
    while not request.Test():
        if time.perf_counter() > patient_until:
            time.sleep(0)


class Ranks:
    """Every rank must call the same methods in the same order, from one thread."""

    def __init__(self, comm: Any = None) -> None:
        self.comm, self.rank, self.size = comm, 0, 1
        if comm is None:
            return
        if not hasattr(comm, "Allreduce"):
            raise TypeError(f"comm must be such as mpi4py's MPI.COMM_WORLD, not {comm!r:.60}")
        from mpi4py.util import pkl5

        self.rank, self.size = comm.Get_rank(), comm.Get_size()
        self._objects = pkl5.Intracomm(comm)  # It sends arrays of any size, without copying them.

    @property
    def is_first(self) -> bool:
        """Only the first rank writes and prints."""
        return self.rank == 0

    def own_cores(self) -> int:
        """This rank's part of its usable cores, if other ranks on the machine may use the same."""
        if self.size == 1:
            return usable_cores()
        import socket

        place = (socket.gethostname(), getattr(os, "sched_getaffinity", lambda _: None)(0))
        return max(usable_cores() // self.gather(place).count(place), 1)

    def broadcast[Value](self, value: Value) -> Value:
        """The first rank's value."""
        if self.size == 1:
            return value
        received: Value = self._objects.bcast(value if self.is_first else None)
        return value if self.is_first else received

    def gather[Value](self, value: Value) -> list[Value]:
        """Every rank's value, in their order."""
        return [value] if self.size == 1 else list(self._objects.allgather(value))

    def exchange[Value](self, values: Sequence[Value]) -> list[Value]:
        """Send values[r] to rank r, and return what each rank sent to this one."""
        return list(values if self.size == 1 else self._objects.alltoall(values))

    def pass_on[Value](self, value: Value, steps: int = 1) -> Value:
        """Send a value `steps` ranks round the ring, and return the one that arrives."""
        if not steps % self.size:
            return value
        target, source = ((self.rank + way * steps) % self.size for way in (1, -1))
        received: Value = self._objects.sendrecv(value, target, source=source)
        return received

    def add_up(self, array: NDArray[Any]) -> None:
        """Replace a contiguous array by its sum over the ranks."""
        if self.size == 1:
            return
        from mpi4py import MPI

        for piece in _pieces(array):
            _wait_for(self.comm.Iallreduce(MPI.IN_PLACE, piece))

    def copy_from_first(self, array: NDArray[Any]) -> None:
        """Fill a contiguous array with the first rank's values."""
        for piece in _pieces(array) if self.size > 1 else ():
            _wait_for(self.comm.Ibcast(piece))

    def any(self, *flags: bool) -> list[bool]:
        """For each flag, whether it is set on any rank."""
        if self.size == 1:
            return list(flags)
        votes = np.array(flags, np.int32)
        self.add_up(votes)
        return [bool(vote) for vote in votes]

    def on_first[Value](self, action: Callable[[], Value]) -> Value:
        """Run `action` on the first rank alone. Every rank gets its result, or its error."""
        if self.size == 1:
            return action()
        outcome: Any = None
        if self.is_first:
            try:
                outcome = action()
            except Exception as error:
                outcome = error
        outcome = self.broadcast(outcome)
        if isinstance(outcome, Exception):
            raise shared(outcome)
        result: Value = outcome
        return result

    @contextmanager
    def aborting(self, describe: Callable[[BaseException], str] = _traceback_of) -> Iterator[None]:
        """End the whole job if this rank alone fails, since the rest would wait for ever.

        Where such blocks nest, the outermost words the message.
        """
        if self.size == 1 or _is_guarded.get():
            yield
            return
        token = _is_guarded.set(True)
        try:
            yield
        except BaseException as error:
            if not is_shared(error):
                time.sleep(0 if self.is_first else _SECONDS_FOR_THE_FIRST_TO_SPEAK)
                print(f"fastvec: rank {self.rank}: {describe(error)}", file=sys.stderr, flush=True)
                time.sleep(_SECONDS_TO_FORWARD_OUTPUT)
                self.comm.Abort(130 if isinstance(error, KeyboardInterrupt) else 1)
            raise
        finally:
            _is_guarded.reset(token)
