"""Keys as the native tables hold them: as bytes, laid end to end.

Text is its UTF-8. Any other key is a mark and then its Python literal.
"""

import ast
import math
from collections.abc import Hashable, Iterable, Sequence
from contextlib import suppress
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from fastvec._native import core

type Ids = NDArray[np.int32]
type Counts = NDArray[np.int64]


class Words(NamedTuple):
    """Word i is text[starts[i] : starts[i + 1] - 1]. An entry of no width is a line end."""

    text: NDArray[np.uint8]
    starts: NDArray[np.int64]

    @classmethod
    def from_keys(cls, keys: Iterable[Hashable]) -> Self:
        packer = core.WordPacker(spell)
        packer.add_tokens(list(keys))
        return cls(*packer.take())

    @classmethod
    def concatenated(cls, pieces: Sequence[Words]) -> Self:
        widths = np.concatenate([[0], *(np.diff(piece.starts) for piece in pieces)])
        text = np.concatenate([np.empty(0, np.uint8), *(piece.text for piece in pieces)])
        return cls(text, np.cumsum(widths, out=widths))

    def take(self, chosen: NDArray[np.integer[Any]]) -> Words:
        starts = np.append(0, (self.starts[chosen + 1] - self.starts[chosen]).cumsum())
        return Words(core.spell_ids(chosen.astype(np.int32), *self), starts)

    def keys(self) -> list[Any]:
        starts = self.starts[:-1]
        keys: list[Any] = core.decode_words(self.text, starts, self.starts[1:] - 1)
        for place in np.flatnonzero(self.text[starts] == ord(core.LITERAL_MARK)).tolist():
            literal = keys[place][1:]
            keys[place] = int(literal) if literal.isdigit() else ast.literal_eval(literal)
        return keys


def is_utf8(text: bytes) -> bool:
    with suppress(UnicodeDecodeError):
        text.decode()
        return True
    return False


def lookup_table(keys: Iterable[Hashable]) -> core.WordTable:
    """A table in which each key's id is its place among `keys`."""
    table = core.WordTable()
    ids = table.encode_words(*Words.from_keys(keys), add=True)
    if len(table) != len(ids):
        raise ValueError("the vocabulary holds a key twice")
    return table


def spell(token: object) -> bytes:
    """The bytes of a token that the packer cannot spell itself. Equal keys get equal bytes."""
    if isinstance(token, str) and not token.startswith(core.LITERAL_MARK):
        # Bytes that a file passed through undecoded are spelt as they stood there.
        with suppress(UnicodeEncodeError):
            raw = token.encode("utf8", "surrogateescape")
            if raw.decode("utf8", "surrogateescape") == token:
                return raw
    return f"{core.LITERAL_MARK}{_plain(token)!a}".encode()


def _plain(token: object) -> Hashable:
    """The built-in value that equals `token`."""
    match token:
        case str():
            return "".join(token)
        case bytes():
            return bytes(token)
        case int() | np.integer() | np.bool_():
            return int(token)
        case float() | np.floating() if math.isfinite(token):
            return int(token) if token % 1 == 0 else float(token)
        case tuple():
            return tuple(map(_plain, token))
    is_missing = isinstance(token, float | np.floating) or repr(token) in ("None", "<NA>", "NaT")
    fix = (
        "drop missing values first, as in [token for token in sentence if pandas.notna(token)]"
        if is_missing
        else "tokens must be str, int, float, bytes or tuples of these; convert them with str()"
    )
    raise TypeError(f"the token {token!r:.60} cannot be a word: {fix}")
