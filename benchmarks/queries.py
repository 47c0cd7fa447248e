"""Times KeyedVectors' methods against gensim's, in one process and in turns.

python -m benchmarks.queries
python -m benchmarks.queries --sizes small --only most_similar
"""

import ctypes
import logging
import tempfile
import warnings
from collections.abc import Iterator
from functools import partial
from importlib.util import find_spec
from itertools import count
from pathlib import Path

import numpy as np

from benchmarks.native import ROOT, compile_library
from benchmarks.turns import Cell, grid_parser, print_grid, write_test_sets
from fastvec import KeyedVectors
from fastvec._system import usable_cores

BATCH, LOOPED = 1_000, 10


def bare_read(table: np.ndarray) -> Cell:
    read_all = compile_library(ROOT / "benchmarks/bare_read.c").read_all
    read_all.argtypes = [ctypes.c_void_p, *[ctypes.c_int64] * 3]
    passes = 2**30 // table.nbytes + 1
    job = partial(read_all, table.ctypes.data, table.nbytes, passes, usable_cores())
    return Cell("*Limit: a bare read of the table*", job, our_calls=passes)


def searches(ours: KeyedVectors, theirs, both) -> Iterator[Cell]:
    a, b, c = ours.index_to_key[5:8]
    words = ours.index_to_key[:BATCH]
    yield bare_read(ours.vectors)
    yield both("`most_similar(word)`", lambda kv: kv.most_similar(a))
    yield both("`most_similar`, three words", lambda kv: kv.most_similar([b, c], [a]))
    yield both("`similar_by_vector`", lambda kv: kv.similar_by_vector(kv.vectors[5]))
    yield both("`most_similar_cosmul`, three words", lambda kv: kv.most_similar_cosmul([b, c], [a]))
    yield Cell(
        "`most_similar_batch` of 1,000, against a loop",
        partial(ours.most_similar_batch, words),
        lambda: [theirs.most_similar(word) for word in words[:LOOPED]],
        peer_calls=LOOPED / BATCH,
    )
    yield both("`distances` to all", lambda kv: kv.distances(a))
    yield both("`rank`", lambda kv: kv.rank(a, b))
    yield both("`closer_than`", lambda kv: kv.closer_than(a, b))


def few_words(ours: KeyedVectors, both) -> Iterator[Cell]:
    words = ours.index_to_key[:: len(ours) // 400]
    a, b, ten, others = words[0], words[1], words[2:12], words[12:22]
    # These are so short that a call around each would count.
    table, rows = ours.vectors, ours.key_to_index
    bare = "*Limit: a bare `array[dictionary[word]]`*"
    yield Cell(bare, lambda: [table[rows[word]] for word in words], our_calls=len(words))
    yield both("`wv[word]`", lambda kv: [kv[word] for word in words], len(words))
    mixed = words + [word.title() for word in words]
    yield both("`word in wv`", lambda kv: [word in kv for word in mixed], len(mixed))
    yield both("`wv[words]`", lambda kv: kv[ten])
    yield both("`similarity`", lambda kv: kv.similarity(a, b))
    yield both("`distance`", lambda kv: kv.distance(a, b))
    yield both("`distances(word, words)`", lambda kv: kv.distances(a, ten))
    yield both("`n_similarity`", lambda kv: kv.n_similarity(ten, others))
    yield both("`get_mean_vector`", lambda kv: kv.get_mean_vector(ten))
    yield both("`doesnt_match`", lambda kv: kv.doesnt_match(ten))
    if find_spec("ot"):  # gensim needs POT for this.
        yield both("`wmdistance`", lambda kv: kv.wmdistance(ten, others))
        long = words[:150] + words[:50], words[130:330]
        yield both("`wmdistance`, 200 words each", lambda kv: kv.wmdistance(*long))


def additions(ours: KeyedVectors, both) -> Iterator[Cell]:
    keys, table, numbers = ours.index_to_key, ours.vectors, count()
    rows = list(zip(keys[:BATCH], table, strict=False))

    def fill(kv) -> None:
        empty = type(kv)(kv.vector_size, BATCH)
        for key, vector in rows:
            empty.add_vector(key, vector)

    bare = "*Limit: a copy of the table, and a dict of its keys*"
    yield Cell(bare, lambda: (table.copy(), dict(zip(keys, count()))))
    yield both("`add_vectors`, all", lambda kv: type(kv)(kv.vector_size).add_vectors(keys, table))
    yield both("`add_vector`, to a row set aside", fill, BATCH)
    yield both(
        "`add_vector`, to a full table", lambda kv: kv.add_vector(f"{next(numbers)}", table[0])
    )


def cells(folder: Path, ours: KeyedVectors) -> Iterator[Cell]:
    theirs = ours.to_gensim()
    theirs.fill_norms()

    def both(name: str, call, calls: int = 1) -> Cell:
        return Cell(name, partial(call, ours), partial(call, theirs), calls, calls)

    pairs, analogies = write_test_sets(folder)
    yield from searches(ours, theirs, both)
    yield from few_words(ours, both)
    yield both("`evaluate_word_pairs`", lambda kv: kv.evaluate_word_pairs(pairs))
    yield both("`evaluate_word_analogies`", lambda kv: kv.evaluate_word_analogies(analogies))
    yield from additions(ours, both)  # Last, since they change the tables.


def main() -> None:
    options = grid_parser(__doc__.splitlines()[0]).parse_args()
    logging.disable(logging.WARNING)
    warnings.filterwarnings("ignore", "Adding single vectors")
    with tempfile.TemporaryDirectory() as folder:
        print_grid(partial(cells, Path(folder)), options)


if __name__ == "__main__":
    main()
