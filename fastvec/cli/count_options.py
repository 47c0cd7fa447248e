"""The options of every command that works on co-occurrence counts. The names are Stanford's."""

import argparse
from typing import Any

from fastvec.cli._hints import hint_at_raw_prose
from fastvec.cli.corpus_options import (
    add_corpus_options,
    check_outputs,
    integer,
    real,
    unicode_errors,
)
from fastvec.cli.options import Parser, UsageError
from fastvec.corpus.text_files import find_files
from fastvec.counts.triangle import DEFAULT_MEMORY
from fastvec.formats.model_file import is_model_file
from fastvec.formats.vocabulary_file import read_counts
from fastvec.models.cooccurrence import Cooccurrence

_WEIGHTINGS = ("uniform", "harmonic", "linear")
_ONLY_FOR_TEXT = (
    "window_size", "symmetric", "distance_weighting", "sample", "min_count", "max_vocab",
    "normalize",
)  # fmt: skip


def add_count_options(parser: Parser) -> None:
    """Text by -train, or counts by -input-file."""
    add_corpus_options(parser, required=False)
    parser.option(
        "input-file",
        "in place of -train: counts from cooccur, or with -vocab-file, Stanford's records",
        metavar="FILE",
    )
    parser.option(
        "vocab-file",
        "`word count` lines to read: the words of Stanford's records, or the words to count",
        metavar="FILE",
    )
    parser.option(
        "window-size", "words on each side that count as context",
        type=integer(1), default=15, metavar="N",
    )  # fmt: skip
    parser.option("window", "the same", dest="window_size", type=integer(1), metavar="N")
    parser.switch("symmetric", "0: count only (earlier word, later word)", default=1)
    parser.option(
        "distance-weighting", "1: a pair adds 1 / distance; 2: less by equal steps; 0: always 1",
        type=int, choices=range(len(_WEIGHTINGS)), default=1,
    )  # fmt: skip
    parser.option(
        "sample", "thin out words with more than about this share of the text; 0 for none",
        type=real(0), default=0, metavar="SHARE",
    )  # fmt: skip
    parser.option(
        "max-vocab", "keep at most this many words, the commonest; 0 for no cap",
        type=integer(0), default=0, metavar="N",
    )  # fmt: skip
    parser.option(
        "memory", "GiB for counts; what does not fit goes to -scratch-dir",
        type=real(0), default=DEFAULT_MEMORY, metavar="GIB",
    )  # fmt: skip
    parser.option("seed", "a seed repeats the result", type=integer(0), default=1, metavar="N")
    parser.option("verbose", "the same as -debug", dest="debug", type=int, metavar="N")
    parser.set_defaults(text_defaults={name: parser.get_default(name) for name in _ONLY_FOR_TEXT})


def check_files(options: argparse.Namespace, *outputs: str | None) -> None:
    """Fail now, not after the work, and never write over an input or another output."""
    if bool(options.train) == bool(options.input_file):
        raise UsageError("give either -train TEXT or -input-file COUNTS")
    inputs = [*(options.train or ()), *filter(None, (options.input_file, options.vocab_file))]
    check_outputs(argparse.Namespace(train=inputs), *outputs)
    for name, default in options.text_defaults.items():
        flag = f"-{name.replace('_', '-')}"
        if getattr(options, name) == default:
            continue
        if options.input_file:
            raise UsageError(f"{flag} is for -train; the counts in -input-file are already made")
        if options.vocab_file and name in ("min_count", "max_vocab"):
            raise UsageError(f"{flag} cannot be given with -vocab-file, which chooses the words")


def counts_of(options: argparse.Namespace, comm: Any = None) -> Cooccurrence:
    """Call `check_files` first."""
    limits = {
        "workers": options.threads,
        "memory": options.memory,
        "scratch_dir": options.scratch_dir,
    }
    decoding: dict[str, Any] = {
        "encoding": options.encoding or "utf8",
        "unicode_errors": unicode_errors(options),
    }
    if options.train:
        counts = Cooccurrence.from_corpus(
            list(find_files(options.train)),
            options.window_size,
            options.min_count,
            symmetric=options.symmetric,
            weighting=_WEIGHTINGS[options.distance_weighting],
            sample=options.sample,
            max_final_vocab=options.max_vocab or None,
            vocabulary=options.vocab_file and list(read_counts(options.vocab_file, **decoding)),
            seed=options.seed,
            encoding=options.encoding,
            unicode_errors=unicode_errors(options),
            normalize=options.normalize,
            comm=comm,
            progress=options.debug > 1,
            **limits,
        )
        hint_at_raw_prose(options, counts.index_to_key)
    elif options.vocab_file:
        counts = Cooccurrence.load_glove(
            options.input_file, options.vocab_file, **decoding, **limits
        )
    elif is_model_file(options.input_file):
        counts = Cooccurrence.load(options.input_file)
    else:
        raise UsageError(
            f"{options.input_file} is not from `fastvec cooccur -output`;"
            " Stanford's records need -vocab-file, and text goes in -train"
        )
    if options.debug > 0:
        print(f"Vocab size: {counts.shape[0]}\nNonzero counts: {counts.nnz}", flush=True)
    return counts
