import io

import numpy as np
import pytest

from fastvec import KeyedVectors, Word2Vec
from fastvec._system import usable_cores
from fastvec.models.callbacks import HOOKS, CallbackAny2Vec


@pytest.mark.parametrize("sg", [0, 1])
@pytest.mark.parametrize("objective", [{}, {"hs": 1, "negative": 0}, {"hs": 1}, {"tied": True}])
def test_each_model_learns_and_repeats(small, sentences, assert_same, sg, objective):
    model = small(sentences, sg=sg, epochs=10, **objective)
    assert model.history[-1].loss < model.history[0].loss
    assert model.wv.similarity("a1", "a2") > model.wv.similarity("a1", "é1")
    assert_same(model, small(sentences, sg=sg, epochs=10, **objective))


@pytest.mark.parametrize(
    "change",
    [
        {"seed": 2},
        {"seed": None},
        {"alpha": 0.01},
        {"min_alpha": 0},
        {"window": 2},
        {"sample": 0.01},
        {"negative": 2},
        {"ns_exponent": -0.5},
        {"cbow_mean": 0},
        {"shrink_windows": False},
    ],
)
def test_no_argument_is_ignored(small, sentences, change):
    assert (small(sentences, **change).wv.vectors != small(sentences).wv.vectors).any()


def test_vestigial_arguments_change_nothing(small, sentences, assert_same):
    model = small(sentences, hashfxn=len, batch_words=5, comment="hello", compute_loss=True)
    assert_same(model, small(sentences))
    assert small(sentences, null_word=1).wv.index_to_key[-1] == "\0"


def test_workers_default_to_the_usable_cores():
    assert Word2Vec().workers == Word2Vec(workers=-1).workers == usable_cores()


@pytest.mark.parametrize("workers", [1, 5])
def test_history_holds_the_true_mean_loss(small, sentences, workers):
    # With output rows at 0 and no steps, each prediction costs ln 2.
    model = small(sentences, alpha=0, min_alpha=0, workers=workers, hs=1, negative=0, window=1)
    depths = np.diff(model._tree.starts)
    total = np.log(2) * (depths @ model.wv.expandos["count"])
    assert [epoch.loss for epoch in model.history] == pytest.approx([total / 3600] * 2, rel=1e-3)
    assert model.get_latest_training_loss() == pytest.approx(2 * total, rel=1e-3)


def test_train_keeps_its_arguments_and_counts_tokens(small, sentences):
    model = small(sentences)
    assert model.train([["a1", "?", "a2"]], epochs=3, start_alpha=0.01, end_alpha=0) == (6, 9)
    assert (model.epochs, model.alpha, model.min_alpha, model.train_count) == (3, 0.01, 0, 2)
    assert len(model.history) == 5


@pytest.mark.parametrize("objective", [{}, {"hs": 1}, {"tied": True}])
def test_update_keeps_what_was_learnt(small, sentences, objective):
    model = small(sentences, **objective)
    wv, vectors, outputs = model.wv, model.wv.vectors.copy(), model.syn1neg.copy()
    model.build_vocab(more := [["new", "a1", "newer"]] * 9, update=True)
    np.testing.assert_array_equal(wv.vectors[:-2], vectors)
    np.testing.assert_array_equal(model.syn1neg[:-2], outputs)
    first = wv["new"].copy()
    assert model.train(more) == (54, 54)
    assert (wv["new"] != first).any()


def test_reset_from(small, sentences, assert_same):
    model = small()
    model.reset_from(small(sentences, seed=9))
    model.train(sentences)
    assert_same(model, small(sentences))


def test_callbacks_run_in_order_on_ordinary_arrays(small, sentences, assert_same, hooks):
    calls = []

    def record(hook):
        def call(model):
            calls.append((hook, len(model.history)))
            for table in (model.wv.vectors, model.syn1neg):
                assert table.flags.c_contiguous and table.flags.writeable

        return call

    callbacks = [CallbackAny2Vec(), hooks(**{hook: record(hook) for hook in HOOKS})]
    assert_same(small(sentences, callbacks=callbacks), small(sentences))
    begin, epoch_begin, epoch_end, end = HOOKS
    assert calls == [
        (begin, 0), (epoch_begin, 0), (epoch_end, 1), (epoch_begin, 1), (epoch_end, 2), (end, 2),
    ]  # fmt: skip


def test_a_callbacks_edits_take_effect(small, sentences, hooks):
    def pin(model):
        model.wv.vectors[0] = 0.25
        model.freeze(model.wv.index_to_key[0])

    once = hooks(on_epoch_end=lambda model: len(model.history) == 1 and pin(model))
    assert (small(sentences, callbacks=[once]).wv.vectors[0] == 0.25).all()


def test_a_callback_cannot_move_words(small, sentences, hooks):
    sort = hooks(on_train_begin=lambda model: model.wv.sort_by_descending_frequency())
    with pytest.raises(RuntimeError, match="moved or removed words"):
        small(sentences, callbacks=[sort])


def test_stopping_early(small, sentences, hooks):
    ends = []
    stop = hooks(on_epoch_end=Word2Vec.stop_training, on_train_end=ends.append)
    model = small(sentences, epochs=9, callbacks=[stop])
    assert (len(model.history), ends) == (1, [model])
    model.train(sentences, epochs=2)
    assert len(model.history) == 3


@pytest.mark.parametrize("sg", [0, 1])
def test_warm_start_and_freezing(small, sentences, sg):
    given = KeyedVectors.from_arrays(["a1", "absent", "é2"], np.eye(3, 12))
    model = small(sentences, sg=sg, initial_vectors=given, freeze_initial=True)
    np.testing.assert_array_equal(model.wv["a1", "é2"], given["a1", "é2"])
    model.freeze(["a1"], frozen=False)
    model.train(sentences)
    assert (model.wv["a1"] != given["a1"]).any()
    np.testing.assert_array_equal(model.wv["é2"], given["é2"])


def test_a_warm_start_from_a_model_takes_both_tables(small, sentences):
    source, model = small(sentences), small(seed=5)
    model.build_vocab(sentences)
    assert model.warm_start(source) == len(source.wv)
    assert model.held_out_loss(sentences) == source.held_out_loss(sentences)
    np.testing.assert_array_equal(
        model.context_vectors["a2"], source.syn1neg[source.wv.get_index("a2")]
    )


@pytest.mark.parametrize(
    ("given", "error", "message"),
    [
        (KeyedVectors.from_arrays(["a1"], np.ones((1, 5))), ValueError, "5 dimensions"),
        (KeyedVectors.from_arrays(["?"], np.ones((1, 12))), ValueError, "share no word"),
        (KeyedVectors.from_arrays(["a1"], np.full((1, 12), np.nan)), ValueError, "NaN"),
        ("vectors.bin", TypeError, "KeyedVectors"),
    ],
)
def test_unfit_initial_vectors(small, sentences, given, error, message):
    with pytest.raises(error, match=message):
        small(sentences, initial_vectors=given)


def test_tied_has_one_table(small, sentences):
    model = small(sentences, tied=True)
    assert model.syn1neg is model.wv.vectors
    model.freeze("a1")
    with pytest.raises(ValueError, match="tied"):
        model.train(sentences)


def test_held_out_loss_trains_nothing(small, sentences, assert_same):
    model = small(sentences[:200], epochs=10)
    loss = model.held_out_loss(sentences[200:])
    text = io.StringIO("\n".join(map(" ".join, sentences[200:])))
    assert model.held_out_loss(corpus_file=text) == loss
    assert model.held_out_loss([["a1", "é1", "a2", "é2"]] * 50) > loss
    assert_same(model, small(sentences[:200], epochs=10))
    with pytest.raises(ValueError, match="two words that the model knows"):
        model.held_out_loss([["?", "a1"]])


def test_replaced_arrays_are_taken_as_they_are(small, sentences, assert_same):
    model, expected = small(sentences), small(sentences)
    model.wv.vectors = np.asfortranarray(model.wv.vectors, np.float64)
    model.syn1neg.flags.writeable = False
    model.train(sentences)
    expected.train(sentences)
    assert_same(model, expected)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda model: setattr(model.wv, "vectors", model.wv.vectors[:-1]), "vectors must"),
        (lambda model: setattr(model, "syn1neg", model.syn1neg[:, :3]), "syn1neg must"),
        (lambda model: setattr(model, "syn1", np.zeros((999, 12))), "syn1 must"),
        (lambda model: setattr(model, "vector_size", 64), "shape"),
        (lambda model: setattr(model, "window", -1), "window"),
        (lambda model: setattr(model.wv, "vectors_lockf", np.ones(2)), "vectors_lockf"),
        (lambda model: model.wv.vectors.fill(np.inf), "infinity"),
        (lambda model: model.wv.expandos.clear(), "count"),
        (lambda model: model.wv.index_to_key.append("a1"), "twice"),
    ],
)
def test_spoilt_state_is_refused(small, sentences, spoil, message):
    spoil(model := small(sentences, hs=1))
    with pytest.raises(ValueError, match=message):
        model.train(sentences)


def test_one_array_cannot_be_two_tables(small, sentences):
    model = small(sentences)
    before = model.wv.vectors.copy()
    model.syn1neg = model.wv.vectors
    with pytest.raises(ValueError, match="tied=True"):
        model.train(sentences)
    np.testing.assert_array_equal(model.wv.vectors, before)
