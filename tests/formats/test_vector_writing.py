"""Writing vector files, and exchanging them with gensim."""

import tracemalloc

import numpy as np
import pytest
from gensim.models import KeyedVectors
from hypothesis import example, given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from fastvec._native import core
from fastvec.formats import row_reader, row_writer
from fastvec.formats.vector_file import read_vectors, write_vectors

TABLE = np.float32([[0.5, -1.25], [1e-5, 2]])
WORDS = st.text(st.characters(codec="utf8", exclude_characters=" \t\n\ufeff"), min_size=1)
FORMS = [
    {"binary": True},
    {"binary": True, "layout": "c"},
    {"binary": False},
    {"binary": False, "header": False},
]


@st.composite
def tables(draw):
    keys = draw(st.lists(WORDS, min_size=1, max_size=6, unique=True))
    values = st.floats(width=32, allow_nan=False, allow_infinity=False)
    return keys, draw(arrays(np.float32, (len(keys), draw(st.integers(1, 9))), elements=values))


def random_table(rows, dimensions):
    vectors = np.random.default_rng(0).standard_normal((rows, dimensions), np.float32)
    return [f"wörd{row}" for row in range(rows)], vectors


def assert_same(result, keys, vectors):
    assert result[0] == keys
    assert result[1].shape == vectors.shape
    assert result[1].tobytes() == vectors.tobytes()


@pytest.mark.parametrize("form", FORMS, ids=str)
@given(table=tables())
@example(table=(["0\r:"], np.float32([[100]])))
def test_any_table_round_trips(tmp_path_factory, form, table):
    path = tmp_path_factory.getbasetemp() / "round-trip"
    write_vectors(path, *table, **form)
    assert_same(read_vectors(path, no_header="header" in form), *table)


@pytest.mark.parametrize("form", FORMS, ids=str)
@pytest.mark.parametrize("suffix", ["", ".gz", ".bz2", ".xz", ".zst"])
def test_many_blocks_round_trip(tmp_path, monkeypatch, form, suffix):
    monkeypatch.setattr(row_reader, "BLOCK_BYTES", 101)
    monkeypatch.setattr(row_writer, "BLOCK_VALUES", 500)
    table = random_table(300, 70)
    write_vectors(tmp_path / f"vectors{suffix}", *table, **form)
    assert_same(read_vectors(tmp_path / f"vectors{suffix}"), *table)


@pytest.mark.parametrize("binary", [False, True])
@pytest.mark.parametrize("shape", [(0, 3), (2, 40_000)])
def test_extreme_shapes(tmp_path, binary, shape):
    write_vectors(tmp_path / "vectors", *random_table(*shape), binary=binary)
    assert_same(read_vectors(tmp_path / "vectors"), *random_table(*shape))


@pytest.mark.parametrize("binary", [False, True])
def test_bytes_are_gensims(tmp_path, binary):
    keys, vectors = random_table(200, 50)
    keys[5:7] = ["", "line-end\r"]
    theirs = KeyedVectors(50)
    theirs.add_vectors(keys, vectors)
    theirs.save_word2vec_format(str(tmp_path / "theirs"), binary=binary)
    write_vectors(tmp_path / "ours", keys, vectors, binary=binary)
    assert (tmp_path / "ours").read_bytes() == (tmp_path / "theirs").read_bytes()
    assert_same(read_vectors(tmp_path / "theirs"), keys, vectors)


@pytest.mark.parametrize("form", [*FORMS, {"binary": False, "layout": "c"}], ids=str)
def test_gensim_reads_what_we_read(tmp_path, form):
    path = str(tmp_path / "vectors.gz")
    write_vectors(path, *random_table(200, 50), **form)
    theirs = KeyedVectors.load_word2vec_format(
        path, binary=form["binary"], no_header="header" in form
    )
    assert_same(read_vectors(path), theirs.index_to_key, theirs.vectors)


def test_c_layout(tmp_path):
    path = tmp_path / "vectors"
    keys = ["</s>", "caf\udce9"]
    write_vectors(path, keys, TABLE, layout="c", unicode_errors="surrogateescape")
    assert path.read_bytes() == b"2 2\n</s> 0.500000 -1.250000 \ncaf\xe9 0.000010 2.000000 \n"
    write_vectors(path, ["a", "b"], TABLE, layout="c", binary=True)
    assert path.read_bytes() == b"2 2\na %s\nb %s\n" % (TABLE[0].tobytes(), TABLE[1].tobytes())


@pytest.mark.parametrize("name", ["vectors", "vectors.gz"])
def test_order_prefix_and_append(tmp_path, name):
    write_vectors(tmp_path / name, [7, np.int64(8)], TABLE, order=[1, 0], header_rows=3)
    write_vectors(tmp_path / name, [7, 8], TABLE, order=[1], prefix="*", header=False, append=True)
    assert_same(read_vectors(tmp_path / name), ["8", "7", "*8"], TABLE[[1, 0, 1]])


def test_padded_table_is_not_copied(tmp_path, monkeypatch):
    monkeypatch.setattr(row_writer, "BLOCK_VALUES", 4096)
    keys, padded = random_table(2000, 512)
    tracemalloc.start()
    write_vectors(tmp_path / "vectors", keys, padded[:, :500], binary=True)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < padded.nbytes / 3
    assert_same(read_vectors(tmp_path / "vectors"), keys, padded[:, :500])


@pytest.mark.parametrize(
    ("keys", "vectors", "message"),
    [
        (["a", "new york"], TABLE, "'new york' holds a space"),
        (["a", "b\n"], TABLE, "line break"),
        (["a", "b\tc"], TABLE, "tab"),
        (["a", "\ud800"], TABLE, "not valid Unicode"),
        (["a", b"b"], TABLE, "neither text nor an integer"),
        ([1, "1"], TABLE, "both be written as '1'"),
        (["", "a"], TABLE, "cannot start with"),
        (["\ufeffa", "b"], TABLE, "cannot start with"),
        (["a", "b"], [[1, 2], [3, np.nan]], "'b' holds NaN"),
        (["a", "b"], [[1e39, 2], [3, 4]], "'a' holds NaN or infinity"),
        (["a", "b"], TABLE * 1j, "real numbers"),
        (["a"], TABLE, "1 keys need a vector each"),
    ],
)
def test_refused_before_writing(tmp_path, keys, vectors, message):
    with pytest.raises(ValueError, match=message):
        write_vectors(tmp_path / "vectors", keys, vectors, header=False)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("append", [False, True])
def test_failure_leaves_the_old_file(tmp_path, monkeypatch, append):
    def interrupt(*_):
        raise KeyboardInterrupt

    path = tmp_path / "vectors"
    path.write_bytes(b"old")
    monkeypatch.setattr(core, "print_vector_rows", interrupt)
    with pytest.raises(KeyboardInterrupt):
        write_vectors(path, ["a", "b"], TABLE, append=append)
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [b"old"]
