import threading
from functools import partial
from types import SimpleNamespace

import numpy as np
import pytest

from fastvec import Word2Vec


@pytest.fixture
def sentences():
    """Lines on two topics that share no word, with counts that are skewed and often tie."""
    chance = np.random.default_rng(0)
    ranks = chance.zipf(1.3, (300, 12)) % 60
    return [[f"{'aé'[line % 2]}{rank}" for rank in row] for line, row in enumerate(ranks)]


@pytest.fixture
def text_file(tmp_path, sentences):
    path = tmp_path / "corpus.txt"
    path.write_bytes("".join(" ".join(line) + "\n" for line in sentences).encode())
    return path


@pytest.fixture
def small():
    """Word2Vec, with settings that are quick and repeat exactly."""
    return partial(Word2Vec, vector_size=12, min_count=1, epochs=2, workers=1, sample=0)


@pytest.fixture
def hooks():
    """Makes a callback from functions, by the names of the hooks."""
    return SimpleNamespace


@pytest.fixture
def assert_same():
    def check(one, other):
        assert one.wv.index_to_key == other.wv.index_to_key
        np.testing.assert_array_equal(one.wv.expandos["count"], other.wv.expandos["count"])
        np.testing.assert_array_equal(one.wv.vectors, other.wv.vectors)
        for name in ("syn1neg", "syn1"):
            np.testing.assert_array_equal(getattr(one, name, 0), getattr(other, name, 0))
        assert [epoch.loss for epoch in one.history] == [epoch.loss for epoch in other.history]

    return check


@pytest.fixture(autouse=True)
def no_thread_is_left():
    before = set(threading.enumerate())
    yield
    assert set(threading.enumerate()) <= before
