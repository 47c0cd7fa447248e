import copy
import io
import pickle
from pathlib import Path

import numpy as np
import pytest

from fastvec import KeyedVectors, Word2Vec
from fastvec.formats.model_file import read_model, write_model
from fastvec.models._settings import SETTINGS
from fastvec.models.word2vec import Epoch

# Written once by version 1 of the format. They must stay readable, so never write them again.
FILES = Path(__file__).parent / "files"


def through_file(model, path, mmap=None):
    model.save(path)
    return Word2Vec.load(path, mmap=mmap)


def through_handle(model, _):
    model.save(file := io.BytesIO())
    return Word2Vec.load(io.BytesIO(file.getvalue()))


COPIES = {
    "file": through_file,
    "compressed": lambda model, path: through_file(model, path.with_suffix(".gz")),
    "mapped": lambda model, path: through_file(model, path, "r"),
    "handle": through_handle,
    "pickle": lambda model, _: pickle.loads(pickle.dumps(model)),
    "deepcopy": lambda model, _: copy.deepcopy(model),
}


@pytest.mark.parametrize("route", COPIES)
@pytest.mark.parametrize("objective", [{"hs": 1, "sg": 1}, {"tied": True}])
def test_a_copy_trains_on_as_the_original(
    small, sentences, assert_same, tmp_path, route, objective
):
    model = small(sentences, comment="note", **objective)
    model.freeze([] if model.tied else ["a1"])
    twin = COPIES[route](model, tmp_path / "model")
    assert twin.history == model.history
    assert [getattr(twin, name) for name in SETTINGS] == [getattr(model, name) for name in SETTINGS]
    for each in (twin, model):
        each.train(sentences)
        each.build_vocab(more := [["new", 7, ("a", b"b"), "a2"]], update=True)
        each.train(more)
    assert_same(twin, model)
    assert_same(COPIES[route](twin, tmp_path / "model"), model)


@pytest.mark.parametrize("route", COPIES)
def test_a_model_with_no_vocabulary(small, sentences, assert_same, tmp_path, route):
    twin = COPIES[route](small(hs=1), tmp_path / "model")
    twin.build_vocab(sentences)
    twin.train(sentences)
    assert_same(twin, small(sentences, hs=1))


@pytest.mark.parametrize("route", COPIES)
def test_a_copy_reads_text_as_the_original_did(small, tmp_path, route):
    text = io.BytesIO("CAFÉ, olé!".encode("latin-1"))
    model = small(corpus_file=text, encoding="latin-1", normalize=True)
    assert COPIES[route](model, tmp_path / "model").train(corpus_file=text) == (4, 4)


def test_a_pickle_keeps_initial_vectors_but_no_corpus_or_function(small, sentences, hooks):
    given = KeyedVectors.from_arrays(["a1"], np.ones((1, 12)))
    model = small(initial_vectors=given, callbacks=[hooks(on_train_end=lambda _: None)])
    model = pickle.loads(pickle.dumps(model))
    model.build_vocab(line for line in sentences)
    assert (pickle.loads(pickle.dumps(model)).wv["a1"] == 1).all()


def test_training_leaves_a_mapped_file_alone(small, sentences, tmp_path):
    model = through_file(small(sentences), path := tmp_path / "model", "r")
    content = path.read_bytes()
    assert not model.wv.vectors.flags.writeable and not model.syn1neg.flags.writeable
    model.train(sentences)
    assert path.read_bytes() == content


def test_saving_from_a_callback(small, sentences, assert_same, hooks, tmp_path):
    save = hooks(on_epoch_end=lambda model: model.save(tmp_path / f"{len(model.history)}"))
    model = small(sentences, callbacks=[save], workers=3)
    assert len(Word2Vec.load(tmp_path / "1").history) == 1
    assert_same(Word2Vec.load(tmp_path / "2"), model)


def test_files_of_other_kinds(small, sentences, tmp_path):
    model = small(sentences)
    model.wv.save(tmp_path / "vectors")
    with pytest.raises(AttributeError, match=r"use KeyedVectors\.load"):
        Word2Vec.load(tmp_path / "vectors")
    model.to_gensim().save(str(tmp_path / "gensim"))
    with pytest.raises(ValueError, match="from_gensim"):
        Word2Vec.load(tmp_path / "gensim")


@pytest.mark.parametrize(
    "damage",
    [
        lambda stored: stored.settings.pop("window"),
        lambda stored: stored.settings.update(window="wide"),
        lambda stored: stored.settings.update(vector_size=500),
        lambda stored: stored.arrays.pop("path_steps"),
        lambda stored: stored.arrays.update(syn1neg=stored.arrays["syn1neg"][:, :1]),
        lambda stored: stored.arrays.update(path_steps=stored.arrays["path_steps"] + 999),
        lambda stored: stored.arrays.update(path_starts=stored.arrays["path_starts"] * 999),
    ],
)
def test_a_damaged_model_never_trains(damage, tmp_path):
    damage(stored := read_model(FILES / "word2vec-1.model"))
    write_model(tmp_path / "damaged", stored)
    with pytest.raises(ValueError):
        Word2Vec.load(tmp_path / "damaged").train([["the", "café"]])


def check_version_1_vectors(wv):
    assert wv.index_to_key == ["the", "café", 7]
    assert wv.vectors.dtype == np.float32
    assert wv.vectors.tolist() == [[0.5, -1], [0.25, 2], [-0.125, 3]]
    assert {name: column.tolist() for name, column in wv.expandos.items()} == {"count": [9, 4, 2]}
    assert wv.vectors_lockf.tolist() == [1, 0, 1]


@pytest.mark.parametrize("mmap", [None, "r"])
def test_version_1_files(mmap):
    for name in ("vectors-1.model", "word2vec-1.model"):
        check_version_1_vectors(KeyedVectors.load(FILES / name, mmap=mmap))
    model = Word2Vec.load(FILES / "word2vec-1.model", mmap=mmap)
    check_version_1_vectors(model.wv)
    assert model.syn1neg.tolist() == [[0, 0.125], [0.25, 0.375], [0.5, 0.625]]
    assert model.syn1.tolist() == [[1, -0.5], [0.75, 0.5], [0, 0]]
    assert [path.tolist() for path in model._tree.paths()] == [[2], [3, 0], [3, 1]]
    assert model.history == [Epoch(loss=1.5, tokens=16, seconds=0.25, trained_tokens=15)]
    assert model._values() == {
        "vector_size": 2, "alpha": 0.03, "min_alpha": 0.001, "window": 3, "min_count": 2,
        "max_vocab_size": 1000, "max_final_vocab": 10, "sample": 0.5, "seed": 4, "workers": 1,
        "sg": 1, "hs": 1, "negative": 2, "ns_exponent": 0.5, "cbow_mean": 0, "epochs": 1,
        "null_word": 0, "sorted_vocab": 1, "shrink_windows": False, "compute_loss": True,
        "batch_words": 50, "comment": "kept", "tied": False, "encoding": "cp1252",
        "unicode_errors": "replace", "normalize": True, "corpus_count": 3,
        "corpus_total_words": 16, "effective_min_count": 2, "train_count": 1,
        "total_train_time": 0.25, "running_training_loss": 24.0, "min_alpha_yet_reached": 0.001,
        "deterministic": False,
    }  # fmt: skip
    assert model.train([["The", "Café!", 7]]) == (3, 3)


def test_a_model_with_a_tree_opens_after_its_words_were_cut(small, sentences, tmp_path):
    model = small(sentences, hs=1)
    model.wv = model.wv.vectors_for_all(model.wv.index_to_key[:3], copy_vecattrs=True)
    model.save(tmp_path / "model")
    loaded = Word2Vec.load(tmp_path / "model")
    np.testing.assert_array_equal(loaded.wv.vectors, model.wv.vectors)
    with pytest.raises(ValueError):
        loaded.train(sentences[:1])
