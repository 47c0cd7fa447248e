"""What `fastvec glove` and `fastvec randwalk` share."""

import argparse
import inspect
from collections.abc import Callable

from fastvec.cli.corpus_options import integer, real
from fastvec.cli.count_options import check_files, counts_of
from fastvec.cli.options import Parser, UsageError
from fastvec.cli.run_options import add_run_options, job, run_arguments
from fastvec.cli.vector_output import write_output
from fastvec.models._count_trainer import CountTrainer
from fastvec.models._settings import MOST_DIMENSIONS


def _above_zero(text: str) -> float:
    if not (number := real(0)(text)):
        raise argparse.ArgumentTypeError("it must be above 0")
    return number


# By the constructor's argument: Stanford's flag, its help and its type.
_FLAGS: dict[str, tuple[str, str, Callable[[str], float]]] = {
    "vector_size": ("vector-size", "dimensions of a vector", integer(1, MOST_DIMENSIONS)),
    "epochs": ("iter", "passes over the counts", integer(1)),
    "learning_rate": ("eta", "AdaGrad's learning rate", _above_zero),
    "x_max": ("x-max", "counts from this size up have the full weight", _above_zero),
    "exponent": ("alpha", "a smaller count weighs (count / x-max) to this power", real(0)),
    "grad_clip": ("grad-clip", "the limit on each part of a gradient", _above_zero),
}


def add_fit_options(parser: Parser, trainer: type[CountTrainer]) -> None:
    defaults = inspect.signature(trainer).parameters
    for name, (flag, help, convert) in _FLAGS.items():
        default = defaults[name].default
        parser.option(flag, help, dest=name, type=convert, default=default, metavar="N")
    sizes = _FLAGS["vector_size"][2]
    parser.option("size", "the same as -vector-size", dest="vector_size", type=sizes, metavar="N")
    parser.option(
        "save-model", "also write the model file, for plots and further training", metavar="FILE"
    )
    add_run_options(parser)


def fit[Model: CountTrainer](
    options: argparse.Namespace,
    make: Callable[..., Model],
    other_outputs: tuple[str, ...] = (),
    write_others: Callable[[Model], None] = lambda model: None,
) -> None:
    """Train the model that the options describe, and write it."""
    outputs = (options.output, options.save_model, *other_outputs)
    if not any(outputs):
        raise UsageError("give -output FILE for the vectors")
    with job(options) as ranks:
        ranks.on_first(lambda: check_files(options, *outputs, options.checkpoint))
        model = make(
            **{name: getattr(options, name) for name in _FLAGS},
            seed=options.seed,
            workers=options.threads,
            memory=options.memory,
            scratch_dir=options.scratch_dir,
            progress=options.debug > 1,
            **run_arguments(options, ranks),
        )
        model.train(counts_of(options, ranks.comm))
        if options.debug > 0:
            for number, epoch in enumerate(model.history, 1):
                print(f"iter: {number:03}, cost: {epoch.loss:f}")
        if not ranks.is_first:
            return
        model.counts = None  # Their memory makes room for what is written.
        if options.save_model:
            model.save(options.save_model)
        if options.output:
            write_output(options, model.wv.index_to_key, model.wv.vectors)
        write_others(model)
