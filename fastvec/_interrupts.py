"""Cleaning up after a Ctrl-C that struck within contextlib."""

import contextlib
from traceback import walk_tb


def end_stranded_blocks(interrupt: KeyboardInterrupt) -> None:
    """Run the `finally` of each generator that was left between its `yield` and its `with` block.

    Only contextlib's frames still hold it, but a notebook keeps those alive with the traceback.
    """
    for frame, _ in walk_tb(interrupt.__traceback__):
        if frame.f_globals is vars(contextlib):
            frame.clear()
