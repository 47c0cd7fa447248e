"""Reading vector files as users have them."""

import gzip
import os
import pickle
import threading
from compression import zstd

import numpy as np
import pytest

from fastvec.formats import row_reader
from fastvec.formats.vector_file import read_vectors, write_vectors

KEYS = ["the", "café", "2024"]
VECTORS = np.float32([[0.5, -1.25], [1e-5, 2.5], [3, 0.1]])
ROWS = "the 0.5 -1.25\ncafé 1e-05 2.5\n2024 3.0 0.1\n".encode()
TEXT = b"3 2\n" + ROWS


def binary_file(header=b"3 2\n", keys=KEYS, vectors=VECTORS, row_end=b""):
    rows = zip(keys, vectors, strict=True)
    return header + b"".join(key.encode() + b" " + row.tobytes() + row_end for key, row in rows)


@pytest.fixture
def read(tmp_path):
    def read_content(content, name="vectors", **options):
        (tmp_path / name).write_bytes(content)
        return read_vectors(tmp_path / name, **options)

    return read_content


def assert_sample(result):
    keys, vectors = result
    assert keys == KEYS
    assert np.array_equal(vectors, VECTORS)
    assert vectors.dtype == np.float32
    assert vectors.flags.writeable and vectors.flags.c_contiguous


UNTIDY = {
    "clean": lambda text: text,
    "bom": lambda text: b"\xef\xbb\xbf" + text,
    "crlf": lambda text: text.replace(b"\n", b"\r\n"),
    "tabs": lambda text: text.replace(b" ", b"\t"),
    "padded tabs": lambda text: text.replace(b" ", b" \t "),
    "double spaces": lambda text: text.replace(b" ", b"  "),
    "trailing spaces": lambda text: text.replace(b"\n", b" \n"),
    "blank lines": lambda text: b"\n" + text.replace(b"\n", b"\n \r\n\n"),
    "indented": lambda text: b"  " + text.replace(b"\n", b"\n  "),
    "no final newline": lambda text: text.rstrip(),
}


@pytest.mark.parametrize("change", UNTIDY)
@pytest.mark.parametrize("content", [TEXT, ROWS])
def test_untidy_text(read, content, change):
    assert_sample(read(UNTIDY[change](content)))


@pytest.mark.parametrize("content", [TEXT, ROWS, binary_file(), binary_file(row_end=b"\n")])
@pytest.mark.parametrize("binary", [None, False, True])
@pytest.mark.parametrize("no_header", [None, False, True])
def test_content_overrules_flags(read, content, binary, no_header):
    assert_sample(read(content, binary=binary, no_header=no_header))


def test_flags_settle_what_content_leaves_open(read):
    assert read(b"1 1\n7 2\n")[0] == ["7"]
    assert read(b"1 1\n7 2\n", no_header=True)[0] == ["1", "7"]
    assert read(b"0.5 1 2\n1.5 3 4\n", no_header=True)[0] == ["0.5", "1.5"]
    assert read(b"1 1\na xyz?", binary=True)[1].tobytes() == b"xyz?"
    with pytest.raises(ValueError, match="not a finite number"):
        read(b"1 1\na xyz?", binary=False)


def test_text_whose_rows_are_as_long_as_binary_ones(read):
    assert read(b"2 2\na 0.5 0.25\nb 1.5 1.25\n", binary=True)[1].tolist()[1] == [1.5, 1.25]


@pytest.mark.parametrize("keys", [["a\xa0b", "\x85", "\u2028\u3000"], ["a", "", "b\tc\r"]])
def test_keys_with_other_white_space(read, keys):
    assert read("".join(f"{key} 1 2\n" for key in keys).encode())[0] == keys
    assert read(binary_file(keys=keys))[0] == keys


def test_first_of_repeated_keys_wins(read, caplog):
    assert_sample(read(b"5 2\nthe 0.5 -1.25\nthe 8 8\n" + ROWS))
    assert "left out 2 rows" in caplog.text


@pytest.mark.parametrize(
    ("content", "error", "message"),
    [
        (b"", EOFError, "empty"),
        (b" \n\n", EOFError, "white space"),
        (b"4 2\n" + ROWS, EOFError, "promises 4 rows.*after row 3"),
        (binary_file(b"4 2\n"), EOFError, "promises 4 rows.*after row 3"),
        (b"2 2\n" + ROWS, ValueError, "row 3 .*limit=2"),
        (binary_file(b"2 2\n"), ValueError, "row 3 .*limit=2"),
        (b"3 3\n" + ROWS, ValueError, "row 1 .* 2 values, but the header says 3"),
        (binary_file(b"3 1\n", row_end=b"\n"), ValueError, "row 2"),
        (TEXT.replace(b" 2.5", b""), ValueError, "row 2 .'café'. has 1 values"),
        (ROWS.replace(b"2.5", b"2.5 1"), ValueError, "row 2 .* 3 values, but row 1 has 2"),
        (TEXT[:-5], EOFError, "cut off in row 3"),
        (binary_file()[:-1], EOFError, "cut off in row 3"),
        (binary_file() + b"\x01\x02", ValueError, "2 bytes are left after row 3"),
        (TEXT.replace(b"2.5", b"NaN"), ValueError, "row 2 .*'NaN'"),
        (TEXT.replace(b"2.5", b"1e39"), ValueError, "row 2 .*infinity"),
        (
            binary_file(vectors=VECTORS * np.float32([[1], [np.nan], [1]])),
            ValueError,
            "row 2 .*NaN",
        ),
        (TEXT.replace(b".", b","), ValueError, "row 1 .*decimal point"),
        (TEXT.replace(b"caf", b"au caf"), ValueError, "row 2 .*cannot hold a space"),
        (TEXT.replace(b"\n", b"\r"), ValueError, "CR alone"),
        (b"1000000000000 300\n" + b"a 1\n" * 20_000, EOFError, "cannot fit"),
        (b"1000000000000 2\n" + ROWS, EOFError, "after row 3"),
        (b"1 1000000000000\n" + ROWS, ValueError, "dimensions"),
        (b"3 0\n" + ROWS, ValueError, "0 dimensions"),
        (binary_file(b""), ValueError, "lacks the `rows dimensions` line"),
        (b"0.5\t1.5\t2.5\n-1.0\t2.0\t3.0\n", ValueError, "without keys"),
        (b"\t0.5\t1.5\n\t1.0\t2.0\n", ValueError, "where its key should be"),
        (b"the quick brown fox\n", ValueError, "not a vector file"),
        (b"<!DOCTYPE html>\n<title>404</title>", ValueError, "HTML"),
        (b"version https://git-lfs.github.com/spec/v1\n", ValueError, "git lfs pull"),
        ((793712314).to_bytes(4, "little") + bytes(60), ValueError, "fastText"),
        (pickle.dumps({"vectors": 1}), ValueError, "from_gensim"),
        (gzip.compress(TEXT, mtime=0), ValueError, r"end its name in \.gz"),
        (zstd.compress(TEXT), ValueError, r"end its name in \.zst"),
        (TEXT.decode().encode("utf-16"), ValueError, "UTF-16"),
        (TEXT.decode().encode("utf-16-be"), ValueError, "UTF-16"),
        (TEXT.decode().encode("latin1"), UnicodeDecodeError, "row 2.*encoding="),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_faults_are_named(read, content, error, message):
    with pytest.raises(error, match=f"faulty: .*{message}"):
        read(content, "faulty")


@pytest.mark.parametrize("suffix", [".gz", ".bz2", ".xz", ".zst"])
def test_faulty_compression_is_named(read, tmp_path, suffix):
    write_vectors(tmp_path / f"whole{suffix}", KEYS, VECTORS)
    whole = (tmp_path / f"whole{suffix}").read_bytes()
    for content in (TEXT, whole[:-12], whole[:-30] + bytes(30)):
        with pytest.raises((OSError, EOFError, ValueError), match=f"faulty{suffix}: "):
            read(content, f"faulty{suffix}")


@pytest.mark.parametrize("key", ["a b", "new york", "são paulo fc"])
@pytest.mark.parametrize("row_end", [b"", b"\n"])
def test_binary_key_with_a_space(read, key, row_end):
    vectors = np.random.default_rng(0).standard_normal((3, 50), np.float32)
    content = binary_file(b"3 50\n", ["the", key, "end"], vectors, row_end)
    with pytest.raises(ValueError, match=f"row 2, '{key}', holds a space"):
        read(content, unicode_errors="replace", limit=2)
    assert read(content, limit=1)[0] == ["the"]


def test_huge_header_in_a_compressed_file(read):
    with pytest.raises(EOFError, match="after row 3"):
        read(gzip.compress(b"1000000000000 2\n" + ROWS), "vectors.gz")


@pytest.mark.parametrize("start", [TEXT, binary_file()])
def test_endless_row(read, monkeypatch, start):
    monkeypatch.setattr(row_reader, "LONGEST_ROW_BYTES", 1000)
    monkeypatch.setattr("fastvec.formats.vector_file.SAMPLE_BYTES", 10)
    with pytest.raises(ValueError, match="row 4 is longer"):
        read(start + b"x" * 5000)


def test_encodings(read):
    latin = TEXT.decode().encode("latin1")
    assert_sample(read(latin, encoding="latin1"))
    assert read(latin, unicode_errors="ignore")[0][1] == "caf"
    for encoding in ("utf-16", "no-such"):
        with pytest.raises(ValueError, match=encoding):
            read(TEXT, encoding=encoding)


@pytest.mark.parametrize("content", [TEXT, ROWS, binary_file()])
def test_limit(read, content):
    keys, vectors = read(content[:-6], limit=2)  # The fault lies beyond the limit.
    assert keys == KEYS[:2]
    assert np.array_equal(vectors, VECTORS[:2])
    assert_sample(read(content, limit=100))
    assert_sample(read(content, limit=0))
    with pytest.raises(ValueError, match="limit"):
        read(content, limit=-1)


def test_limit_gets_past_a_header_that_counts_too_few(read):
    assert_sample(read(TEXT + b"<unk> 1 1\n", limit=3))


def test_late_fault_has_its_row_and_leaves_no_thread(read, monkeypatch):
    monkeypatch.setattr(row_reader, "BLOCK_BYTES", 1000)
    rows = [b"word%d 0.25 0.5\n" % row for row in range(1, 9000)]
    rows[6999] = b"short 1\n"
    threads = threading.active_count()
    with pytest.raises(ValueError, match="row 7000 ") as caught:
        read(b"".join(rows))
    assert caught.traceback  # It keeps the reader's frames alive.
    assert threading.active_count() == threads


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_pipe(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    writer = threading.Thread(target=(tmp_path / "pipe").write_bytes, args=[ROWS])
    writer.start()
    assert_sample(read_vectors(tmp_path / "pipe"))
    writer.join()


@pytest.mark.parametrize(("form", "cut"), [("%f", 1), ("%f", 7), ("%.6e", 1), ("%f ", 2)])
def test_a_cut_in_the_last_number_shows_if_numbers_have_one_form(read, caplog, form, cut):
    vectors = np.random.default_rng(0).standard_normal((30, 3))
    rows = (f"w{n} " + " ".join(form % x for x in row) for n, row in enumerate(vectors))
    text = "\n".join(rows).encode()
    assert np.allclose(read(text)[1], vectors, atol=1e-5)
    with pytest.raises(EOFError, match="last number of row 30"):
        read(text[:-cut])
    assert len(read(text[:-cut], limit=29)[0]) == 29
    assert not caplog.text


def test_other_text_without_a_final_newline_is_read_with_a_warning(read, caplog):
    assert_sample(read(TEXT))
    assert len(read(TEXT[:-1], limit=2)[0]) == 2
    assert not caplog.text
    assert_sample(read(TEXT[:-1]))
    assert "last number may be cut off" in caplog.text
