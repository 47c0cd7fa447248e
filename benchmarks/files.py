"""Time loading and saving vectors against gensim, in one process and with a warm cache.

python -m benchmarks.files                 # gensim's text jobs take minutes
python -m benchmarks.files --jobs binary
"""

import argparse
import gc
import statistics
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import gensim
import numpy as np

from fastvec.models.keyedvectors import KeyedVectors

Job = Callable[[], object]


def seconds(job: Job) -> float:
    gc.collect()
    start = time.perf_counter()
    result = job()
    elapsed = time.perf_counter() - start
    del result  # Freeing it is not part of the job.
    return elapsed


def compare(name: str, theirs: Job, ours: Job, repeats: int, prepare: Job = lambda: None) -> None:
    """Print the medians. fastvec runs before and after each of gensim's runs."""

    def run(job: Job) -> float:
        prepare()
        return seconds(job)

    our_times, their_times = [run(ours)], []
    for _ in range(repeats):
        their_times.append(run(theirs))
        our_times.append(run(ours))
    slow, fast = statistics.median(their_times), statistics.median(our_times)
    spread = f"{min(our_times):.3f} to {max(our_times):.3f}"
    print(f"| {name} | {slow:.2f} | {fast:.3f} ({spread}) | {slow / fast:.1f}x |", flush=True)


def compare_format(form: str, theirs, ours, folder: Path, repeats: int) -> None:
    path, binary = folder / form, form == "binary"
    save = [partial(kv.save_word2vec_format, str(path), binary=binary) for kv in (theirs, ours)]
    load = [partial(kv.load_word2vec_format, str(path), binary=binary) for kv in (theirs, ours)]
    compare(f"save {form}", *save, repeats, prepare=partial(path.unlink, missing_ok=True))
    compare(f"load {form}", *load, repeats)
    if binary:
        ours.save(folder / "model")
        mapped = partial(KeyedVectors.load, folder / "model", mmap="r")
        compare("map the model file (gensim: load binary)", load[0], mapped, repeats)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rows", type=int, default=200_000)
    parser.add_argument("--dimensions", type=int, default=300)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--jobs", nargs="+", choices=["binary", "text"], default=["binary", "text"])
    options = parser.parse_args()

    keys = [f"word{row}" for row in range(options.rows)]
    shape = options.rows, options.dimensions
    vectors = 0.2 * np.random.default_rng(0).standard_normal(shape, np.float32)
    theirs, ours = gensim.models.KeyedVectors(shape[1]), KeyedVectors(shape[1])
    for table in (theirs, ours):
        table.add_vectors(keys, vectors)
        for row, key in enumerate(keys):  # With counts, as after training, saving sorts the rows.
            table.set_vecattr(key, "count", options.rows - row)

    print(f"{shape[0]:,} x {shape[1]}, gensim {gensim.__version__}, median seconds\n")
    print("| Job | gensim | fastvec | Ratio |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        for form in options.jobs:
            compare_format(form, theirs, ours, Path(folder), options.repeats)


if __name__ == "__main__":
    main()
