"""The results file: one JSON object a line for each run, appended as the run ends."""

import json
import math
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple


class Run(NamedTuple):
    job: str
    trainer: str
    interface: str
    repeat: int  # A run numbered 0 replaces the earlier ones of its job, trainer and interface.
    task: dict  # The settings and input. Runs are compared only if these are equal.
    seconds: float
    peak_megabytes: float
    latencies: list[int]
    scores: dict[str, float]


JobRuns = dict[tuple[str, str], list[Run]]  # By trainer and interface.


def append(path: Path, run: Run) -> None:
    with path.open("a", encoding="utf8") as file:
        file.write(json.dumps(run._asdict()) + "\n")


def read(path: Path) -> dict[str, JobRuns]:
    """For each job, the runs of the task that it was last given."""
    tasks: dict[tuple[str, str], JobRuns] = defaultdict(dict)
    jobs = {}
    for number, line in enumerate(path.read_bytes().splitlines(), 1):
        if not line.strip():
            continue
        try:
            run = Run(**json.loads(line))
            if not (isinstance(run.repeat, int) and 0 < run.seconds < math.inf):
                raise ValueError("its repeat must be a whole number, and its seconds positive")
        except (ValueError, TypeError) as error:
            raise SystemExit(f"{path}, line {number}, is not a run: {error}") from None
        jobs[run.job] = runs = tasks[run.job, json.dumps(run.task, sort_keys=True)]
        key = run.trainer, run.interface
        runs[key] = [*runs.get(key, [])[: run.repeat], run]
    return jobs
