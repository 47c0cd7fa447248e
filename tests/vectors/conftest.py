import numpy as np
import pytest

from fastvec.models.keyedvectors import KeyedVectors


@pytest.fixture
def ours():
    """300 words, w0 to w299, with vectors of unequal length and falling counts."""
    random = np.random.default_rng(0)
    vectors = random.normal(size=(300, 23)) * random.uniform(0.2, 5, size=(300, 1))
    keys = [f"w{row}" for row in range(300)]
    return KeyedVectors.from_arrays(keys, vectors.astype(np.float32), np.arange(300, 0, -1) // 3)


@pytest.fixture
def theirs(ours):
    pytest.importorskip("gensim")
    return ours.to_gensim()
