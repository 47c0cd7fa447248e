import io
import random
from collections import Counter

import pytest

from fastvec.corpus import counters, normaliser, text_files
from fastvec.corpus.line_corpora import LineSentence, PathLineSentences, Text8Corpus
from fastvec.corpus.normaliser import normal_words
from fastvec.corpus.sources import as_source


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("“Hello,", ["hello"]),
        ("—", []),
        ("rock'n'roll/R2D2", ["rock", "n", "roll", "r2d2"]),
        ("_New_York_", ["new_york"]),
        ("__a__b__\u200c.\u0301_c\u0301_\nd", ["a__b", "ć", "d"]),
        ("CAFE\u0301!", ["caf\u00e9"]),
        ("Straße", ["straße"]),
        ("ΟΔΟΣ.", ["οδος"]),
        ("İSTANBUL", ["istanbul"]),
        ("हिन्दी।भाषा", ["हिन्दी", "भाषा"]),
        ("தமிழ்,", ["தமிழ்"]),
        ("كَتَبَ،", ["كَتَبَ"]),
        ("می\u200cخواهم\u200c", ["می\u200cخواهم"]),
        ("\u200fשָׁלוֹם", ["שָׁלוֹם"]),
        ("hy\u00adphen", ["hyphen"]),
        ("ภาษา\u200bไทย", ["ภาษา", "ไทย"]),
        ("你好，世界。", ["你好", "世界"]),
        ("\u1112\u1161\u11ab", ["한"]),
        ("i❤\ufe0fyou", ["i", "you"]),
        ("\udce9T\udce9.", ["\udce9T\udce9."]),
    ],
)
def test_words_of_each_script(text, words):
    assert normal_words(text) == words
    assert [again for word in words for again in normal_words(word)] == words


def test_corpus_classes_cut_sentences_after_normalising(tmp_path):
    path = tmp_path / "prose.txt"
    path.write_text("One,two -- THREE!\n***\nFour.")
    lines = [["one", "two"], ["three"], ["four"]]
    assert list(LineSentence(path, 2, normalize=True)) == lines
    assert list(PathLineSentences(tmp_path, 2, normalize=True)) == lines
    assert list(Text8Corpus(path, 2, normalize=True)) == [["one", "two"], ["three", "four"]]


def test_python_sees_each_distinct_token_once(read_back, monkeypatch):
    calls = Counter()
    lowered = normaliser._lowered
    monkeypatch.setattr(normaliser, "_lowered", lambda t: calls.update(t.split()) or lowered(t))
    monkeypatch.setattr(text_files, "BLOCK_BYTES", 16)
    read_back(as_source(None, io.BytesIO(b"A b, A c\n" * 50), normalize=True), workers=1)
    assert calls == {"A": 1, "b,": 1, "c": 1}


def test_forgetting_changes_nothing(read_back, monkeypatch):
    monkeypatch.setattr(normaliser, "MOST_REMEMBERED", 2)
    monkeypatch.setattr(text_files, "BLOCK_BYTES", 8)
    source = as_source(None, io.BytesIO(b"A b, A-c d\n" * 20), normalize=True)
    assert b"".join(source.blocks()).split() == [b"a", b"b", b"a", b"c", b"d"] * 20
    monkeypatch.setattr(counters, "MOST_WORDS", 4)
    counts = [("a", 40), ("b", 20), ("c", 20), ("d", 20)]
    assert read_back(source, 2) == ([["a", "b", "a", "c", "d"]] * 20, counts)


@pytest.mark.parametrize("odd", [[], ["\udce9T."], [7, "\x1f7"]])
def test_tokens_in_bulk_give_what_each_gives_alone(read_back, odd):
    letters = [*"aΣİÉ1_.\n\0 \u0301\u00ad\u200b\u200cह\u093f\u1112\u1161𐐀", ""]
    tokens = ["".join(random.Random(seed).choices(letters, k=4)) for seed in range(2000)]
    expected = [word for token in tokens for word in normal_words(token)]
    assert read_back(as_source([tokens + odd], None, normalize=True))[0] == [expected + odd]


def test_another_encoding_is_not_guessed(read_back):
    content = "CAFÉ, olé".encode("latin-1")
    with pytest.raises(UnicodeDecodeError, match=r"CAF.*encoding="):
        read_back(as_source(None, io.BytesIO(content), normalize=True))
    source = as_source(None, io.BytesIO(content), encoding="latin-1", normalize=True)
    assert read_back(source)[0] == [["café", "olé"]]
