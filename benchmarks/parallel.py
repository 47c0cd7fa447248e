"""Speed and quality by the way the work is shared: python -m benchmarks.parallel TEXT RUN...

A run is threads:N, deterministic:N, ranks:N (one thread each) or simulated:N, which gives the
quality of N threads that each have a core, and no meaningful time. The first is the yardstick.
"""

import argparse
import json
import shutil
import sys
import tempfile
from collections import defaultdict
from contextlib import nullcontext
from pathlib import Path
from statistics import fmean, median

from benchmarks import quality
from benchmarks.grid.jobs import WORD2VEC_MODELS
from benchmarks.processes import far_share, measure
from benchmarks.simulation import simulated_cores
from fastvec import Word2Vec
from fastvec.training.ranks import Ranks, world

KINDS = ("threads", "deterministic", "ranks", "simulated")


def train(kind: str, count: int, settings: dict, output: str) -> None:
    ranks = Ranks(world() if kind == "ranks" else None)
    with simulated_cores() if kind == "simulated" else nullcontext():
        model = Word2Vec(
            workers=count // ranks.size,
            deterministic=kind == "deterministic",
            comm=ranks.comm,
            **settings,
        )
    if ranks.is_first:
        model.save(output)


def command(run: str, settings: dict, output: Path) -> list[str]:
    kind, count = run.split(":")
    program = f"train({kind!r}, {int(count)}, {settings!r}, {str(output)!r})"
    line = [sys.executable, "-c", f"from benchmarks.parallel import train; {program}"]
    mpiexec = shutil.which("mpiexec", path=Path(sys.executable).parent) or "mpiexec"
    return [mpiexec, "-n", count, *line] if kind == "ranks" else line


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="plain text with one sentence a line")
    parser.add_argument("runs", nargs="+", metavar="RUN")
    parser.add_argument("--job", choices=WORD2VEC_MODELS, default="skip-gram")
    parser.add_argument("--settings", type=json.loads, default={}, help="""as '{"epochs": 2}'""")
    parser.add_argument("--repeats", type=int, default=1, help="interleaved, with seeds from 1 up")
    quality.add_test_sets(parser)
    options = parser.parse_args()
    for run in options.runs:
        kind, _, count = run.partition(":")
        if kind not in KINDS or not count.isdigit():
            parser.error(f"{run} is not one of {', '.join(KINDS)}, then a colon and a number")
    return options


def main() -> None:
    options = parse()
    settings = WORD2VEC_MODELS[options.job] | {"corpus_file": str(options.corpus.resolve())}
    results = defaultdict(list)
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder, "model")
        for seed in range(1, options.repeats + 1):
            for run in options.runs:
                whole = measure(command(run, settings | {"seed": seed} | options.settings, output))
                model = Word2Vec.load(output)
                # Only the launcher pauses for the probe, so ranks would spoil it.
                latencies = [] if run.startswith("ranks") else whole.latencies
                seconds, scores = model.total_train_time, quality.scores(model.wv, options)
                results[run].append((seconds, whole.seconds, latencies, scores))
                print(f"{run}: {seconds:.2f} s, far {far_share(latencies)}", file=sys.stderr)

    columns = ("Run", "Training, s", "Speed", "Process, s", "Speed", "Far")
    quality.print_row(*columns, *quality.score_names(options), header=True)
    yardstick = None
    for run, measured in results.items():
        training, process, latencies, scores = zip(*measured, strict=True)
        times = (median(training), median(process))
        yardstick = yardstick or times
        pairs = [
            (f"{ours:.2f}", f"{first / ours:.2f}x")
            for ours, first in zip(times, yardstick, strict=True)
        ]
        means = [fmean(column) for column in zip(*scores, strict=True)]
        far = far_share([latency for each in latencies for latency in each])
        quality.print_row(run, *pairs[0], *pairs[1], far, *quality.score_cells(means, options))


if __name__ == "__main__":
    main()
