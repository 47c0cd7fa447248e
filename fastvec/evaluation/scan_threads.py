"""Threads that stay between queries. Starting them anew would take as long as most scans do."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache

# By about here, a scan has all the memory bandwidth there is.
MOST_THREADS = 16


@cache
def _helpers(process: int) -> ThreadPoolExecutor:
    """One pool a process, since a forked child has none of its parent's threads."""
    return ThreadPoolExecutor(MOST_THREADS - 1, thread_name_prefix="query")


def share_blocks(work: Callable[[slice], None], blocks: Iterable[slice], threads: int) -> None:
    """Do each block once. The caller works too, and waits for no helper that has yet to start."""
    waiting, errors = deque(blocks), list[Exception]()

    def take_blocks() -> None:
        while True:
            try:
                block = waiting.popleft()
            except IndexError:
                return
            work(block)

    def take_part(at_work: threading.Lock) -> None:
        with at_work:
            try:
                take_blocks()
            except Exception as error:
                errors.append(error)

    # Not futures: a pool that cannot start a thread gives none, yet may still do the work.
    helpers = [threading.Lock() for _ in range(threads - 1)]
    with suppress(RuntimeError):  # Once the main thread has ended, pools take no more work.
        for at_work in helpers:
            _helpers(os.getpid()).submit(take_part, at_work)
    try:
        take_blocks()
    finally:
        waiting.clear()
    for at_work in helpers:
        with at_work:
            if errors:
                raise errors[0]
