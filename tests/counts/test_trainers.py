"""GloVe and RandWalk as users call them."""

import copy
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import pytest

from fastvec import Cooccurrence, GloVe, KeyedVectors, RandWalk
from fastvec.models.callbacks import CallbackAny2Vec
from fastvec.training import rounds, tiles

TRAINERS = {
    "glove": GloVe,
    "fixed": partial(GloVe, biases="fixed"),
    "sn": RandWalk,
    "pmi": partial(RandWalk, objective="pmi"),
}


@pytest.fixture(params=TRAINERS)
def trainer(request):
    return partial(TRAINERS[request.param], vector_size=12, epochs=4, x_max=10)


class Calling(CallbackAny2Vec):
    def __init__(self, action):
        self.on_epoch_end = action


def test_words_of_a_topic_come_together(trainer, counts):
    model = trainer(counts, epochs=30)
    losses = [epoch.loss for epoch in model.history]
    assert losses[-1] < losses[0] and {epoch.tokens for epoch in model.history} == {counts.nnz}
    assert model.wv.get_vecattr("a0", "count") == counts.word_counts[counts.key_to_index["a0"]]
    near = [(w, n) for w in counts.index_to_key[:20] for n, _ in model.wv.most_similar(w, topn=5)]
    assert np.mean([word[0] == other[0] for word, other in near]) > 0.7


@pytest.mark.parametrize("name", TRAINERS)
def test_planted_counts_are_fitted_by_the_stated_formula(name):
    random = np.random.default_rng(1)
    v = random.normal(0, 0.4, (60, 4))
    dense = np.exp(((v[:, None] + v) ** 2).sum(axis=2) + 1.5)
    pmi = np.log(dense * dense.sum() / np.outer(dense.sum(1), dense.sum(0)))
    counts = Cooccurrence.from_scipy(dense, range(60))
    model = TRAINERS[name](counts, vector_size=8, epochs=300, x_max=1, learning_rate=0.03)
    w = model.wv.vectors
    if name == "sn":
        errors = ((w[:, None] + w) ** 2).sum(axis=2) + model.constant - np.log(dense)
    elif name == "pmi":
        errors = w @ w.T - pmi
    else:
        errors = model.word_vectors.vectors @ model.context_vectors.vectors.T
        errors += model.word_biases[:, None] + model.context_biases - np.log(dense)
        errors -= np.log(dense.sum()) * (name == "fixed")
    assert np.mean(errors**2) / 2 == pytest.approx(model.history[-1].loss, rel=0.5, abs=1e-4)
    assert np.std(errors) < (0.5 if name == "pmi" else 0.1) * np.std(pmi)
    if name == "fixed":
        np.testing.assert_allclose(model.word_biases, np.log(dense.sum(1)), rtol=1e-6)


def test_threads_and_disk_change_no_bit(trainer, counts, monkeypatch):
    monkeypatch.setattr(tiles, "_power_of_two", lambda least: 16)
    monkeypatch.setattr(tiles, "_FEWEST_RECORDS_A_TASK", 1)
    alone, many = trainer(counts, workers=1), trainer(counts, workers=5, memory=1e-4)
    assert np.array_equal(alone.wv.vectors, many.wv.vectors)
    assert [e.loss for e in alone.history] == [e.loss for e in many.history]
    assert not np.array_equal(alone.wv.vectors, trainer(counts, seed=2).wv.vectors)


def test_saving_and_training_further_equal_one_run(trainer, counts, text_file, tmp_path):
    whole, first = trainer(counts), trainer(corpus_file=text_file, window=5, min_count=3, epochs=2)
    first.save(tmp_path / "model")
    assert np.array_equal(KeyedVectors.load(tmp_path / "model").vectors, first.wv.vectors)
    loaded, copied = type(first).load(tmp_path / "model"), copy.deepcopy(first)
    first.train()
    loaded.train(corpus_file=text_file)
    copied.train(counts)
    for model in (first, loaded, copied):
        assert np.array_equal(model.wv.vectors, whole.wv.vectors)
        assert [e.loss for e in model.history] == [e.loss for e in whole.history]


def test_output_choices(counts):
    both, alone = (GloVe(counts, epochs=1, output=output) for output in (None, "w"))
    assert np.array_equal(alone.wv.vectors, both.word_vectors.vectors)
    assert np.array_equal(both.wv.vectors, alone.wv.vectors + alone.context_vectors.vectors)


def test_contexts_with_keys_of_their_own(tmp_path):
    dense = np.random.default_rng(0).poisson(2, (5, 700))
    counts = Cooccurrence.from_scipy(dense, list("abcde"), [f"doc{n}" for n in range(700)])
    GloVe(counts, vector_size=4).save(tmp_path / "model")
    model = GloVe.load(tmp_path / "model")
    assert (len(model.wv), model.context_vectors.index_to_key) == (5, counts.context_keys)
    assert model.history[-1].loss < model.history[0].loss
    for refusing in (RandWalk, partial(GloVe, output="w+c")):
        with pytest.raises(ValueError, match="context_keys"):
            refusing(counts)


def test_callbacks_see_each_epoch_and_may_save_and_stop(counts, tmp_path):
    def look(model):
        seen.append(model.wv["a0"].copy())
        model.save(tmp_path / "model")
        if len(seen) == 2:
            model.stop_training()

    seen = []
    model = GloVe(counts, callbacks=[Calling(look)])
    assert len(model.history) == 2 and not np.array_equal(*seen)
    assert np.array_equal(GloVe.load(tmp_path / "model").wv["a0"], model.wv["a0"])
    assert np.array_equal(GloVe(counts, epochs=2).wv["a0"], model.wv["a0"])


@pytest.mark.parametrize("error", [KeyboardInterrupt, ZeroDivisionError])
def test_an_error_or_ctrl_c_leaves_a_usable_model_and_no_thread(counts, monkeypatch, error):
    def fail(*_):
        raise error

    model, threads = GloVe(epochs=2, workers=4), threading.active_count()
    with monkeypatch.context() as patch, pytest.raises(error):
        patch.setattr(tiles, "_FEWEST_RECORDS_A_TASK", 1)
        patch.setattr(rounds.Meter, "advance", fail)
        model.train(counts)
    assert threading.active_count() == threads and np.isfinite(model.wv.vectors).all()
    model.train()
    assert len(model.history) == 2


def test_two_models_train_at_once_on_the_same_counts(counts):
    with ThreadPoolExecutor(2) as pool:
        first, second = pool.map(lambda _: RandWalk(counts, epochs=3).wv.vectors, range(2))
    assert np.array_equal(first, second)


@pytest.mark.parametrize("rate", [5, 1e4])
def test_divergence_stops_and_names_the_setting(trainer, counts, rate):
    model = trainer(learning_rate=rate)
    with pytest.raises(FloatingPointError, match="lower learning_rate"):
        model.train(counts)
    assert np.abs(model.wv.vectors).max() < 1
    model.learning_rate = trainer().learning_rate
    model.train()
    assert np.array_equal(model.wv.vectors, trainer(counts).wv.vectors)


def test_a_paused_run_resumes_to_the_same_bits(trainer, counts, tmp_path, monkeypatch):
    def die_later(*_):
        if not countdown.pop():
            raise ZeroDivisionError

    whole, path = trainer(counts, workers=2), tmp_path / "checkpoint"
    countdown = [0] + [1] * 11
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(rounds.Meter, "advance", die_later)
        trainer(counts, workers=2, checkpoint=path, checkpoint_minutes=0)
    assert len(type(whole).load(path).history) < 4
    with pytest.raises(ValueError, match="x_max was 10"):
        trainer(counts, x_max=5, checkpoint=path)
    with pytest.raises(ValueError, match="the data has changed"):
        trainer(
            Cooccurrence.from_scipy(counts.to_scipy() * 2, counts.index_to_key), checkpoint=path
        )
    resumed = trainer(counts, workers=7, memory=1e-4, checkpoint=path)
    assert np.array_equal(resumed.wv.vectors, whole.wv.vectors)
    assert [e.loss for e in resumed.history] == [e.loss for e in whole.history]


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"size": 5}, TypeError, "use vector_size="),
        ({"alpha": 0.75}, TypeError, "exponent="),
        ({"window": 5}, TypeError, "window cannot be given with counts"),
        ({"learning_rate": float("nan")}, ValueError, "learning_rate must be a finite"),
        ({"x_max": 0}, ValueError, "x_max must be above 0"),
        ({"biases": "none"}, ValueError, "biases must be one of"),
        ({"workers": 0}, ValueError, "workers"),
        ({"corpus_file": "text.txt"}, TypeError, "one of counts, corpus_file and sentences"),
        ({"counts": "text.txt"}, TypeError, "corpus_file="),
        ({"counts": np.eye(3)}, TypeError, "from_scipy"),
        ({"counts": None, "sentences": ["some", "words"]}, TypeError, "split it"),
        ({"counts": None, "sentences": [["a"]] * 9}, ValueError, "no two known words"),
    ],
)
def test_refusals(counts, arguments, error, message):
    with pytest.raises(error, match=message):
        GloVe(**{"counts": counts} | arguments)


def test_further_training_keeps_the_words_and_the_size(sentences, counts):
    model = RandWalk(counts, epochs=1, vector_size=4)
    with pytest.raises(ValueError, match="other words"):
        model.train(Cooccurrence.from_corpus(sentences[:99]))
    model.train(sentences=[*sentences[:99], ["new"] * 9])
    assert model.wv.index_to_key == counts.index_to_key and model.history[1].tokens < counts.nnz
    model.vector_size = 5
    with pytest.raises(ValueError, match="vector_size cannot change"):
        model.train()


def test_divergence_spoils_neither_the_vectors_nor_the_checkpoint(trainer, text_file, tmp_path):
    model = trainer(corpus_file=text_file, window=5, epochs=1)
    model.learning_rate = 50
    with pytest.raises(FloatingPointError):
        model.train(checkpoint=tmp_path / "checkpoint", checkpoint_minutes=0)
    assert np.abs(model.wv.vectors).max() < 10 and not list(tmp_path.iterdir())


def test_a_runaway_constant_does_not_hide_divergence(counts):
    with pytest.raises(FloatingPointError):
        RandWalk(counts, learning_rate=1, epochs=1)


def test_probabilities_are_refused(counts):
    shares = Cooccurrence.from_scipy(counts.to_scipy() / 1e5, counts.index_to_key)
    with pytest.raises(ValueError, match="lower x_max"):
        GloVe(shares)
    assert GloVe(shares, x_max=1e-4, epochs=1).history


def test_a_resumed_run_has_the_settings_that_callbacks_gave_it(counts, tmp_path):
    def halve(model):
        model.learning_rate /= 2
        if len(model.history) == 3 and failures:
            raise failures.pop()

    failures = []
    run = partial(GloVe, counts, epochs=4, vector_size=4, callbacks=[Calling(halve)])
    whole = run()
    failures.append(ZeroDivisionError)
    with pytest.raises(ZeroDivisionError):
        run(checkpoint=tmp_path / "checkpoint", checkpoint_epochs=1)
    assert np.array_equal(run(checkpoint=tmp_path / "checkpoint").wv.vectors, whole.wv.vectors)


def test_a_long_sn_run_does_not_get_worse_and_can_still_learn(counts, sentences):
    model = RandWalk(counts, vector_size=20, epochs=150, learning_rate=0.05)
    losses = [epoch.loss for epoch in model.history]
    assert losses[-1] < 1.01 * min(losses) and model._epoch_rate() < 0.05
    model.train(sentences=sentences[:300], epochs=3)
    assert model.history[-1].loss < 0.8 * model.history[-3].loss


def test_each_objective_has_its_own_rate():
    assert [RandWalk(objective=name).learning_rate for name in ("sn", "pmi")] == [0.01, 0.04]
    assert RandWalk(objective="pmi", learning_rate=0.01).learning_rate == 0.01
