"""The native pair counter against a brute-force twin."""

import copy
import random
from collections import Counter
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fastvec import Phrases
from fastvec.corpus import pair_counts, sources, text_files
from fastvec.corpus.spellings import Entries, spelled
from fastvec.models.word2vec import LineSentence, Text8Corpus

CONNECTORS = {"of", "the"}


def brute_force(sentences, delimiter="_", connectors=CONNECTORS):
    counts = Counter()
    for sentence in sentences:
        places = [place for place, word in enumerate(sentence) if word not in connectors]
        counts.update(sentence[place] for place in places)
        counts.update(delimiter.join(sentence[a : b + 1]) for a, b in pairwise(places))
    return dict(counts)


@pytest.mark.parametrize("workers", [1, 2, 7])
@pytest.mark.parametrize("size", [61, 1000, 1 << 20])
def test_any_threads_and_blocks(sentences, text_file, monkeypatch, workers, size):
    monkeypatch.setattr(pair_counts, "RUN_TOKENS", size)
    monkeypatch.setattr(sources, "BLOCK_TOKENS", size)
    monkeypatch.setattr(text_files, "BLOCK_BYTES", 4 * size)
    for corpus in ({"sentences": sentences}, {"corpus_file": text_file}):
        model = Phrases(**corpus, connector_words=CONNECTORS, workers=workers)
        assert dict(model.vocab) == brute_force(sentences)
        assert model.corpus_word_count == sum(map(len, sentences))


ODD_TOKENS = ["a", "b", "a_b", "_", "", "of", "the", "a b", "\x1fa", "\ud83d", "\udcc3", "\udca9"]


@settings(max_examples=30)
@given(
    st.lists(st.lists(st.sampled_from([*ODD_TOKENS, "é" * 500, "\0"]), max_size=12), max_size=6),
    st.sampled_from(["_", "", " ", "__", "→" * 9]),
    st.integers(1, 9),
)
def test_odd_tokens_and_delimiters(sentences, delimiter, run_tokens):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(pair_counts, "RUN_TOKENS", run_tokens)
        model = Phrases(sentences, delimiter=delimiter, connector_words=CONNECTORS)
        assert dict(model.vocab) == brute_force(sentences, delimiter)


def test_additions_add_up(sentences):
    model = Phrases(connector_words=CONNECTORS)
    for first in range(0, len(sentences), 50):
        model.add_vocab(iter(sentences[first : first + 50]))
        if first == 200:
            assert dict(model.vocab) == brute_force(sentences[:250])
    assert dict(model.vocab) == brute_force(sentences)


@pytest.mark.parametrize("most_entries", [None, 1500])
def test_any_order_of_additions_and_reads(sentences, monkeypatch, most_entries):
    """Long and short additions are counted in different places, and reads move the counts."""
    monkeypatch.setattr(pair_counts, "RUN_TOKENS", 100)
    chance, done = random.Random(0), 0
    model = Phrases(connector_words=CONNECTORS, max_vocab_size=most_entries)
    for _ in range(24):
        first, done = done, done + chance.choice([1, 3, 50])
        model.add_vocab(chance.choice([list, iter])(sentences[first:done]))
        expected = brute_force(sentences[:done])
        match chance.randrange(5):
            case 0:
                assert len(model.vocab) == len(expected)
            case 1:
                assert [model.vocab[key] for key in expected] == list(expected.values())
            case 2:
                assert dict(model.vocab.items()) == expected
            case 3:
                model = copy.deepcopy(model)
    assert dict(model.vocab) == expected
    assert model.corpus_word_count == sum(map(len, sentences[:done]))


@pytest.mark.parametrize(
    "damage",
    [{"counts": np.int64([1])}, {"counts": np.int64([1, -1])}, {"starts": np.int64([0, 5, 4])}],
)
def test_damaged_counts_are_refused(damage):
    words = spelled(["a", "b"])
    entries = Entries(*words, np.int64([1, 1]))._replace(**damage)
    with pytest.raises(LookupError, match="do not match"):
        pair_counts.PairCounts.restored("_", frozenset(), 2, words, entries)


def test_a_failed_addition_changes_nothing(sentences):
    model = Phrases(sentences, connector_words=CONNECTORS)
    with pytest.raises(TypeError, match="str tokens"):
        model.add_vocab([["fresh", "words", 3]])
    assert dict(model.vocab) == brute_force(sentences)


def test_a_memory_bound_leaves_counts_exact(sentences):
    model = Phrases(sentences[:300], max_vocab_size=100, connector_words=CONNECTORS)
    assert dict(model.vocab) == brute_force(sentences[:300])
    model.add_vocab(sentences[300:])
    assert dict(model.vocab) == brute_force(sentences)


def test_counts_pass_32_bits():
    words = spelled(["a", "b", "a_b"])
    entries = Entries(*words, np.full(3, 2**40))
    counts = pair_counts.PairCounts.restored("_", frozenset(), 2**41, words, entries)
    counts.add(sources.as_source([["a", "b"]], None))
    assert counts["a_b"] == 2**40 + 1


@pytest.mark.parametrize("reader", [LineSentence, Text8Corpus])
def test_corpus_classes_cut_sentences_as_when_iterated(text_file, reader):
    corpus = reader(text_file, max_sentence_length=7)
    assert dict(Phrases(corpus, connector_words=CONNECTORS).vocab) == brute_force(corpus)
