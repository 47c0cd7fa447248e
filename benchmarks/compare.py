"""Time fastvec beside its peers, from text to saved vectors: python -m benchmarks.compare TEXT"""

import argparse
import json
import shutil
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from importlib.util import find_spec
from pathlib import Path
from statistics import fmean, median

from benchmarks import quality
from benchmarks.processes import Measurement, far_share, measure
from fastvec import KeyedVectors
from fastvec._system import usable_cores

COMMON = {"vector_size": 100, "window": 5, "negative": 5, "hs": 0, "sample": 1e-3, "min_count": 5}
SKIP_GRAM, CBOW = {"sg": 1, "alpha": 0.025}, {"sg": 0, "alpha": 0.05}
TREE = {"hs": 1, "negative": 0}
JOBS = {
    "skip-gram": ("file", SKIP_GRAM),
    "skip-gram-300": ("file", SKIP_GRAM | {"vector_size": 300}),
    "skip-gram-hs": ("file", SKIP_GRAM | TREE),
    "skip-gram-list": ("list", SKIP_GRAM),
    "skip-gram-iterable": ("iterable", SKIP_GRAM),
    "cbow": ("file", CBOW),
    "cbow-hs": ("file", CBOW | TREE),
    "cbow-list": ("list", CBOW),
    "cbow-iterable": ("iterable", CBOW),
    "vocabulary": ("vocabulary", {}),
}
C_FLAGS = {"vector_size": "size", "min_count": "min-count", "epochs": "iter", "workers": "threads"}


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="plain text with one sentence a line")
    parser.add_argument(
        "--jobs", nargs="+", choices=JOBS, default=["skip-gram", "cbow", "vocabulary"]
    )
    parser.add_argument("--threads", type=int, default=usable_cores())
    parser.add_argument("--epochs", type=int, default=5)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--peer-repeats", type=int, help="fewer runs for the slow peers")
    parser.add_argument("--command", action="store_true", help="time `fastvec word2vec` too")
    for flag, kind in (("--peer", "a program"), ("--skip-gram-peer", "a skip-gram-only program")):
        help = f"{kind} with word2vec's flags; may be repeated"
        parser.add_argument(flag, action="append", default=[], metavar="PATH", help=help)
    quality.add_test_sets(parser)
    options = parser.parse_args()
    for path in (options.corpus, options.analogies, *options.pairs):
        if path and not path.is_file():
            parser.error(f"{path} is not a file")
    return options


def present(programs: list[str]) -> dict[str, list[str]]:
    found = {program: shutil.which(program) for program in programs}
    for program in (program for program, path in found.items() if not path):
        print(f"skipping {program}: not found", file=sys.stderr)
    return {Path(name).name: [str(Path(path).resolve())] for name, path in found.items() if path}


def commands(job: str, options: argparse.Namespace, output: Path) -> dict[str, list[str]]:
    """Each trainer that can do the job, and its command line."""
    interface, changes = JOBS[job]
    settings = COMMON | changes | {"epochs": options.epochs, "workers": options.threads}
    corpus = str(options.corpus.resolve())
    task = [interface, corpus, str(output), json.dumps(settings)]
    lines = {
        name: [sys.executable, "-m", "benchmarks.one_run", name, *task]
        for name in ("fastvec", "gensim")
    }
    if not find_spec("gensim"):
        print("skipping gensim: not installed", file=sys.stderr)
        del lines["gensim"]
    if interface != "file":
        return lines
    programs = present(options.peer)
    if settings["sg"] and not settings["hs"]:
        programs |= present(options.skip_gram_peer)
    if options.command:
        programs["fastvec command"] = [sys.executable, "-m", "fastvec", "word2vec", "-debug", "0"]
    settings["cbow"] = 1 - settings.pop("sg")
    flags = ["-train", corpus, "-output", str(output), "-binary", "1"]
    for name, value in settings.items():
        flags += [f"-{C_FLAGS.get(name, name)}", str(value)]
    return lines | {name: program + flags for name, program in programs.items()}


def score_file(path: Path, options: argparse.Namespace) -> list[float]:
    return quality.scores(
        KeyedVectors.load_word2vec_format(path, unicode_errors="replace"), options
    )


def run_job(
    job: str, options: argparse.Namespace, output: Path, scorer: ProcessPoolExecutor
) -> None:
    lines = commands(job, options, output)
    runs: dict[str, list[Measurement]] = {name: [] for name in lines}
    scores: dict[str, list[list[float]]] = {name: [] for name in lines}
    for repeat in range(options.repeats):
        for name, line in lines.items():
            if not name.startswith("fastvec") and repeat >= (
                options.peer_repeats or options.repeats
            ):
                continue
            output.unlink(missing_ok=True)
            runs[name].append(run := measure(line))
            print(
                f"{job}, {name}: {run.seconds:.2f} s, far {far_share(run.latencies)}",
                file=sys.stderr,
            )
            if output.exists():
                scores[name].append(scorer.submit(score_file, output, options).result())
    ours = median(run.seconds for run in runs["fastvec"])
    for name, measured in runs.items():
        seconds = [run.seconds for run in measured]
        means = [fmean(column) for column in zip(*scores[name], strict=True)]
        quality.print_row(
            *(
                job,
                name,
                len(seconds),
                f"{median(seconds):.2f}",
                f"{min(seconds):.2f}-{max(seconds):.2f}",
            ),
            f"{median(seconds) / ours:.1f}x",
            far_share([latency for run in measured for latency in run.latencies]),
            f"{max(run.peak_megabytes for run in measured):.0f}",
            *(
                quality.score_cells(means, options)
                if means
                else [""] * len(quality.score_names(options))
            ),
        )


def main() -> None:
    options = parse()
    columns = ("Job", "Trainer", "Runs", "Seconds", "Range", "Ratio", "Far", "Peak MB")
    quality.print_row(*columns, *quality.score_names(options), header=True)
    # Scoring has its own process, since a child's peak memory starts at its parent's.
    with tempfile.TemporaryDirectory() as folder, ProcessPoolExecutor(1) as scorer:
        for job in options.jobs:
            run_job(job, options, Path(folder, "vectors.bin"), scorer)


if __name__ == "__main__":
    main()
