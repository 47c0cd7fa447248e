"""The rows of a vector file, block by block.

Each reader yields the sound rows before it complains, so a fault beyond `limit` harms nobody.
"""

import logging
import re
from collections.abc import Generator, Iterator
from contextlib import closing
from typing import BinaryIO

import numpy as np
from numpy.typing import NDArray

from fastvec._native import core
from fastvec._parallel import file_threads, map_in_order
from fastvec.formats.keys import quoted
from fastvec.formats.vector_layout import NUMBER, Layout, split_row

type Rows = tuple[list[bytes], NDArray[np.float32]]

BLOCK_BYTES = 1 << 20  # Stays in cache between reading, parsing and copying.
LONGEST_ROW_BYTES = 1 << 26

# Shortest decimals often agree in length, but about never this many in a row.
_NUMBERS_COMPARED, _TAIL_BYTES = 64, 1 << 13

logger = logging.getLogger(__name__)

_MORE_WORDS = re.compile(rb"[^\0-\x1f]{0,100} ")


def read_whole_lines(file: BinaryIO, size: int) -> bytes:
    """About `size` bytes, up to an LF unless the file ends or the line is too long for a row."""
    return file.read(size) + file.readline(LONGEST_ROW_BYTES)


def text_rows(file: BinaryIO, start: bytes, layout: Layout) -> Generator[Rows]:
    """The rows in `start`, which is whole lines, and in the rest of `file`."""

    def blocks() -> Iterator[bytes]:
        yield start
        while block := read_whole_lines(file, BLOCK_BYTES):
            yield block

    def parse(block: bytes) -> tuple[Rows, bytes, bytes]:
        overlong = len(block) - block.rfind(b"\n") > LONGEST_ROW_BYTES
        lines = block if overlong or block.endswith(b"\n") else block + b"\n"
        keys, values, used = core.parse_vector_rows(
            lines, layout.dimensions, False, layout.tab_ends_key
        )
        return (keys, values), block[used:], block[-_TAIL_BYTES:]

    count = 0
    with closing(map_in_order(parse, blocks(), file_threads())) as results:
        for (keys, values), unread, tail in results:
            count += len(keys)
            ends_in_number = bool(keys and not unread and tail[-1:].strip())
            is_cut = ends_in_number and _is_last_number_cut(tail, layout.dimensions)
            yield (keys[:-1], values[:-1]) if is_cut else (keys, values)
            if unread:
                raise _text_fault(unread, count + 1, layout)
            if is_cut:
                raise EOFError(
                    f"the file is cut off in the last number of row {count} ({quoted(keys[-1])});"
                    " if that number is whole, end the file with a newline"
                )
            if is_cut is None:
                name = getattr(file, "name", "a vector file")
                logger.warning("%s: no newline ends it, so its last number may be cut off", name)


def _is_last_number_cut(tail: bytes, dimensions: int) -> bool | None:
    """It can be told only where numbers have a fixed form, as with `%f`. Otherwise, None."""
    numbers = (field for line in tail.splitlines() for field in line.split()[1:][-dimensions:])
    places = [len(number.partition(b".")[2]) for number in numbers][-_NUMBERS_COMPARED:]
    if len(places) < _NUMBERS_COMPARED or len(set(places[:-1])) > 1 or places[0] < 3:
        return None
    return places[-1] < places[0]


def _text_fault(unread: bytes, row: int, layout: Layout) -> Exception:
    line, line_end, _ = unread.partition(b"\n")
    if len(line) >= LONGEST_ROW_BYTES:
        return _overlong(row)
    key, fields = split_row(line, layout.tab_ends_key)
    where = f"row {row} ({quoted(key)})"
    if not line_end and len(fields) < layout.dimensions:
        return EOFError(f"the file is cut off in {where}")
    for field in fields:
        if not NUMBER.fullmatch(field):
            hint = ""
            if NUMBER.fullmatch(field.replace(b",", b".")):
                hint = "; use a decimal point"
            elif len(fields) > layout.dimensions:
                hint = "; a key cannot hold a space"
            return ValueError(f"{where} holds {quoted(field)}, which is not a finite number{hint}")
    source = "row 1 has" if layout.rows is None else "the header says"
    return ValueError(f"{where} has {len(fields)} values, but {source} {layout.dimensions}")


def binary_rows(file: BinaryIO, start: bytes, layout: Layout) -> Generator[Rows]:
    """The rows in `start` and in the rest of `file`."""
    count, unread = 0, start
    while True:
        keys, values, used = core.parse_vector_rows(unread, layout.dimensions, True, False)
        if split := _first_split_key(keys, values):
            row, whole_key = split
            yield keys[:row], values[:row]
            raise ValueError(
                f"the key of row {count + row + 1}, {quoted(whole_key)}, holds a space, "
                "which ends a key in this format"
            )
        yield keys, values
        count += len(keys)
        unread = unread[used:]
        key = unread.partition(b" ")[0]
        if b"\n" in key.rstrip():
            raise ValueError(
                f"row {count + 1} does not start with a key; the file is damaged, an earlier "
                f"key holds a space, or rows do not have the header's {layout.dimensions} values"
            )
        if len(unread) > LONGEST_ROW_BYTES:
            raise _overlong(count + 1)
        if not (block := file.read(max(BLOCK_BYTES, len(unread)))):
            break
        unread += block
    if unread.strip() and count == layout.rows:
        raise ValueError(
            f"{len(unread)} bytes are left after row {count}, the last that the header counts; "
            f"a key holds a space, or rows do not have the header's {layout.dimensions} values"
        )
    if unread.strip():
        raise EOFError(f"the file is cut off in row {count + 1} of {layout.rows}")


def _first_split_key(keys: list[bytes], values: NDArray[np.float32]) -> tuple[int, bytes] | None:
    """The first binary row whose values start with the rest of its key, and that key.

    gensim writes keys with spaces. Read from the first space, such a row's floats are out of
    step and so of any size, while those after the right space are all of an ordinary size.
    """
    for row in np.flatnonzero(~(np.abs(values[:, :16]) < 1e12).all(axis=1)).tolist():
        content = values[row].tobytes()
        words = _MORE_WORDS.match(content)
        end = words.end() if words else 0
        while end:
            sizes = np.abs(np.frombuffer(content, np.float32, (len(content) - end) // 4, end))
            if end % 4 and len(sizes) >= 8 and ((sizes > 1e-12) & (sizes < 1e4)).all():
                return row, b"%s %s" % (keys[row], content[: end - 1])
            end = content.rfind(b" ", 0, end - 1) + 1
    return None


def _overlong(row: int) -> ValueError:
    return ValueError(f"row {row} is longer than the limit of {LONGEST_ROW_BYTES >> 20} MiB")
