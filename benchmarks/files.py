"""Times loading, saving and the commands that read vectors, with a warm cache and in turns.

python -m benchmarks.files
python -m benchmarks.files --tools word2vec/ --only distance    # a folder with the C programs
"""

import compileall
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from itertools import count
from pathlib import Path

from benchmarks.native import ROOT
from benchmarks.turns import Cell, Job, grid_parser, print_grid, write_test_sets
from fastvec import KeyedVectors
from fastvec.formats.vector_file import write_vectors

# gensim's text jobs take minutes on a large table, so they get its first rows and are scaled.
PEER_TEXT_VALUES = 300_000

GENSIM = "import sys; from gensim.models import KeyedVectors as K; _, a, b = sys.argv; "
GENSIM += "kv = K.load_word2vec_format(a, binary=True); "


def anew(save, path: Path, **options: object) -> None:
    """Replacing a file makes some file systems wait for the disk."""
    for old in path.parent.glob(f"{path.name}*"):
        old.unlink()
    save(str(path), **options)


def loads_and_saves(ours: KeyedVectors, folder: Path) -> Iterator[Cell]:
    theirs, own, other = ours.to_gensim(), folder / "ours", folder / "theirs"
    some = ours.vectors_for_all(ours.index_to_key[: PEER_TEXT_VALUES // ours.vector_size])

    def pair(form: str, save: str, load: str, peer, **options: object) -> Iterator[Cell]:
        sides, share = ((ours, own), (peer, other)), len(peer) / len(ours)
        saves = [partial(anew, getattr(kv, save), path, **options) for kv, path in sides]
        loads = [partial(getattr(kv, load), str(path), **options) for kv, path in sides]
        for job in saves:
            job()
        yield Cell(f"Save {form}", *saves, peer_calls=share)
        yield Cell(f"Load {form}", *loads, peer_calls=share)

    word2vec = "save_word2vec_format", "load_word2vec_format"
    yield from pair("binary", *word2vec, theirs, binary=True)
    yield from pair("text", *word2vec, some.to_gensim())
    yield from pair("a model file", "save", "load", theirs)
    mapped = [partial(kv.load, str(path), mmap="r") for kv, path in ((ours, own), (theirs, other))]
    yield Cell("Map a model file", *mapped)


def limits(ours: KeyedVectors, own: Path) -> Iterator[Cell]:
    write_bare = partial(anew, lambda path: Path(path).write_bytes(ours.vectors.data), own)
    words = " ".join(ours.index_to_key)
    yield Cell("*Limit: a bare write of the values*", write_bare)
    yield Cell("*Limit: a bare dict of the keys*", lambda: dict(zip(words.split(), count())))


def process(*command: object, typed: str = "") -> Job:
    options = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL, "cwd": ROOT}
    arguments = list(map(str, command))
    return partial(subprocess.run, arguments, input=typed.encode(), check=True, **options)


def commands(ours: KeyedVectors, folder: Path, tools: Path | None) -> Iterator[Cell]:
    pairs, analogies = write_test_sets(folder)
    vectors, copy = folder / "vectors.bin", folder / "copy.kv"
    fastvec, gensim = (sys.executable, "-m", "fastvec"), (sys.executable, "-c")
    write_vectors(vectors, ours.index_to_key, ours.vectors, binary=True, layout="c")

    def against_tool(name: str, tool: str, *arguments: object, typed: str) -> Cell:
        peer = tools and process(tools.resolve() / tool, vectors, *arguments, typed=typed)
        return Cell(name, process(*fastvec, tool, vectors, *arguments, typed=typed), peer)

    yield Cell("*Limit: starting Python with NumPy*", process(*gensim, "import numpy"))
    for words, label in (1, "one word"), (20, "20 words"):
        typed = "\n".join([*ours.index_to_key[1 : words + 1], "EXIT\n"])
        yield against_tool(f"`distance`, {label}", "distance", typed=typed)
    questions = Path(analogies).read_text()
    yield against_tool("`compute-accuracy`", "compute-accuracy", 30_000, typed=questions)
    yield Cell(
        "`evaluate`, word pairs",
        process(*fastvec, "evaluate", vectors, pairs),
        process(*gensim, GENSIM + "kv.evaluate_word_pairs(b)", vectors, pairs),
    )
    yield Cell(
        "`convert`, binary to a model file",
        partial(anew, lambda path: process(*fastvec, "convert", vectors, path)(), copy),
        partial(anew, lambda path: process(*gensim, GENSIM + "kv.save(b)", vectors, path)(), copy),
    )


def main() -> None:
    parser = grid_parser(__doc__.splitlines()[0])
    parser.add_argument("--tools", type=Path, help="a folder with distance and compute-accuracy")
    options = parser.parse_args()
    compileall.compile_dir(ROOT / "fastvec", quiet=1)  # As installing it would.

    def cells(vectors: KeyedVectors) -> Iterator[Cell]:
        with tempfile.TemporaryDirectory() as folder:
            yield from loads_and_saves(vectors, Path(folder))
            yield from limits(vectors, Path(folder, "bare"))
            yield from commands(vectors, Path(folder), options.tools)

    print_grid(cells, options)


if __name__ == "__main__":
    main()
