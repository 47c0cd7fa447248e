"""When to write a checkpoint, and how to replace the last one without ever losing it."""

import errno
import os
import shutil
import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, Self

from fastvec._checks import real_number, whole_number
from fastvec._files import StrPath, check_writable, is_plain, replace_file
from fastvec.training.ranks import Ranks, shared

DEFAULT_MINUTES = 10


@dataclass
class Position:
    """How far one training call has come. The trainer gives `step` and `sums` their meaning."""

    epoch: int = 0  # Those that this call has finished.
    step: int = 0  # Within the next one; 0 if it has not begun.
    sums: list[float] = field(default_factory=list)  # Such as its loss so far; empty at first.
    seed: int = 0  # 64 bits, from which all of its random choices follow.
    seconds: float = 0.0

    def checked(self, last_epoch: int) -> Self:
        """The same, from a file that may be damaged."""
        return type(self)(
            whole_number("epoch", self.epoch, 0, last_epoch),
            whole_number("step", self.step, 0, 2**62),
            [real_number("a sum", value) for value in self.sums],
            whole_number("seed", self.seed, 0, 2**64) % 2**64,
            real_number("seconds", self.seconds, 0),
        )


class CheckpointPlan(NamedTuple):
    """The file, and the time or the number of epochs between writes."""

    path: Path | None = None
    minutes: float | None = None
    epochs: int | None = None

    @classmethod
    def checked(cls, path: StrPath | None, minutes: float | None, epochs: int | None) -> Self:
        """From the arguments checkpoint, checkpoint_minutes and checkpoint_epochs."""
        if path is None:
            if minutes is not None or epochs is not None:
                raise ValueError("checkpoint_minutes and checkpoint_epochs need checkpoint, a path")
            return cls()
        if not isinstance(path, str | os.PathLike):
            raise TypeError(f"checkpoint must be a path, not {path!r:.60}")
        local = Path(path).expanduser().resolve()
        if not is_plain(path) or (local.exists() and not local.is_file()):
            raise ValueError(f"checkpoint must name an uncompressed local file, not {path}")
        if minutes is None and epochs is None:
            minutes = DEFAULT_MINUTES
        return cls(
            local,
            None if minutes is None else real_number("checkpoint_minutes", minutes, 0),
            None if epochs is None else whole_number("checkpoint_epochs", epochs, 1),
        )

    def agreed(self, ranks: Ranks) -> Self:
        """The first rank's plan, once it is known that it can write there."""
        plan = ranks.broadcast(self)
        if path := plan.path:
            ranks.on_first(lambda: check_writable(path))
        return plan


class Timer:
    """Says when a checkpoint is due. The ranks agree, so all must ask at the same points."""

    def __init__(self, plan: CheckpointPlan, ranks: Ranks) -> None:
        self._plan, self._ranks = plan, ranks
        self._received: int | None = None
        self._agreed: int | None = None
        self.restart()

    def restart(self) -> None:
        self._since = time.monotonic()

    def is_due(self, epochs_done: int | None = None) -> bool:
        """Ask between epochs with the number that are done, and within one with none."""
        path, minutes, epochs = self._plan
        if path is None:
            return False
        is_late = minutes is not None and time.monotonic() - self._since >= 60 * minutes
        is_late, is_interrupted, is_terminated = self._ranks.any(
            is_late, self._received == signal.SIGINT, self._received == signal.SIGTERM
        )
        if is_interrupted or is_terminated:
            self._agreed = signal.SIGTERM if is_terminated else signal.SIGINT
            return True
        return is_late or bool(epochs and epochs_done and epochs_done % epochs == 0)

    def end_if_signalled(self) -> None:
        """Once the checkpoint is safe, do what the signal that asked for it would have done."""
        if self._agreed == signal.SIGTERM:
            raise shared(SystemExit(128 + signal.SIGTERM))
        if self._agreed == signal.SIGINT:
            raise shared(KeyboardInterrupt())

    @contextmanager
    def deferring_signals(self) -> Iterator[None]:
        """Let Ctrl-C and SIGTERM wait for a checkpoint. A second Ctrl-C does not wait.

        A program's own handlers are left in place.
        """

        def note(number: int, _: object) -> None:
            if self._received and number == signal.SIGINT:
                raise KeyboardInterrupt
            self._received = number

        usual: dict[int, Any] = {}
        if self._plan.path and threading.current_thread() is threading.main_thread():
            usual = {signal.SIGINT: signal.default_int_handler, signal.SIGTERM: signal.SIG_DFL}
        taken = [number for number in usual if signal.getsignal(number) == usual[number]]
        try:
            for number in taken:
                signal.signal(number, note)
            yield
        finally:
            for number in taken:
                signal.signal(number, usual[number])


def _staging_folder(path: Path) -> Path:
    """Its name is fixed, so what a killed writer left there is found and removed."""
    return path.with_name(f".{path.name}.partial")


def require_room(path: Path, size: int) -> None:
    """Fail now if checkpoints of `size` bytes will not fit. Two exist at a time."""
    shutil.rmtree(_staging_folder(path), ignore_errors=True)
    needed = size if path.exists() else 2 * size
    free = shutil.disk_usage(path.parent).free
    if needed > free:
        advice = (
            f"checkpoints need {needed / 2**20:,.0f} MiB more, since the last stays until the next"
            f" is whole, but this disk has {free / 2**20:,.0f} MiB free"
        )
        raise OSError(errno.ENOSPC, advice, os.fspath(path))


def _flush(path: Path, mode: int) -> None:
    descriptor = os.open(path, mode)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def replace_durably(path: Path, write: Callable[[Path], None]) -> None:
    """Have `write` make the new file, and let it replace `path` only once it is on the disk."""
    folder = _staging_folder(path)
    try:
        folder.mkdir(exist_ok=True)
        write(partial := folder / path.name)
        _flush(partial, os.O_RDWR)
        replace_file(partial, path)
    except OSError as error:
        cause = error.strerror or str(error).removeprefix(f"{folder / path.name}: ")
        kept = "; the last one is still whole" if path.exists() else ""
        message = f"the checkpoint could not be written ({cause}){kept}"
        raise OSError(error.errno or errno.EIO, message, os.fspath(path)) from None
    finally:
        shutil.rmtree(folder, ignore_errors=True)
    with suppress(OSError):  # Windows and some network file systems cannot flush a folder.
        _flush(path.parent, os.O_RDONLY)
