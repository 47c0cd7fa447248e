"""`fastvec evaluate`: scores of one or several models on test sets."""

import argparse
import json
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

from fastvec._files import errors_naming, open_binary
from fastvec.cli import _prompt
from fastvec.cli._score_table import Report, print_table, report_of
from fastvec.cli.options import Parser
from fastvec.evaluation import set_files
from fastvec.evaluation.analogies import evaluate_analogies
from fastvec.evaluation.categories import evaluate_categories
from fastvec.evaluation.relations import evaluate_relations
from fastvec.evaluation.set_lines import is_number
from fastvec.evaluation.sets import AnySet, Categories, Choices, Covered, RatedPairs, items_of
from fastvec.evaluation.solvers import RD, SOLVERS, RDnn, Solver, solver_named
from fastvec.evaluation.space import RESTRICT_VOCAB, Space, shared_vocabulary, space_of
from fastvec.evaluation.synonyms import evaluate_synonyms
from fastvec.evaluation.word_pairs import evaluate_similarity
from fastvec.formats.any_file import read_any
from fastvec.formats.model_file import SPARSE_VALUES, is_model_file, peek_model
from fastvec.formats.signatures import is_model
from fastvec.models.keyedvectors import KeyedVectors

DESCRIPTION = """\
Score one or several models on test sets. Each set's kind is recognised from its content:

  analogies   four words a line, a b c d, under optional `: section` lines.
              The score is the share of questions that the solver answers with d.
  similarity  two words and a rating a line.
              The score is Spearman's correlation between ratings and cosines.
  synonyms    a word, its synonym and three or more wrong choices a line, or TOEFL's files.
              The score is the share of questions where the synonym is the nearest choice.
  categories  a word and its category a line, or a folder with a word list for each.
              The score is the purity of clusters of the words' vectors.

Items with an unknown word are left out, and coverage is the share that remain.
Several models are cut to the words that they share, so that all take the same test."""

EXAMPLES = """\
  fastvec evaluate vectors.bin questions-words.txt wordsim353.csv SimLex-999.txt
  fastvec evaluate skipgram.bin glove.txt questions-words.txt -restrict-vocab 30000
  fastvec evaluate vectors.bin questions-words.txt -solver all -relations -totals -json"""

# `rows dimensions`, unless the next line is two numbers as well.
_VECTOR_HEADER = re.compile(rb"\d+ \d+ *\r?\n(?!\d+ \d+ *\r?\n)")


def parse(arguments: Sequence[str]) -> argparse.Namespace:
    parser = Parser("evaluate", DESCRIPTION, EXAMPLES)
    parser.add_argument("vectors", metavar="VECTORS", help=_prompt.VECTORS_HELP)
    parser.add_argument("sets", metavar="SET", nargs="+", help="a test set, or more vectors")
    solvers = f"analogy solvers, with commas between, or all: {', '.join(SOLVERS)}"
    parser.option("solver", solvers, default="3CosAdd", metavar="NAMES")
    parser.option("rd-clusters", "RD's clusters", type=int, default=RD.clusters, metavar="N")
    parser.option("rd-nn-pairs", "RD-nn's pairs", type=int, default=RDnn.pairs, metavar="N")
    parser.option("relations", "also show how line-like each relation is", action="store_true")
    parser.option(
        "restrict-vocab",
        "use only the first N words; 0 for all",
        type=int,
        default=RESTRICT_VOCAB,
        metavar="N",
    )
    parser.option("own-vocab", "do not cut models to the words they share", action="store_true")
    parser.option("case-sensitive", "match words only in the same letter case", action="store_true")
    parser.option("kind", "read every set as this kind", choices=list(set_files.READERS))
    parser.option("encoding", "the test sets' text encoding", default="utf8")
    parser.option("totals", "leave sections and single relations out", action="store_true")
    parser.option("json", "print JSON in place of a table", action="store_true")
    options = parser.parse_intermixed_args(arguments or ["--help"])
    if options.restrict_vocab < 0:
        parser.error("-restrict-vocab must not be negative")
    try:
        options.solvers = chosen_solvers(options)
    except ValueError as error:
        parser.error(str(error))
    others = [path for path in options.sets if holds_vectors(path)]
    options.models = list(dict.fromkeys([options.vectors, *others]))
    options.sets = [path for path in dict.fromkeys(options.sets) if path not in others]
    if not options.sets:
        parser.error(f"{others[-1]} holds vectors; give a test set after the vectors")
    return options


def chosen_solvers(options: argparse.Namespace) -> list[Solver]:
    tuned = {RD.name: RD(options.rd_clusters), RDnn.name: RDnn(options.rd_nn_pairs)}
    names = SOLVERS if options.solver.lower() == "all" else options.solver.split(",")
    solvers = dict.fromkeys(solver_named(name.strip()) for name in names)
    return [tuned.get(solver.name, solver) for solver in solvers]


def holds_vectors(path: str) -> bool:
    """Whether a file starts as vectors do. A pipe is not tried, since that would use it up."""
    if not Path(path).expanduser().is_file():
        return False
    try:
        keys, table, _ = read_any(path, unicode_errors="surrogateescape", limit=20)
    except ValueError, EOFError, OSError:
        # Damaged vectors should be refused as vectors, not as a test set.
        with errors_naming(path), open_binary(path) as file:
            head = file.read(256)
        return is_model(head) or _VECTOR_HEADER.match(head) is not None
    # `cat 3` is a word and its category, and `10 20 0.5` is a rated pair of item numbers.
    return int(table.shape[1]) > (4 if all(is_number(str(key)) for key in keys) else 1)


def warn_of_subfolders(path: str) -> None:
    """A folder is one set, so a folder of sets would be scored in part."""
    inside = sorted(Path(path).expanduser().glob("[!.]*"))
    if names := ", ".join(entry.name for entry in inside if entry.is_dir()):
        print(f"fastvec: {path}: subfolders are read only if named: {names}", file=sys.stderr)


def scorers(
    test_set: AnySet, options: argparse.Namespace
) -> Iterator[tuple[str, Callable[[Space], Covered]]]:
    """Each kind of score that a set gives, and the way to get it."""
    if isinstance(test_set, RatedPairs):
        yield "similarity", partial(evaluate_similarity, pairs=test_set)
    elif isinstance(test_set, Choices):
        yield "synonyms", partial(evaluate_synonyms, questions=test_set)
    elif isinstance(test_set, Categories):
        yield "categories", partial(evaluate_categories, categories=test_set)
    else:
        for solver in options.solvers:
            yield "analogies", partial(evaluate_analogies, questions=test_set, solver=solver)
        if options.relations:
            yield "relations", partial(evaluate_relations, questions=test_set)


def dense_or_sparse(path: str, limit: int) -> KeyedVectors:
    try:
        return _prompt.load(path, limit)
    except ValueError:
        stored = peek_model(path) if is_model_file(path) else None
        if stored is None or SPARSE_VALUES not in stored.arrays:
            raise
    from fastvec.models.sparse_vectors import SparseVectors  # It brings the factorising code.

    with errors_naming(path):
        return SparseVectors.from_stored(stored)


def load(options: argparse.Namespace, sets: dict[str, AnySet]) -> tuple[list[Space], Report]:
    """The models, and by set and model, the coverage before they were cut to shared words."""
    limit, ignores_case = options.restrict_vocab, not options.case_sensitive
    spaces = [
        space_of(dense_or_sparse(path, limit), limit, ignores_case) for path in options.models
    ]
    if len(spaces) == 1 or options.own_vocab:
        return spaces, {}
    own: Report = {path: {} for path in sets}
    for path, items in zip(sets, map(items_of, sets.values()), strict=True):
        for model, space in zip(options.models, spaces, strict=True):
            own[path][model] = 1 - space.known_rows(items).count(None) / len(items)
    return shared_vocabulary(*spaces), own


def run(arguments: Sequence[str]) -> None:
    options = parse(arguments)
    _prompt.pass_bytes_through()
    for path in options.sets:
        warn_of_subfolders(path)
    # The sets come first, since a mistake in one should not wait for a large load.
    sets = {path: set_files.read_set(path, options.encoding, options.kind) for path in options.sets}
    spaces, own_coverage = load(options, sets)
    groups: list[list[Report]] = []
    failures: dict[str, None] = {}
    for path, test_set in sets.items():
        for kind, score in scorers(test_set, options):
            groups.append([])
            for model, space in zip(options.models, spaces, strict=True):
                report = {"set": path, "model": model, "kind": kind}
                try:
                    report |= report_of(score(space), parts=not options.totals)
                except ValueError as error:
                    where = f"{model} on {path}" if len(spaces) > 1 else path
                    failures[f"{where}: {error}"] = None
                    continue
                if own_coverage:
                    report["own_coverage"] = own_coverage[path][model]
                groups[-1].append(report)
    if options.json:
        reports = [report for group in groups for report in group]
        print(json.dumps(reports, indent=2, allow_nan=False))
    elif any(groups):
        shared = len(spaces[0].lexicon.spellings()) if own_coverage else None
        print_table([group for group in groups if group], options.models, shared)
    if failures:
        raise ValueError("; ".join(failures))
