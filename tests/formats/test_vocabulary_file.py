"""Files of `word count` lines."""

import numpy as np
import pytest
from gensim.models import KeyedVectors
from hypothesis import given
from hypothesis import strategies as st

from fastvec.formats.vector_file import write_vectors
from fastvec.formats.vocabulary_file import read_counts, write_counts

WORDS = st.text(st.characters(codec="utf8", exclude_characters=" \n\ufeff"))


@given(counts=st.dictionaries(WORDS, st.integers(0, 10**15), min_size=1))
def test_round_trip(tmp_path_factory, counts):
    path = tmp_path_factory.getbasetemp() / "counts.gz"
    write_counts(path, list(counts), counts.values())
    assert list(read_counts(path).items()) == list(counts.items())


def test_exchange_with_gensim(tmp_path):
    vectors, ours, theirs = (tmp_path / name for name in ("vectors", "ours", "theirs"))
    write_vectors(vectors, ["</s>", "é"], np.eye(2))
    write_counts(ours, ["</s>", "é"], np.array([9, 4]))
    loaded = KeyedVectors.load_word2vec_format(str(vectors), fvocab=str(ours))
    loaded.save_word2vec_format(str(vectors), fvocab=str(theirs))
    assert theirs.read_bytes() == ours.read_bytes() == "</s> 9\né 4\n".encode()


def test_untidy_file(tmp_path):
    (tmp_path / "counts").write_bytes("\ufeffa 3\r\n\n  b\xa0c\t2 \na 9\nd  1".encode())
    assert read_counts(tmp_path / "counts") == {"a": 3, "b\xa0c": 2, "d": 1}


def test_eight_bit_words_pass_through(tmp_path):
    write_counts(tmp_path / "counts", ["caf\udce9"], [1], unicode_errors="surrogateescape")
    assert read_counts(tmp_path / "counts", encoding="latin1") == {"café": 1}
    with pytest.raises(UnicodeDecodeError, match="row 1"):
        read_counts(tmp_path / "counts")


@pytest.mark.parametrize("row", ["b", "b -1", "b 1.5", "b c 1", "b 1,000", "b " + "9" * 30])
def test_faulty_row(tmp_path, row):
    (tmp_path / "counts").write_text(f"a 1\n{row}\n")
    with pytest.raises(ValueError, match="counts: row 2"):
        read_counts(tmp_path / "counts")


def test_empty_file(tmp_path):
    (tmp_path / "counts").touch()
    with pytest.raises(EOFError, match="empty"):
        read_counts(tmp_path / "counts")


@pytest.mark.parametrize(("key", "count"), [("a b", 1), ("a", -1), ("a", 0.5), ("a", np.nan)])
def test_refused_before_writing(tmp_path, key, count):
    with pytest.raises(ValueError, match="'a"):
        write_counts(tmp_path / "counts", [key], [count])
    assert not list(tmp_path.iterdir())
