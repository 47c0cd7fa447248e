"""The options of every command that reads a corpus."""

import argparse
import errno
import os
from collections.abc import Callable
from pathlib import Path

from fastvec._checks import MOST_WORKERS, real_number, whole_number
from fastvec._files import check_writable
from fastvec.cli.options import Parser, UsageError
from fastvec.corpus.scratch import check_scratch_dir
from fastvec.corpus.text_files import find_files

# Without -encoding, bytes that are not UTF-8 go through unchanged, as in the C tools.
PASS_THROUGH = "surrogateescape"


def integer(least: int, most: float = 2**31 - 1) -> Callable[[str], int]:
    """An option's type: a whole number within limits."""
    return _checked(lambda number: whole_number("it", number, least, most))


def real(least: float) -> Callable[[str], float]:
    return _checked(lambda number: real_number("it", number, least))


def _checked[Number: (int, float)](check: Callable[[float], Number]) -> Callable[[str], Number]:
    def convert(text: str) -> Number:
        try:
            number = float(text)
        except ValueError:
            raise argparse.ArgumentTypeError(f"{text!r} is not a number") from None
        try:
            return check(int(number) if number % 1 == 0 else number)
        except ValueError as error:
            raise argparse.ArgumentTypeError(str(error)) from None

    return convert


def add_corpus_options(
    parser: Parser, drops_rare_words: bool = True, required: bool = True
) -> None:
    parser.option(
        "train",
        "text with one sentence a line and spaces between words: files (also .gz, .bz2, .xz,"
        " .zst), folders (every file in them), URLs, or - for standard input;"
        " or the output of `fastvec encode`",
        required=required,
        nargs="+",
        metavar="TEXT",
    )
    parser.option("encoding", "the text's encoding, to have it converted to UTF-8", metavar="NAME")
    parser.switch("normalize", "1: lower-case raw prose and split it into words")
    if drops_rare_words:
        parser.option(
            "min-count", "ignore words rarer than this", type=integer(0), default=5, metavar="N"
        )
    parser.option(
        "threads", "threads to use (default: all usable cores)", type=_threads, metavar="N"
    )
    parser.option(
        "scratch-dir", "a folder for data that outgrows memory (default: TMPDIR)",
        type=_scratch_dir, metavar="FOLDER",
    )  # fmt: skip
    parser.option(
        "debug", "0: silent, 1: totals, 2: also progress and hints",
        type=int, default=2, metavar="N",
    )  # fmt: skip


def _threads(text: str) -> int | None:
    return None if text == "-1" else integer(1, MOST_WORKERS)(text)


def _scratch_dir(folder: str) -> str:
    try:
        check_scratch_dir(folder)
    except OSError as error:
        reason = os.strerror(error.errno or errno.EIO)
        raise argparse.ArgumentTypeError(f"cannot write in {folder}: {reason}") from None
    return folder


def unicode_errors(options: argparse.Namespace) -> str:
    """Bytes of an unknown encoding can be passed on, but not told apart from punctuation."""
    return "strict" if options.encoding or options.normalize else PASS_THROUGH


def check_outputs(options: argparse.Namespace, *outputs: str | None) -> None:
    """Fail now, not after the work, and never write over the corpus or another output."""
    files = (str(file) for file in find_files(options.train) if file != "-")
    taken = {Path(file).expanduser().resolve() for file in files}
    for output in (output for output in outputs if output is not None):
        check_writable(output)
        target = Path(output).expanduser().resolve()
        if target in taken and (target.is_file() or not target.exists()):
            raise UsageError(f"{output} is named twice; give each output a path of its own")
        taken.add(target)
