"""Running work on threads from a stream of items."""

import threading
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from fastvec._system import usable_cores


def file_threads(workers: int | None = None) -> int:
    """While one thread reads or writes a file, it cannot keep more than 8 others busy."""
    return min(workers or usable_cores(), 8)


@contextmanager
def worker_pool(threads: int, abort: Callable[[], None]) -> Iterator[ThreadPoolExecutor]:
    """On an early end, `abort` is called to cut running work short. Every thread is joined."""
    started: list[threading.Thread] = []
    pool = ThreadPoolExecutor(
        threads, "fastvec", initializer=lambda: started.append(threading.current_thread())
    )
    try:
        yield pool
    except BaseException:
        abort()
        raise
    finally:
        pool.shutdown(cancel_futures=True)
        for thread in started:  # The pool knows nothing of one whose start Ctrl-C cut short.
            thread.join()


def map_in_order[Item, Result](
    work: Callable[[Item], Result],
    items: Iterable[Item],
    threads: int,
    abort: Callable[[], None] = lambda: None,
) -> Generator[Result]:
    """Like `map`, on threads, holding few items at a time.

    `items` is read in the calling thread, which also receives Ctrl-C and the workers' errors.
    """
    with worker_pool(threads, abort) as pool:
        yield from pool.map(work, items, buffersize=2 * threads)
