"""Text files as a stream of UTF-8 blocks that never end inside a token."""

import codecs
import errno
import io
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import IO, Any, cast

from fastvec._checks import error_handler, text_encoding
from fastvec._files import StrPath, errors_naming, is_url, local_file, open_binary
from fastvec._native import core
from fastvec.corpus.normaliser import Normaliser
from fastvec.corpus.saved_file import MAGIC, SavedFile

type File = StrPath | IO[Any]

BLOCK_BYTES = 1 << 19
LONGEST_TOKEN = 1 << 24
_NAME_THE_ENCODING = "give the file's encoding, as encoding='latin-1' or -encoding utf-16"


def find_files(source: File | Iterable[File]) -> tuple[File, ...]:
    """The files that a path, folder, open file or list of these stands for. "-" is stdin."""
    if hasattr(source, "read"):
        return (source,)  # type: ignore[return-value]
    if isinstance(source, str | os.PathLike):
        if source == "-" or is_url(source):
            return (source,)
        path = Path(source).expanduser()
        if not os.fspath(source) or not path.exists():
            reason = "this link leads nowhere" if path.is_symlink() else "no such file or folder"
            raise MissingCorpusError(errno.ENOENT, reason, os.fspath(source))
        return tuple(_visible_files(path)) if path.is_dir() else (source,)
    files = list(source) if isinstance(source, Iterable) else [source]
    if not all(isinstance(file, str | os.PathLike) or hasattr(file, "read") for file in files):
        raise TypeError(
            "corpus_file must be a path, a folder, an open file or a list of paths;"
            " pass lists of tokens as sentences="
        )
    return tuple(found for file in files for found in find_files(file))


def local_path(file: File) -> Path | None:
    """The regular file on this machine that `file` names, if it is a name."""
    return local_file(file) if isinstance(file, str | os.PathLike) and file != "-" else None


class MissingCorpusError(FileNotFoundError, TypeError):
    """Also a TypeError, which is what gensim raises for a missing corpus_file."""


class FileRange(io.RawIOBase):
    """Some of a file's bytes, to be read once as if they were a file."""

    def __init__(self, path: Path, start: int, stop: int) -> None:
        self.name, self.start = path, start
        self._place, self._stop = start, stop

    def readable(self) -> bool:
        return True

    def read(self, size: int = -1) -> bytes:
        left = self._stop - self._place
        with self.name.open("rb") as file:
            file.seek(self._place)
            content = file.read(left if size < 0 else min(size, left))
        self._place += len(content)
        return content


class _Peeked(io.RawIOBase):
    """A stream whose `head` has been looked at. Closing this leaves the stream open."""

    def __init__(self, stream: IO[bytes], size: int) -> None:
        self._stream = stream
        self.head = self._unread = stream.read(size)

    def readable(self) -> bool:
        return True

    def read(self, size: int = BLOCK_BYTES) -> bytes:
        start, self._unread = self._unread[:size], self._unread[size:]
        return start + self._stream.read(size - len(start))


def _visible_files(folder: Path) -> Iterator[Path]:
    for path in sorted(folder.iterdir(), key=str):  # Paths sort without case on Windows.
        if not path.name.startswith("."):
            yield from _visible_files(path) if path.is_dir() else [path]


@dataclass(frozen=True)
class TextFiles:
    """Files of whitespace-separated tokens, and how to cut them into sentences."""

    files: tuple[File, ...]
    encoding: str | None = None
    unicode_errors: str = "strict"
    longest_sentence: int | None = None
    keep_line_ends: bool = True
    line_limit: int | None = None
    normalize: bool = False
    scratch_dir: StrPath | None = None  # For an encoded corpus, which is read from its end.

    may_change = False

    def __post_init__(self) -> None:
        text_encoding("encoding", self.encoding)
        error_handler("unicode_errors", self.unicode_errors)

    def __str__(self) -> str:
        count = len(self.files)
        return _name(self.files[0]) if count == 1 else f"a corpus of {count} files"

    @property
    def is_one_shot(self) -> bool:
        """Whether reading uses the text up, as with a pipe."""
        return not all(
            file.seekable() if not isinstance(file, str | os.PathLike)
            else is_url(file) or (file != "-" and Path(file).expanduser().is_file())
            for file in self.files
        )  # fmt: skip

    def is_same(self, other: object) -> bool:
        return other == self

    def blocks(self) -> Iterator[bytes]:
        blocks = self.raw_blocks()
        return map(Normaliser(self.decode).text, blocks) if self.normalize else blocks

    def raw_blocks(self) -> Iterator[bytes]:
        """The blocks before they are normalised."""
        for file in self.files:
            with _opened(file) as stream, errors_naming(_name(file)):
                yield from _whole_tokens(self._pieces(stream))

    def decode(self, text: bytes) -> str:
        """Decode tokens from `blocks`, or refuse the first that is not text."""
        try:
            return text.decode("utf8", self.unicode_errors)
        except UnicodeDecodeError as error:
            before = text[max(error.start - 30, 0) : error.start + 1].split()[-1][:-1]
            word = before + text[error.start : error.start + 30].split()[0]
            reason = f"the word {word!r} in {self} is not UTF-8; {_NAME_THE_ENCODING}"
            raise UnicodeDecodeError("utf-8", word, len(before), len(before) + 1, reason) from None

    def _pieces(self, stream: IO[Any]) -> Iterator[bytes]:
        """The file in UTF-8, cut anywhere."""
        if isinstance(stream, FileRange) and stream.start:
            return self._decoded(stream)
        if isinstance(stream.read(0), bytes):
            peeked = _Peeked(stream, len(MAGIC))
            stream = cast(IO[bytes], peeked)
            if peeked.head == MAGIC:
                saved = SavedFile.spooled(stream, self.scratch_dir)
                saved.check_decoding(self.encoding, self.unicode_errors)
                return _first_lines(saved.text(), self.line_limit)
        return _checked_start(self._decoded(stream), self.encoding is None)

    def _decoded(self, stream: IO[Any]) -> Iterator[bytes]:
        is_binary = isinstance(stream.read(0), bytes)
        as_it_is = (
            text_encoding("encoding", self.encoding) in (None, "utf-8")
            and self.unicode_errors in ("strict", "surrogateescape")
            and self.line_limit is None
        )
        if is_binary and as_it_is:
            return iter(lambda: stream.read(BLOCK_BYTES), b"")
        errors = self.unicode_errors
        if errors == "strict" and self.encoding is None:
            errors = "surrogateescape"  # Left for `decode`, which names the word.
        text = io.TextIOWrapper(stream, self.encoding or "utf8", errors) if is_binary else stream
        if self.line_limit is None:
            pieces: Iterator[str] = iter(lambda: text.read(BLOCK_BYTES), "")
        else:
            lines = islice(text, self.line_limit)
            pieces = iter(lambda: "".join(islice(lines, 1024)), "")
        return (piece.encode("utf8", "surrogateescape") for piece in pieces)


def _first_lines(pieces: Iterator[bytes], limit: int | None) -> Iterator[bytes]:
    if limit is None:
        yield from pieces
        return
    for piece in pieces:
        if (lines := piece.count(b"\n")) >= limit:
            yield b"\n".join(piece.split(b"\n")[:limit])
            return
        limit -= lines
        yield piece


def _name(file: File) -> str:
    if isinstance(file, str | os.PathLike):
        return "standard input" if file == "-" else os.fspath(file)
    return str(getattr(file, "name", "the open file"))


@contextmanager
def _opened(file: File) -> Iterator[IO[Any]]:
    if isinstance(file, str | os.PathLike):
        with nullcontext(sys.stdin.buffer) if file == "-" else open_binary(file) as stream:
            yield stream
    else:
        if file.seekable():
            file.seek(0)
        yield file


def _checked_start(pieces: Iterator[bytes], check_is_text: bool) -> Iterator[bytes]:
    """A file's pieces, without its byte-order mark."""
    head = b""
    while len(head) < len(codecs.BOM_UTF8) and (piece := next(pieces, b"")):
        head += piece
    if check_is_text and head[:2] in (codecs.BOM_LE, codecs.BOM_BE):
        raise ValueError(f"this is not UTF-8 text; {_NAME_THE_ENCODING}")
    if check_is_text and b"\0" in head[:256]:
        raise ValueError(
            "this looks binary, not like UTF-8 text; leave it out by naming only the text files, as"
            " in folder/*.txt. Unpack an archive first, and end a compressed file's name in .gz,"
            " .bz2, .xz or .zst. If it is text, give its encoding, as encoding='utf-16-le' or"
            " -encoding utf-16-le"
        )
    yield head.removeprefix(codecs.BOM_UTF8)
    yield from pieces


def _whole_tokens(pieces: Iterator[bytes]) -> Iterator[bytes]:
    """Cut again, after whitespace. The file's end is a line end."""
    rest = next(pieces, b"")
    for piece in pieces:
        if cut := core.last_boundary(piece):
            yield rest + memoryview(piece)[:cut]
            rest = piece[cut:]
        else:
            rest += piece
        if len(rest) - core.last_boundary(rest) > LONGEST_TOKEN:
            raise ValueError(
                f"a token is over {LONGEST_TOKEN:,} bytes long; separate words by spaces"
            )
    yield rest + b"\n"
