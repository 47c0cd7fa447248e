"""Checks on arguments, with messages that name them."""

import math
from numbers import Real


def real_number(
    name: str, value: object, least: float = -math.inf, most: float = math.inf
) -> float:
    if not isinstance(value, Real) and not hasattr(value, "dtype"):
        raise TypeError(f"{name} must be a number, not {value!r}")
    number = float(value)  # type: ignore[arg-type]
    if not math.isfinite(number):
        raise ValueError(f"{name} must be a finite number, not {value}")
    if number < least:
        raise ValueError(f"{name} must be at least {least:,}, not {value}")
    if number > most:
        raise ValueError(f"{name} must be at most {most:,}, not {value}")
    return number


def whole_number(name: str, value: object, least: int, most: float = math.inf) -> int:
    if real_number(name, value, least, most) % 1:
        raise ValueError(f"{name} must be a whole number, not {value}")
    return int(value)  # type: ignore[call-overload, no-any-return]


def switch(name: str, value: object) -> bool:
    return bool(whole_number(name, value, 0, 1))
