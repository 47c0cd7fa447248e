"""Runs the main jobs on an installed fastvec, with nothing but its own dependencies.

.ci/dist-check and cibuildwheel run this. It works in a temporary folder.
"""

import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from contextlib import chdir
from importlib.metadata import version
from pathlib import Path

import numpy as np

import fastvec
from fastvec import Cooccurrence, CountEmbedding, GloVe, KeyedVectors, Phrases, Word2Vec
from fastvec._native import core

TOPICS = [
    ["cat", "dog", "owl", "hen", "rat", "bat"],
    ["red", "green", "blue", "pink", "grey", "tan"],
    ["один", "два", "три", "四", "五", "六"],
]
TEXT = "text.txt"


def write_text() -> list[list[str]]:
    """Most lines keep to one topic, so a word's neighbours must be the rest of its topic."""
    random = np.random.default_rng(0)
    lines = [random.choice(words, 10).tolist() for words in [*TOPICS, np.ravel(TOPICS)] * 800]
    Path(TEXT).write_text("\n".join(map(" ".join, lines)), encoding="utf8")
    return lines


def check_neighbours(vectors: KeyedVectors) -> None:
    for word, *others in TOPICS:
        nearest = [near for near, _ in vectors.most_similar(word, topn=len(others))]
        assert set(nearest) == set(others), (word, nearest)


def check_word2vec(lines: list[list[str]]) -> None:
    for settings in (
        {"corpus_file": TEXT, "sg": 1, "checkpoint": "run.checkpoint"},
        {"sentences": lines, "hs": 1},
    ):
        model = Word2Vec(**settings, sample=0, workers=2)
        check_neighbours(model.wv)
    model.save("saved.model")
    assert np.array_equal(Word2Vec.load("saved.model", mmap="r").wv.vectors, model.wv.vectors)
    model.wv.save_word2vec_format("vectors.txt.gz")
    loaded = KeyedVectors.load_word2vec_format("vectors.txt.gz")
    assert np.array_equal(loaded[model.wv.index_to_key], model.wv.vectors)


def check_counts() -> None:
    Cooccurrence.from_corpus(TEXT).save("text.counts")
    counts = Cooccurrence.load("text.counts")
    check_neighbours(GloVe(counts, epochs=100).wv)
    check_neighbours(CountEmbedding(counts, vector_size=3).wv)


def check_phrases(lines: list[list[str]]) -> None:
    phrases = Phrases([*lines, *[["new", "york"]] * 20], threshold=1)
    assert phrases[["new", "york"]] == ["new_york"]


def check_command() -> None:
    def run(arguments: str, typed: str = "") -> str:
        command = [shutil.which("fastvec", path=sysconfig.get_path("scripts")), *arguments.split()]
        return subprocess.check_output(command, input=typed, encoding="utf8")

    assert run("--version") == f"fastvec {version('fastvec')}\n"
    run(f"word2vec -train {TEXT} -output vectors.bin -cbow 0 -binary 1 -sample 0 -debug 0")
    rows = run("distance vectors.bin", "один\n").split("-\n")[1].splitlines()
    assert {row.split()[0] for row in rows[:5]} == set(TOPICS[2][1:]), rows


if __name__ == "__main__":
    package = Path(fastvec.__file__).resolve().parent
    assert package.parent == Path(sysconfig.get_path("platlib")).resolve(), package
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        lines = write_text()
        check_phrases(lines)
        check_command()
        check_counts()
        for variant in core.usable_isas():
            os.environ["FASTVEC_ISA"] = variant
            check_word2vec(lines)
            Path("run.checkpoint").unlink()
    print(f"fastvec works on Python {sys.version.split()[0]}, NumPy {np.__version__}")
