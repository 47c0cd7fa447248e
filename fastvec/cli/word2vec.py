"""`fastvec word2vec`: the C tool's flags, defaults and files."""

import argparse
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastvec.cli._hints import hint, hint_at_raw_prose, hint_at_short_training
from fastvec.cli.corpus_options import (
    PASS_THROUGH,
    add_corpus_options,
    check_outputs,
    integer,
    real,
    unicode_errors,
)
from fastvec.cli.options import Parser, UsageError
from fastvec.cli.run_options import add_run_options, job, run_arguments
from fastvec.cli.vector_output import add_output_options, write_output
from fastvec.corpus.text_files import find_files
from fastvec.formats.vocabulary_file import read_counts, write_counts
from fastvec.models._settings import MOST_DIMENSIONS, MOST_NEGATIVES
from fastvec.models.word2vec import Word2Vec
from fastvec.training.ranks import Ranks
from fastvec.training.tables import randomise

LINE_END_KEY = "</s>"

_DESCRIPTION = """\
Train word vectors from a text file.

Words are whatever stands between whitespace; for raw prose with capitals and
punctuation, add -normalize 1. CBOW is quicker; skip-gram (-cbow 0) is better
on rare words and small corpora. The flags and files are the original word2vec's."""
_EXAMPLES = """\
  fastvec word2vec -train text.txt -output vectors.bin -cbow 0 -binary 1
  fastvec word2vec -train text.txt.gz -output vectors.txt -size 300 -window 8 -iter 15
  fastvec distance vectors.bin"""


def _parser() -> Parser:
    parser = Parser("word2vec", _DESCRIPTION, _EXAMPLES)

    def count(name: str, help: str, default: int, least: int, most: float = 2**31 - 1) -> None:
        parser.option(name, help, type=integer(least, most), default=default, metavar="N")

    add_corpus_options(parser)
    add_output_options(parser, "; without it, stop after the vocabulary")
    parser.switch("cbow", "1: CBOW; 0: skip-gram", default=1)
    count("size", "dimensions of a vector; 100 to 300 is usual", 100, 1, MOST_DIMENSIONS)
    count("window", "the most words on each side that count as context", 5, 1)
    count("iter", "passes over the text; small corpora need more", 5, 1)
    count("negative", "noise words for each true one; 0 for none", 5, 0, MOST_NEGATIVES)
    parser.switch("hs", "1: use hierarchical softmax, alone (with -negative 0) or as well")
    parser.option(
        "alpha", "first learning rate (default: 0.05 for CBOW, 0.025 for skip-gram)",
        type=real(0), metavar="RATE",
    )  # fmt: skip
    parser.option(
        "sample", "thin out words with more than about this share of the text; 0 for none",
        type=real(0), default=1e-3, metavar="SHARE",
    )  # fmt: skip
    count("max-vocab", "keep at most this many words, the commonest; 0 for no cap", 0, 0)
    count("classes", "write this many word classes, by k-means, in place of vectors", 0, 0)
    count("seed", "with -threads 1 or -deterministic 1, a seed repeats the vectors", 1, 0)
    parser.option("save-vocab", "write `word count` lines here", metavar="FILE")
    parser.option(
        "read-vocab", "take words and counts from this file, not the text", metavar="FILE"
    )
    add_run_options(parser)
    return parser


def _model(options: argparse.Namespace, ranks: Ranks) -> Word2Vec:
    alpha = options.alpha if options.alpha is not None else 0.05 if options.cbow else 0.025
    return Word2Vec(
        vector_size=options.size,
        alpha=alpha,
        min_alpha=alpha * 1e-4,
        window=options.window,
        min_count=options.min_count,
        max_final_vocab=options.max_vocab or None,
        sample=options.sample,
        seed=options.seed,
        workers=options.threads,
        sg=1 - options.cbow,
        hs=options.hs,
        negative=options.negative,
        epochs=options.iter,
        cache_corpus=True,
        encoding=options.encoding,
        unicode_errors=unicode_errors(options),
        normalize=options.normalize,
        progress=options.debug > 1,
        scratch_dir=options.scratch_dir,
        **run_arguments(options, ranks),
    )


def _line_end_first(values: NDArray[Any], row: int, otherwise: NDArray[Any]) -> NDArray[Any]:
    """`values` with `row` moved to the front. If it lies past their end, `otherwise` goes there."""
    first = values[row : row + 1] if row < len(values) else otherwise
    return np.concatenate([first, values[:row], values[row + 1 :]])


def run(arguments: Sequence[str]) -> None:
    options = _parser().parse(arguments)
    if not options.hs and not options.negative:
        raise UsageError("with -hs 0 and -negative 0 there is nothing to train")
    with job(options) as ranks:
        _train(options, ranks)


def _train(options: argparse.Namespace, ranks: Ranks) -> None:
    outputs = (options.output, options.save_vocab, options.checkpoint)
    ranks.on_first(lambda: check_outputs(options, *outputs))
    model = _model(options, ranks)
    files = find_files(options.train)  # Once, or -save-vocab could join a folder of text.
    if options.read_vocab:
        counts = read_counts(options.read_vocab, unicode_errors=PASS_THROUGH)
        lines = counts.pop(LINE_END_KEY, 0)
        # Ties are put in reverse order, and should stay in the file's.
        model.build_vocab_from_freq(dict(reversed(counts.items())), corpus_count=lines)
    else:
        model.build_vocab(corpus_file=files)

    wv = model.wv
    row = wv.key_to_index.get(LINE_END_KEY, len(wv))
    keys = [LINE_END_KEY, *wv.index_to_key[:row], *wv.index_to_key[row + 1 :]]
    totals = _line_end_first(wv.expandos["count"], row, np.array([model.corpus_count]))
    if options.debug > 0:
        print(f"Vocab size: {len(keys)}\nWords in train file: {totals.sum()}", flush=True)
    if options.save_vocab and ranks.is_first:
        write_counts(options.save_vocab, keys, totals.tolist(), unicode_errors=PASS_THROUGH)
    hint_at_raw_prose(options, keys)
    if not options.output:
        if not options.save_vocab:
            hint(options, "nothing was trained or written; add -output FILE")
        return
    if not options.read_vocab:  # Its counts may be of another text.
        hint_at_short_training(options, model.corpus_total_words)

    model.train(corpus_file=files)
    if not ranks.is_first:
        return
    del model  # The output tables make room for the copy that follows.
    untrained = np.empty((1, wv.vector_size), np.float32)
    randomise(untrained, np.random.SeedSequence(options.seed, spawn_key=(0,)))
    vectors = _line_end_first(wv.vectors, row, untrained)
    if options.classes:
        from fastvec.evaluation.classes import word_classes

        classes = word_classes(vectors, options.classes)
        write_counts(options.output, keys, classes.tolist(), unicode_errors=PASS_THROUGH)
    else:
        write_output(options, keys, vectors)
