"""Lower-casing raw prose and splitting it into words, in any script."""

import re
import unicodedata
from array import array
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastvec._native import core
from fastvec.corpus.words import Counts, Ids, Words, is_utf8

# Past this many distinct tokens, a normaliser forgets them and starts again.
MOST_REMEMBERED = 1 << 22

_JOINERS = "_\u200c\u200d"  # Phrases hold the first; Persian and Indic spelling, the others.
_ZERO_WIDTH_SPACE = "\u200b"
# Once all else has become a tab, a word starts with a letter or digit and ends with no joiner.
_STRAY_START = re.compile(r"\t(?:[^\w\t\n]|_)++")
_STRAY_END = re.compile(rf"[{_JOINERS}](?<![{_JOINERS}].)[{_JOINERS}]*+\t")
_LONG_TEXT = 1000
_UNDECODED_BYTE = re.compile("[\udc80-\udcff]")


class _Characters(dict[int, str]):
    """A table for `str.translate`: word characters stay, invisible ones go, the rest split."""

    def __missing__(self, code: int) -> str:
        character = chr(code)
        category = unicodedata.category(character)
        if category[0] in "LMN" or character in f"\n{_JOINERS}":
            self[code] = character
        else:
            self[code] = "" if category == "Cf" and character != _ZERO_WIDTH_SPACE else "\t"
        return self[code]


_CHARACTERS = _Characters()


def _lowered(text: str) -> str:
    """`text` in lower case and NFC, with tabs for all that cannot be in a word."""
    if text.isascii() or len(text) < _LONG_TEXT:
        bare = text.translate(_CHARACTERS)
    else:  # Past ASCII, `translate` looks up each character in the dict.
        codes = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4")
        distinct = np.flatnonzero(np.bincount(codes)).tolist()
        table = np.zeros(distinct[-1] + 1, "<u4")
        table[distinct] = [ord(_CHARACTERS[code] or "\0") for code in distinct]
        bare = table.take(codes).tobytes().decode("utf-32-le").replace("\0", "")
    # Python lowers the Turkish İ to an i with a second dot, which nobody types.
    return unicodedata.normalize(
        "NFC", unicodedata.normalize("NFC", bare).replace("İ", "i").lower()
    )


def _words_between_tabs(text: str) -> str:
    """Each line of `text` must start and end with a space."""
    words = _STRAY_START.sub("\t", _lowered(text))
    return _STRAY_END.sub("\t", words) if any(map(words.__contains__, _JOINERS)) else words


def normal_words(text: str) -> list[str]:
    """The lower-case words of `text` in NFC: runs of letters and digits, with their marks."""
    if text.isascii() and text.isalnum():
        return [text.lower()]
    if _UNDECODED_BYTE.search(text):  # Which bytes are letters depends on an unknown encoding.
        return text.split()
    return _words_between_tabs(" " + text.replace("\n", " ") + " ").split()


def normal_spellings(tokens: Words, decode: Callable[[bytes], str]) -> bytes:
    """A line for each token, of its words. Each word ends in a tab, which no key's bytes hold."""
    lines = np.where(tokens.text == ord("\n"), np.uint8(ord(" ")), tokens.text)
    lines[tokens.starts[1:] - 1] = ord("\n")
    raw = lines.tobytes()
    if core.LITERAL_MARK.encode() in raw or not is_utf8(raw):
        return "".join(map(_line_of, decode(raw).split("\n")[:-1])).encode(
            "utf8", "surrogateescape"
        )
    # Treating all tokens as one text is many times as fast.
    padded = (b" " + raw.replace(b"\n", b" \n ")).decode()
    text = np.frombuffer(_words_between_tabs(padded).encode(), np.uint8)
    is_spare_tab = (text[1:] == ord("\t")) & (text[:-1] <= ord("\n"))
    return text[1:].compress(~is_spare_tab).tobytes()


def _line_of(token: str) -> str:
    words = [token] if token.startswith(core.LITERAL_MARK) else normal_words(token)
    return "\t".join([*words, "\n"])


def spelt_words(spelt: bytes) -> Words:
    """The words and line ends of text in which each word ends in a tab."""
    text = np.frombuffer(spelt, np.uint8)
    ends = np.flatnonzero((text == ord("\t")) | (text == ord("\n")))
    starts = np.append(0, ends + 1 - np.cumsum(text[ends] == ord("\n")))
    return Words(np.frombuffer(spelt.replace(b"\n", b""), np.uint8), starts)


def encode_block(table: core.WordTable, block: bytes | Words) -> Ids:
    if isinstance(block, bytes):
        return table.encode_text(block)
    return table.encode_words(*block, add=True)


class Rewriter:
    """Replaces each token by some values. Python sees each distinct token once; C copies after."""

    def __init__(self, line_end: np.generic) -> None:
        self.table = core.WordTable()
        self._line_end = line_end
        # Entry 0 replaces a line end, and entry i + 1 replaces token i.
        self._values = bytearray(line_end.tobytes())
        self._starts = array("q", [0, line_end.itemsize])

    def rewrite(
        self, block: bytes | Words, values_of: Callable[[Words], NDArray[Any]]
    ) -> NDArray[np.uint8]:
        """`values_of` gives each new token's values, and a line end after them."""
        known = len(self._starts) - 2
        ids = encode_block(self.table, block)
        if len(self.table) > known:
            values = values_of(Words(*self.table.words(known)))
            is_end = values == self._line_end
            ends = np.flatnonzero(is_end) - np.arange(len(self.table) - known, dtype=np.int64)
            self._starts.frombytes((len(self._values) + ends * values.itemsize).tobytes())
            self._values += values[~is_end].tobytes()
        ids -= core.LINE_END
        return core.spell_ids(ids, self._values, self._starts)

    def uses(self) -> tuple[NDArray[Any], Counts]:
        """Every token's values, and how often each has been written."""
        values = np.frombuffer(self._values, self._line_end.dtype)[1:]
        return values, np.repeat(self.table.counts(), np.diff(self._starts)[1:] // values.itemsize)


class Normaliser:
    """Rewrites blocks as their normal words."""

    def __init__(self, decode: Callable[[bytes], str]) -> None:
        self._decode = decode
        self._forget()

    def _forget(self) -> None:
        self._tokens = Rewriter(np.uint8(ord("\n")))

    def text(self, block: bytes | Words) -> bytes:
        if len(self._tokens.table) > MOST_REMEMBERED:
            self._forget()
        return self._tokens.rewrite(block, self._spellings).tobytes()

    def words(self, block: Words) -> Words:
        """Tokens that are not strings stay as they are."""
        return spelt_words(self.text(block))

    def _spellings(self, tokens: Words) -> NDArray[np.uint8]:
        return np.frombuffer(normal_spellings(tokens, self._decode), np.uint8)
