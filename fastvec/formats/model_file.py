"""The model file: a safetensors container of settings, keys and arrays. See docs/formats.md."""

import json
import os
from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO, Literal, cast

import numpy as np
from numpy.typing import NDArray

from fastvec._files import StrPath, atomic_output, errors_naming, is_plain, is_url, local_file
from fastvec._pages import in_pieces
from fastvec.formats.keys import pack_json, pack_keys, unpack_json, unpack_keys
from fastvec.formats.signatures import SIGNATURE_BYTES, is_model, refuse_other_files
from fastvec.formats.streams import reading

__all__ = [
    "SPARSE_VALUES", "StoredModel", "is_model_file", "pack_keys", "peek_model", "read_model",
    "reporting_damage", "unpack_keys", "write_model",
]  # fmt: skip

type Arrays = dict[str, NDArray[Any]]

VERSION = 1
SPARSE_VALUES = "sparse.data"  # The array that shows that a file holds sparse vectors.
_METADATA = {"format": "fastvec"}
_DESCRIPTION = "fastvec.description"
_KEYS = "fastvec.keys"
_SIGNS_OF_DAMAGE = (
    ValueError, TypeError, LookupError, AttributeError, RecursionError,
    SyntaxError,  # NumPy evaluates part of a dtype that holds a comma.
)  # fmt: skip


@dataclass
class StoredModel:
    """What a model file holds. An array named "vectors" has a row for each key."""

    kind: str
    settings: dict[str, Any]
    keys: list[Hashable]
    arrays: Arrays

    def require_kind(self, kind: str, name: object, error: type[ValueError] = ValueError) -> None:
        if self.kind != kind:
            raise error(f"{name} holds a {self.kind}; use {self.kind}.load")

    def dense_vectors(self, if_sparse: str) -> NDArray[Any]:
        if SPARSE_VALUES in self.arrays:
            raise ValueError(f"these vectors are sparse; {if_sparse}")
        if "vectors" not in self.arrays:
            raise ValueError(f"this {self.kind} file holds no vectors")
        return self.arrays["vectors"]


class _DamageError(ValueError):
    detail: object


@contextmanager
def reporting_damage(
    name: object = None, *, advice: str = "", unless: type[Exception] | tuple[()] = ()
) -> Iterator[None]:
    """Blame the file for an error in using its content, `unless` it may be the caller's fault."""
    try:
        yield
    except unless:
        raise
    except _SIGNS_OF_DAMAGE as error:
        detail = f"it lacks {error}" if type(error) is KeyError else getattr(error, "detail", error)
        start, end = "" if name is None else f"{name}: ", advice and f"; {advice}"
        damage = _DamageError(f"{start}the model file is cut off or damaged ({detail}){end}")
        damage.detail = detail  # Loaders call each other.
        raise damage from None


def is_model_file(path: StrPath) -> bool:
    """Whether `path` starts as a model file does. A pipe is left unread, and is not one."""
    if not is_url(path) and local_file(path) is None:
        return False
    with reading(path) as file:
        return is_model(file.read(SIGNATURE_BYTES))


def write_model(path_or_handle: StrPath | BinaryIO, stored: StoredModel) -> None:
    """Write a model. A path is replaced atomically, so maps of the old file stay valid."""
    tensors = _to_tensors(stored)
    if not isinstance(path_or_handle, str | os.PathLike):
        _write_tensors(path_or_handle, tensors)
        return
    with atomic_output(path_or_handle) as file:
        _write_tensors(file, tensors)


def _write_tensors(file: BinaryIO, tensors: Arrays) -> None:
    """The library's writer would copy the arrays, or keep all pages of a mapped one in memory."""
    names = sorted(tensors, key=lambda name: (-tensors[name].itemsize, name))  # So all align.
    header: dict[str, Any] = {"__metadata__": _METADATA}
    end = 0
    for name in names:
        array = tensors[name]
        kind = "BOOL" if array.dtype == bool else f"{array.dtype.kind.upper()}{8 * array.itemsize}"
        start, end = end, end + array.nbytes
        header[name] = {"dtype": kind, "shape": array.shape, "data_offsets": [start, end]}
    text = pack_json(header).tobytes()
    text += b" " * (-len(text) % 8)
    file.write(len(text).to_bytes(8, "little") + text)
    for name in names:
        for piece in in_pieces(tensors[name]):
            file.write(_bytes_of(_little_endian(piece)).data)


def read_model(path_or_handle: StrPath | BinaryIO, mmap: str | None = None) -> StoredModel:
    """Read a model. With `mmap` as "r", "r+" or "c", map its arrays as `numpy.memmap` does."""
    if mmap not in (None, "r", "r+", "c"):
        raise ValueError(f"mmap must be None, 'r', 'r+' or 'c', not {mmap!r}")
    if not isinstance(path_or_handle, str | os.PathLike):
        with errors_naming(getattr(path_or_handle, "name", "model file")):
            return _read(path_or_handle, None, mmap)
    with reading(path_or_handle) as file:
        return _read(file, local_file(path_or_handle) if is_plain(path_or_handle) else None, mmap)


def peek_model(path: StrPath) -> StoredModel:
    """Read a model, and where it can be mapped, leave the arrays on disk until they are used."""
    return read_model(path, "r" if is_plain(path) else None)


def _read(file: BinaryIO, local: Path | None, mmap: str | None) -> StoredModel:
    head = file.read(SIGNATURE_BYTES)
    if not is_model(head):
        refuse_other_files(head)
        raise ValueError(
            "this is not a fastvec model file, or its start is cut off or damaged; "
            "read word2vec and GloVe files with `KeyedVectors.load_word2vec_format`"
        )
    if mmap and local is None:
        raise OSError("only an uncompressed local file, given by path, can be mapped; omit mmap")
    with reporting_damage():
        tensors = _tensors(file, head, local, mmap)
        description = unpack_json(tensors[_DESCRIPTION])
        if description["version"] == VERSION:
            return _from_tensors(description, tensors)
    raise ValueError(
        f"the model file is of version {description['version']}, and this fastvec reads "
        f"version {VERSION}; upgrade fastvec"
    )


def _tensors(file: BinaryIO, head: bytes, local: Path | None, mmap: str | None) -> Arrays:
    import safetensors.numpy  # Only reading needs it.

    try:
        if local is None:
            return safetensors.numpy.load(head + file.read())
        with safetensors.safe_open(local, "numpy") as checked:  # type: ignore[no-untyped-call, unused-ignore]
            names = checked.keys()
    except safetensors.SafetensorError as error:
        raise ValueError(str(error)) from None
    return _bytes_by_name(file, local, names, mmap)


def _bytes_by_name(file: BinaryIO, path: Path, names: list[str], mmap: str | None) -> Arrays:
    """The library checks the offsets, but it cannot map, and takes twice the memory to read."""
    file.seek(0)
    start = 8 + int.from_bytes(file.read(8), "little")
    header = json.loads(file.read(start - 8))
    extents = {name: header[name]["data_offsets"] for name in names}
    if mmap:
        content = np.memmap(path, np.uint8, cast(Literal["r", "r+", "c"], mmap))
        return {name: content[start:][begin:end] for name, (begin, end) in extents.items()}
    tensors = {name: np.empty(end - begin, np.uint8) for name, (begin, end) in extents.items()}
    for name, tensor in tensors.items():
        file.seek(start + extents[name][0])
        if file.readinto(tensor) < len(tensor):  # type: ignore[attr-defined]
            raise ValueError("it changed while it was read")
    return tensors


def _bytes_of(array: NDArray[Any]) -> NDArray[np.uint8]:
    return array.reshape(-1).view(np.uint8)


def _little_endian(array: NDArray[Any]) -> NDArray[Any]:
    return np.asarray(array, array.dtype.newbyteorder("<"), order="C")


def _to_tensors(stored: StoredModel) -> Arrays:
    _check_consistent(stored)
    tensors: Arrays = {_KEYS: pack_keys(stored.keys)}
    layouts = {}
    for name, given in stored.arrays.items():
        if name in (_KEYS, _DESCRIPTION, "__metadata__"):
            raise ValueError(f"the array name {name!r} is reserved")
        if given.dtype.kind not in "biufcmMSU":
            raise TypeError(f"a model file cannot hold the array {name!r}, of {given.dtype}")
        layouts[name] = {"dtype": given.dtype.newbyteorder("<").str, "shape": given.shape}
        has_own_type = given.dtype.kind in "biuf" and given.dtype.char != "g"
        tensors[name] = given if has_own_type else _bytes_of(_little_endian(given))
    tensors[_DESCRIPTION] = pack_json(
        {"version": VERSION, "kind": stored.kind, "settings": stored.settings, "arrays": layouts}
    )
    return tensors


def _from_tensors(description: dict[str, Any], tensors: Arrays) -> StoredModel:
    arrays = {
        name: _bytes_of(tensors[name]).view(np.dtype(layout["dtype"])).reshape(layout["shape"])
        for name, layout in description["arrays"].items()
    }
    keys = unpack_keys(tensors[_KEYS])
    stored = StoredModel(description["kind"], description["settings"], keys, arrays)
    _check_consistent(stored)
    return stored


def _check_consistent(stored: StoredModel) -> None:
    if not isinstance(stored.kind, str) or not isinstance(stored.settings, dict):
        raise TypeError("a model's kind must be text, and its settings a dict")
    if len(set(stored.keys)) < len(stored.keys):
        raise ValueError("a key occurs twice")
    vectors = stored.arrays.get("vectors")
    if vectors is not None and (vectors.ndim != 2 or len(vectors) != len(stored.keys)):
        raise ValueError(f"there are {len(stored.keys)} keys, but the vectors are {vectors.shape}")
