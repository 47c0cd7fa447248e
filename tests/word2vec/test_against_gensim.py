import importlib
import inspect

import gensim.models
import numpy as np
import pytest

import fastvec
from fastvec import Word2Vec
from fastvec.utils import RULE_DEFAULT, RULE_DISCARD, RULE_KEEP

BOTH = (Word2Vec, gensim.models.Word2Vec)
SMALL = {"vector_size": 12, "workers": 1, "epochs": 2}


def rule(word, count, min_count):
    return RULE_DISCARD if word == "a1" else RULE_KEEP if word.endswith("9") else RULE_DEFAULT


def counts(model):
    return [(key, model.wv.get_vecattr(key, "count")) for key in model.wv.index_to_key]


def built(sentences, **settings):
    models = [kind(**SMALL, **settings) for kind in BOTH]
    for model in models:
        model.build_vocab(sentences, keep_raw_vocab=True, trim_rule=settings.get("trim_rule"))
    return models


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"min_count": 0, "seed": 7},
        {"min_count": 20, "trim_rule": rule},
        {"max_final_vocab": 45},
        {"max_final_vocab": 1000},
        {"max_final_vocab": 30, "trim_rule": rule},
        {"sorted_vocab": 0},
        {"hs": 1, "negative": 0},
    ],
)
def test_vocabulary_order_and_first_vectors(sentences, settings):
    ours, theirs = built([*sentences, []], **settings)
    assert counts(ours) == counts(theirs)
    np.testing.assert_array_equal(ours.wv.vectors, theirs.wv.vectors)
    for name in ("effective_min_count", "corpus_count", "corpus_total_words", "raw_vocab"):
        assert getattr(ours, name) == getattr(theirs, name)
    for name in ("syn1", "syn1neg"):
        np.testing.assert_array_equal(getattr(ours, name, None), getattr(theirs, name, None))


def test_vocabulary_from_frequencies():
    ours, theirs = models = [kind(**SMALL) for kind in BOTH]
    for model in models:
        model.build_vocab_from_freq({"a": 5, "b": 2**40, "c": 4, "d": 5}, corpus_count=3)
        model.build_vocab_from_freq({"e": 6, "a": 7, "f": 1}, update=True, corpus_count=3)
    assert counts(ours) == counts(theirs) == [("b", 2**40), ("d", 5), ("a", 12), ("e", 6)]
    assert ours.corpus_count == theirs.corpus_count


def test_update(sentences):
    ours, theirs = models = built(sentences, min_count=2)
    for model in models:
        model.build_vocab([["x", "y", "y", "a1", "rare", "x", "y", "a1", "a2"]], update=True)
    assert ours.wv.index_to_key[-2:] == ["x", "y"]
    assert counts(ours) == counts(theirs)
    assert (ours.corpus_count, ours.corpus_total_words) == (1, 9)


@pytest.mark.parametrize("cbow_mean", [0, 1])
def test_predict_output_word(sentences, cbow_mean):
    theirs = gensim.models.Word2Vec(sentences, **SMALL, sample=0, cbow_mean=cbow_mean)
    ours = Word2Vec.from_gensim(theirs)
    found, expected = (model.predict_output_word(["a1", "a2", "?"], 3) for model in (ours, theirs))
    assert [word for word, _ in found] == [word for word, _ in expected]
    assert dict(found) == pytest.approx(dict(expected), rel=1e-4)
    assert ours.predict_output_word(["?"]) is None


def test_conversion_keeps_gensims_tree(sentences):
    theirs = gensim.models.Word2Vec(sentences, **SMALL, hs=1)
    back = Word2Vec.from_gensim(theirs).to_gensim()
    for name in ("point", "code"):
        found, expected = (model.wv.expandos[name] for model in (back, theirs))
        assert list(map(list, found)) == list(map(list, expected))


@pytest.mark.parametrize("objective", [{}, {"hs": 1, "negative": 0}, {"hs": 1, "sg": 1}])
def test_converted_models_train_on_both_sides(small, sentences, assert_same, objective):
    untrained = small(**objective)
    untrained.build_vocab(sentences)
    first_loss = untrained.held_out_loss(sentences)

    theirs = gensim.models.Word2Vec(sentences, **SMALL, min_count=1, sample=0, **objective)
    before = theirs.wv.vectors.copy()
    ours = Word2Vec.from_gensim(theirs)
    assert ours.held_out_loss(sentences) < first_loss
    ours.train(sentences)
    np.testing.assert_array_equal(theirs.wv.vectors, before)
    assert (ours.wv.vectors != before).any()

    back = ours.to_gensim()
    ours.history = []
    assert_same(Word2Vec.from_gensim(back), ours)
    assert back.train(sentences, total_examples=back.corpus_count, epochs=3) == (10800, 10800)
    assert (back.wv.vectors != ours.wv.vectors).any()
    assert Word2Vec.from_gensim(back).held_out_loss(sentences) < first_loss
    back.build_vocab([["new"]], update=True)


@pytest.mark.parametrize(
    ("error", "call"),
    [
        (RuntimeError, lambda kind, lines: kind().train(lines, total_examples=1, epochs=1)),
        (RuntimeError, lambda kind, lines: kind().build_vocab(lines, update=True)),
        (RuntimeError, lambda kind, lines: kind([])),
        (RuntimeError, lambda kind, lines: kind(lines, min_count=10**6)),
        (RuntimeError, lambda kind, lines: kind(lines, hs=1, negative=0).predict_output_word([])),
        (ValueError, lambda kind, lines: kind(lines, negative=0)),
        (ValueError, lambda kind, lines: kind(lines).train(lines, total_examples=1, epochs=0)),
        (TypeError, lambda kind, lines: kind(lines, corpus_file=__file__)),
        (TypeError, lambda kind, lines: kind(corpus_file="no such file")),
        (TypeError, lambda kind, lines: kind(lines).train(total_examples=1, epochs=1)),
        (TypeError, lambda kind, lines: kind(size=10)),
        (KeyError, lambda kind, lines: kind(lines).wv["absent"]),
        (AttributeError, lambda kind, lines: kind(lines).syn1),
    ],
)
def test_exception_types(sentences, error, call):
    for kind in BOTH:
        with pytest.raises(error):
            call(kind, sentences[:20])


@pytest.mark.parametrize(
    "name",
    ["__init__", "build_vocab", "build_vocab_from_freq", "train", "predict_output_word"],
)
def test_arguments_keep_their_places_and_defaults(name):
    ours, theirs = (
        [
            (argument.name, None if argument.name == "workers" else argument.default)
            for argument in inspect.signature(getattr(kind, name)).parameters.values()
            if argument.kind == argument.POSITIONAL_OR_KEYWORD
        ]
        for kind in BOTH
    )
    assert ours == theirs


def test_each_member_works_or_names_the_fix(sentences):
    ours, theirs = built(sentences, hs=1)
    assert ours.estimate_memory().keys() == theirs.estimate_memory().keys()
    assert ours.estimate_memory(1000)["vectors"] == 1000 * 16 * 4
    for name in dir(theirs):
        if not name.startswith("_") and not hasattr(ours, name):
            with pytest.raises(AttributeError, match="; use "):
                getattr(ours, name)


@pytest.mark.parametrize(
    ("module", "name"),
    [
        ("models", "Word2Vec"),
        ("models", "KeyedVectors"),
        ("models.word2vec", "LineSentence"),
        ("models.word2vec", "FAST_VERSION"),
        ("models.keyedvectors", "KeyedVectors"),
        ("models.callbacks", "CallbackAny2Vec"),
        ("utils", "simple_preprocess"),
    ],
)
def test_module_paths(module, name):
    reached = fastvec
    for part in module.split("."):
        reached = getattr(reached, part)
    assert reached is importlib.import_module(f"fastvec.{module}")
    assert hasattr(reached, name)
