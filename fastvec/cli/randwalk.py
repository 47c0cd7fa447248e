"""`fastvec randwalk`: the objectives of Arora et al."""

from collections.abc import Sequence
from functools import partial

from fastvec.cli.count_options import add_count_options
from fastvec.cli.fit_options import add_fit_options, fit
from fastvec.cli.options import Parser
from fastvec.cli.vector_output import add_output_options
from fastvec.models.randwalk import RandWalk

_DESCRIPTION = """\
Train RAND-WALK vectors from a text file or from counts.

With -x-max 100, -alpha 1 is the weight in the paper, and -alpha 0.75 is that
of the authors' code. -eta is by default 0.01 for sn, and 0.04 for pmi."""
_EXAMPLES = """\
  fastvec randwalk -train text.txt -window-size 10 -output vectors.txt
  fastvec randwalk -input-file text.counts -objective pmi -output vectors.bin -binary 1"""


def run(arguments: Sequence[str]) -> None:
    parser = Parser("randwalk", _DESCRIPTION, _EXAMPLES)
    add_count_options(parser)
    add_output_options(parser)
    parser.option(
        "objective", "sn: fit log counts by squared norms; pmi: fit PMI by inner products",
        choices=("sn", "pmi"), default="sn",
    )  # fmt: skip
    add_fit_options(parser, RandWalk)
    options = parser.parse(arguments)
    fit(options, partial(RandWalk, objective=options.objective))
