"""`fastvec evaluate`: scores on analogy and word-similarity test sets."""

import json
from collections.abc import Iterator, Sequence
from typing import Any, TypeAlias

from fastvec.cli import _prompt
from fastvec.cli.options import Parser
from fastvec.evaluation import set_files
from fastvec.evaluation.analogies import Section, SectionScore, combined, score_analogies
from fastvec.evaluation.cosines import Array
from fastvec.evaluation.lexicon import Lexicon
from fastvec.evaluation.word_pairs import RatedPairs, score_pairs

Report: TypeAlias = dict[str, Any]

DESCRIPTION = """\
Score vectors on test sets. Each set's kind is recognised from its content:

  analogies   four words a line, a b c d, under optional `: section` lines.
              The score is the share of questions where d is nearest to b - a + c.
  similarity  two words and a rating a line.
              The score is Spearman's correlation between ratings and cosines.

Items with an unknown word are left out, and coverage is the share that remain.
Compare scores only at similar coverage."""

EXAMPLES = """\
  fastvec evaluate vectors.bin questions-words.txt wordsim353.csv SimLex-999.txt
  fastvec evaluate vectors.bin questions-words.txt -restrict-vocab 30000 -json"""


def coverage(used: int, total: int) -> Report:
    return {"used": used, "total": total, "coverage": used / total if total else None}


def section_report(score: SectionScore) -> Report:
    scores = {"accuracy": score.accuracy, "correct": score.correct}
    return scores | coverage(score.answered, len(score.questions))


def set_report(table: Array, lexicon: Lexicon, test_set: list[Section] | RatedPairs) -> Report:
    if isinstance(test_set, RatedPairs):
        score = score_pairs(table, lexicon, test_set)
        correlations = {"spearman": float(score.spearman[0]), "pearson": float(score.pearson[0])}
        return {"kind": "similarity", **correlations, **coverage(score.known, score.total)}
    scores = score_analogies(table, lexicon, test_set)
    total = combined(scores)
    if not total.answered:
        raise ValueError(
            f"none of {len(total.questions)} questions has all its words in the vectors"
        )
    sections = [{"section": score.name, **section_report(score)} for score in scores]
    return {"kind": "analogies", **section_report(total), "sections": sections}


def table_row(name: str, report: Report) -> tuple[str, ...]:
    if "spearman" in report:
        measure, score = "Spearman", f"{report['spearman']:.3f}"
    else:
        measure, score = "accuracy", f"{report['accuracy']:.2%}" if report["used"] else "-"
    share = f"{report['coverage']:.1%}" if report["total"] else "-"
    return name, measure, score, share, f"{report['used']}/{report['total']}"


def table_rows(reports: Sequence[Report]) -> Iterator[tuple[str, ...]]:
    yield "set", "measure", "score", "coverage", "used"
    for report in reports:
        yield table_row(report["set"], report)
        if len(sections := report.get("sections", [])) > 1:
            yield from (table_row(f"  {section['section']}", section) for section in sections)


def print_table(reports: Sequence[Report]) -> None:
    rows = list(table_rows(reports))
    name_width, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    for name, *cells in rows:
        print(name.ljust(name_width), *map(str.rjust, cells, widths), sep="  ")


def run(arguments: Sequence[str]) -> None:
    parser = Parser("evaluate", DESCRIPTION, EXAMPLES)
    parser.add_argument("vectors", metavar="VECTORS", help=_prompt.VECTORS_HELP)
    parser.add_argument("sets", metavar="SET", nargs="+", help="a test set")
    parser.option(
        "restrict-vocab",
        "use only the first N words; 0 for all",
        type=int,
        default=300000,
        metavar="N",
    )
    parser.option("case-sensitive", "match words only in the same letter case", action="store_true")
    parser.option("encoding", "the test sets' text encoding", default="utf8")
    parser.option("json", "print JSON in place of a table", action="store_true")
    options = parser.parse(arguments)
    if options.restrict_vocab < 0:
        parser.error("-restrict-vocab must not be negative")

    # The sets come first, since a mistake in one should not wait for a large load.
    test_sets = [(path, set_files.read_set(path, options.encoding)) for path in options.sets]
    vectors = _prompt.load(options.vectors, options.restrict_vocab)
    lexicon = Lexicon(vectors.index_to_key, str if options.case_sensitive else str.upper)
    reports, failures = [], []
    for path, test_set in test_sets:
        try:
            reports.append({"set": path, **set_report(vectors.vectors, lexicon, test_set)})
        except ValueError as error:
            failures.append(f"{path}: {error}")
    if options.json:
        print(json.dumps(reports, indent=2))
    elif reports:
        print_table(reports)
    if failures:
        raise ValueError("; ".join(failures))
