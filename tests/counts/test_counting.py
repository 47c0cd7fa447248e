"""Counts against a brute-force count, in memory and from disk."""

import gzip
import os

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fastvec import Cooccurrence
from fastvec.counts import windows

WEIGHTS = {
    "harmonic": lambda distance, window: 1 / distance,
    "linear": lambda distance, window: (window - distance + 1) / window,
    "uniform": lambda distance, window: 1,
}
SPILLING = 1e-4  # GiB: segments of 4,000 tokens, and every shelf on disk.


def brute_force(sentences, index, window, symmetric=True, weighting="harmonic"):
    total = np.zeros((len(index), len(index)))
    for sentence in sentences:
        ids = np.array([index[word] for word in sentence if word in index], int)
        for distance in range(1, min(window + 1, len(ids))):
            weight = WEIGHTS[weighting](distance, window)
            np.add.at(total, (ids[:-distance], ids[distance:]), weight)
    return total + total.T if symmetric else total


def assert_matches(counts, expected):
    matrix = counts.to_scipy()
    assert matrix.has_canonical_format
    np.testing.assert_allclose(matrix.toarray(), expected, rtol=3e-7)
    np.testing.assert_allclose(counts.row_sums(), expected.sum(axis=1), rtol=3e-7)
    np.testing.assert_allclose(counts.column_sums(), expected.sum(axis=0), rtol=3e-7)
    assert counts.nnz == matrix.nnz == np.count_nonzero(expected)


@pytest.mark.parametrize(
    ("window", "symmetric", "weighting", "memory", "workers"),
    [
        (5, True, "harmonic", 2, 1),
        (5, True, "harmonic", SPILLING, 3),
        (1, False, "uniform", 2, 2),
        (7, False, "linear", SPILLING, 8),
        (2**31 - 1, True, "linear", SPILLING, 2),
    ],
)
def test_equal_a_brute_force_count(
    sentences, text_file, monkeypatch, window, symmetric, weighting, memory, workers
):
    monkeypatch.setattr(windows, "_PAIRS_A_THREAD", 1)
    how = {"symmetric": symmetric, "weighting": weighting}
    counts = Cooccurrence.from_corpus(text_file, window, 8, memory=memory, workers=workers, **how)
    assert counts.is_symmetric == symmetric
    assert (np.diff(counts.word_counts) <= 0).all() and counts.word_counts[-1] == 8
    assert_matches(counts, brute_force(sentences, counts.key_to_index, window, **how))


@settings(max_examples=15, derandomize=True, deadline=None)
@given(
    st.lists(st.lists(st.integers(0, 5), max_size=9), max_size=5).filter(any),
    st.integers(1, 10),
    st.booleans(),
)
def test_any_small_corpus(lines, window, symmetric):
    counts = Cooccurrence.from_corpus(lines, window, 1, symmetric=symmetric)
    assert_matches(counts, brute_force(lines, counts.key_to_index, window, symmetric))


@pytest.mark.parametrize("sample", [0, 1e-3])
def test_segments_that_end_within_a_line_lose_no_pair(sentences, sample):
    line = [[word for sentence in sentences for word in sentence]]
    whole, cut = (
        Cooccurrence.from_corpus(line, 6, 8, sample=sample, memory=memory)
        for memory in (2, SPILLING)
    )
    assert_matches(cut, whole.to_scipy().toarray().astype(float))


def test_threads_change_no_bit(text_file, monkeypatch):
    monkeypatch.setattr(windows, "_PAIRS_A_THREAD", 1)
    one, many = (Cooccurrence.from_corpus(text_file, workers=n).matrix.lower for n in (1, 5))
    assert all(map(np.array_equal, one, many, strict=True))


def test_the_fingerprint_follows_the_text_and_not_the_memory(sentences, counts):
    assert (
        Cooccurrence.from_corpus(sentences, 5, 3, memory=SPILLING).fingerprint == counts.fingerprint
    )
    assert Cooccurrence.from_corpus(sentences[::-1], 5, 3).fingerprint != counts.fingerprint
    linear = Cooccurrence.from_corpus(sentences, 5, 3, weighting="linear")
    assert linear.fingerprint != counts.fingerprint


def test_subsampling_thins_common_words_by_word2vecs_rule(sentences):
    full, thin, other = (
        Cooccurrence.from_corpus(sentences, 1, 1, weighting="uniform", sample=sample, seed=seed)
        for sample, seed in ((0, 1), (1e-3, 1), (1e-3, 2))
    )
    ratio = 1e-3 * full.word_counts.sum() / full.word_counts[0]
    assert thin.row_sums()[0] / full.row_sums()[0] == pytest.approx(ratio**0.5 + ratio, rel=0.2)
    assert thin.fingerprint != other.fingerprint


@pytest.mark.unsanitized
def test_sums_go_on_past_float32s_last_whole_number():
    walks = np.zeros((1, 40_000), np.int64)
    pairs = sum(2 * (40_000 - distance) for distance in range(1, 501))
    counts = Cooccurrence.from_corpus(walks, 500, weighting="uniform")
    assert pairs > 2**25 and counts.to_scipy()[0, 0] == np.float32(pairs)


@pytest.mark.skipif(not os.path.isdir("/proc/self/fd"), reason="needs /proc")  # noqa: PTH112
def test_spilling_keeps_few_files_open_and_leaves_none(text_file, tmp_path, monkeypatch):
    most, advance = [], windows.Meter.advance

    def counting_files(*arguments):
        most.append(len(os.listdir("/proc/self/fd")))  # noqa: PTH208
        advance(*arguments)

    monkeypatch.setattr(windows.Meter, "advance", counting_files)
    counts = Cooccurrence.from_corpus(text_file, memory=1e-9, scratch_dir=tmp_path)
    assert len(most) > 10 and max(most) - min(most) <= 3
    assert counts.nnz and not list(tmp_path.iterdir())


def test_every_source_gives_the_same_counts(sentences, text_file, counts, tmp_path):
    packed = tmp_path / "a name.txt.gz"
    packed.write_bytes(gzip.compress(text_file.read_bytes().replace(b"\n", b"\r\n")))
    for source in (str(text_file), [str(packed)], iter(sentences), map(tuple, sentences)):
        assert Cooccurrence.from_corpus(source, 5, 3).fingerprint == counts.fingerprint


def test_a_given_vocabulary_keeps_its_order_and_absent_words(sentences):
    words = ["b7", "never", "a0", "b0"]
    counts = Cooccurrence.from_corpus(sentences, 3, vocabulary=words)
    assert counts.index_to_key == words and counts.word_counts[1] == 0
    assert_matches(counts, brute_force(sentences, counts.key_to_index, 3))


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"window": 0}, ValueError, "window must be at least 1"),
        ({"weighting": "1/d"}, ValueError, "weighting must be one of 'harmonic'"),
        ({"memory": 0}, ValueError, "memory must be above 0"),
        ({"workers": 0}, ValueError, "workers"),
        ({"min_count": 10**6}, ValueError, "lower min_count"),
        ({"vocabulary": "vocab.txt"}, TypeError, "list of words"),
        ({"vocabulary": ["a", "b", "a"]}, ValueError, "'a' twice, as entries 1 and 3"),
        ({"vocabulary": ["a0"], "max_final_vocab": 1}, ValueError, "with vocabulary"),
        ({"scratch_dir": "no such folder"}, OSError, "scratch_dir"),
        ({"corpus": []}, ValueError, "holds no words"),
        ({"corpus": ["two words", "more"]}, TypeError, "split it"),
        ({"corpus": "missing.txt"}, FileNotFoundError, "missing.txt"),
    ],
)
def test_refusals(sentences, arguments, error, message):
    with pytest.raises(error, match=message):
        Cooccurrence.from_corpus(**{"corpus": sentences} | arguments)
