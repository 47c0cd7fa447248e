"""`fastvec plot`: figures of words, relations, loss curves and the model checks."""

from argparse import Namespace
from collections.abc import Callable, Sequence
from typing import Any

from fastvec._files import errors_naming
from fastvec.analysis._figures import FORMATS, check_figure_path
from fastvec.analysis._lettering import Lettering
from fastvec.analysis.result_plots import losses_of, plot_diagnostics, plot_loss
from fastvec.analysis.word_plots import PROJECTIONS, plot_relation, plot_words
from fastvec.cli import _prompt, diagnose
from fastvec.cli._words import check_words
from fastvec.cli.corpus_options import check_outputs, integer
from fastvec.cli.options import Parser, UsageError
from fastvec.formats.model_file import peek_model, reporting_damage
from fastvec.models.keyedvectors import KeyedVectors

OVERVIEW = """\
usage: fastvec plot KIND ... -output FILE

Draw a figure. This needs matplotlib (pip install 'fastvec[plot]'), but no display.

kinds:
{kinds}

`fastvec plot KIND --help` explains each one.

examples:
  fastvec plot words vectors.bin paris guitar seven -output words.png
  fastvec plot relation vectors.bin france paris italy rome japan tokyo -output capitals.svg
  fastvec plot loss first.model second.model -output loss.png
  fastvec plot diagnostics vectors.bin -train text.txt -output checks.pdf"""


def parse(parser: Parser, arguments: Sequence[str]) -> Namespace:
    """Add what all kinds share, and fail now if the figure could not be made."""
    formats = f"the image to write: .{', .'.join(FORMATS)}"
    parser.option("output", formats, required=True, metavar="FILE")
    parser.option("title", "a title for the figure", metavar="TEXT")
    parser.option("font", "a font file or an installed font's name, for the labels", metavar="FONT")
    options = parser.parse_intermixed_args(arguments or ["--help"])
    check_figure_path(options.output)
    Lettering(options.font)
    return options


def shared(options: Namespace) -> dict[str, Any]:
    return {"path": options.output, "title": options.title, "font": options.font}


def vectors_with(options: Namespace) -> KeyedVectors:
    """The vectors, once they are seen to hold every word."""
    check_outputs(Namespace(train=[options.vectors]), options.output)
    vectors = _prompt.load(options.vectors)
    check_words(vectors, options.words, options.vectors)
    return vectors


def words(parser: Parser, arguments: Sequence[str]) -> None:
    parser.add_argument("vectors", metavar="VECTORS", help=_prompt.VECTORS_HELP)
    parser.add_argument("words", metavar="WORD", nargs="+", help="a word to draw")
    parser.option("neighbours", "neighbours of each word", type=integer(0), default=8, metavar="N")
    parser.option(
        "projection", "mds keeps distances best; pca is linear", choices=PROJECTIONS, default="mds"
    )
    parser.option(
        "restrict-vocab", "take neighbours from the first N words; 0 for all",
        type=integer(0), default=0, metavar="N",
    )  # fmt: skip
    options = parse(parser, arguments)
    plot_words(
        vectors_with(options),
        options.words,
        neighbours=options.neighbours,
        projection=options.projection,
        restrict_vocab=options.restrict_vocab,
        **shared(options),
    )


def relation(parser: Parser, arguments: Sequence[str]) -> None:
    parser.add_argument("vectors", metavar="VECTORS", help=_prompt.VECTORS_HELP)
    parser.add_argument("words", metavar="FROM TO", nargs="+", help="the two words of each pair")
    options = parse(parser, arguments)
    if len(options.words) % 2:
        parser.error(f"words come in pairs, and {options.words[-1]!r} has no partner")
    pairs = zip(options.words[::2], options.words[1::2], strict=True)
    plot_relation(vectors_with(options), pairs, **shared(options))


def stored_losses(path: str) -> Sequence[float]:
    stored = peek_model(path)
    with errors_naming(path):
        if "history" not in stored.settings:
            raise ValueError(f"this {stored.kind} file holds no losses; save the whole model")
        with reporting_damage(unless=ValueError):
            return list(losses_of([epoch["loss"] for epoch in stored.settings["history"]]))


def loss(parser: Parser, arguments: Sequence[str]) -> None:
    parser.add_argument("models", metavar="MODEL", nargs="+", help="a trained model's file")
    options = parse(parser, arguments)
    check_outputs(Namespace(train=options.models), options.output)
    plot_loss({path: stored_losses(path) for path in options.models}, **shared(options))


def diagnostics(parser: Parser, arguments: Sequence[str]) -> None:
    diagnose.add_options(parser)
    options = parse(parser, arguments)
    plot_diagnostics(diagnose.diagnoses_of(options, options.output), **shared(options))


KINDS: dict[str, tuple[Callable[[Parser, Sequence[str]], None], str]] = {
    "words": (words, "chosen words and their neighbours, in two dimensions"),
    "relation": (relation, "an arrow for each pair of words, along the pairs' common direction"),
    "loss": (loss, "the loss of each epoch, from model files or checkpoints"),
    "diagnostics": (diagnostics, "the checks of `fastvec diagnose`, a row for each file"),
}


def run(arguments: Sequence[str]) -> None:
    kind, *rest = arguments or ["--help"]
    if kind in ("-h", "-help", "--help"):
        kinds = "\n".join(f"  {name:<13}{summary}" for name, (_, summary) in KINDS.items())
        print(OVERVIEW.format(kinds=kinds))
    elif kind in KINDS:
        draw, summary = KINDS[kind]
        draw(Parser(f"plot {kind}", f"Draw {summary}."), rest)
    else:
        raise UsageError(f"`fastvec plot` starts with one of {', '.join(KINDS)}, not {kind!r}")
