"""`fastvec diagnose`: the checks of the RAND-WALK model."""

import json
import sys
from argparse import Namespace
from collections.abc import Iterator, Mapping, Sequence
from contextlib import redirect_stdout

from fastvec._files import errors_naming, is_plain
from fastvec.analysis._figures import check_figure_path
from fastvec.analysis.diagnosis import Diagnosis, diagnose
from fastvec.analysis.model_checks import MOST_DIRECTIONS
from fastvec.analysis.pmi_checks import MIN_PAIR_COUNT, PAIRS
from fastvec.analysis.result_plots import plot_diagnostics
from fastvec.cli import _prompt
from fastvec.cli.corpus_options import PASS_THROUGH, check_outputs, integer, real, unicode_errors
from fastvec.cli.count_options import add_count_options, check_files, counts_of
from fastvec.cli.options import Parser
from fastvec.formats.any_file import read_any
from fastvec.formats.model_file import is_model_file, read_model
from fastvec.formats.vocabulary_file import read_counts
from fastvec.models.keyedvectors import KeyedVectors
from fastvec.models.word2vec import Word2Vec

DESCRIPTION = """\
Check vectors against the RAND-WALK model (Arora and others, 2016). Each file gets a column.

  partition function  Z(c), the sum of exp(c . v), should hardly depend on the direction of c.
  isotropy            The singular values should be alike: their RMS over the least is small.
  length              Squared length should rise with log frequency. This needs word counts,
                      from a model file, -vocab-file, -train or -input-file.
  PMI                 Inner products should follow PMI. This needs -train or -input-file.
  PMI - log k         For a skip-gram model file: input times output vectors should equal it.

A check that cannot be made is left out, with the reason on standard error."""

EXAMPLES = """\
  fastvec diagnose vectors.bin -vocab-file vocab.txt
  fastvec diagnose sn.bin glove.bin -input-file counts.model -plot checks.png
  fastvec diagnose skip-gram.model -train text.txt -window 5 -distance-weighting 2 -sample 1e-3"""

_LINE = (
    ("correlation", "correlation", ".3f"),
    ("slope", "slope", ".3g"),
    ("intercept", "intercept", ".3g"),
    ("rms_residual", "RMS residual", ".3g"),
)
# For each part of a Diagnosis: its heading, and its figures with their names and formats.
_ROWS = {
    "partition_function": ("partition function", (
        ("within_10_percent", "within 10% of its mean", ".1%"),
        ("standard_deviation", "standard deviation", ".1%"),
    )),
    "isotropy": ("isotropy", (
        ("ratio", "RMS over least singular value", ".2f"),
        ("rank", "rank", ","),
        ("mean_vector_share", "mean vector over mean length", ".2f"),
    )),
    "norms": ("squared length on log count", (*_LINE, ("points", "words", ","))),
    "pmi": ("PMI on inner product", (*_LINE, ("points", "pairs", ","))),
    "shifted_pmi": ("PMI - log k on input . output", (
        *_LINE,
        ("mean_error", "mean error with no line", ".3g"),
        ("rms_error", "RMS error with no line", ".3g"),
    )),
}  # fmt: skip


def add_options(parser: Parser) -> None:
    parser.add_argument("vectors", metavar="VECTORS", nargs="+", help=_prompt.VECTORS_HELP)
    parser.option(
        "restrict-vocab", "use only the first N words; 0 for all",
        type=integer(0), default=0, metavar="N",
    )  # fmt: skip
    parser.option(
        "directions", "random directions for the partition function",
        type=integer(2, MOST_DIRECTIONS), default=1000, metavar="N",
    )  # fmt: skip
    parser.option(
        "pairs", "word pairs to sample for PMI", type=integer(3), default=PAIRS, metavar="N"
    )
    parser.option(
        "min-pair-count", "for PMI, ignore pairs with a lower count",
        type=real(0), default=MIN_PAIR_COUNT, metavar="X",
    )  # fmt: skip
    add_count_options(parser)


def load(path: str, limit: int) -> Word2Vec | KeyedVectors:
    """Vectors with any counts that the file holds, and for Word2Vec, its output vectors too."""
    mmap = "r" if is_plain(path) else None
    if is_model_file(path) and read_model(path, mmap).kind == "Word2Vec":
        model = Word2Vec.load(path, mmap)
        # Counted text has only strings, while a model's keys may be integers.
        model.wv._set_keys(list(map(str, model.wv.index_to_key)))
        return model
    keys, vectors, counts = read_any(path, unicode_errors=PASS_THROUGH, limit=limit)
    return KeyedVectors.from_arrays(map(str, keys), vectors, counts)


def diagnoses_of(options: Namespace, figure: str | None) -> dict[str, Diagnosis]:
    if figure is not None:
        check_figure_path(figure)
        sources = (*options.vectors, *(options.train or ()), options.input_file, options.vocab_file)
        check_outputs(Namespace(train=list(filter(None, sources))), figure)
    wants_counts = options.train or options.input_file
    if wants_counts:
        check_files(options)
    models = {path: load(path, options.restrict_vocab) for path in options.vectors}
    counts = word_counts = None
    if options.vocab_file:
        word_counts = read_counts(
            options.vocab_file,
            encoding=options.encoding or "utf8",
            unicode_errors=unicode_errors(options),
        )
    if wants_counts:
        with redirect_stdout(sys.stderr):
            counts = counts_of(options)
    found = {}
    for path, model in models.items():
        with errors_naming(path):
            found[path] = diagnose(
                model,
                counts,
                word_counts=word_counts,
                directions=options.directions,
                min_pair_count=options.min_pair_count,
                pairs=options.pairs,
                seed=options.seed,
                restrict_vocab=options.restrict_vocab,
            )
        for check, reason in found[path].skipped.items():
            print(f"fastvec: {path}: no fit of {_ROWS[check][0]}: {reason}", file=sys.stderr)
    return found


def table_rows(diagnoses: Mapping[str, Diagnosis]) -> Iterator[list[str]]:
    results = diagnoses.values()
    yield ["", *diagnoses]
    yield ["words", *(f"{found.words:,}" for found in results)]
    yield ["dimensions", *(f"{found.dimensions:,}" for found in results)]
    if any(found.zero_vectors for found in results):
        yield ["zero vectors left out", *(f"{found.zero_vectors:,}" for found in results)]
    for check, (heading, figures) in _ROWS.items():
        parts = [getattr(found, check) for found in results]
        if any(parts):
            yield [heading, *[""] * len(parts)]
            for figure, name, style in figures:
                cells = (format(getattr(part, figure), style) if part else "-" for part in parts)
                yield [f"  {name}", *cells]


def run(arguments: Sequence[str]) -> None:
    parser = Parser("diagnose", DESCRIPTION, EXAMPLES)
    parser.option("plot", "also draw the checks, as .png, .svg or .pdf", metavar="FILE")
    parser.option("json", "print JSON in place of a table", action="store_true")
    add_options(parser)
    options = parser.parse(arguments)
    _prompt.pass_bytes_through()
    diagnoses = diagnoses_of(options, options.plot)
    if options.json:
        reports = [{"vectors": path, **found.to_dict()} for path, found in diagnoses.items()]
        print(json.dumps(reports, indent=2, allow_nan=False))
    else:
        rows = list(table_rows(diagnoses))
        first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
        for name, *cells in rows:
            print(
                "  ".join([name.ljust(first), *map(str.rjust, cells, widths, strict=True)]).rstrip()
            )
    if options.plot is not None:
        plot_diagnostics(diagnoses, options.plot)
