import gzip
import io

import pytest
from gensim import utils as their_utils
from gensim.models import word2vec as theirs
from hypothesis import given
from hypothesis import strategies as st

from fastvec import utils
from fastvec.models import word2vec as ours

TEXT = "a b c d e\n\n  f\u00a0g\r\nh é i j\n" + "k " * 25_001 + "\nlast"


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "b.txt").write_bytes(TEXT.encode())
    (tmp_path / "a.txt.gz").write_bytes(gzip.compress(TEXT.upper().encode()))
    return tmp_path


@pytest.mark.parametrize(
    ("kind", "name", "arguments"),
    [
        ("LineSentence", "b.txt", ()),
        ("LineSentence", "a.txt.gz", (2,)),
        ("LineSentence", "b.txt", (4, 3)),
        ("LineSentence", "b.txt", (4, 0)),
        ("PathLineSentences", "", ()),
        ("PathLineSentences", "", (3, 1)),
        ("PathLineSentences", "b.txt", ()),
        ("Text8Corpus", "b.txt", ()),
        ("Text8Corpus", "a.txt.gz", (7,)),
    ],
)
def test_corpus_classes(folder, read_back, kind, name, arguments):
    expected = list(getattr(theirs, kind)(str(folder / name), *arguments))
    corpus = getattr(ours, kind)(folder / name, *arguments)
    assert list(corpus) == list(corpus) == expected
    assert read_back(corpus.text_files())[0] == expected


def test_open_files():
    for file in (io.BytesIO(TEXT.encode()), io.StringIO(TEXT)):
        assert list(theirs.LineSentence(file)) == list(ours.LineSentence(file))


def test_a_missing_folder(tmp_path):
    for module in (ours, theirs):
        with pytest.raises(ValueError, match=r"neither a file nor"):
            module.PathLineSentences(str(tmp_path / "gone"))


@given(st.text() | st.text("aÉ_ 1²İ\u0301'ß"), st.booleans(), st.booleans())
def test_text_helpers(text, lower, deacc):
    assert utils.deaccent(text) == their_utils.deaccent(text)
    assert list(utils.tokenize(text, lower, deacc)) == list(
        their_utils.tokenize(text, lower, deacc)
    )
    for document in (text, text.encode() + b"\xff"):
        expected = their_utils.simple_preprocess(document, deacc, 1, 4)
        assert utils.simple_preprocess(document, deacc, 1, 4) == expected


def test_trim_rule_verdicts():
    for name in ("RULE_DEFAULT", "RULE_DISCARD", "RULE_KEEP"):
        assert getattr(utils, name) == getattr(their_utils, name)
