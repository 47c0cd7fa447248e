"""Opening, appending and working through a file block by block."""

import lzma
import os
import zlib
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, TypeVar

from fastvec._files import StrPath, atomic_output, is_url, open_binary
from fastvec._system import usable_cores

Block = TypeVar("Block")
Result = TypeVar("Result")

# One thread does the file's reading or writing, and cannot keep more than this many busy.
MOST_THREADS = 8


def local_file(path: StrPath) -> Path | None:
    """The regular file on this machine that `path` names, if there is one."""
    local = Path(path).expanduser()
    return local if not is_url(path) and local.is_file() else None


@contextmanager
def errors_naming(name: object) -> Iterator[None]:
    """Put a file's name in front of any complaint about its content."""
    try:
        yield
    except UnicodeError as error:
        if isinstance(error, UnicodeDecodeError | UnicodeEncodeError):
            error.reason = f"{name}: {error.reason}"
        raise
    except (ValueError, zlib.error, lzma.LZMAError) as error:
        raise ValueError(f"{name}: {error}") from None
    except EOFError as error:
        raise EOFError(f"{name}: {error}") from None
    except OSError as error:
        if error.errno is not None or is_url(str(name)):
            raise
        raise OSError(f"{name}: {error}") from None  # gzip and bz2 report bad data this way.


@contextmanager
def reading(path: StrPath) -> Iterator[BinaryIO]:
    with errors_naming(path), open_binary(path) as file:
        yield file


@contextmanager
def writing(path: StrPath, append: bool = False) -> Iterator[BinaryIO]:
    """Yield a file to write. After an error, `path` holds what it held before."""
    if not append:
        with atomic_output(path) as file:
            yield file
        return
    existing = local_file(path)
    size = existing.stat().st_size if existing else 0
    try:
        with open_binary(path, "ab") as file:
            yield file
    except BaseException:
        if (written := local_file(path)) and written.stat().st_size > size:
            os.truncate(written, size)
        raise


def map_in_order(
    work: Callable[[Block], Result], blocks: Iterable[Block]
) -> Generator[Result, None, None]:
    """Like `map`, on several threads. Unlike `Executor.map`, it holds few blocks at a time."""
    threads = min(usable_cores(), MOST_THREADS)
    pending: deque[Future[Result]] = deque()
    with ThreadPoolExecutor(threads) as pool:
        for block in blocks:
            pending.append(pool.submit(work, block))
            if len(pending) > 2 * threads:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
