"""Runs a page's Python blocks and `fastvec` commands, in order, in the current folder.

Other commands, such as `pip` and the benchmarks, are passed over.
"""

import re
import shlex
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from markdown_it import MarkdownIt

import fastvec
from fastvec.cli.main import main

_COMMAND = re.compile(r"(mpiexec .* )?fastvec ")
# Examples that are slow even on tiny files get less to do.
_SMALLER = {
    "fastvec generate": "fastvec generate -lines 50",
    "lines=10_000": "lines=500",
    "sn.bin -pseudowords": "sn.bin -pairs 2 -pseudowords",
}


def examples(page: Path) -> Iterator[tuple[int, bool, str]]:
    """The line before each example, whether it is Python, and its text."""
    text = page.read_text(encoding="utf8")
    for slow, quick in _SMALLER.items():
        text = text.replace(slow, quick)
    for block in MarkdownIt().parse(text):
        if block.type != "fence":
            continue
        line = block.map[0] + 1
        if block.info == "python":
            yield line, True, block.content
        elif block.info != "text":
            commands = block.content.replace("\\\n", " ").splitlines()
            yield from ((line, False, command) for command in commands if _COMMAND.match(command))


def run_command(command: str) -> int:
    words = shlex.split(command, comments=True)
    words = words[words.index("fastvec") + 1 :]
    if command.startswith("mpiexec"):
        mpiexec = shutil.which("mpiexec", path=Path(sys.executable).parent) or "mpiexec"
        return subprocess.call([mpiexec, "-n", "2", sys.executable, "-m", "fastvec", *words])
    typed = "typed.txt"
    if "<" in words:
        *words, _, typed = words
    with Path(typed).open(encoding="utf8") as sys.stdin:
        return main(words)


def names_taken_for_granted() -> dict[str, object]:
    model = fastvec.Word2Vec.load("wiki.model")
    return {name: getattr(fastvec, name) for name in fastvec.__all__} | {
        "model": model,
        "wv": model.wv,
        "counts": fastvec.Cooccurrence.load("text.counts"),
        "frame": {"text": Path("text.txt").read_text(encoding="utf8").splitlines()},
    }


if __name__ == "__main__":
    page = Path(sys.argv[1])
    names = names_taken_for_granted()
    for line, is_python, text in examples(page):
        if is_python:
            exec(compile("\n" * line + text, page, "exec"), names)  # Tracebacks show the page.
        elif status := run_command(text):
            sys.exit(f"{page}:{line}: exit status {status} from: {text}")
