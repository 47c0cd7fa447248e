"""The options of every command that trains vectors and writes them as the C tool does."""

import argparse
from collections.abc import Hashable, Sequence

from numpy.typing import ArrayLike

from fastvec.cli.corpus_options import PASS_THROUGH
from fastvec.cli.options import Parser
from fastvec.formats.vector_file import write_vectors


def add_output_options(parser: Parser, without_it: str = "") -> None:
    parser.option(
        "output", f"where the vectors go, in word2vec's format{without_it}", metavar="FILE"
    )
    parser.switch("binary", "1: write binary, which is smaller and exact; 0: text")


def write_output(options: argparse.Namespace, keys: Sequence[Hashable], vectors: ArrayLike) -> None:
    write_vectors(
        options.output,
        keys,
        vectors,
        binary=bool(options.binary),
        layout="c",
        unicode_errors=PASS_THROUGH,
    )
