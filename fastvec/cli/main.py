"""Finds the subcommand, and turns errors into one line and an exit status."""

import gc
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from types import ModuleType

from fastvec import __version__
from fastvec.cli.options import UsageError, did_you_mean

# Each is a module of this package with `run(arguments)`, imported only when it is used.
COMMANDS = {
    "demo": "train on text that is already on this machine, and show some neighbours",
    "word2vec": "train skip-gram or CBOW vectors from a text file",
    "word2phrase": "join words that often stand together, such as new_york",
    "cooccur": "count which words stand near which, for the next three commands",
    "glove": "train GloVe vectors from a text file or from counts",
    "randwalk": "train RAND-WALK vectors from a text file or from counts",
    "factorize": "make vectors from counts by PPMI and SVD, PCA or NMF",
    "encode": "turn a text file into ids once, so that later runs need not read it",
    "evaluate": "score vectors on analogies, similarity, synonyms and categories",
    "diagnose": "check how well vectors fit the RAND-WALK model",
    "generate": "sample text whose true word vectors are known",
    "senses": "list the senses of words, found by sparse coding",
    "plot": "draw words, relations and loss curves",
    "distance": "list the words nearest to those you type",
    "word-analogy": "answer `a is to b as c is to ?` as you type",
    "compute-accuracy": "score analogy questions from standard input, as the C tool does",
    "convert": "move vectors between file formats",
}
# smart_open reports a URL's missing library or unknown scheme with the last two.
EXPECTED_ERRORS = (
    UsageError, OSError, EOFError, ValueError, ArithmeticError, MemoryError,
    ImportError, NotImplementedError,
)  # fmt: skip


def overview() -> str:
    rows = "\n".join(f"  {name:<18}{summary}" for name, summary in COMMANDS.items())
    return (
        "usage: fastvec COMMAND [options]\n\nTrain, query and score word vectors.\n\n"
        f"commands:\n{rows}\n\n"
        "`fastvec COMMAND --help` explains each one. Options take one dash or two.\n"
        "A first run:\n"
        "  fastvec word2vec -train text.txt -normalize 1 -output vectors.bin -cbow 0 -binary 1\n"
        "  fastvec distance vectors.bin"
    )


def _import_for_good(name: str) -> ModuleType:
    """Import a command with settings for the whole process, which save a small job a third."""
    # OpenBLAS's idle threads would spin for a tenth of a second, on the cores that ours need.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "16")
    gc.disable()
    try:
        return import_module(name)
    finally:
        gc.freeze()  # Modules make no garbage, so no collection need visit them, even at exit.
        gc.enable()


def dispatch(arguments: Sequence[str], owns_process: bool) -> None:
    command, *rest = arguments or ["--help"]
    if command == "help" and rest:
        command, rest = rest[0], [*rest[1:], "--help"]
    if command in ("-h", "-help", "--help", "help"):
        print(overview())
    elif command in ("-version", "--version"):
        print(f"fastvec {__version__}")
    elif command in COMMANDS:
        module = f"fastvec.cli.{command.replace('-', '_')}"
        (_import_for_good if owns_process else import_module)(module).run(rest)
    else:
        advice = did_you_mean(command, COMMANDS) or f"; choose from {', '.join(COMMANDS)}"
        raise UsageError(f"unknown command {command!r}{advice}")


def describe(error: Exception) -> str:
    if isinstance(error, OSError) and error.filename and error.strerror:
        return f"{error.filename}: {error.strerror}"
    if isinstance(error, MemoryError):
        return f"out of memory: {error}" if error.args else "out of memory"
    return str(error)


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command line, by default this process's own, and return its exit status."""
    if sys.platform == "win32" and isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf8")  # A pipe's code page cannot spell most words.
    try:
        dispatch(sys.argv[1:] if arguments is None else arguments, owns_process=arguments is None)
        sys.stdout.flush()
    except KeyboardInterrupt:
        print("fastvec: interrupted", file=sys.stderr)
        return 130
    except BrokenPipeError:
        # The reader has gone, as with `| head`. Keep Python's last flush from complaining.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except EXPECTED_ERRORS as error:
        print(f"fastvec: {describe(error)}", file=sys.stderr)
        return 2 if isinstance(error, UsageError) else 1
    return 0
