"""Stanford GloVe's co-occurrence file: records of two 1-based word ids and a count, no header."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fastvec._checks import whole_number
from fastvec._files import StrPath, errors_naming
from fastvec.formats.signatures import SIGNATURE_BYTES, is_model, refuse_other_files
from fastvec.formats.streams import reading, writing

type Block = tuple[NDArray[np.int32], NDArray[np.int32], NDArray[np.float64]]

# Stanford's tools use the machine's own byte order.
RECORD = np.dtype([("row", np.int32), ("column", np.int32), ("value", np.float64)])
RECORDS_PER_BLOCK = 1 << 20
MOST_WORDS = 2**31 - 1

_CONTROL_BYTE = re.compile(rb"[\x00-\x08\x0e-\x1f]")


def read_records(path: StrPath, words: int) -> Iterator[Block]:
    """Yield blocks of (rows, columns, values) in the file's order, with ids counted from 0.

    `words` is the size of the vocabulary. A pair may occur more than once, and a value may be 0.
    """
    words = whole_number("words", words, 0, MOST_WORDS)
    with reading(path) as file:
        done = 0
        while data := file.read(RECORDS_PER_BLOCK * RECORD.itemsize):
            count, left_over = divmod(len(data), RECORD.itemsize)
            records = np.frombuffer(data, RECORD, count)
            rows, columns, values = (records[field].copy() for field in ("row", "column", "value"))
            place = _first_unsound(rows, columns, values, 1, words)
            # Sound records can start as any kind of file does, so only unsound ones are suspects.
            if not done and (place == 0 or not count):
                _name_other_file(data[:SIGNATURE_BYTES])
            if place is not None:
                fault = _fault(records[place], words)
                raise ValueError(f"{_position(done + place)} {fault}")
            done += count
            if left_over:
                raise EOFError(
                    f"{_position(done)} is cut off after {left_over} of its {RECORD.itemsize} bytes"
                )
            rows -= 1
            columns -= 1
            yield rows, columns, values
        if not done:
            raise EOFError("the file is empty")


def write_records(path: StrPath, blocks: Iterable[tuple[ArrayLike, ArrayLike, ArrayLike]]) -> None:
    """Write blocks of (rows, columns, values), with ids counted from 0. It is all or nothing."""
    with writing(path) as file:
        done = 0
        for block in blocks:
            with errors_naming(path):
                records = _as_records(*map(np.asarray, block), done=done)
            file.write(records.view(np.uint8).data)
            done += len(records)


def _as_records(*block: NDArray[Any], done: int) -> NDArray[np.void]:
    rows, columns, values = block
    if rows.ndim != 1 or not rows.shape == columns.shape == values.shape:
        shapes = ", ".join(str(part.shape) for part in block)
        raise ValueError(f"rows, columns and values must be flat and equally long, not {shapes}")
    if len(rows) and not {rows.dtype.kind, columns.dtype.kind} <= set("iu"):
        raise TypeError(f"ids must be integers, not {rows.dtype} and {columns.dtype}")
    if (place := _first_unsound(rows, columns, values, 0, MOST_WORDS - 1)) is not None:
        raise ValueError(
            f"record {done + place + 1:,} would be ({rows[place]}, {columns[place]},"
            f" {values[place]}); ids must be from 0 to {MOST_WORDS - 1:,}, and counts finite and"
            " not negative"
        )
    records = np.empty(len(rows), RECORD)
    records["row"], records["column"], records["value"] = block
    records["row"] += 1
    records["column"] += 1
    return records


def _first_unsound(
    rows: NDArray[Any], columns: NDArray[Any], values: NDArray[Any], first_id: int, last_id: int
) -> int | None:
    sound = (values >= 0) & (values < np.inf)
    for ids in (rows, columns):
        sound &= (ids >= first_id) & (ids <= last_id)
    return None if sound.all() else int(sound.argmin())


def _position(records_before: int) -> str:
    return f"record {records_before + 1:,}, at byte {records_before * RECORD.itemsize:,},"


def _fault(record: np.void, words: int) -> str:
    ids = np.array([record["row"], record["column"]])
    outside = ids[(ids < 1) | (ids > words)]
    if not len(outside):
        return f"has the count {record['value']}; counts must be finite and not negative"
    if all(1 <= swapped <= words for swapped in ids.byteswap()):
        cause = "the file may come from a machine of the other byte order"
    elif outside[0] == 0:
        cause = "ids count from 1"
    else:
        cause = "the file is damaged, or is not the counts that were made with this vocabulary"
    return f"has the word id {outside[0]}, outside 1 to {words}: {cause}"


def _name_other_file(head: bytes) -> None:
    if is_model(head):
        raise ValueError("this is a fastvec model file, not GloVe's records; read it with `load`")
    refuse_other_files(head)
    if re.match(rb"\d+ \d+\r?\n", head):
        raise ValueError("this looks like a file of word vectors, not GloVe's binary records")
    # Every real id and most counts have a zero byte.
    if not _CONTROL_BYTE.search(head):
        raise ValueError(
            "this is a text file, such as a corpus or a vocabulary, not the binary records that"
            " GloVe's `cooccur` and `shuffle` write"
        )
