"""The options of every command that trains in epochs: checkpoints, repeatability and MPI."""

import argparse
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from fastvec.cli.corpus_options import integer, real
from fastvec.cli.main import EXPECTED_ERRORS, describe
from fastvec.cli.options import Parser, UsageError
from fastvec.training.checkpoints import DEFAULT_MINUTES
from fastvec.training.ranks import Ranks, is_shared, world


def add_mpi_option(parser: Parser) -> None:
    parser.switch("mpi", "1: share the work between the ranks that mpiexec started")


def add_run_options(parser: Parser) -> None:
    parser.option(
        "checkpoint", "save progress here, and resume from here if the file exists", metavar="FILE"
    )
    parser.option(
        "checkpoint-minutes",
        f"time between checkpoints (default: {DEFAULT_MINUTES}, without -checkpoint-every)",
        type=real(0), metavar="MINUTES",
    )  # fmt: skip
    parser.option(
        "checkpoint-every", "epochs between checkpoints; 0 to go by time alone",
        type=integer(0), default=0, metavar="N",
    )  # fmt: skip
    parser.switch("deterministic", "1: the same seed and -threads give the same bits")
    add_mpi_option(parser)


def run_arguments(options: argparse.Namespace, ranks: Ranks) -> dict[str, Any]:
    """The keyword arguments that these options stand for in a trainer's constructor."""
    if not options.checkpoint and (
        options.checkpoint_every or options.checkpoint_minutes is not None
    ):
        raise UsageError("-checkpoint-every and -checkpoint-minutes need -checkpoint FILE")
    return {
        "checkpoint": options.checkpoint,
        "checkpoint_minutes": options.checkpoint_minutes,
        "checkpoint_epochs": options.checkpoint_every or None,
        "deterministic": bool(options.deterministic),
        "comm": ranks.comm,
    }


def _one_line(error: BaseException) -> str:
    if isinstance(error, EXPECTED_ERRORS):
        return describe(error)
    return "".join(traceback.format_exception_only(error)).rstrip()


@contextmanager
def job(options: argparse.Namespace) -> Iterator[Ranks]:
    """The ranks that run a command. Only the first prints, and one that fails ends them all."""
    ranks = Ranks(world() if options.mpi else None)
    if not ranks.is_first:
        options.debug = 0
    try:
        with ranks.aborting(_one_line):
            yield ranks
    except (Exception, KeyboardInterrupt) as error:
        if ranks.is_first or not is_shared(error):
            raise
        raise SystemExit(0) from None  # The first rank reports it, and sets the job's status.
