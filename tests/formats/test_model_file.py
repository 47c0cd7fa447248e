"""The model file."""

import io
import json
import sys

import numpy as np
import pytest
import safetensors.numpy
from gensim.models import KeyedVectors
from hypothesis import given
from hypothesis import strategies as st

from fastvec.formats.keys import pack_json
from fastvec.formats.model_file import (
    StoredModel,
    is_model_file,
    pack_keys,
    read_model,
    reporting_damage,
    unpack_keys,
    write_model,
)
from fastvec.formats.vector_file import read_vectors

ANY_TEXT = st.text(st.characters() | st.sampled_from(' \n\0"\\\ud83d\ude00'))
ANY_KEY = st.recursive(
    ANY_TEXT | st.integers() | st.floats() | st.booleans() | st.binary(),
    lambda parts: st.lists(parts, max_size=3).map(tuple),
    max_leaves=5,
)
TABLE = np.arange(24, dtype=np.float32).reshape(3, 8)
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX files")


def sample(**arrays):
    settings = {"size": 8, "rates": [0.025, None], "comment": "é\ud800"}
    return StoredModel("Word2Vec", settings, ["a b", 7, (b"x", 1.5)], {"vectors": TABLE, **arrays})


def assert_same(got, expected):
    assert (got.kind, got.settings, got.keys) == (expected.kind, expected.settings, expected.keys)
    assert list(got.arrays) == list(expected.arrays)
    for name, array in expected.arrays.items():
        assert got.arrays[name].dtype == array.dtype.newbyteorder("<")
        assert np.array_equal(got.arrays[name], array)


@pytest.fixture
def path(tmp_path):
    write_model(tmp_path / "model", sample())
    return tmp_path / "model"


@given(st.lists(ANY_KEY, max_size=5))
def test_any_keys_round_trip(keys):
    assert repr(unpack_keys(pack_keys(keys))) == repr(keys)


def test_numpy_keys_come_back_as_python_values():
    keys = [np.int32(3), np.str_("a"), np.float32(0.5), (np.True_, np.bytes_(b"b"))]
    assert repr(unpack_keys(pack_keys(keys))) == "[3, 'a', 0.5, (True, b'b')]"


@pytest.mark.parametrize("mmap", [None, "r", "r+", "c"])
def test_any_array_round_trips(path, mmap):
    stored = sample(
        **{
            code: TABLE.astype(code)
            for code in ["?", "i1", "u2", "f2", "i8", "f8", "g", "c16", ">f4", "U5", "S3", "m8[s]"]
        },
        padded=TABLE[:, :5],
        transposed=TABLE.T,
        reversed=TABLE[::-1],
        empty=np.zeros((0, 4)),
        scalar=np.array(3),
    )
    write_model(path, stored)
    assert_same(read_model(path, mmap), stored)


@pytest.mark.parametrize("name", ["plain", "model.gz", "model.xz", "model.zst"])
def test_paths(tmp_path, name):
    write_model(tmp_path / name, sample())
    assert is_model_file(tmp_path / name)
    loaded = read_model(str(tmp_path / name))
    assert_same(loaded, sample())
    assert loaded.arrays["vectors"].flags.writeable
    assert [file.name for file in tmp_path.iterdir()] == [name]


def test_handles(path):
    handle = io.BytesIO()
    write_model(handle, sample())
    assert handle.getvalue() == path.read_bytes()
    handle.seek(0)
    assert_same(read_model(handle), sample())


def test_mapping_modes(path):
    assert not read_model(path, "r").arrays["vectors"].flags.writeable
    read_model(path, "c").arrays["vectors"][0, 0] = 5
    assert read_model(path).arrays["vectors"][0, 0] == 0
    shared = read_model(path, "r+").arrays["vectors"]
    shared[0, 0] = 5
    shared.flush()
    assert read_model(path).arrays["vectors"][0, 0] == 5


def test_what_cannot_be_mapped(path):
    with pytest.raises(ValueError, match="mmap must be"):
        read_model(path, "w+")
    write_model(path.with_suffix(".gz"), sample())
    for source in (path.with_suffix(".gz"), io.BytesIO(path.read_bytes())):
        with pytest.raises(OSError, match="omit mmap"):
            read_model(source, "r")


@posix_only
def test_saving_over_a_mapped_file(path):
    mapped = read_model(path, "r")
    write_model(path, mapped)
    assert_same(read_model(path), sample())
    write_model(path, StoredModel("Phrases", {}, [], {}))
    assert_same(mapped, sample())


@posix_only
def test_permissions_are_those_of_any_file(path):
    path.with_name("other").touch()
    assert path.stat().st_mode == path.with_name("other").stat().st_mode


def test_any_safetensors_reader_finds_the_vectors(path):
    assert np.array_equal(safetensors.numpy.load_file(path)["vectors"], TABLE)


@pytest.mark.parametrize(
    ("stored", "error", "message"),
    [
        (StoredModel("K", {}, [frozenset()], {}), TypeError, "key frozenset"),
        (StoredModel("K", {}, [("a", None)], {}), TypeError, "key None"),
        (StoredModel("K", {}, ["a", "a"], {}), ValueError, "twice"),
        (StoredModel("K", {"rule": len}, [], {}), TypeError, "cannot hold <built-in"),
        (sample(labels=np.array([None])), TypeError, "array 'labels'"),
        (sample(vectors=TABLE[:2]), ValueError, "3 keys"),
        (sample(**{"fastvec.keys": TABLE}), ValueError, "reserved"),
    ],
)
def test_refused_before_writing(path, stored, error, message):
    with pytest.raises(error, match=message):
        write_model(path, stored)
    assert_same(read_model(path), sample())


@pytest.mark.parametrize("mmap", [None, "r"])
def test_cut_off(path, mmap):
    content = path.read_bytes()
    for size in (*range(10, len(content), 23), len(content) - 1):
        path.write_bytes(content[:size])
        with pytest.raises(ValueError, match=r"model: .*cut off"):
            read_model(path, mmap)


@pytest.mark.parametrize("mmap", [None, "r"])
@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 2, "arrays": None}, "version 2.*upgrade"),
        ({"settings": []}, "damaged"),
        ({"arrays": {"absent": {"dtype": "<f4", "shape": [1]}}}, "lacks 'absent'"),
        ({"arrays": {"vectors": {"dtype": "<f4", "shape": [6, 4]}}}, "3 keys"),
        ({"arrays": {"vectors": {"dtype": "<f4", "shape": [3, 10**12]}}}, "damaged"),
        ({"arrays": {"vectors": {"dtype": "|O", "shape": [3, 4]}}}, "damaged"),
    ],
)
def test_faulty_description(path, mmap, change, message):
    tensors = safetensors.numpy.load(path.read_bytes())
    description = json.loads(tensors["fastvec.description"].tobytes()) | change
    tensors["fastvec.description"] = np.frombuffer(json.dumps(description).encode(), np.uint8)
    path.write_bytes(safetensors.numpy.save(tensors, {"format": "fastvec"}))
    with pytest.raises(ValueError, match=message):
        read_model(path, mmap)


def test_other_files(path):
    with pytest.raises(ValueError, match="fastvec model file; open it with `load`"):
        read_vectors(path)
    KeyedVectors(3).save(str(path))
    with pytest.raises(ValueError, match=r"pickle.*KeyedVectors\.from_gensim"):
        read_model(path)
    path.write_bytes(safetensors.numpy.save({"vectors": TABLE}))
    with pytest.raises(ValueError, match="fastvec did not write"):
        read_model(path)
    path.write_bytes(b"1 2\na 1 2\n")
    assert not is_model_file(path)
    with pytest.raises(ValueError, match="load_word2vec_format"):
        read_model(path)


def test_loaders_that_call_each_other_report_damage_once():
    message = r"^a.model: the model file is cut off or damaged \(it lacks 'size'\); start again$"
    with (
        pytest.raises(ValueError, match=message),
        reporting_damage("a.model", advice="start again"),
        reporting_damage(),
    ):
        raise KeyError("size")
    with pytest.raises(ValueError, match=r"^mine$"), reporting_damage(unless=ValueError):
        raise ValueError("mine")


@pytest.mark.unsanitized
@pytest.mark.parametrize(
    "keys",
    [[], [""], ["", ""], ["a\x7fb", "c"], ["\x7f"], ['"', "\\", "n\n", "é", "\ud83d", "\ude00"]],
)
def test_words_are_packed_as_plain_json(keys):
    assert pack_keys(keys).tobytes() == pack_json(keys).tobytes()
