"""Word2vec binary and text files, GloVe's text files and fastText's .vec files."""

import codecs
import logging
from collections.abc import Hashable, Iterable, Sequence
from contextlib import closing
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fastvec._files import StrPath, errors_naming, is_plain, local_file
from fastvec.formats.keys import check_encoding, decode_words, encode_words, quoted
from fastvec.formats.row_reader import Rows, binary_rows, read_whole_lines, text_rows
from fastvec.formats.row_writer import RowStyle, RowWriter, first_non_finite_row
from fastvec.formats.streams import reading, writing
from fastvec.formats.vector_layout import SAMPLE_BYTES, Layout, recognise

logger = logging.getLogger(__name__)

_STYLES: dict[tuple[str, bool], RowStyle] = {
    ("gensim", True): "binary",
    ("gensim", False): "shortest",
    ("c", True): "binary_line",
    ("c", False): "fixed",
}


def read_vectors(
    path: StrPath,
    *,
    binary: bool | None = None,
    no_header: bool | None = None,
    encoding: str = "utf8",
    unicode_errors: str = "strict",
    limit: int | None = None,
) -> tuple[list[str], NDArray[np.float32]]:
    """Read the keys and vectors of a file, or of its first `limit` rows (0 or None: all).

    The format is recognised from the content; `binary` and `no_header` settle the rare file
    that can be read two ways. Of rows with the same key, the first is kept.

    Raises EOFError if the file ends too soon, and ValueError for any other fault.
    """
    limit = row_limit(limit)
    with reading(path) as file:
        check_encoding(encoding)
        layout, start = recognise(read_whole_lines(file, SAMPLE_BYTES), binary, no_header)
        table = _Table(
            layout.dimensions, _rows_to_reserve(path, layout, limit), encoding, unicode_errors
        )
        with closing((binary_rows if layout.binary else text_rows)(file, start, layout)) as blocks:
            _fill(table, blocks, layout.rows, limit)
    keys, vectors = table.without_repeats()
    if repeats := len(table.keys) - len(keys):
        logger.warning("%s: left out %d rows whose keys came earlier in the file", path, repeats)
    return keys, vectors


def row_limit(limit: int | None) -> int | None:
    """The rows to read, or None for all, which gensim and the C tools also spell 0."""
    if limit is not None and (limit < 0 or limit % 1 != 0):
        raise ValueError(f"limit must be a number of rows, not {limit!r}")
    return int(limit) if limit else None


def _rows_to_reserve(path: StrPath, layout: Layout, limit: int | None) -> int:
    """A header is trusted with memory only as far as the size of its file bears it out."""
    local = local_file(path) if is_plain(path) else None
    if layout.rows is None or local is None:
        return 0
    rows, size = min(layout.rows, limit or layout.rows), local.stat().st_size
    if rows * layout.dimensions <= size:
        return rows
    if size <= SAMPLE_BYTES:
        return 0  # Reading it is as quick, and finds the row at fault.
    raise EOFError(
        f"the header promises {layout.rows} rows of {layout.dimensions} values, which cannot "
        f"fit in the file's {size} bytes; it is cut off, or the header is wrong"
    )


class _Table:
    """Rows as they are read, in one array that grows in place."""

    def __init__(self, dimensions: int, reserved: int, encoding: str, unicode_errors: str) -> None:
        self.keys: list[str] = []
        self._vectors = np.empty((reserved, dimensions), np.float32)
        self._codec = encoding, unicode_errors

    def _resize(self, rows: int) -> None:
        self._vectors.resize((rows, self._vectors.shape[1]), refcheck=False)

    def extend(self, words: list[bytes], values: NDArray[np.float32]) -> None:
        start, end = len(self.keys), len(self.keys) + len(words)
        self.keys += decode_words(words, start + 1, *self._codec)
        if (row := first_non_finite_row(values)) is not None:
            raise ValueError(
                f"row {start + row + 1} ({quoted(words[row])}) holds NaN or infinity as float32"
            )
        if end > len(self._vectors):
            self._resize(end + end // 8)
        self._vectors[start:end] = values

    def without_repeats(self) -> tuple[list[str], NDArray[np.float32]]:
        keys = self.keys
        if len(set(keys)) < len(keys):
            first_rows: dict[str, int] = {}
            for row, key in enumerate(keys):
                if key not in first_rows:
                    self._vectors[len(first_rows)] = self._vectors[row]
                    first_rows[key] = row
            keys = list(first_rows)
        self._resize(len(keys))
        return keys, self._vectors


def _fill(table: _Table, blocks: Iterable[Rows], promised: int | None, limit: int | None) -> None:
    most = min((bound for bound in (promised, limit) if bound is not None), default=None)
    for words, values in blocks:
        room = len(words) if most is None else most - len(table.keys)
        table.extend(words[:room], values[:room])
        if len(table.keys) == limit:
            return
        if len(words) > room:
            raise ValueError(
                f"the header promises {promised} rows, but row {len(table.keys) + 1} "
                f"({quoted(words[room])}) follows; correct the header, or give limit={promised}"
            )
    if promised is not None and len(table.keys) < promised:
        raise EOFError(
            f"the header promises {promised} rows, but the file ends after row {len(table.keys)}"
        )


def _can_start_file(word: bytes) -> bool:
    return bool(word) and not word.startswith(codecs.BOM_UTF8)


def write_vectors(
    path: StrPath,
    keys: Sequence[Hashable],
    vectors: ArrayLike,
    *,
    binary: bool = False,
    layout: Literal["gensim", "c"] = "gensim",
    header: bool = True,
    order: ArrayLike | None = None,
    prefix: str = "",
    append: bool = False,
    header_rows: int | None = None,
    unicode_errors: str = "strict",
) -> None:
    """Write keys and vectors, or only the rows that `order` lists. Nothing is written on error.

    Layout "gensim" has no LF after a binary row, and the shortest decimals that read back
    exactly. Layout "c" has LF after every row, and `%f ` for each decimal value.
    `header_rows` replaces the header's count, for a file that more rows will be appended to.
    """
    style = _STYLES[layout, bool(binary)]
    with errors_naming(path):
        rows = RowWriter(keys, vectors, order)
        words = encode_words(
            rows.keys, separators=" \n" if binary else " \n\t", prefix=prefix, errors=unicode_errors
        )
        if words and not (header or append) and not _can_start_file(words[0]):
            raise ValueError(f"a file without a header cannot start with {quoted(words[0])}")
    with writing(path, append) as file:
        if header:
            count = len(words) if header_rows is None else header_rows
            file.write(b"%d %d\n" % (count, rows.dimensions))
        rows.write(file, words, style)
