"""Keys as files hold them: words in the word2vec formats, JSON in the model file."""

import codecs
import json
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

_JSON_SCALARS = {str, int, float, bool}
_SEPARATOR_NAMES = {" ": "a space", "\t": "a tab", "\n": "a line break"}
_USE_MODEL_FILE = "change the key, or use the model file, which holds any key"


def quoted(text: str | bytes) -> str:
    """The start of a key or value, as an error message shows it."""
    if isinstance(text, bytes):
        text = text.decode("utf8", "replace")
    return repr(text if len(text) <= 40 else f"{text[:40]}...")


def check_encoding(encoding: str) -> None:
    """Refuse an encoding in which the bytes of separators and numbers mean something else."""
    try:
        keeps_ascii = codecs.decode(b"a 1\n", encoding, "replace") == "a 1\n"
    except LookupError:
        raise ValueError(f"encoding={encoding!r} is not a known encoding") from None
    if not keeps_ascii:
        raise ValueError(f"this format cannot be in {encoding}; save the file as UTF-8")


def decode_words(words: Iterable[bytes], first_row: int, encoding: str, errors: str) -> list[str]:
    decoded: list[str] = []
    try:
        for word in words:
            decoded.append(word.decode(encoding, errors))
    except UnicodeDecodeError as error:
        error.reason = (
            f"the key of row {first_row + len(decoded)}, {quoted(word)}, is not {encoding}; "
            "give the file's encoding=, or unicode_errors='replace' if words were cut"
        )
        raise
    return decoded


def encode_words(
    keys: Sequence[Hashable], *, separators: str, prefix: str = "", errors: str = "strict"
) -> list[bytes]:
    """Each key in UTF-8. A key that would not read back as itself is refused."""
    kinds = set(map(type, keys))
    for kind in kinds:
        if not issubclass(kind, str | int | np.integer):
            key = next(key for key in keys if type(key) is kind)
            raise ValueError(f"the key {key!r} is neither text nor an integer; {_USE_MODEL_FILE}")
    are_words = kinds == {str} and not prefix
    words = cast(Sequence[str], keys) if are_words else [f"{prefix}{key}" for key in keys]
    joined = "".join(words)
    for separator in separators:
        if separator in joined:
            word = next(word for word in words if separator in word)
            raise ValueError(
                f"the key {quoted(word)} holds {_SEPARATOR_NAMES[separator]}, "
                f"which ends a key in this format; {_USE_MODEL_FILE}"
            )
    try:
        encoded = [word.encode("utf8", errors) for word in words]
    except UnicodeEncodeError as error:
        error.reason = f"the key {quoted(error.object)} is not valid Unicode; {_USE_MODEL_FILE}"
        raise
    # Text that was a key already has its hash.
    if len(set(words if errors == "strict" else encoded)) < len(encoded):
        repeated = Counter(encoded).most_common(1)[0][0]
        raise ValueError(f"two keys would both be written as {quoted(repeated)}; {_USE_MODEL_FILE}")
    return encoded


def pack_json(value: object) -> NDArray[np.uint8]:
    # Escaping would merge a high and a low surrogate that stand side by side.
    text = json.dumps(value, ensure_ascii=False, separators=(",", ":"), default=_plain_number)
    return np.frombuffer(text.encode("utf8", "surrogatepass"), np.uint8)


def unpack_json(packed: NDArray[np.uint8]) -> Any:
    return json.loads(packed.tobytes().decode("utf8", "surrogatepass"))


def _plain_number(value: object) -> object:
    if isinstance(value, np.bool_ | np.integer | np.float16 | np.float32):
        return value.item()
    raise TypeError(f"a model file cannot hold {value!r}, of type {type(value).__name__}")


def pack_keys(keys: Iterable[Hashable]) -> NDArray[np.uint8]:
    """Any list of keys as one array, which can be stored among a model's arrays."""
    keys = list(keys)
    kinds = set(map(type, keys))
    # One long string is escaped much faster than its parts. JSON leaves DEL as it is.
    joined = "\x7f".join(cast(list[str], keys)) if kinds == {str} else ""
    if joined and joined.count("\x7f") == len(keys) - 1:
        return np.frombuffer(pack_json([joined]).tobytes().replace(b"\x7f", b'","'), np.uint8)
    return pack_json(keys if kinds <= _JSON_SCALARS else list(map(_to_json, keys)))


def unpack_keys(packed: NDArray[np.uint8]) -> list[Hashable]:
    """The inverse of `pack_keys`. NumPy scalars come back as the equal Python values."""
    keys = unpack_json(packed)
    if not isinstance(keys, list):
        raise ValueError("the keys are not a list")
    return keys if set(map(type, keys)) <= _JSON_SCALARS else [_from_json(key) for key in keys]


def _to_json(key: object) -> object:
    if isinstance(key, str | int | float | np.bool_ | np.integer | np.floating):
        return key
    if isinstance(key, bytes):
        return {"bytes": key.hex()}
    if isinstance(key, tuple):
        return [_to_json(part) for part in key]
    raise TypeError(
        f"a model file cannot hold the key {key!r}, of type {type(key).__name__}; "
        "keys may be str, int, float, bool, bytes and tuples of these"
    )


def _from_json(stored: object) -> Hashable:
    match stored:
        case str() | int() | float():
            return stored
        case {"bytes": str(digits)}:
            return bytes.fromhex(digits)
        case list():
            return tuple(_from_json(part) for part in stored)
    raise ValueError(f"{quoted(str(stored))} is not a key")
