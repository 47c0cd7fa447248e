"""Threads that stay between queries. Starting them anew would take as long as most scans do."""

import os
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
    waiting = deque(blocks)

    def take_blocks() -> None:
        while True:
            try:
                block = waiting.popleft()
            except IndexError:
                return
            work(block)

    helpers = []
    with suppress(RuntimeError):  # Once the main thread has ended, pools take no more work.
        for _ in range(threads - 1):
            helpers.append(_helpers(os.getpid()).submit(take_blocks))
    try:
        take_blocks()
    finally:
        waiting.clear()
    for helper in helpers:
        if not helper.cancel():
            helper.result()
