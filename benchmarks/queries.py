"""Times queries and analogy scoring against gensim, in one process and in turns.

    python -m benchmarks.queries [--analogies questions-words.txt [--vectors vectors.bin]]

Without --vectors, analogies are scored on 71,734 x 100 random vectors that hold the set's words.
"""

import argparse
import statistics
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from fastvec.evaluation.set_files import read_analogies
from fastvec.models.keyedvectors import KeyedVectors

# BLAS threads spin for a while after a call, which would slow whichever side runs next.
SETTLE_SECONDS = 0.3


def random_vectors(rows: int, size: int, first_keys: list[str]) -> KeyedVectors:
    keys = first_keys + [f"word{row}" for row in range(rows - len(first_keys))]
    values = np.random.default_rng(0).standard_normal((rows, size), np.float32)
    return KeyedVectors.from_arrays(keys, values)


def compare(name: str, ours: Callable[[], Any], theirs: Callable[[], Any], repeats: int) -> Any:
    """Print the median times and their ratio, and return each side's last result."""
    seconds: list[list[float]] = [[], []]
    results: list[Any] = [None, None]
    for _ in range(repeats):
        for side, job in enumerate((ours, theirs)):
            time.sleep(SETTLE_SECONDS)
            start = time.perf_counter()
            results[side] = job()
            seconds[side].append(time.perf_counter() - start)
    fast, slow = map(statistics.median, seconds)
    print(
        f"{name:<54} fastvec {fast:7.3f} s  gensim {slow:7.3f} s  {slow / fast:5.1f}x", flush=True
    )
    return results


def one_by_one(vectors: Any, words: list[str]) -> list[Any]:
    return [vectors.most_similar(word) for word in words]


def time_queries(rows: int, size: int, repeats: int) -> None:
    ours = random_vectors(rows, size, [])
    theirs = ours.to_gensim()
    theirs.fill_norms()
    words = ours.index_to_key[:: rows // 1000][:1000]
    compare(
        f"{rows:,} x {size}: 50 single queries",
        partial(one_by_one, ours, words[:50]),
        partial(one_by_one, theirs, words[:50]),
        3 * repeats,
    )
    compare(
        f"{rows:,} x {size}: 1,000 queries, batched against a loop",
        partial(ours.most_similar_batch, words),
        partial(one_by_one, theirs, words),
        repeats,
    )


def time_analogies(questions: str, path: str | None, repeats: int) -> None:
    if path:
        ours = KeyedVectors.load_word2vec_format(path)
    else:
        sections = read_analogies(questions)
        words = {word for section in sections for row in section.questions for word in row}
        ours = random_vectors(71_734, 100, sorted(words))
    theirs = ours.to_gensim()
    for rows in sorted({len(ours), min(len(ours), 30_000)}):
        found, expected = compare(
            f"{rows:,} x {ours.vector_size}: analogies",
            partial(ours.evaluate_word_analogies, questions, restrict_vocab=rows),
            partial(theirs.evaluate_word_analogies, questions, restrict_vocab=rows),
            repeats,
        )
        differing = set(found[1][-1]["correct"]) ^ set(expected[1][-1]["correct"])
        print(f"  accuracy {found[0]:.4f} and {expected[0]:.4f}; {len(differing)} outcomes differ")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--analogies", help="time this analogy set in place of the queries")
    parser.add_argument("--vectors", help="trained vectors to score it on")
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    if options.analogies:
        time_analogies(options.analogies, options.vectors, options.repeats)
    else:
        time_queries(200_000, 300, options.repeats)
        time_queries(71_734, 100, options.repeats)


if __name__ == "__main__":
    main()
