"""Word2Vec's settings and their limits, some of which the other models share."""

import math
from collections.abc import Callable
from typing import Any

from fastvec._checks import (
    error_handler,
    real_number,
    switch,
    text_encoding,
    whole_number,
    worker_count,
)
from fastvec._system import usable_cores

MOST_DIMENSIONS, MOST_NEGATIVES, WIDEST_WINDOW = 100_000, 100_000, 2**31 - 1


def _optional_count(name: str, value: object) -> int | None:
    return None if value is None else whole_number(name, value, 1)


def _workers(name: str, value: object) -> int:
    return worker_count(name, value) or usable_cores()


def _flag(name: str, value: object) -> int:
    return int(switch(name, value))


# Each setting, and the check that gives its plain value. A model file holds exactly these.
SETTINGS: dict[str, Callable[[str, Any], Any]] = {
    "vector_size": lambda name, value: whole_number(name, value, 1, MOST_DIMENSIONS),
    "alpha": lambda name, value: real_number(name, value, 0),
    "min_alpha": lambda name, value: real_number(name, value, 0),
    "window": lambda name, value: whole_number(name, value, 1, WIDEST_WINDOW),
    "min_count": lambda name, value: math.ceil(real_number(name, value or 0, 0)),
    "max_vocab_size": _optional_count,
    "max_final_vocab": _optional_count,
    "sample": lambda name, value: real_number(name, value or 0, 0),
    "seed": lambda name, value: None if value is None else whole_number(name, value, 0),
    "workers": _workers,
    "sg": _flag,
    "hs": _flag,
    "negative": lambda name, value: whole_number(name, value, 0, MOST_NEGATIVES),
    "ns_exponent": real_number,
    "cbow_mean": _flag,
    "epochs": lambda name, value: whole_number(name, value, 1),
    "null_word": _flag,
    "sorted_vocab": _flag,
    "shrink_windows": switch,
    "compute_loss": switch,
    "batch_words": lambda name, value: whole_number(name, value, 1),
    "comment": lambda name, value: value,
    "tied": switch,
    "encoding": text_encoding,
    "unicode_errors": error_handler,
    "normalize": switch,
    "deterministic": switch,
}
