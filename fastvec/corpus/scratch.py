"""Arrays that grow in memory while small, and in a temporary file once large."""

import mmap
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from fastvec._files import StrPath

MEMORY_BYTES = 1 << 28
_HUGE_PAGE = 1 << 21


@contextmanager
def scratch_errors(folder: StrPath | None) -> Iterator[None]:
    """Name the folder in any failure to write there, and say how to choose another."""
    try:
        yield
    except OSError as error:
        import tempfile

        advice = (
            f"{error.strerror} while writing scratch data;"
            " choose another folder with scratch_dir (-scratch-dir) or TMPDIR"
        )
        raise OSError(error.errno, advice, os.fspath(folder or tempfile.gettempdir())) from None


def scratch_file(folder: StrPath | None) -> IO[bytes]:
    """A file with no name, which goes with the process however that ends."""
    import tempfile  # Small jobs do without it.

    with scratch_errors(folder):
        place = Path(folder).expanduser() if folder else None
        return tempfile.TemporaryFile(prefix="fastvec-", dir=place)


def check_scratch_dir(folder: StrPath | None) -> None:
    """Refuse a bad folder now, since data may first spill there after an hour's work."""
    if folder is None:
        return
    if not isinstance(folder, str | os.PathLike):
        raise TypeError(f"scratch_dir must be the path of a folder, not {folder!r:.60}")
    scratch_file(folder).close()


def _anonymous_map(size: int) -> mmap.mmap:
    if not hasattr(mmap, "MAP_PRIVATE"):  # Windows
        return mmap.mmap(-1, size)
    return mmap.mmap(-1, size, mmap.MAP_PRIVATE)  # A shared map would get no huge pages.


def _grown(memory: mmap.mmap, size: int) -> mmap.mmap:
    """The same bytes in a larger map. Pages take memory only once they are written."""
    try:
        memory.resize(size)
    except OSError, SystemError, AttributeError:  # Not every system can move pages.
        old, memory = memory, _anonymous_map(size)
        memory[: len(old)] = old
    if size > _HUGE_PAGE:  # Faults on small pages would take longer than the copying.
        with suppress(AttributeError, OSError):
            memory.madvise(mmap.MADV_HUGEPAGE)
    return memory


class Scratch:
    """Append, from any threads, and then view."""

    def __init__(self, memory_bytes: int | None = None, folder: StrPath | None = None) -> None:
        self._folder = folder
        self._memory_bytes = MEMORY_BYTES if memory_bytes is None else memory_bytes
        self._memory = _anonymous_map(mmap.PAGESIZE)
        self._file: IO[bytes] | None = None
        self._lock = threading.Lock()
        self.size = 0

    def append(self, values: NDArray[Any]) -> slice:
        """Add the values, and return where their bytes lie: aligned, so that C may read them."""
        content = np.ascontiguousarray(values).reshape(-1).view(np.uint8)
        with self._lock:
            start = self.size + -self.size % values.itemsize
            end = start + len(content)
            if end <= self._memory_bytes:
                self._keep(content, start)
            else:
                self._write(content, start)
            self.size = end
        return slice(start, end)

    def _keep(self, content: NDArray[np.uint8], start: int) -> None:
        if (end := start + len(content)) > len(self._memory):
            most = self._memory_bytes + -self._memory_bytes % _HUGE_PAGE
            try:
                self._memory = _grown(self._memory, min(1 << (end - 1).bit_length(), most))
            except OSError:
                raise MemoryError(f"cannot hold {end:,} bytes of scratch data") from None
        np.frombuffer(self._memory, np.uint8)[start:end] = content  # NumPy lets go of the GIL.

    def _write(self, content: NDArray[np.uint8], start: int) -> None:
        is_first = self._file is None
        self._file = self._file or scratch_file(self._folder)
        with scratch_errors(self._folder):
            if is_first:
                self._file.write(memoryview(self._memory)[: self.size])
                self._memory.close()
            self._file.writelines((bytes(start - self.size), content.data))
            self._file.flush()

    def view(self, dtype: DTypeLike = np.uint8) -> NDArray[Any]:
        """All that was appended, writable. Nothing more may be."""
        if self._file is None:
            return np.frombuffer(self._memory, np.uint8)[: self.size].view(dtype)
        with self._file:
            return np.asarray(np.memmap(self._file, dtype, "r+"))


type Place = tuple[slice, np.dtype[Any]]  # Where an array lies in a Scratch.


def shelve(shelf: Scratch, *arrays: NDArray[Any]) -> list[Place]:
    return [(shelf.append(array), array.dtype) for array in arrays]


def unshelve(content: NDArray[np.uint8], places: list[Place]) -> list[NDArray[Any]]:
    return [content[where].view(dtype) for where, dtype in places]
