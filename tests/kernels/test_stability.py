"""Quality with large steps and many threads, on text whose right answer is known."""

import shutil
import sys

import numpy as np
import pytest

from benchmarks.simulation import simulated_cores
from fastvec import Word2Vec
from fastvec.training import replicas, sharing

TOPICS = 5

needs_simulation = pytest.mark.skipif(
    sys.platform != "linux" or not shutil.which("cc"), reason="needs ucontext, cc"
)


def topic_lines(words, lines=6000, seed=0):
    """Each line draws from one topic, which holds the words with one remainder."""
    chance = np.random.default_rng(seed)
    weights = 1 / np.arange(1, words // TOPICS + 1)
    ranks = chance.choice(len(weights), (lines, 25), p=weights / weights.sum())
    return ranks * TOPICS + chance.integers(0, TOPICS, (lines, 1))


def train(words, sg, **settings):
    alpha = 0.025 if sg else 0.05
    return Word2Vec(topic_lines(words), vector_size=24, sg=sg, alpha=alpha, epochs=3, **settings)


def assert_as_good_as_one_thread(model, words, sg, within=0.02, **settings):
    found = model.wv.most_similar_batch(model.wv.index_to_key, topn=1)
    pairs = zip(model.wv.index_to_key, found, strict=True)
    assert np.mean([(word - near[0][0]) % TOPICS == 0 for word, near in pairs]) > 0.98
    held_out = topic_lines(words, 500, seed=1)
    alone = train(words, sg, workers=1, **settings)
    assert model.held_out_loss(held_out) == pytest.approx(alone.held_out_loss(held_out), rel=within)


stresses = pytest.mark.parametrize(
    ("words", "settings"),
    [
        (500, {}),
        (50, {"sample": 0}),
        (500, {"window": 50}),
        (500, {"negative": 25}),
        (50, {"hs": 1, "negative": 0, "sample": 0}),
    ],
    ids=str,
)


@stresses
@pytest.mark.parametrize("sg", [0, 1])
@pytest.mark.parametrize(
    "workers", [2, *(pytest.param(many, marks=pytest.mark.unsanitized) for many in (16, 64))]
)
def test_real_threads(words, settings, sg, workers):
    assert_as_good_as_one_thread(
        train(words, sg, workers=workers, **settings), words, sg, **settings
    )


@stresses
@pytest.mark.parametrize("sg", [0, 1])
@pytest.mark.parametrize("workers", [2, 8, 64])
@pytest.mark.unsanitized
@needs_simulation
def test_simulated_cores(words, settings, sg, workers, monkeypatch):
    if workers < 64:  # They have as many chunks each as on a corpus that is large enough.
        monkeypatch.setattr(sharing, "_FEWEST_TOKENS_FOR_COPIES", 0)
        monkeypatch.setattr(sharing, "_FEWEST_TOKENS_IF_LARGE", 0)
    with simulated_cores():
        model = train(words, sg, workers=workers, **settings)
    assert_as_good_as_one_thread(model, words, sg, **settings)


@pytest.mark.unsanitized
@needs_simulation
def test_copies_of_every_row_of_a_small_tree_stay_stable(monkeypatch):
    """A node sees one topic, so its curvature is several times the average."""
    monkeypatch.setattr(sharing, "choose_hot_rows", lambda n, *_: sharing.HotRows(50, 64, n))
    settings = {"hs": 1, "negative": 0, "sample": 0}
    with simulated_cores():
        model = train(50, 1, workers=64, **settings)
    assert_as_good_as_one_thread(model, 50, 1, **settings)


@stresses
@pytest.mark.unsanitized
def test_128_replicas(words, settings, monkeypatch):
    monkeypatch.setattr(replicas, "_FEWEST_IDS_A_WORKER", 32)
    sg = "window" not in settings
    model = train(words, sg, workers=128, deterministic=True, **settings)
    assert_as_good_as_one_thread(model, words, sg, within=0.03, **settings)


def test_few_words_limit_the_racing_threads():
    def most(words):
        counts = 1 / np.arange(1, words + 1)
        return sharing.stable_workers(np.minimum(counts, 0.1), counts**0.75, 5, False, True, 0.025)

    assert most(5) < 16 < most(200) < 128 < most(70_000)


@pytest.mark.parametrize("settings", [{"sg": 0}, {"sg": 1}, {"hs": 1, "negative": 0}], ids=str)
@pytest.mark.parametrize("lines", [40, 6000])
def test_divergence_stops_training(settings, lines):
    with pytest.raises(FloatingPointError, match="lower alpha"):
        Word2Vec(topic_lines(50, lines), alpha=5, sample=0, **settings)


def test_an_instruction_set_that_cannot_run_is_refused(monkeypatch):
    monkeypatch.setenv("FASTVEC_ISA", "mmx")
    with pytest.raises(ValueError, match=r"FASTVEC_ISA.*portable"):
        Word2Vec(topic_lines(50))
