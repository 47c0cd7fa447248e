"""Opening inputs, and writing outputs that are either whole or absent."""

import errno
import os
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, cast

type StrPath = str | os.PathLike[str]


def is_url(path: StrPath) -> bool:
    return "://" in os.fspath(path)


def is_plain(path: StrPath) -> bool:
    """Whether `path` is local and uncompressed, so that it needs no smart_open."""
    compressed = (".gz", ".bz2", ".xz", ".zst", ".lz4")
    return not is_url(path) and not os.fspath(path).lower().endswith(compressed)


def local_file(path: StrPath) -> Path | None:
    """The regular file on this machine that `path` names, if there is one."""
    local = Path(path).expanduser()
    return local if not is_url(path) and local.is_file() else None


def open_binary(path: StrPath, mode: str = "rb") -> BinaryIO:
    """Open a local file or a URL, compressed as its suffix says."""
    if is_plain(path):
        return cast(BinaryIO, Path(path).expanduser().open(mode))
    import smart_open  # Slow to import, and plain files do without it.

    return cast(BinaryIO, smart_open.open(os.fspath(path), mode))


def _content_errors() -> tuple[type[Exception], ...]:
    """A decompressor that was never imported, or that this Python lacks, has raised nothing."""
    errors = {"zlib": "error", "lzma": "LZMAError", "compression.zstd": "ZstdError"}
    loaded = errors.keys() & sys.modules.keys()
    return ValueError, *(getattr(sys.modules[name], errors[name]) for name in loaded)


@contextmanager
def errors_naming(name: object) -> Iterator[None]:
    """Put a file's name in front of any complaint about its content."""
    try:
        yield
    except UnicodeError as error:
        if isinstance(error, UnicodeDecodeError | UnicodeEncodeError):
            error.reason = f"{name}: {error.reason}"
        raise
    except _content_errors() as error:
        raise ValueError(f"{name}: {error}") from None
    except EOFError as error:
        raise EOFError(f"{name}: {error}") from None
    except OSError as error:
        if error.errno is not None or is_url(str(name)):
            raise
        raise OSError(f"{name}: {error}") from None  # gzip and bz2 report bad data this way.


def _is_special(path: StrPath) -> bool:
    """Whether `path` is a URL, pipe or device: something that a rename cannot replace."""
    local = Path(path).expanduser()
    return is_url(path) or (local.exists() and not local.is_file() and not local.is_dir())


def check_writable(path: StrPath) -> None:
    """Raise the error that writing to `path` would, before hours are spent on its content."""
    if _is_special(path):
        return
    target = Path(path).expanduser().resolve()
    if target.is_dir():
        raise IsADirectoryError(errno.EISDIR, "is a folder, not a file", os.fspath(path))
    if not target.parent.is_dir():
        raise FileNotFoundError(errno.ENOENT, "its folder does not exist", os.fspath(path))
    if not os.access(target.parent, os.W_OK) or (
        target.exists() and not os.access(target, os.W_OK)
    ):
        raise PermissionError(errno.EACCES, "cannot be written", os.fspath(path))


def replace_file(partial: Path, target: Path) -> None:
    """Rename `partial` to `target`, keeping the permissions of any file that is there."""
    if target.exists():
        partial.chmod(stat.S_IMODE(target.stat().st_mode))
    try:
        partial.replace(target)
    except PermissionError as error:
        if os.name == "nt":
            error.strerror = "Windows cannot replace a file that a program has open or mapped"
        raise


@contextmanager
def atomic_output(path: StrPath) -> Iterator[BinaryIO]:
    """Yield a file that replaces `path` only if the block ends without an error."""
    if _is_special(path):
        with open_binary(path, "wb") as file:
            yield file
        return
    check_writable(path)
    target = Path(path).expanduser().resolve()
    # The suffix stays last, since it selects the compression.
    partial = target.with_name(f".partial-{os.urandom(6).hex()}{Path(path).suffix}")
    try:
        with open_binary(partial, "wb") as file:
            yield file
        replace_file(partial, target)
    except OSError as error:
        if error.errno and error.filename in (None, os.fspath(partial)):
            error.filename = os.fspath(path)
        raise
    finally:
        partial.unlink(missing_ok=True)
