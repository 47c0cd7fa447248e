"""Recognising which kind of vector file some first bytes belong to."""

import codecs
import re
from dataclasses import dataclass

from fastvec.formats.keys import quoted
from fastvec.formats.signatures import is_model, refuse_cr_line_ends, refuse_other_files

MOST_DIMENSIONS = 1_000_000
SAMPLE_BYTES = 1 << 16
NUMBER = re.compile(rb"[-+]?(\d+(\.\d*)?|\.\d+)([eE][-+]?\d+)?")

_HEADER = re.compile(rb"\s*(\d{1,30})[ \t]+(\d{1,30})[ \t\r]*(\n|\Z)")
_FIRST_LINE = re.compile(rb"(?:[ \t\r]*\n)*+([^\n]*)")
# Loose, so that text with NaN or decimal commas is still reported as faulty text.
_NUMBERS_ONLY = re.compile(rb"[-+.,\deEnNaAiIfF \t\r]+")
_NOT_TEXT = re.compile("[\0-\x08\x0e-\x1f\ufffd]")
_BLANKS = re.compile(rb"[ \t]+")  # Other white space can be part of a key.
# The bytes of this many floats can all be printable by chance.
_FEW_VALUES = 8


@dataclass(frozen=True)
class Layout:
    binary: bool
    rows: int | None  # None without a header
    dimensions: int
    tab_ends_key: bool  # Otherwise a tab can be part of a key, as gensim has it.


def recognise(head: bytes, binary: bool | None, no_header: bool | None) -> tuple[Layout, bytes]:
    """The layout of the file that starts with `head`, and the part of `head` that holds rows.

    The content decides. `binary` and `no_header` only settle what it leaves open.
    """
    if is_model(head):
        raise ValueError("this is a fastvec model file; open it with `load`")
    refuse_other_files(head)
    head = head.removeprefix(codecs.BOM_UTF8)
    header = _HEADER.match(head)
    if header is None or (no_header and _could_be_one_column(head[header.end() :])):
        return _headerless(head, no_header), head
    rows, dimensions, body = int(header[1]), int(header[2]), head[header.end() :]
    _check_dimensions(dimensions)
    is_binary = _is_binary(
        body, when_unclear=binary is not False and rows * dimensions <= _FEW_VALUES
    )
    return Layout(is_binary, rows, dimensions, _tab_ends_key(_first_line(body))), body


def split_row(line: bytes, tab_ends_key: bool) -> tuple[bytes, list[bytes]]:
    """The key and the fields of a text row, as the native parser divides them."""
    separator = rb"[ \t]" if tab_ends_key else rb" "
    key, *rest = re.split(separator, line, maxsplit=1)
    fields = re.findall(rb"[^ \t\r]+", b"".join(rest))
    if not key and fields and not NUMBER.fullmatch(fields[0]):
        return fields[0], fields[1:]  # The line is indented.
    return key, fields


def _first_line(text: bytes) -> bytes:
    line = _FIRST_LINE.match(text)
    return line[1] if line else b""


def _tab_ends_key(line: bytes) -> bool:
    return re.search(rb"\t *[-+.\d]", line) is not None


def _could_be_one_column(body: bytes) -> bool:
    """Whether two integers above `body` can be a key and its only value."""
    return len(_first_line(body).split()) in (0, 2) and not _is_binary(body, when_unclear=False)


def _is_binary(body: bytes, when_unclear: bool) -> bool:
    # Keys can hold any byte in either format, so judge by what follows them.
    lines = body[:SAMPLE_BYTES].split(b"\n")
    if len(lines[0]) == SAMPLE_BYTES:
        lines = [_first_line(body)]
    tails = [_BLANKS.split(line.lstrip(b" \t"), maxsplit=1)[-1] for line in lines if line.strip()]
    numeric = sum(len(tail) for tail in tails if _NUMBERS_ONLY.fullmatch(tail))
    if 2 * numeric > sum(map(len, tails)):
        return False
    if _NOT_TEXT.search(b"\n".join(tails).decode("utf8", "replace")):
        return True
    return when_unclear and not numeric


def _headerless(head: bytes, no_header: bool | None) -> Layout:
    line = _first_line(head)
    if not line.strip():
        raise EOFError("the file starts with nothing but white space")
    refuse_cr_line_ends(head)
    if _is_binary(head, when_unclear=False):
        raise ValueError(
            "this is not text, and it lacks the `rows dimensions` line that starts a "
            "word2vec binary file"
        )
    tab_ends_key = _tab_ends_key(line)
    key, fields = split_row(line, tab_ends_key)
    if not any(re.match(rb"(?i)[-+]?(\.?\d|nan$|inf$)", field) for field in fields):
        raise ValueError(
            f"this is not a vector file: its first line, {quoted(line)}, is neither "
            "`rows dimensions` nor a key and numbers with spaces between"
        )
    if not key:
        raise ValueError("row 1 starts with a blank where its key should be")
    if not no_header and _lacks_keys(head):
        raise ValueError("its rows start with decimal numbers: these are vectors without keys")
    _check_dimensions(len(fields))
    return Layout(False, None, len(fields), tab_ends_key)


def _lacks_keys(head: bytes) -> bool:
    starts = [line.split(maxsplit=1)[0] for line in head.split(b"\n") if line.strip()]
    return all(map(NUMBER.fullmatch, starts)) and any(b"." in start for start in starts)


def _check_dimensions(dimensions: int) -> None:
    if not 1 <= dimensions <= MOST_DIMENSIONS:
        raise ValueError(
            f"the first line gives {dimensions} dimensions; the range is 1 to {MOST_DIMENSIONS:,}"
        )
