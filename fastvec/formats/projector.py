"""The pair of TSV files that TensorBoard's embedding projector loads."""

import os
import re
from collections.abc import Hashable, Sequence

from numpy.typing import ArrayLike

from fastvec._files import StrPath, errors_naming
from fastvec.formats.row_writer import RowWriter
from fastvec.formats.streams import writing

# The projector splits at tabs and line ends and has no quoting.
_ESCAPES = str.maketrans({"\t": r"\t", "\n": r"\n", "\r": r"\r"})
# It skips a blank line, which would shift every later label.
_BLANK = re.compile(r"[\s\ufeff]*")
# It turns what JavaScript reads as a number into that number, so that 007 would show as 7.
_NUMBER = re.compile(
    r"\s*([-+]?(([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][-+]?[0-9]+)?|Infinity)"
    r"|0[xX][0-9a-fA-F]+|0[oO][0-7]+|0[bB][01]+)\s*"
)
_UNCHANGED_NUMBER = re.compile(r"0|-?[1-9][0-9]{0,14}")
_WORD_JOINER = "\u2060"  # invisible, and not white space


def _label(key: Hashable) -> str:
    text = str(key).translate(_ESCAPES)
    if _BLANK.fullmatch(text):
        return repr(text)
    if _NUMBER.fullmatch(text) and not _UNCHANGED_NUMBER.fullmatch(text):
        return text + _WORD_JOINER
    return text


def write_projector(
    prefix: StrPath, keys: Sequence[Hashable], vectors: ArrayLike
) -> tuple[str, str]:
    """Write `<prefix>_tensor.tsv` and `<prefix>_metadata.tsv`, and return those two names."""
    with errors_naming(prefix):
        rows = RowWriter(keys, vectors)
        if rows.dimensions < 2:
            raise ValueError("the projector needs vectors of at least 2 dimensions")
    labels = [_label(key).encode("utf8", "backslashreplace") for key in keys]
    names = f"{os.fspath(prefix)}_tensor.tsv", f"{os.fspath(prefix)}_metadata.tsv"
    with writing(names[0]) as tensor, writing(names[1]) as metadata:
        rows.write(tensor, labels, "tabbed")
        metadata.writelines(label + b"\n" for label in labels)
    return names
