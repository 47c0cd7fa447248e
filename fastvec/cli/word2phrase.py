"""`fastvec word2phrase`: the C tool's flags, defaults, score and layout."""

import argparse
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np

from fastvec._files import atomic_output
from fastvec.cli.corpus_options import add_corpus_options, check_outputs, real, unicode_errors
from fastvec.cli.options import Parser
from fastvec.corpus.joiner import Joiner
from fastvec.corpus.pair_counts import PairCounts
from fastvec.corpus.pair_scores import Rule, score_pairs
from fastvec.corpus.scratch import scratch_file
from fastvec.corpus.text_files import TextFiles, find_files

_DELIMITER = "_"
_MOST_ENTRIES_IN_MEMORY = 40_000_000

_DESCRIPTION = """\
Join words that often stand together, such as new_york.

Two words are joined if (pair count - min-count) * tokens / (count a * count b)
is over the threshold. Run it again on its output for longer phrases. The flags
and the output's layout are those of the original word2phrase."""
_EXAMPLES = """\
  fastvec word2phrase -train text.txt -output pairs.txt -threshold 200
  fastvec word2phrase -train pairs.txt -output phrases.txt.gz"""


def _parser() -> Parser:
    parser = Parser("word2phrase", _DESCRIPTION, _EXAMPLES)
    add_corpus_options(parser)
    parser.option("output", "where the joined text goes", required=True, metavar="FILE")
    parser.option(
        "threshold", "higher gives fewer phrases", type=real(0), default=100, metavar="SCORE"
    )
    return parser


@contextmanager
def _readable_twice(files: TextFiles, options: argparse.Namespace) -> Iterator[TextFiles]:
    """The files, or a temporary copy of their lines if reading uses them up."""
    if not files.is_one_shot:
        yield files
        return
    with scratch_file(options.scratch_dir) as copy:
        Joiner({}, _DELIMITER, frozenset()).join_files(files, copy, options.threads)
        yield TextFiles((copy,), "utf8", "surrogateescape")


def _joiner(counts: PairCounts, min_count: int, threshold: float) -> Joiner:
    tokens = np.float32(counts.tokens)

    def score(first: Any, last: Any, pair: Any) -> Any:
        # In single precision, so that scores on the threshold fall as they do in the C tool.
        share = np.float32(pair - min_count) / np.float32(first) / np.float32(last)
        return share * tokens * ((first >= min_count) & (last >= min_count))

    rule = Rule(score, float(np.float32(min(threshold, 1e38))), min_count + 1, takes_arrays=True)
    return Joiner(score_pairs(counts, rule), counts.delimiter, counts.connectors)


def run(arguments: Sequence[str]) -> None:
    options = _parser().parse(arguments)
    check_outputs(options, options.output)
    paths, errors = find_files(options.train), unicode_errors(options)
    normalize, scratch_dir = bool(options.normalize), options.scratch_dir
    given = TextFiles(paths, options.encoding, errors, normalize=normalize, scratch_dir=scratch_dir)
    counts = PairCounts(_DELIMITER, frozenset())
    counts.workers, counts.most_entries = options.threads, _MOST_ENTRIES_IN_MEMORY
    counts.scratch_dir = scratch_dir
    with _readable_twice(given, options) as files:
        counts.add(files, progress=options.debug > 1)
        if options.debug > 0:
            kept = sum(np.count_nonzero(p.counts >= options.min_count) for p in counts.parts())
            print(f"Vocab size (unigrams + bigrams): {kept}")
            print(f"Words in train file: {counts.tokens}", flush=True)
        joiner = _joiner(counts, options.min_count, options.threshold)
        with atomic_output(options.output) as output:
            joiner.join_files(files, output, options.threads, indents=True)
