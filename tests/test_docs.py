"""The manual's examples run, on tiny made-up files of the names that they use."""

import gzip
import os
import shutil
import subprocess
import sys
from itertools import permutations
from pathlib import Path

import gensim
import numpy as np
import pytest

from fastvec import Cooccurrence, KeyedVectors, Word2Vec
from tests.run_examples import examples

ROOT = Path(__file__).parents[1]
PAGES = [
    page for page in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))) if any(examples(page))
]

CAPITALS = ["france paris", "italy rome", "japan tokyo", "germany berlin"]
SENSES = """\
bat/bats: ball baseball swing hit wooden
bat/bats: mammal wings cave nocturnal
tie: shirt collar suit silk
tie: draw match score overtime
"""
WORDS = """king queen man woman frog guitar seven spring tie bank bat bats crane river money ball
baseball swing hit wooden mammal wings cave nocturnal shirt collar suit silk draw match score
overtime"""
TEXTS = """wiki.txt text.txt news.txt crawl.txt general.txt law.txt held-out.txt billion.txt
corpus.txt novels/one.txt books/one.txt"""

pytestmark = pytest.mark.unsanitized


def made_up_text():
    """Each line keeps to one of 20 topics."""
    words = [*WORDS.split(), *" ".join(CAPITALS).split(), *(f"w{n}" for n in range(260))]
    topics = np.reshape(words, (-1, 20)).T
    random = np.random.default_rng(0)
    lines = (" ".join(random.choice(topics[n % 20], 15)) for n in range(1000))
    # Pseudowords are made of words that occur with a thousand others.
    rare = (f"river money {f'r{n} ' * 5}king queen" for n in range(1000))
    return "\n".join([*lines, *rare, *["the bank of america"] * 100]) + "\n"


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    """A folder with every file that an example reads before its page has written it."""
    folder = tmp_path_factory.mktemp("files")
    text = made_up_text()
    questions = "\n".join(map(" ".join, permutations(CAPITALS, 2)))
    contents = dict.fromkeys(TEXTS.split(), text) | {
        "questions-words.txt": f": capitals\n{questions}\n",
        "SimLex-999.txt": "".join(f"w{n}\tw{2 * n + 1}\t{n % 7}\n" for n in range(30)),
        "senses.txt": SENSES,
        "typed.txt": "france paris italy\n",
    }
    for name, content in contents.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(content)
    (folder / "scratch").mkdir()
    (folder / "wiki.txt.gz").write_bytes(gzip.compress(text.encode()))

    model = Word2Vec(corpus_file=folder / "text.txt", vector_size=16, sg=1, sample=0, workers=1)
    model.save(folder / "wiki.model")
    for name in ("vectors.bin", "skipgram.bin", "sn.bin", "glove.bin"):
        model.wv.save_word2vec_format(folder / name, binary=True)
    for name in ("glove.txt", "glove.6B.300d.txt"):
        model.wv.save_word2vec_format(folder / name, write_header=False)
    wide = KeyedVectors.from_arrays(
        model.wv.index_to_key, np.resize(model.wv.vectors, (len(model.wv), 300))
    )
    wide.save_word2vec_format(folder / "general.bin", binary=True)
    model.wv.save_word2vec_format(folder / "unused.txt", fvocab=folder / "vocab.txt")
    Cooccurrence.from_corpus(folder / "text.txt").save(folder / "text.counts")
    gensim.models.Word2Vec(corpus_file=str(folder / "text.txt"), epochs=1).save(
        str(folder / "old.model")
    )
    return folder


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_pages_examples_run_in_order(page, files, tmp_path):
    shutil.copytree(files, tmp_path, dirs_exist_ok=True)
    result = subprocess.run(
        [sys.executable, Path(__file__).with_name("run_examples.py"), page],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(ROOT)},
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert result.returncode == 0, result.stderr
