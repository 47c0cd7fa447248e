"""`fastvec generate`: text from RAND-WALK's generative model."""

import argparse
import sys
from collections.abc import Sequence

from fastvec.analysis.generative import planted_vectors, sample_corpus
from fastvec.cli import _prompt
from fastvec.cli.corpus_options import PASS_THROUGH, check_outputs, integer, real
from fastvec.cli.options import Parser
from fastvec.formats.vector_file import write_vectors

DESCRIPTION = """\
Sample text whose true word vectors are known, to test a trainer against. A unit vector c
drifts over the sphere, and emits each word w with probability in proportion to exp(c . v_w).
The vectors v are random, or come from -vectors."""

EXAMPLES = """\
  fastvec generate -output text.txt -save-vectors truth.txt -words 500 -size 20
  fastvec generate -output text.txt -vectors sn-300.bin -scale 24.5 -lines 10"""


def build_parser() -> Parser:
    parser = Parser("generate", DESCRIPTION, EXAMPLES)
    parser.option("output", "the text file to write", required=True, metavar="FILE")
    parser.option("vectors", _prompt.VECTORS_HELP, metavar="FILE")
    parser.option("save-vectors", "write the unscaled vectors, as word2vec text", metavar="FILE")
    for name, summary, least, default in (
        ("words", "without -vectors: the number of words", 2, 1000),
        ("size", "without -vectors: the number of dimensions", 2, 50),
        ("lines", "the number of lines, each a walk of its own", 1, 1000),
        ("line-length", "words in a line", 1, 1000),
        ("seed", "the random seed", 0, 1),
        ("debug", "0: silent, 1: totals, 2: also progress", 0, 2),
    ):
        parser.option(name, summary, type=integer(least), default=default, metavar="N")
    parser.option("step", "how far c moves between words", type=real(0), default=0.05, metavar="X")
    parser.option(
        "scale",
        "multiply the vectors by this; sqrt(2 * size) for those of `fastvec randwalk`",
        type=real(0),
        default=1.0,
        metavar="X",
    )
    return parser


def run(arguments: Sequence[str]) -> None:
    options = build_parser().parse(arguments)
    inputs = argparse.Namespace(train=[options.vectors] if options.vectors else [])
    check_outputs(inputs, options.output, options.save_vectors)
    if options.vectors:
        vectors = _prompt.load(options.vectors)
    else:
        vectors = planted_vectors(options.words, options.size, seed=options.seed)
    corpus = sample_corpus(
        vectors,
        options.lines,
        options.line_length,
        step=options.step,
        scale=options.scale,
        seed=options.seed,
        progress=options.debug > 1,
    )
    corpus.save(options.output)
    if options.save_vectors:
        write_vectors(
            options.save_vectors, vectors.index_to_key, vectors.vectors, unicode_errors=PASS_THROUGH
        )
    if options.debug:
        print(f"Wrote {corpus.ids.size:,} words to {options.output}", file=sys.stderr)
