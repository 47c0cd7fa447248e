"""Keys, edits and the cases where gensim goes wrong."""

import copy
import pickle

import numpy as np
import pytest

from fastvec.models.keyedvectors import KeyedVectors


def test_from_arrays_takes_the_array_itself():
    vectors = np.eye(2, dtype=np.float32)
    assert KeyedVectors.from_arrays("ab", vectors).vectors is vectors


@pytest.mark.parametrize(
    ("keys", "vectors", "counts", "message"),
    [
        ("aa", np.eye(2), None, "'a' is given more than once"),
        ("abc", np.eye(2), None, "each of the 3 keys"),
        ("ab", np.ones(2), None, "one row a key"),
        ("ab", np.eye(2), [1], "'count' has shape"),
    ],
)
def test_from_arrays_refuses_misfits(keys, vectors, counts, message):
    with pytest.raises(ValueError, match=message):
        KeyedVectors.from_arrays(keys, vectors, counts)


def test_integer_keys_are_never_row_numbers(ours):
    items = KeyedVectors.from_arrays(np.array([2, 70, 0, 50]), ours.vectors[:4])
    assert items.get_index(np.int32(0)) == 2
    assert 1 not in items
    assert {key for key, _ in items.most_similar(2)} == {70, 0, 50}
    assert {key for key, _ in items.most_similar_cosmul(np.array([2, 70]))} == {0, 50}
    assert items.most_similar_batch(np.array([70]))[0][0][0] == items.most_similar(70)[0][0]


def test_one_integer_key_ends_row_numbers(ours):
    assert 5 in ours
    ours[1000] = np.ones(23)
    assert 5 not in ours


@pytest.mark.parametrize(
    ("typed", "meant"),
    [("Paris", "paris"), ("pairs", "paris"), ("pari", "paris"), ("new york", "new_york"), ("7", 7)],
)
def test_unknown_key_suggests_spellings(typed, meant):
    vectors = KeyedVectors.from_arrays(["paris", "new_york", 7], np.eye(3))
    with pytest.raises(KeyError, match=f"not present; did you mean {meant!r}") as caught:
        vectors[typed]
    assert str(caught.value) in pickle.loads(pickle.dumps(caught.value)).args


def test_retired_members_name_their_successor(ours):
    with pytest.raises(AttributeError, match="use index_to_key"):
        _ = ours.index2word


def test_cosines_follow_any_edit(ours):
    ours.most_similar("w0")
    ours.vectors[5] = 9 * ours.vectors[0]
    assert ours.most_similar("w0")[0] == ("w5", pytest.approx(1))
    ours.vectors = np.asfortranarray(ours.vectors[:, :7], np.float64)
    assert ours.most_similar("w0")[0] == ("w5", pytest.approx(1))
    assert ours.most_similar_batch(["w0"])[0][0] == ("w5", pytest.approx(1))


@pytest.mark.parametrize("vectors", [np.ones((5, 23)), np.ones(300), np.full((300, 23), "x"), None])
def test_a_replaced_array_must_fit(ours, vectors):
    ours.vectors = vectors
    with pytest.raises(ValueError, match="each of the 300 keys"):
        ours.most_similar("w0")


def test_zero_vectors_score_zero(ours):
    ours.vectors[1] = 0
    assert ours.similarity("w0", "w1") == 0
    assert not ours.most_similar("w1", topn=None).any()
    assert ours.most_similar("w0", topn=None)[1] == 0
    assert not ours.get_normed_vectors()[1].any()


def test_whole_number_vectors_give_fractions():
    vectors = KeyedVectors(2, dtype=np.int32)
    vectors.add_vectors(["a", "b"], [[3, 4], [0, 1]])
    assert vectors.get_vector("a", norm=True) == pytest.approx([0.6, 0.8])
    assert vectors.get_mean_vector(["a", "b"], pre_normalize=False).tolist() == [1.5, 2.5]


def test_nan_is_refused(ours):
    ours.vectors[7, 3] = np.nan
    with pytest.raises(ValueError, match="NaN"):
        ours.most_similar("w0")


def test_batch_equals_single_queries(ours):
    queries = ["w1", ours.vectors[2], 250]
    for query, found in zip(queries, ours.most_similar_batch(queries, 5, 100), strict=True):
        assert dict(found) == pytest.approx(
            dict(ours.most_similar(query, topn=5, restrict_vocab=100)), abs=1e-6
        )
    assert ours.most_similar_batch([]) == []
    assert ours.most_similar_batch(["w1"], topn=0) == [[]]


def test_cosmul_honours_restrict_vocab(ours):
    assert {key for key, _ in ours.most_similar_cosmul("w0", restrict_vocab=3)} == {"w1", "w2"}


def test_unusable_arguments_are_refused(ours):
    with pytest.raises(ValueError, match="indexer"):
        ours.most_similar("w0", restrict_vocab=3, indexer=object())
    with pytest.raises(ValueError, match="restrict_vocab"):
        ours.most_similar("w0", restrict_vocab=-1)
    with pytest.raises(ValueError, match="similarity_function"):
        ours.evaluate_word_analogies("unread", similarity_function="wmdistance")


def test_added_rows_keep_everything_in_step(ours):
    ours.vectors_lockf = np.zeros(300, np.float32)
    ours.add_vectors(["a", "w0", "a", "b"], np.eye(4, 23), {"tag": ["x", "y", "z", "t"]})
    assert ours.index_to_key[300:] == ["a", "b"]
    assert ours.expandos["tag"][300:].tolist() == ["x", "t"]
    assert ours.expandos["count"][300:].tolist() == [0, 0]
    assert ours.vectors_lockf[299:].tolist() == [0, 1, 1]
    np.testing.assert_array_equal(ours[["a", "b"]], np.eye(4, 23)[[0, 3]])


def test_a_refused_addition_changes_nothing(ours):
    with pytest.raises(ValueError, match="shape"):
        ours.add_vectors(["a"], np.ones((1, 1)))
    assert "a" not in ours


def test_rows_set_aside_are_filled_first_and_never_found():
    vectors = KeyedVectors(2, count=3)
    assert [vectors.add_vector("a", [1, 0]), vectors.add_vector("b", [-1, 0])] == [0, 1]
    assert vectors.most_similar("a") == [("b", -1)]
    vectors.add_vectors(["c", "d"], np.eye(2))
    assert vectors.key_to_index == {"a": 0, "b": 1, "c": 2, "d": 3}
    assert vectors.vectors.shape == (4, 2)


@pytest.mark.parametrize("vector", [[1], [1, 2, 3], 5, ["x", "y"], np.ones((2, 2))])
def test_a_row_set_aside_takes_no_misfit(vector):
    vectors = KeyedVectors(2, count=3)
    with pytest.raises(ValueError):
        vectors.add_vector("a", vector)
    assert (vectors.index_to_key, vectors.key_to_index) == ([None] * 3, {})


def test_rows_added_one_by_one(ours):
    start, values = ours.vectors, np.random.default_rng(0).random((100, 23), np.float32)
    for number, vector in enumerate(values):
        assert ours.add_vector(f"n{number}", vector) == 300 + number
        ours = pickle.loads(pickle.dumps(ours)) if number == 50 else ours
    np.testing.assert_array_equal(ours.vectors, np.vstack([start, values]), strict=True)
    assert not ours.expandos["count"][300:].any()


@pytest.mark.parametrize("view", [slice(None), slice(None, None, -1), None])
def test_two_tables_on_one_array_grow_apart(ours, view):
    ours["a"] = np.ones(23)
    other = copy.deepcopy(ours)
    other.vectors = ours.vectors if view is None else ours.vectors[view]
    before = other.vectors.copy()
    other["b"], ours["b"] = np.full(23, 2), np.full(23, 3)
    assert (other["b"][0], ours["b"][0]) == (2, 3)
    np.testing.assert_array_equal(other.vectors[:-1], before)


def test_word_movers_distance():
    line = KeyedVectors.from_arrays("abcd", [[0, 0], [1, 0], [3, 0], [7, 0]])
    # Half of a moves to c, and the other half and all of b move to c and d in order.
    expected = 3 / 2 + 7 / 6 + 6 / 3
    assert line.wmdistance("aabx", "cd", norm=False) == pytest.approx(expected)
    assert line.wmdistance("bc", "cb") == 0
    assert line.wmdistance("ab", "x") == np.inf


def test_coincident_vectors_are_no_distance_apart():
    vectors = np.random.default_rng(0).standard_normal((20, 30))
    twins = KeyedVectors.from_arrays(range(40), np.vstack([vectors, vectors]))
    assert twins.wmdistance(range(20), range(20, 40)) == 0


def test_narrow_weights_do_not_overflow(ours):
    keys = ours.index_to_key[:2]
    narrow = ours.most_similar([(key, np.int8(100)) for key in keys])
    assert narrow == ours.most_similar(keys)
