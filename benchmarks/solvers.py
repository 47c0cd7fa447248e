"""Times and scores the analogy solvers against gensim, in one process and in turns.

    python -m benchmarks.solvers questions-words.txt [--vectors vectors.bin]
    python -m benchmarks.solvers questions-words.txt --vectors vectors.bin --scales
    python -m benchmarks.solvers questions-words.txt --memory

Without --vectors, analogies are scored on 71,734 x 100 random vectors that hold the set's words.
"""

import argparse
import resource
import sys
from dataclasses import replace
from functools import partial

from benchmarks.quality import ANALOGY_WORDS, print_row
from benchmarks.turns import in_turns, random_vectors
from fastvec.evaluation import SOLVERS, evaluate_analogies
from fastvec.evaluation.set_files import read_analogies
from fastvec.formats.any_file import read_any
from fastvec.models.keyedvectors import KeyedVectors

SCALES = (0.4, 0.5, 0.6, 0.7, 0.8, 1.0)


def vectors_for(questions: str, path: str | None, rows: int, size: int) -> KeyedVectors:
    if path:
        return KeyedVectors.from_arrays(*read_any(path))
    sections = read_analogies(questions)
    words = {word for section in sections for row in section.questions for word in row}
    return random_vectors(rows, size, sorted(words))


def time_solvers(questions: str, ours: KeyedVectors, repeats: int) -> None:
    """Every job starts from the file of questions."""
    jobs = [
        partial(ours.to_gensim().evaluate_word_analogies, questions, len(ours)),
        partial(ours.evaluate_word_analogies, questions, len(ours)),
        *(partial(evaluate_analogies, ours, questions, name, restrict_vocab=0) for name in SOLVERS),
    ]
    seconds, (expected, found, *scores) = in_turns(jobs, repeats)
    names = ["gensim", "evaluate_word_analogies", *SOLVERS]
    accuracies = [expected[0], found[0], *(score.accuracy for score in scores)]
    print_row(f"{len(ours):,} x {ours.vector_size}", "Accuracy", "Seconds", "Speed", header=True)
    for name, accuracy, taken in zip(names, accuracies, seconds, strict=True):
        print_row(name, f"{100 * accuracy:.1f}", f"{taken:.2f}", f"{seconds[0] / taken:.1f}x")
    differing = set(found[1][-1]["correct"]) ^ set(expected[1][-1]["correct"])
    print(f"{len(differing)} outcomes of evaluate_word_analogies differ from gensim's")


def peak_megabytes() -> float:
    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 2**20


def measure_memory(questions: str, vectors: KeyedVectors) -> None:
    before = peak_megabytes()
    print_row(
        f"{len(vectors):,} x {vectors.vector_size}", "Seconds", "Extra MB so far", header=True
    )
    for name in SOLVERS:
        job = partial(evaluate_analogies, vectors, questions, name, restrict_vocab=0)
        (seconds,), _ = in_turns([job], 1)
        print_row(name, f"{seconds:.1f}", f"{peak_megabytes() - before:.0f}")


def try_scales(questions: str, vectors: KeyedVectors) -> None:
    score = partial(evaluate_analogies, vectors, questions, restrict_vocab=ANALOGY_WORDS)
    print(f"3CosAdd: {100 * score().accuracy:.1f}")
    print_row("Scale", *SCALES, header=True)
    for name, solver in SOLVERS.items():
        if hasattr(solver, "scale"):
            scores = (score(replace(solver, scale=scale)) for scale in SCALES)
            print_row(name, *(f"{100 * found.accuracy:.1f}" for found in scores))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("analogies", help="a file such as questions-words.txt")
    parser.add_argument("--vectors", help="trained vectors to score it on")
    parser.add_argument("--memory", action="store_true", help="measure memory on 1M x 300 instead")
    parser.add_argument("--scales", action="store_true", help="try lengths of step instead")
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    shape = (1_000_000, 300) if options.memory else (71_734, 100)
    vectors = vectors_for(options.analogies, options.vectors, *shape)
    if options.memory:
        measure_memory(options.analogies, vectors)
    elif options.scales:
        try_scales(options.analogies, vectors)
    else:
        time_solvers(options.analogies, vectors, options.repeats)


if __name__ == "__main__":
    main()
