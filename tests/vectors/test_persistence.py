import copy
import pickle
from pathlib import Path

import numpy as np
import pytest

from fastvec.models.keyedvectors import KeyedVectors


def through_file(mmap):
    def reload(vectors, path):
        vectors.save(path)
        return KeyedVectors.load(path, mmap=mmap)

    return reload


@pytest.mark.parametrize(
    "duplicate",
    [
        through_file(None),
        through_file("r"),
        lambda vectors, _: pickle.loads(pickle.dumps(vectors)),
        lambda vectors, _: copy.deepcopy(vectors),
    ],
)
def test_everything_survives(ours, tmp_path, duplicate):
    ours[np.int64(7)] = np.ones(23)
    ours.set_vecattr("w1", "tag", "noun")
    ours.set_vecattr("w1", "weight", 0.5)
    ours.vectors_lockf = np.linspace(0, 1, 301, dtype=np.float32)
    again = duplicate(ours, tmp_path / "model")
    assert again.key_to_index == ours.key_to_index
    np.testing.assert_equal(again.expandos, ours.expandos)
    np.testing.assert_array_equal(again.vectors_lockf, ours.vectors_lockf)
    assert again.most_similar(7) == ours.most_similar(7)


def test_a_read_only_map_refuses_edits_but_can_grow(ours, tmp_path):
    mapped = through_file("r")(ours, tmp_path / "model")
    with pytest.raises(ValueError, match="read-only"):
        mapped["w0"] = np.ones(23)
    mapped["new"] = np.ones(23)
    assert mapped["new"].sum() == 23


def test_an_empty_table_survives(tmp_path):
    assert through_file(None)(KeyedVectors(5), tmp_path / "model").vectors.shape == (0, 5)


def test_other_models_content_is_ignored(ours):
    stored = ours.to_stored()
    stored.arrays["output"] = np.ones(3)
    stored.settings["window"] = 5
    assert list(KeyedVectors.from_stored(stored).expandos) == ["count"]


def test_counts_are_unknown_unless_given(ours, tmp_path):
    path, counts = tmp_path / "v.bin", tmp_path / "counts"
    ours.save_word2vec_format(path, counts, binary=True)
    assert KeyedVectors.load_word2vec_format(path, counts).get_vecattr("w0", "count") == 100
    bare = KeyedVectors.load_word2vec_format(path)
    for needs_counts in (lambda: bare.get_vecattr(0, "count"), bare.sort_by_descending_frequency):
        with pytest.raises(KeyError, match="fvocab="):
            needs_counts()
    with pytest.raises(ValueError, match="no word counts"):
        bare.save_word2vec_format(tmp_path / "other", counts)
    bare.save_word2vec_format(tmp_path / "other", binary=True)
    assert (tmp_path / "other").read_bytes() == path.read_bytes()
    counts.write_text("w0 3\n")
    with pytest.raises(ValueError, match="lacks 299 of the words, first 'w1'"):
        KeyedVectors.load_word2vec_format(path, counts)


def test_limit_and_datatype(ours, tmp_path):
    ours.save_word2vec_format(tmp_path / "v.txt")
    half = KeyedVectors.load_word2vec_format(tmp_path / "v.txt", limit=9, datatype=np.float16)
    assert (half.vectors.shape, half.vectors.dtype) == ((9, 23), np.float16)
    assert half.most_similar("w0")[0][0] == ours.most_similar("w0", restrict_vocab=9)[0][0]


def test_intersect_takes_and_locks_shared_rows(tmp_path):
    path = tmp_path / "v.txt"
    path.write_text("3 2\nb 1 2\nother 3 4\n1 5 6\n")
    vectors = KeyedVectors.from_arrays(["a", "b", 1], np.zeros((3, 2), np.float32))
    vectors.intersect_word2vec_format(path)
    assert vectors.vectors.tolist() == [[0, 0], [1, 2], [5, 6]]
    assert vectors.vectors_lockf.tolist() == [1, 0, 0]
    with pytest.raises(ValueError, match="size 2, not 3"):
        KeyedVectors(3).intersect_word2vec_format(path)


def test_projector_files_have_a_line_a_key(ours, tmp_path):
    names = ours.save_projector(tmp_path / "p")
    assert [len(Path(name).read_text().splitlines()) for name in names] == [300, 300]
