"""`fastvec factorize`: PPMI and SVD, PCA or NMF."""

import inspect
from collections.abc import Sequence

from fastvec.cli.corpus_options import integer, real
from fastvec.cli.count_options import (
    add_count_options,
    check_files,
    counts_of,
)
from fastvec.cli.options import Parser, UsageError
from fastvec.cli.vector_output import add_output_options, write_output
from fastvec.models._settings import MOST_DIMENSIONS
from fastvec.models.count_embedding import REDUCTIONS, CountEmbedding
from fastvec.training.factorising.weighting import WEIGHTINGS

_DESCRIPTION = """\
Make vectors from a text file or from counts: weight the counts, then reduce them.

The default is the truncated SVD of positive pointwise mutual information."""
_EXAMPLES = """\
  fastvec factorize -train text.txt -output vectors.txt -window 10
  fastvec factorize -input-file text.counts -output vectors.bin -binary 1 -reduction pca
  fastvec factorize -input-file text.counts -reduction none -save-model ppmi.model"""

_SETTINGS = (
    "weighting", "smoothing", "shift", "vector_size", "eigenvalue_weight", "epochs", "tolerance",
    "seed", "memory", "scratch_dir",
)  # fmt: skip
_OUTPUTS = {1: "w", 2: "w+c"}  # By -model, as in `fastvec glove`.


def _parser() -> Parser:
    parser = Parser("factorize", _DESCRIPTION, _EXAMPLES)
    add_count_options(parser)
    add_output_options(parser)
    parser.option("save-model", "also write the model file", metavar="FILE")
    parameters = inspect.signature(CountEmbedding).parameters

    def setting(flag: str, help: str, name: str = "", **more: object) -> None:
        name = name or flag.replace("-", "_")
        parser.option(flag, help, dest=name, default=parameters[name].default, **more)

    sizes = integer(1, MOST_DIMENSIONS)
    setting("weighting", "positive PMI, PMI, or the counts themselves", choices=WEIGHTINGS)
    setting("smoothing", "PMI takes contexts' counts to this power", type=real(0), metavar="N")
    setting("shift", "subtract the logarithm of this from PMI", type=real(0), metavar="K")
    setting("reduction", "none: sparse vectors, for -save-model", choices=(*REDUCTIONS, "none"))
    setting("vector-size", "dimensions of a vector", type=sizes, metavar="N")
    parser.option("size", "the same", dest="vector_size", type=sizes, metavar="N")
    setting(
        "eigenvalue-weight", "scale dimensions by their singular values to this power",
        type=real(0), metavar="N",
    )  # fmt: skip
    parser.option("model", "1: word vectors w; 2: w + c", type=int, choices=_OUTPUTS, default=1)
    setting("iter", "the most epochs of the solver", "epochs", type=integer(1), metavar="N")
    setting(
        "tolerance", "the accuracy at which it stops (default: 0.04, and 0.005 for nmf)",
        type=real(0), metavar="N",
    )  # fmt: skip
    return parser


def run(arguments: Sequence[str]) -> None:
    options = _parser().parse(arguments)
    reduction = None if options.reduction == "none" else options.reduction
    if reduction is None and (options.output or not options.save_model):
        raise UsageError("-reduction none gives sparse vectors, which only -save-model can hold")
    if not options.output and not options.save_model:
        raise UsageError("give -output FILE for the vectors")
    check_files(options, options.output, options.save_model)
    try:
        model = CountEmbedding(
            **{name: getattr(options, name) for name in _SETTINGS},
            reduction=reduction,
            output=_OUTPUTS[options.model],
            workers=options.threads,
            progress=options.debug > 1,
        )
    except ValueError as error:
        raise UsageError(error) from None
    model.train(counts_of(options))
    if options.debug > 0 and reduction:
        print(f"Share of the sum of squares explained: {1 - model.history[-1].loss:.4f}")
    if options.save_model:
        model.save(options.save_model)
    if options.output:
        write_output(options, model.wv.index_to_key, model.wv.vectors)
