"""Checks on arguments, with messages that name them, and on arrays."""

import codecs
import math
from collections.abc import Collection
from numbers import Real
from typing import Any

MOST_WORKERS = 4096


def real_number(
    name: str, value: object, least: float = -math.inf, most: float = math.inf
) -> float:
    if not isinstance(value, (int, float, Real)) and not hasattr(value, "dtype"):
        raise TypeError(f"{name} must be a number, not {value!r}")
    try:
        number = float(value)  # type: ignore[arg-type]
    except OverflowError:
        raise ValueError(f"{name} is too large") from None
    if not math.isfinite(number):
        raise ValueError(f"{name} must be a finite number, not {value}")
    if number < least:
        raise ValueError(f"{name} must be at least {least:,}, not {value}")
    if number > most:
        raise ValueError(f"{name} must be at most {most:,}, not {value}")
    return number


def positive_number(name: str, value: object, most: float = math.inf) -> float:
    if (number := real_number(name, value, most=most)) <= 0:
        raise ValueError(f"{name} must be above 0, not {value}")
    return number


def one_of(name: str, value: object, choices: Collection[str]) -> str:
    if not isinstance(value, str) or value not in choices:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}")
    return value


def whole_number(name: str, value: object, least: int, most: float = math.inf) -> int:
    if real_number(name, value, least, most) % 1:
        raise ValueError(f"{name} must be a whole number, not {value}")
    return int(value)  # type: ignore[call-overload, no-any-return]


def worker_count(name: str, value: object) -> int | None:
    """A number of threads, or None for all usable cores, which -1 also means."""
    return None if value in (None, -1) else whole_number(name, value, 1, MOST_WORKERS)


def switch(name: str, value: object) -> bool:
    return bool(whole_number(name, value, 0, 1))


def text_encoding(name: str, value: str | None) -> str | None:
    """The codec's own name, so that "utf8" and "UTF-8" compare equal."""
    if value is None:
        return None
    try:
        "".encode(value)  # Unlike a look-up, this refuses codecs that are not for text.
    except LookupError, TypeError:
        raise ValueError(f"{name} must name a text encoding, not {value!r}") from None
    return codecs.lookup(value).name


def error_handler(name: str, value: str) -> str:
    try:
        codecs.lookup_error(value)
    except LookupError, TypeError:
        raise ValueError(f"{name} must be such as 'strict' or 'replace', not {value!r}") from None
    return value


def is_finite(*arrays: Any) -> bool:
    """Whether the arrays hold no NaN or infinity. Unlike `np.isfinite`, this makes no copy."""
    return all(
        math.isfinite(array.min(initial=0)) and math.isfinite(array.max(initial=0))
        for array in arrays
    )
