"""Real text that every user has: the docstrings and comments of Python's standard library."""

import re
import sysconfig
from collections.abc import Iterator
from pathlib import Path

_PROSE = re.compile(r'"""(.*?)"""|((?:#[^\n]*\n[ \t]*)+)', re.DOTALL)
_WORD = re.compile(r"\b[a-z]{2,}\b")
# Other people's packages, tests that not every system has, and tables of characters.
_LEFT_OUT = {"site-packages", "dist-packages", "test", "tests", "idle_test", "encodings"}


def standard_library_sentences() -> Iterator[list[str]]:
    """Each distinct docstring and run of comments, as lower-case words."""
    root = Path(sysconfig.get_path("stdlib"))
    seen = set()
    for path in _sources(root):
        for docstring, comments in _PROSE.findall(path.read_text("utf8", "ignore")):
            text = (docstring or comments).lower()
            if text not in seen:
                seen.add(text)
                yield _WORD.findall(text)


def _sources(folder: Path) -> Iterator[Path]:
    for path in sorted(folder.iterdir()):
        if path.suffix == ".py":
            yield path
        elif path.is_dir() and path.name not in _LEFT_OUT:
            yield from _sources(path)
