"""A little text on a large model trains only the rows that it reaches."""

import copy

import numpy as np
import pytest

from fastvec import Word2Vec
from fastvec.training import gathering, tables
from fastvec.training.huffman import Tree
from fastvec.training.sampling import Distributions

WORDS = 600
TEXT = [[3, 500, "?", 7, 3], [], [9, 599, 500]]


@pytest.fixture
def large(small):
    def make(**settings):
        model = small(**settings)
        model.build_vocab_from_freq({word: 5000 // (word + 1) for word in range(WORDS)})
        chance = np.random.default_rng(0)
        for table in model._output_tables.values():
            table[:] = chance.normal(0, 0.3, table.shape)
        return model

    return make


@pytest.fixture
def padding(monkeypatch):
    """Lists the times that a whole model is padded."""
    calls, padded = [], tables.padded
    monkeypatch.setattr(tables, "padded", lambda *given: calls.append(1) or padded(*given))
    return calls


def train_whole(model, *arguments, **settings):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(gathering, "_WORDS_A_GATHERED_ROW", np.inf)
        return model.train(*arguments, **settings)


@pytest.mark.parametrize("sg", [0, 1])
@pytest.mark.parametrize("objective", [{}, {"hs": 1, "negative": 0}, {"hs": 1}, {"tied": True}])
def test_gathering_is_the_same_training(large, padding, assert_same, sg, objective):
    # At this exponent every negative is the commonest word, however it is drawn.
    model = large(sg=sg, ns_exponent=100, sample=0.001, **objective)
    if not model.tied:
        model.wv.vectors_lockf = np.linspace(0, 2, WORDS)
    whole, before = copy.deepcopy(model), model.wv.vectors.copy()
    totals = model.train(TEXT)
    assert not padding
    assert train_whole(whole, TEXT) == totals
    assert padding
    assert_same(model, whole)
    assert (model.wv.vectors != before).any()


@pytest.mark.parametrize("count", [1, 7, 900])
def test_the_sample_of_negatives_is_fair(count):
    counts = np.int64([900, 0, 90, 9, 1])
    distributions = Distributions(counts, 0, 0.75)
    drawn = [distributions.noise_sample(count, offset) for offset in np.linspace(0, 1, 2001)]
    expected = np.maximum(counts, 1) ** 0.75
    shares = np.bincount(np.concatenate(drawn)) / (2001 * count)
    np.testing.assert_allclose(shares, expected / expected.sum(), atol=1e-3)


def test_negatives_move_as_they_do_in_the_whole_model(large):
    moved = []
    for train in (Word2Vec.train, train_whole):
        model = large(sg=1, epochs=1, alpha=1e-5, min_alpha=1e-5)
        model.wv.vectors[:], model.syn1neg[:] = 1, 0
        for _ in range(200):
            train(model, [[3, 500] * 10])
        moved.append(np.add.reduceat(np.minimum(model.syn1neg[:, 0], 0), [0, 5, 30, 150]))
    np.testing.assert_allclose(*moved, rtol=0.1)


def swap_two_words(model):
    keys = model.wv.index_to_key
    keys[3], keys[40] = keys[40], keys[3]


@pytest.mark.parametrize("train", [Word2Vec.train, train_whole])
@pytest.mark.parametrize(
    "edit",
    [
        swap_two_words,
        lambda model: model.wv.expandos["count"].put(200, 10**6),
        lambda model: model.wv.vectors_lockf.fill(0.5),
        lambda model: model.syn1neg.fill(0.1),
        lambda model: setattr(model, "sample", 1e-4),
        lambda model: setattr(model, "ns_exponent", 0),
        lambda model: setattr(model, "hs", True),
        lambda model: model.build_vocab([["?", 3]], update=True),
    ],
)
def test_an_edit_between_calls_takes_effect(large, assert_same, train, edit):
    train(model := large(), TEXT)
    unedited = copy.deepcopy(model)
    edit(model)
    fresh = copy.deepcopy(model)  # It keeps nothing from earlier calls.
    for each in (model, fresh, unedited):
        train(each, TEXT)
    assert_same(model, fresh)
    assert not np.array_equal(model.wv.vectors, unedited.wv.vectors)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda model: model.wv.vectors[model.wv.get_index(7)].fill(np.inf), "vectors holds NaN"),
        (lambda model: model.syn1neg[model.wv.get_index(9)].fill(np.nan), "syn1neg holds NaN"),
        (lambda model: setattr(model, "syn1neg", model.syn1neg[:, :3]), "syn1neg must"),
        (lambda model: setattr(model, "window", -1), "window"),
        (lambda model: setattr(model, "negative", 0), "nothing to train"),
        (lambda model: model.wv.expandos["count"].put(200, -1), "count"),
        (lambda model: model.wv.expandos.clear(), "count"),
        (lambda model: model.wv.index_to_key.__setitem__(200, 3), "twice"),
    ],
)
def test_state_that_is_spoilt_between_calls_is_refused(large, spoil, message):
    (model := large()).train(TEXT)
    spoil(model)
    with pytest.raises(ValueError, match=message):
        model.train(TEXT)


def test_divergence_leaves_no_nan(large):
    with pytest.raises(FloatingPointError, match="lower alpha"):
        (model := large(sg=1)).train(TEXT, start_alpha=1e30)
    assert np.isfinite(model.wv.vectors).all()


def test_text_without_known_words(large):
    assert large().train([["?", "!"]]) == (0, 4)
    with pytest.raises(ValueError, match="holds no words"):
        large().train([[]])


def test_every_way_of_calling_gives_the_same_bits(large, padding, assert_same, hooks, tmp_path):
    (expected := large()).train(TEXT)
    for text, options in [
        (iter(TEXT), {}),
        (TEXT, {"callbacks": [hooks(on_epoch_end=str)]}),
        (TEXT, {"checkpoint": tmp_path / "checkpoint"}),
    ]:
        (model := large(workers=3)).train(text, **options)
        assert_same(model, expected)
    assert not padding


def test_an_array_that_another_model_trains_on_is_refused(large):
    model, other = large(), large()
    other.wv.vectors = model.wv.vectors

    class Meddling:
        def __iter__(self):
            other.train(TEXT)
            yield from TEXT

    with pytest.raises(RuntimeError, match="another model"):
        model.train(Meddling(), total_examples=3)


def test_part_of_a_tree_keeps_its_paths():
    tree = Tree.from_counts(np.arange(1, 50))
    part, nodes = tree.part(words := np.array([0, 7, 48]))
    for word, path in zip(words, part.paths(), strict=True):
        np.testing.assert_array_equal(2 * nodes[path // 2] + path % 2, tree.paths()[word])


def test_large_tables_are_padded_on_threads_and_always_put_back():
    own = {name: tables.zeros(9000, 100) for name in ("sound", "spoilt")}
    for table in own.values():
        table[:] = values = np.arange(900_000).reshape(9000, 100)
    with tables.padded(own, workers=2) as padded:
        for rows in padded.values():
            np.testing.assert_array_equal(rows[:, :100], values)
    own["spoilt"][-1] = np.nan
    with pytest.raises(ValueError, match="spoilt holds NaN"), tables.padded(own, workers=2):
        pass
    np.testing.assert_array_equal(own["sound"], values)
