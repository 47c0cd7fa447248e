import copy
import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fastvec import FrozenPhrases, KeyedVectors, Phrases, Word2Vec
from fastvec.corpus.pair_counts import PairCounts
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


def test_single_queries_between_additions_leave_the_model_alone(model, sentences, monkeypatch):
    model.export_phrases()
    twin, steps = copy.deepcopy(model), [[*line, "w7", "of", "unseen"] for line in sentences[:12]]
    expected = []
    for line in steps:
        twin.add_vocab([line])
        expected.append((list(twin.freeze().analyze_sentence(line)), len(twin.vocab)))
    with monkeypatch.context() as patch:
        patch.setattr(PairCounts, "_move_to_parts", None)
        patch.setattr(Phrases, "_scores", None)
        for line, result in zip(steps, expected, strict=True):
            model.add_vocab([line])
            assert (list(model.analyze_sentence(line)), len(model.vocab)) == result
        assert model[["w7", "of", "unseen"]] == ["w7_of_unseen"]
    assert model.export_phrases() == twin.export_phrases()
    assert dict(model.vocab) == dict(twin.vocab)


@settings(max_examples=15)
@given(
    st.lists(
        st.lists(st.sampled_from(["a", "b", "a_b", "b_", "_", "", "of"]), min_size=9), min_size=2
    ),
    st.sampled_from(["_", ""]),
)
def test_single_queries_agree_on_odd_tokens(lines, delimiter):
    model = Phrases(lines[:1], 1, -1, delimiter=delimiter, scoring="npmi", connector_words={"of"})
    model.export_phrases()
    model.add_vocab(lines[1:])
    single = [list(model.analyze_sentence(line)) for line in lines], len(model.vocab)
    frozen = model.freeze()
    assert single == ([list(frozen.analyze_sentence(line)) for line in lines], len(model.vocab))


def test_normalize_covers_learning_joining_and_files(tmp_path):
    prose = tmp_path / "prose"
    prose.write_text("In New York, rain.\n\n“NEW-YORK” at last\nnew york!\n", "utf8")
    model = Phrases(corpus_file=prose, min_count=2, threshold=1, normalize=True)
    assert model.vocab["new_york"] == 3
    from_lists = Phrases(
        [line.split() for line in prose.read_text("utf8").split("\n")], normalize=True
    )
    assert (from_lists.vocab, from_lists.corpus_word_count) == (model.vocab, 10)
    for number, kind in enumerate([model, model.freeze()]):
        kind.save(tmp_path / f"model-{number}")
        loaded = Phrases.load(tmp_path / f"model-{number}")
        assert loaded[["To", "New", "York."]] == ["to", "new_york"]
        loaded.apply_to_file(prose, tmp_path / "joined")
        assert (
            tmp_path / "joined"
        ).read_text() == "in new_york rain\n\nnew_york at last\nnew_york\n"
        with pytest.raises(TypeError):
            loaded[["new", None]]


def test_a_missing_scratch_folder_is_refused(sentences, tmp_path):
    (tmp_path / "scratch").mkdir()
    model = Phrases(max_vocab_size=10, scratch_dir=tmp_path / "scratch")
    (tmp_path / "scratch").rmdir()
    with pytest.raises(FileNotFoundError, match="scratch_dir"):
        model.add_vocab(sentences)
