import copy
import pickle

import numpy as np
import pytest

from fastvec import FrozenPhrases, KeyedVectors, Phrases, Word2Vec
from fastvec.models.phrases import ENGLISH_CONNECTOR_WORDS


@pytest.fixture
def model(sentences):
    return Phrases(sentences, threshold=2, connector_words=ENGLISH_CONNECTOR_WORDS)


def test_sentences_of_any_kind(model):
    tokens = ["the", "bank", "of", "america", "unseen"]
    for sentence in (tokens, tuple(tokens), iter(tokens), np.array(tokens)):
        assert model[sentence] == ["the", "bank_of_america", "unseen"]
    assert model[[]] == []
    assert model[["", "w1"]] == ["", "w1"]
    assert model.score_candidate("bank", "america", ["of"])[0] == "bank_of_america"
    assert model.score_candidate("america", "bank", []) == (None, None)


def test_an_empty_model(tmp_path):
    for empty in (Phrases(), Phrases([]), Phrases([[]])):
        empty.save(tmp_path / "model")
        loaded = Phrases.load(tmp_path / "model")
        assert (len(loaded.vocab), loaded.freeze()[["a", "b"]]) == (0, ["a", "b"])


@pytest.mark.parametrize("bad", ["new york", ["new", None], ["new", 3]])
def test_bad_sentences(model, bad):
    with pytest.raises(TypeError):
        model[bad]
    with pytest.raises(TypeError):
        Phrases([bad])


@pytest.mark.parametrize(
    "options", [{"delimiter": b"_"}, {"connector_words": "of"}, {"threshold": "3"}]
)
def test_bad_arguments(options):
    with pytest.raises(TypeError, match=next(iter(options))):
        Phrases(**options)


def test_vocab_reads_like_a_dict(model):
    assert model.vocab["bank_of_america"] == model.vocab["bank"] > 0
    assert model.vocab.get("of", 0) == 0
    assert "unseen" not in model.vocab
    assert 3 not in model.vocab


def test_a_corpus_is_lazy_and_repeats(model, sentences):
    joined, expected = model[sentences], [model[sentence] for sentence in sentences]
    assert list(joined) == list(joined) == list(model[iter(sentences)]) == expected
    assert (len(joined), joined[5], list(joined[2:9])) == (600, expected[5], expected[2:9])
    for corpus in (joined, model[iter(sentences)]):
        assert "bank_of_america" in Word2Vec(corpus, vector_size=8, epochs=2, workers=1).wv


def test_edits_of_a_frozen_model(model):
    frozen, tokens = model.freeze(), ["bank", "of", "america", "hello", "world"]
    frozen.phrasegrams["hello_world"] = float("inf")
    assert frozen[tokens] == ["bank_of_america", "hello_world"]
    del frozen.phrasegrams["bank_of_america"]
    assert frozen[tokens] == [*tokens[:3], "hello_world"]
    frozen.phrasegrams = {"america_hello": 5.0}
    assert frozen[tokens] == ["bank", "of", "america_hello", "world"]
    frozen.threshold = 5
    assert frozen[tokens] == tokens


@pytest.mark.parametrize("way", ["file", "mapped", "compressed", "pickle", "deepcopy"])
def test_copies(model, sentences, tmp_path, way):
    def copied(original):
        if way == "pickle":
            return pickle.loads(pickle.dumps(original))
        if way == "deepcopy":
            return copy.deepcopy(original)
        path = tmp_path / ("model.gz" if way == "compressed" else "model")
        original.save(path)
        return Phrases.load(path, mmap="r" if way == "mapped" else None)

    frozen = model.freeze()
    frozen.phrasegrams["w1_w2"] = float("inf")
    for original in (frozen, model):
        twin = copied(original)
        assert (type(twin), str(twin)) == (type(original), str(original))
        assert twin.find_phrases(sentences) == original.find_phrases(sentences)
    twin.add_vocab(sentences)
    assert dict(twin.vocab) == {key: 2 * count for key, count in model.vocab.items()}


def test_a_scoring_function_is_not_saved(sentences, tmp_path):
    def scoring(bigram_count, **_):
        return bigram_count

    model, path = Phrases(sentences, scoring=scoring), tmp_path / "model"
    model.save(path)
    with pytest.raises(ValueError, match="scoring=function"):
        Phrases.load(path)
    assert Phrases.load(path, scoring=scoring).export_phrases() == model.export_phrases()
    model.freeze().save(path)
    assert FrozenPhrases.load(path).phrasegrams == model.export_phrases()


def test_a_file_of_another_class(tmp_path):
    KeyedVectors(3).save(tmp_path / "model")
    with pytest.raises(ValueError, match="holds a KeyedVectors"):
        Phrases.load(tmp_path / "model")


def test_a_long_row_of_delimiters():
    row = "_" * 100_000
    assert Phrases([[row, "x"]] * 9, threshold=0.01)[[row, "x"]] == [f"{row}_x"]
