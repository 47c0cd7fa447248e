import gzip
import pickle
import random
import struct

import numpy as np
import pytest

from fastvec.formats import glove_records
from fastvec.formats.glove_records import read_records, write_records
from fastvec.formats.model_file import StoredModel, write_model

pytestmark = pytest.mark.unsanitized

RECORDS = [(3, 1, 0.5), (1, 1, 2.0**40 + 1), (2, 3, 0.0), (3, 1, 7.0), (1, 2, 1 / 3)]


def packed(records, order="="):
    return b"".join(struct.pack(f"{order}iid", *record) for record in records)


def read_all(path, words=3):
    blocks = read_records(path, words)
    return [record for r, c, v in blocks for record in zip(r + 1, c + 1, v, strict=True)]


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch):
    monkeypatch.setattr(glove_records, "RECORDS_PER_BLOCK", 2)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "counts.bin"


def test_blocks_are_contiguous_and_count_from_zero(path):
    path.write_bytes(packed(RECORDS))
    blocks = list(read_records(path, 3))
    assert [rows.tolist() for rows, _, _ in blocks] == [[2, 0], [1, 2], [0]]
    assert [part.dtype for part in blocks[0]] == [np.int32, np.int32, np.float64]
    assert all(part.flags.c_contiguous and part.flags.writeable for part in blocks[0])
    assert read_all(path) == RECORDS


def test_writes_stanfords_bytes(path):
    narrow = np.array([255], np.uint8)
    write_records(path, [([2, 0], [0, 0], [0.5, 3]), ([], [], []), (narrow, narrow, narrow)])
    assert path.read_bytes() == packed([(3, 1, 0.5), (1, 1, 3), (256, 256, 255)])


@pytest.mark.parametrize("suffix", ["", ".gz", ".bz2", ".xz", ".zst"])
def test_round_trip(path, suffix):
    path.write_bytes(packed(RECORDS))
    write_records(copy := f"{path}.copy{suffix}", read_records(path, 3))
    assert read_all(copy) == RECORDS


@pytest.mark.parametrize(
    ("record", "complaint"),
    [
        ((0, 1, 1), "word id 0, outside 1 to 3: ids count from 1"),
        ((1, 4, 1), "word id 4, .* this vocabulary"),
        ((-(2**31), 1, 1), "word id -2147483648"),
        ((1, 1, -2), "count -2.0"),
        ((1, 1, np.nan), "count nan"),
        ((1, 1, np.inf), "count inf"),
    ],
)
def test_unsound_record_is_refused_with_its_position(path, record, complaint):
    path.write_bytes(packed([*RECORDS[:3], record, *RECORDS]))
    with pytest.raises(ValueError, match=f"counts.bin: record 4, at byte 48, has the {complaint}"):
        read_all(path)


@pytest.mark.parametrize("whole", [0, 2, 3])
def test_cut_off_record(path, whole):
    path.write_bytes(packed(RECORDS)[: 16 * whole + 9])
    with pytest.raises(EOFError, match=f"record {whole + 1}, at byte {16 * whole}, is cut off"):
        read_all(path)


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        (b"", "empty"),
        (b"the 12\n", "text file"),
        ("the café is open\r\n".encode() * 9, "text file"),
        (b"1 3\nthe " + bytes(12), "word vectors"),
        (b"<!DOCTYPE html><html>Not found</html>", "HTML"),
        (gzip.compress(packed(RECORDS), mtime=0), "gzip"),
        (pickle.dumps({"a": 1}), "pickle"),
        (np.frombuffer(packed(RECORDS), glove_records.RECORD).byteswap().tobytes(), "byte order"),
    ],
)
def test_other_files_are_named(path, content, complaint):
    path.write_bytes(content)
    with pytest.raises((ValueError, EOFError), match=f"counts.bin: .*{complaint}"):
        read_all(path)


def test_model_file_is_named(path, monkeypatch):
    monkeypatch.undo()
    write_model(path, StoredModel("Cooccurrence", {}, ["a"], {}))
    with pytest.raises(ValueError, match="fastvec model file"):
        read_all(path, 10**6)


def test_sound_record_may_start_like_another_file(path):
    record = (int(np.frombuffer(b"\x1f\x8b\x08\0", np.int32)[0]), 1, 1.0)
    path.write_bytes(packed([record]))
    assert read_all(path, record[0]) == [record]


@pytest.mark.parametrize(
    ("block", "complaint"),
    [
        (([-1], [0], [1]), "record 2 would be"),
        (([0], [2**31 - 1], [1]), "record 2 would be"),
        (([0], [0], [np.nan]), "record 2 would be"),
        (([0, 1], [0], [1]), "equally long"),
        (([0.5], [0], [1]), "integers"),
    ],
)
def test_failed_write_leaves_the_old_file(path, block, complaint):
    path.write_bytes(b"old")
    with pytest.raises((ValueError, TypeError), match=complaint):
        write_records(path, [([0], [0], [1]), block])
    assert path.read_bytes() == b"old"
    assert list(path.parent.iterdir()) == [path]


def test_fuzzed_records_are_sound_or_refused(path, fuzz_rounds):
    for seed in fuzz_rounds:
        chance, data = random.Random(seed), bytearray(packed(RECORDS))
        start = chance.randrange(len(data))
        data[start : start + chance.choice([0, 1, 1, 16])] = chance.randbytes(chance.choice([0, 1]))
        path.write_bytes(data)
        try:
            records = read_all(path)
        except (ValueError, EOFError) as error:
            assert path.name in str(error)
        else:
            assert packed(records) == data
            assert all(1 <= r <= 3 and 1 <= c <= 3 and 0 <= v < np.inf for r, c, v in records)
