import numpy as np
import pytest


@pytest.fixture(scope="session")
def sentences():
    """Zipf-distributed words, with connector words and some fixed expressions."""
    random = np.random.default_rng(0)
    units = ["the", "of", "new york", "bank of america", "new york times", "eye of the storm"]
    units += ["são paulo", "new_york", "東京 大学", *(f"w{number}" for number in range(300))]
    weights = 1 / np.arange(3, len(units) + 3)
    return [
        " ".join(random.choice(units, random.integers(0, 25), p=weights / weights.sum())).split()
        for _ in range(600)
    ]


@pytest.fixture
def text_file(sentences, tmp_path):
    path = tmp_path / "text.txt"
    path.write_bytes("".join(" ".join(sentence) + "\n" for sentence in sentences).encode())
    return path
