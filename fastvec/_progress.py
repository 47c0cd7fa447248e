"""Progress on standard error: a bar on a terminal, plain lines in a log."""

import os
import sys
import time
from contextlib import suppress
from typing import Any, Self

_SECONDS_BETWEEN_LINES = 10.0
_BAR = "{desc} {percentage:3.0f}%|{bar}| {rate_noinv_fmt}{postfix}, {remaining} left"
_COUNTER = "{desc} {n_fmt}{unit}, {rate_noinv_fmt}"


def _terminal_columns() -> int | None:
    """The width of standard error, if it is a terminal."""
    with suppress(OSError):  # Windows calls NUL a terminal, but gives it no size.
        if sys.stderr.isatty():
            # Some terminals report a size of 0, at which tqdm would draw nothing.
            return os.get_terminal_size(sys.stderr.fileno()).columns or 80
    return None


class Meter:
    """Counts the tokens, or other units, of one job. It prints nothing unless `visible`."""

    def __init__(self, job: str, total: int | None, visible: bool, unit: str = "tokens") -> None:
        self._unit = unit
        self._job, self._total, self._visible = job, total, visible
        self._done = 0
        self._loss = ""
        self._started = self._printed = time.monotonic()
        self._bar: Any = None
        if visible and (columns := _terminal_columns()):
            from tqdm import tqdm

            class Bar(tqdm):  # type: ignore[type-arg]
                monitor_interval = 0  # Or tqdm leaves a thread running.

            self._bar = Bar(
                desc=job,
                total=total,
                unit=f" {unit}",
                unit_scale=True,
                smoothing=0.05,
                ncols=min(columns, 100) - 1,
                nrows=24,
                bar_format=_BAR if total else _COUNTER,
            )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error_type: object, *_: object) -> None:
        if self._bar is not None:
            self._bar.close()
        elif self._visible and error_type is None:
            self._print(f"done in {time.monotonic() - self._started:.1f} s")

    def advance(self, units: int, loss: float | None = None) -> None:
        self._done += units
        if loss is not None:
            self._loss = f"loss {loss:.4f}"
        if self._bar is not None:
            if self._total:  # An iterable may give more than it did before.
                self._bar.total = max(self._total, self._done)
            self._bar.set_postfix_str(self._loss, refresh=False)
            self._bar.update(units)
        elif self._visible and time.monotonic() - self._printed >= _SECONDS_BETWEEN_LINES:
            self._print(self._outlook())

    def _outlook(self) -> str:
        if not self._total or not self._done:
            return ""
        share = min(self._done / self._total, 1)
        seconds_left = (time.monotonic() - self._started) * (1 - share) / share
        return f"{share:.0%} done, {seconds_left:,.0f} s left"

    def _print(self, outlook: str) -> None:
        self._printed = time.monotonic()
        rate = self._done / max(self._printed - self._started, 1e-6)
        parts = (f"{self._done:,} {self._unit}", f"{rate:,.0f} {self._unit}/s", self._loss, outlook)
        print(f"{self._job}: {', '.join(filter(None, parts))}", file=sys.stderr, flush=True)
