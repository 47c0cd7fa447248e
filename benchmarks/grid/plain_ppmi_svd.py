"""The peer of `fastvec factorize`: text to PPMI-SVD vectors with NumPy and SciPy alone.

It is written to be quick: float32, no Python loop over pairs, half of the pairs counted and
then mirrored, and the solver stopped at the accuracy that fastvec asks for, not at its default of
machine precision.
"""

import json
import sys
from collections import defaultdict
from itertools import count
from pathlib import Path

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import svds

TOLERANCE = 0.2  # svds squares it, which gives fastvec's 0.04.


def read_ids(corpus: Path, min_count: int) -> tuple[list[str], np.ndarray, np.ndarray]:
    """The words, commonest first; the ids of their tokens; and each token's line."""
    numbers = defaultdict(count().__next__)
    with corpus.open(encoding="utf8") as text:
        lines = [np.fromiter(map(numbers.__getitem__, line.split()), np.int32) for line in text]
    tokens = np.concatenate(lines)
    line_of = np.repeat(np.arange(len(lines), dtype=np.int32), [len(line) for line in lines])
    frequencies = np.bincount(tokens)
    order = np.argsort(-frequencies, kind="stable")[: np.count_nonzero(frequencies >= min_count)]
    ids = np.full(len(numbers), -1, np.int32)
    ids[order] = np.arange(len(order))
    tokens, spellings = ids[tokens], list(numbers)
    return [spellings[number] for number in order], tokens[tokens >= 0], line_of[tokens >= 0]


def count_pairs(ids, line_of, words: int, window: int) -> sparse.csr_array:
    """Sorting packed pairs is several times quicker than having SciPy sum duplicates."""
    total = sparse.csr_array((words, words), dtype=np.float32)
    rows = ids.astype(np.int64) << 32
    row_starts = np.arange(words + 1, dtype=np.int64) << 32
    for gap in range(1, window + 1):
        packed = (rows[:-gap] | ids[gap:])[line_of[:-gap] == line_of[gap:]]
        pairs, times = np.unique(packed, return_counts=True)
        values = times.astype(np.float32) / gap
        starts = pairs.searchsorted(row_starts).astype(np.int32)
        total += sparse.csr_array((values, pairs.astype(np.int32), starts), shape=total.shape)
    return total + total.T


def ppmi(counts: sparse.csr_array, smoothing: float) -> sparse.csr_array:
    """Overwrites `counts`, which are symmetric."""
    sums = counts.sum(axis=1, dtype=np.float64).clip(min=1e-9)
    contexts = sums**smoothing
    counts.data *= (contexts.sum() / contexts).astype(np.float32)[counts.indices]
    counts.data /= sums.astype(np.float32).repeat(np.diff(counts.indptr))
    np.log(counts.data.clip(min=1), out=counts.data)
    counts.eliminate_zeros()
    return counts


def main(corpus: str, output: str, solver: str, settings_json: str) -> None:
    settings = json.loads(settings_json)
    words, ids, line_of = read_ids(Path(corpus), settings["min_count"])
    matrix = ppmi(count_pairs(ids, line_of, len(words), settings["window"]), settings["smoothing"])
    left, values, _ = svds(
        matrix, settings["vector_size"], tol=TOLERANCE, solver=solver, random_state=1
    )
    vectors = left * values ** settings["eigenvalue_weight"]
    with Path(output).open("wb") as file:
        file.write(b"%d %d\n" % vectors.shape)
        for word, row in zip(words, vectors.astype(np.float32), strict=True):
            file.write(b"%s %s\n" % (word.encode(), row.tobytes()))


if __name__ == "__main__":
    main(*sys.argv[1:])
