"""The arguments that say how a corpus is counted."""

import os
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from fastvec._checks import one_of
from fastvec.counts.windows import WEIGHTINGS
from fastvec.models._settings import SETTINGS

_AS_IN_WORD2VEC = (
    "window", "min_count", "sample", "max_final_vocab", "seed", "encoding", "unicode_errors",
    "normalize",
)  # fmt: skip
COUNTING: dict[str, Callable[[str, Any], Any]] = {
    **{name: SETTINGS[name] for name in _AS_IN_WORD2VEC},
    "symmetric": SETTINGS["normalize"],
    "weighting": lambda name, value: one_of(name, value, WEIGHTINGS),
}
_INSTEAD = {
    "size": "vector_size=", "n_components": "vector_size=", "iter": "epochs=",
    "threads": "workers=", "window_size": "window=", "max_vocab": "max_final_vocab=",
}  # fmt: skip


def require_counting(kind: str, names: Iterable[str], instead: Mapping[str, str]) -> None:
    """Refuse a model's spare arguments, unless they are for counting. `instead` adds advice."""
    advice = {**_INSTEAD, **instead}
    for name in names:
        if name not in (*COUNTING, "vocabulary"):
            fix = f"; use {advice[name]}" if name in advice else ""
            raise TypeError(f"{kind} has no argument {name!r}{fix}")


def checked_counting(arguments: Mapping[str, Any]) -> dict[str, Any]:
    return {name: check(name, arguments[name]) for name, check in COUNTING.items()}


def is_file_argument(corpus: object) -> bool:
    """Whether `corpus` is a file or a list of files, and not token lists."""
    first = corpus[0] if isinstance(corpus, list | tuple) and corpus else corpus
    if isinstance(first, str) and first is not corpus and len(first.split()) > 1:
        return os.path.exists(first)  # noqa: PTH110 - Unlike Path's, it takes text of any length.
    return isinstance(first, str | os.PathLike) or hasattr(first, "read")
