import gzip
import io

import pytest

from fastvec.corpus import text_files
from fastvec.corpus.line_corpora import LineSentence
from fastvec.corpus.sources import as_source

TEXT = "the café is\nopen now\n"
LINES = [["the", "café", "is"], ["open", "now"]]


@pytest.fixture
def read(read_back, tmp_path):
    def read(content, name="text.txt", **options):
        (tmp_path / name).write_bytes(content)
        return read_back(as_source(None, tmp_path / name, **options))[0]

    return read


@pytest.mark.parametrize(
    "text",
    [
        TEXT.replace("\n", "\r\n"),
        TEXT.replace("\n", "\r"),
        TEXT.replace("\n", " \n\n \n"),
        TEXT.replace(" ", "\t"),
        TEXT.replace(" ", "\u00a0"),
        TEXT.replace(" ", "\u3000"),
        TEXT.rstrip(),
        "\ufeff" + TEXT,
    ],
)
def test_layouts_read_as_the_clean_file(read, text):
    assert read(text.encode()) == LINES


@pytest.mark.parametrize("encoding", ["latin-1", "utf-16", "utf-16-be", "utf-32", "utf-8-sig"])
def test_a_named_encoding_is_read(read, encoding):
    assert read(TEXT.encode(encoding), encoding=encoding) == LINES


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (TEXT.encode("latin-1"), r"caf\\xe9.*text.txt.*encoding="),
        (TEXT.encode("utf-16"), "text.txt.*encoding="),
        (TEXT.encode("utf-16-le"), "text.txt.*encoding="),
        (gzip.compress(TEXT.encode()), "text.txt.*compressed"),
    ],
)
def test_no_encoding_is_guessed(read, content, message):
    with pytest.raises(ValueError, match=message):
        read(content)


def test_unicode_errors(read):
    assert read(b"caf\xe9 x", unicode_errors="replace") == [["caf\ufffd", "x"]]
    assert read(b"caf\xe9 x", unicode_errors="ignore") == [["caf", "x"]]
    assert read(b"caf\xe9 x", unicode_errors="surrogateescape") == [["caf\udce9", "x"]]


@pytest.mark.parametrize("name", ["text.gz", "text.bz2", "text.xz", "text.zst"])
def test_a_damaged_archive_is_named(read, name):
    with pytest.raises((OSError, ValueError), match=name):
        read(b"plain text, in fact", name)


def test_a_cut_off_archive_is_an_error(read):
    with pytest.raises(EOFError, match=r"text\.gz"):
        read(gzip.compress(TEXT.encode())[:-9], "text.gz")


def test_long_and_special_tokens_are_not_cut_or_merged(read):
    line = ["é" * 500, "é" * 499 + "e!", "x" * 600_000, "<unk>", "</s>"]
    assert read(" ".join(line).encode()) == [line]


def test_a_token_past_the_limit_is_refused(read, monkeypatch):
    monkeypatch.setattr(text_files, "BLOCK_BYTES", 64)
    monkeypatch.setattr(text_files, "LONGEST_TOKEN", 1000)
    assert read(b"a " + b"x" * 1000 + b" b") == [["a", "x" * 1000, "b"]]
    with pytest.raises(ValueError, match="a token is over 1,000 bytes"):
        read(b"x" * 1100)


def test_a_folder_is_read_by_name_without_hidden_files(read_back, tmp_path):
    (tmp_path / "b").mkdir()
    for name, text in {"c": "three", "a": "\ufeffone", "b/z": "\ufefftwo", ".notes": "no"}.items():
        (tmp_path / name).write_bytes(text.encode())
    assert read_back(as_source(None, tmp_path))[0] == [["one"], ["two"], ["three"]]


def test_the_users_file_stays_open(read_back):
    file = io.BytesIO(TEXT.encode("latin-1"))
    for _ in range(2):
        assert read_back(as_source(None, file, encoding="latin-1"))[0] == LINES


class Reversed(LineSentence):
    def __iter__(self):
        return (line[::-1] for line in super().__iter__())


def test_decoding_given_beside_a_corpus_class_is_honoured_or_refused(read_back):
    file = io.BytesIO(TEXT.encode("latin-1"))
    for own in (None, "iso-8859-1"):
        source = as_source(LineSentence(file, encoding=own), None, encoding="latin-1")
        assert read_back(source)[0] == LINES
    source = as_source(LineSentence(file), None, unicode_errors="ignore")
    assert read_back(source)[0][0] == ["the", "caf", "is"]
    for lines in (LineSentence(file, encoding="utf8"), Reversed(file)):
        with pytest.raises(ValueError, match="encoding is 'iso8859-1' for the model"):
            as_source(lines, None, encoding="latin-1")


def test_only_a_subclass_with_its_own_iteration_is_iterated(read_back):
    file = io.BytesIO(TEXT.encode())
    assert isinstance(as_source(LineSentence(file), None), text_files.TextFiles)
    assert read_back(as_source(Reversed(file), None))[0] == [line[::-1] for line in LINES]
