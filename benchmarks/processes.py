"""Timing a whole process, with its peak memory and the distance between the cores."""

import os
import signal
import subprocess
import sys
import threading
import time
from functools import cache
from pathlib import Path
from typing import BinaryIO, NamedTuple

from benchmarks.native import ROOT, compile_library

FAR_NANOSECONDS = 130
_SECONDS_BETWEEN_PROBES = 1.0


class Measurement(NamedTuple):
    seconds: float
    peak_megabytes: float
    latencies: list[int]  # In nanoseconds, sampled through the run; empty if they cannot be.


def far_share(latencies: list[int]) -> str:
    if not latencies:
        return ""
    return f"{sum(latency > FAR_NANOSECONDS for latency in latencies) / len(latencies):.0%}"


@cache
def _latency_probe():
    if sys.platform != "linux" or len(cores := sorted(os.sched_getaffinity(0))) < 2:
        return None
    library = compile_library(ROOT / "benchmarks/core_latency.c")
    return lambda: library.nanoseconds_between(cores[0], cores[-1])


def measure(command: list[str], folder: Path = ROOT, log: BinaryIO | None = None) -> Measurement:
    """Run `command` in `folder`, with its output going to `log`.

    The latency is sampled just before and after, and each second between, for which the command
    and its children are paused for about a millisecond.
    """
    probe, finished = _latency_probe(), threading.Event()
    latencies = [probe()] if probe else []

    def sample() -> None:
        while probe and not finished.wait(_SECONDS_BETWEEN_PROBES):
            os.killpg(process.pid, signal.SIGSTOP)
            try:
                latencies.append(probe())
            finally:
                os.killpg(process.pid, signal.SIGCONT)

    python_path = os.pathsep.join(filter(None, [str(ROOT), os.environ.get("PYTHONPATH")]))
    started = time.perf_counter()
    process = subprocess.Popen(
        command,
        stdout=log or subprocess.DEVNULL,
        stderr=log,
        cwd=folder,
        env=os.environ | {"PYTHONPATH": python_path},
        start_new_session=True,
    )
    sampler = threading.Thread(target=sample)
    sampler.start()
    try:
        # Not reaping it yet keeps its id from being reused while the sampler may signal it.
        if probe:
            os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOWAIT)
        finished.set()
        sampler.join()
        _, status, usage = os.wait4(process.pid, 0)
    except KeyboardInterrupt:  # In a session of its own, it does not get the terminal's Ctrl-C.
        finished.set()
        sampler.join()
        os.killpg(process.pid, signal.SIGTERM)
        process.wait()
        raise
    seconds = time.perf_counter() - started
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    latencies += [probe()] if probe else []
    unit = 1 if sys.platform == "darwin" else 1024
    return Measurement(seconds, usage.ru_maxrss * unit / 2**20, latencies)
