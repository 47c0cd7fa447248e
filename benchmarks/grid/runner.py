"""Running the jobs' trainers in turn, and skipping what the results file already holds.

A child's peak memory starts at its parent's, so this process never loads NumPy: a helper process
makes the inputs and scores the outputs.
"""

import argparse
import compileall
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from fnmatch import fnmatchcase
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

from benchmarks.grid import results
from benchmarks.grid.jobs import Job
from benchmarks.grid.one_run import OUTPUT, TEXT
from benchmarks.grid.trainers import PROGRAMS, WRITING, commands
from benchmarks.native import ROOT
from benchmarks.processes import far_share, measure

_ALWAYS_SCORED_SECONDS = 4  # Scoring would outlast shorter runs, so only their first is scored.


def _say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def _call(module: str, function: str, *arguments):
    return getattr(import_module(f"benchmarks.grid.{module}"), function)(*arguments)


def peers_at_hand(options: argparse.Namespace) -> dict[str, Path | None]:
    paths: dict[str, Path | None] = {"gensim": None} if find_spec("gensim") else {}
    if not paths:
        _say("skipping gensim: not installed")
    for peer, (option, _) in PROGRAMS.items():
        if (path := getattr(options, option)) and path.exists():
            paths[peer] = path.resolve()
        else:
            _say(f"skipping {peer}: " + (f"{path} not found" if path else f"no --{option}"))
    return paths


class Runner:
    def __init__(self, options: argparse.Namespace, folder: Path, helper: ProcessPoolExecutor):
        self.options, self.folder, self.helper = options, folder, helper
        self.paths = peers_at_hand(options)
        self.earlier = results.read(options.results)

    def corpus_of(self, job: Job) -> Path | None:
        return self.options.portuguese if job.input == "portuguese" else self.options.corpus

    def task_of(self, job: Job) -> dict:
        corpus = self.corpus_of(job)
        task = {"corpus": corpus.name, "corpus_bytes": corpus.stat().st_size, "input": job.input}
        if job.input not in ("small", "whole"):
            task["tokens"] = self.options.tokens
        return task | {"feature": job.feature, "workers": self.options.threads} | job.settings

    def turns(self, name: str, job: Job) -> Iterator[tuple[str, str, int, list[str]]]:
        """The trainer, interface, repeat and command line of each run that is still due."""
        options, task, due = self.options, self.task_of(job), {}
        interfaces = tuple(each for each in job.interfaces if each in options.interfaces)
        lines = commands(job.but(interfaces=interfaces), options.threads, self.paths)
        for trainer, interface in lines if interfaces else ():
            is_slow = any(fnmatchcase(f"{trainer}/{interface}", each) for each in job.slow_peers)
            if (is_slow and options.skip_slow_peers) or trainer in options.without:
                continue
            earlier = self.earlier.get(name, {}).get((trainer, interface), [])
            done = 0 if trainer in options.again else sum(run.task == task for run in earlier)
            wanted = options.peer_repeats if trainer != "fastvec" else None
            due[trainer, interface] = range(done, options.repeats if wanted is None else wanted)
        for repeat in range(max((each.stop for each in due.values()), default=0)):
            yield from ((*key, repeat, lines[key]) for key in due if repeat in due[key])

    def text_of(self, job: Job) -> Path:
        if not (text := self.folder / f"{job.input}.txt").exists():
            source = self.corpus_of(job), self.options.tokens
            self.helper.submit(_call, "inputs", "make", job.input, *source, text).result()
        return text

    def run(self, name: str, job: Job, trainer: str, interface: str, repeat: int, line) -> bool:
        """Make one run and record it. A failure is told, and leaves no record."""
        text, label, scores = self.text_of(job), f"{name}, {trainer}, {interface}", {}
        with tempfile.TemporaryDirectory(dir=self.folder) as folder:
            Path(folder, TEXT).symlink_to(text)
            log, output = Path(folder, "log"), Path(folder, OUTPUT)
            try:
                with log.open("wb") as file:
                    measured = measure(line, Path(folder), file)
                is_scored = not repeat or measured.seconds > _ALWAYS_SCORED_SECONDS
                if is_scored and trainer != WRITING:
                    scoring = (job, trainer, text, output, self.options)
                    scores = self.helper.submit(_call, "scores", "score", *scoring).result()
            except (subprocess.CalledProcessError, OSError, ValueError, EOFError) as error:
                _say(f"{label} failed: {error}\n{log.read_text('utf8', 'replace')[-1000:]}")
                return False
            if costs := re.findall(rb"cost: (\d+\.\d+)", log.read_bytes()):
                scores["Cost"] = float(costs[-1])
        run = results.Run(name, trainer, interface, repeat, self.task_of(job), *measured, scores)
        results.append(self.options.results, run)
        _say(f"{label}: {run.seconds:.2f} s, far {far_share(run.latencies) or 'unknown'}")
        return True


def run_jobs(jobs: dict[str, Job], options: argparse.Namespace) -> int:
    """Returns the number of runs that failed."""
    deadline, failures = time.monotonic() + 60 * options.minutes, 0
    options.results.touch()
    for package in ("fastvec", "benchmarks"):  # As pip has done for the peers.
        compileall.compile_dir(ROOT / package, quiet=1)
    helper = ProcessPoolExecutor(1, initializer=os.setsid)  # Ctrl-C is for this process alone.
    with tempfile.TemporaryDirectory() as folder, helper:
        runner = Runner(options, Path(folder), helper)
        for name, job in jobs.items():
            if not runner.corpus_of(job):
                _say(f"skipping {name}: no --portuguese")
                continue
            for turn in runner.turns(name, job):
                if time.monotonic() > deadline:
                    _say(f"out of time at {name}: run this again to go on")
                    return failures
                failures += not runner.run(name, job, *turn)
    return failures
