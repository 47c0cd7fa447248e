"""`fastvec senses`: the senses of words, and the experiments that go with them."""

import inspect
import json
import sys
from argparse import Namespace
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, replace
from types import SimpleNamespace
from typing import Any

from fastvec.analysis.atom_filters import AtomFilters
from fastvec.analysis.atoms import Atoms, Sense, Topic
from fastvec.analysis.lineup import LineupScore, police_lineup
from fastvec.analysis.lineup_file import read_lineup
from fastvec.analysis.pseudowords import PseudowordExperiment, pseudoword_experiment
from fastvec.cli import _prompt
from fastvec.cli._words import check_words
from fastvec.cli.corpus_options import check_outputs, integer, real
from fastvec.cli.options import Parser, UsageError
from fastvec.formats.model_file import is_model_file, peek_model
from fastvec.models.cooccurrence import Cooccurrence
from fastvec.models.keyedvectors import KeyedVectors

DESCRIPTION = """\
List the senses of words. Sparse coding finds atoms: directions such that each word's vector is
nearly a weighted sum of a few. A word's senses are its atoms, each shown as its nearest words.
Weights are shares of the vector's length; those under about 0.25 are often noise.

Learning the atoms is the slow part, so save them if you will ask again."""

EXAMPLES = """\
  fastvec senses vectors.bin spring tie bank -save-atoms atoms.model
  fastvec senses vectors.bin bat crane -load-atoms atoms.model
  fastvec senses vectors.bin -load-atoms atoms.model -hierarchy
  fastvec senses vectors.bin -load-atoms atoms.model -lineup senses.txt
  fastvec senses sn.bin -pseudowords counts.model"""

# Each option's parameter of Atoms.learn or field of AtomFilters, and its help.
_LEARNING = {
    "atoms": ("atom_count", "atoms a run (default: one for every 30 words, up to 2000)"),
    "nonzeros": ("nonzeros", "the most atoms that a word has"),
    "runs": ("runs", "k-SVD runs to merge"),
    "iterations": ("iterations", "iterations a run"),
    "restrict-vocab": (
        "restrict_vocab",
        "learn from the first N words; 0 for all (default: a third, but from 10000 to 60000)",
    ),
    "center": ("center", "1 subtracts the mean vector first, and 0 does not"),
    "recurrence": ("recurrence", "drop atoms that most runs lack, at this cosine"),
    "duplicate": ("duplicate", "drop atoms above this cosine with an earlier one"),
    "common": ("common", "drop this share of the atoms, the most used"),
    "coherence": ("coherence", "drop atoms whose nearest words are not within this cosine"),
    "incoherent": ("incoherent", "but at most this share, for which -coherence is lowered"),
}
_FILTERS = asdict(AtomFilters())
_JOBS = ("list", "hierarchy", "lineup", "save_atoms")


def make_parser() -> Parser:
    parser = Parser("senses", DESCRIPTION, EXAMPLES)

    def count(name: str, summary: str, default: int | None = None, least: int = 1) -> None:
        parser.option(name, summary, type=integer(least), default=default, metavar="N")

    parser.add_argument("vectors", metavar="VECTORS", help=_prompt.VECTORS_HELP)
    parser.add_argument("words", metavar="WORD", nargs="*", help="a word to list the senses of")
    count("topn", "words to show for each atom", 8)
    parser.option("save-atoms", "save the atoms", metavar="FILE")
    parser.option("load-atoms", "use saved atoms, and learn none", metavar="FILE")
    parser.option("list", "list every atom", action="store_true")
    parser.option("hierarchy", "group the atoms, or the WORDs' ones, by topic", action="store_true")
    count("topics", "topics in the hierarchy (default: one for every 10 atoms, up to 200)")
    parser.option(
        "lineup", "score a police-lineup test: `word: words of one sense` a line", metavar="FILE"
    )
    count("candidates", "senses in each lineup", 20, least=2)
    count("picks", "senses to pick from each lineup", 4)
    parser.option("case-sensitive", "match its words only in the same case", action="store_true")
    parser.option("encoding", "the lineup test's text encoding", default="utf8")
    defaults = inspect.signature(Atoms.learn).parameters
    for flag, (name, summary) in _LEARNING.items():
        default = _FILTERS[name] if name in _FILTERS else defaults[name].default
        parser.option(
            flag,
            summary if default is None else f"{summary} (default: {default:g})",
            dest=name,
            type=float if name in _FILTERS else integer(0),
            metavar="X" if name in _FILTERS else "N",
        )
    parser.option(
        "pseudowords",
        "in place of all the above: merge pairs of words, at random or the WORDs two by two, and"
        " place each merged word; needs SN vectors, and here their counts from `fastvec cooccur`",
        metavar="COUNTS",
    )
    count("pairs", "random pairs to merge", 100)
    count("min-contexts", "merge only words that occur with N others (default: 10 a dimension)")
    as_trained = "as in training (default: a model file's, or randwalk's)"
    for flag in ("x-max", "exponent"):
        parser.option(flag, as_trained, type=real(0), metavar="X")
    count("seed", "the seed of all random choices", 1, least=0)
    parser.option("threads", "threads to use (default: all usable cores)", type=int, metavar="N")
    count("debug", "0: silent, 1: totals, 2: also progress", 2, least=0)
    parser.option("json", "print JSON in place of text", action="store_true")
    return parser


def learning_settings(options: Namespace) -> dict[str, Any]:
    """The arguments of Atoms.learn that the command line gives."""
    values = {flag: vars(options)[name] for flag, (name, _) in _LEARNING.items()}
    given = {flag: value for flag, value in values.items() if value is not None}
    if given and (options.load_atoms or options.pseudowords):
        other = "-load-atoms" if options.load_atoms else "-pseudowords"
        raise UsageError(
            f"-{next(iter(given))} is for learning atoms, so it cannot go with {other}"
        )
    settings = {_LEARNING[flag][0]: value for flag, value in given.items()}
    filters = AtomFilters(**{name: settings.pop(name) for name in _FILTERS if name in settings})
    return settings | {"filters": filters}


def check_request(options: Namespace) -> None:
    """Refuse now what would otherwise fail after the atoms are learnt."""
    if options.pseudowords:
        for job in (*_JOBS, "load_atoms"):
            if vars(options)[job]:
                raise UsageError(f"-pseudowords uses no atoms; drop -{job.replace('_', '-')}")
        if len(options.words) % 2:
            raise UsageError("with -pseudowords, the words must come in pairs")
    elif not any(vars(options)[job] for job in ("words", *_JOBS)):
        raise UsageError("name some words, or give -list, -hierarchy, -lineup or -save-atoms")
    if options.topics and not options.hierarchy:
        raise UsageError("-topics needs -hierarchy")
    if options.picks >= options.candidates:
        raise UsageError("-picks must be below -candidates")
    if options.save_atoms:
        inputs = list(filter(None, (options.vectors, options.lineup)))
        check_outputs(Namespace(train=inputs), options.save_atoms)


def atoms_for(vectors: KeyedVectors, settings: dict[str, Any], options: Namespace) -> Atoms:
    if options.load_atoms:
        return Atoms.load(options.load_atoms, vectors)
    atoms = Atoms.learn(
        vectors, **settings, seed=options.seed, workers=options.threads, progress=options.debug > 1
    )
    if options.debug:
        tally = ", ".join(f"{count:,} {reason}" for reason, count in atoms.dropped.items())
        print(f"kept {len(atoms):,} atoms; dropped {tally}", file=sys.stderr)
    return atoms


def topics_of(topics: Iterable[Topic], senses: Iterable[list[Sense]]) -> list[Topic]:
    """The part of a hierarchy that holds these senses."""
    wanted = {sense.atom for found in senses for sense in found}
    cut = (replace(t, atoms=[atom for atom in t.atoms if atom.atom in wanted]) for t in topics)
    return [topic for topic in cut if topic.atoms]


def report_on(atoms: Atoms, test: Any, options: Namespace) -> dict[str, Any]:
    if options.save_atoms:
        atoms.save(options.save_atoms)
    report: dict[str, Any] = {"atoms": len(atoms), "dropped": atoms.dropped}
    if options.words:
        report["senses"] = {word: atoms.senses(word, options.topn) for word in options.words}
    if options.list:
        report["list"] = atoms.nearest_words(topn=options.topn)
    if options.hierarchy:
        topics = atoms.hierarchy(options.topics, topn=options.topn, seed=options.seed)
        report["topics"] = topics_of(topics, report["senses"].values()) if options.words else topics
    if options.lineup:
        report["lineup"] = police_lineup(
            atoms, test, options.candidates, options.picks,
            seed=options.seed, case_sensitive=options.case_sensitive,
        )  # fmt: skip
    return report


def merge_words(vectors: KeyedVectors, options: Namespace) -> PseudowordExperiment:
    trained: dict[str, Any] = {}
    if is_model_file(options.vectors):
        stored = peek_model(options.vectors)
        if stored.kind == "RandWalk":
            trained = stored.settings
    return pseudoword_experiment(
        SimpleNamespace(wv=vectors, **trained),
        Cooccurrence.load(options.pseudowords),
        list(zip(options.words[::2], options.words[1::2], strict=True)) or options.pairs,
        min_contexts=options.min_contexts,
        x_max=options.x_max,
        exponent=options.exponent,
        seed=options.seed,
    )


def sense_lines(heading: str, senses: Sequence[Sense]) -> Iterator[str]:
    yield heading
    for sense in senses:
        yield f"  {sense.weight:4.2f}  atom {sense.atom:<5} {' '.join(sense.words)}"
    if not senses:
        yield "  no atom has a positive weight"


def lineup_lines(score: LineupScore) -> Iterator[str]:
    yield (
        f"precision  {score.precision:.1%}  (without atoms {score.word_precision:.1%},"
        f" by chance {score.chance_precision:.1%})"
    )
    yield f"recall     {score.recall:.1%}"
    yield (
        f"coverage   {score.words_used}/{score.words_total} words,"
        f" {score.senses_used}/{score.senses_total} senses"
    )


def pseudoword_lines(result: PseudowordExperiment) -> Iterator[str]:
    names = [f"{merge.commoner} + {merge.rarer}" for merge in result.pseudowords]
    width = max(map(len, ["words", *names]))
    yield f"{'words':<{width}}    ratio  cosine  alpha   beta"
    for name, merge in sorted(
        zip(names, result.pseudowords, strict=True), key=lambda x: x[1].ratio
    ):
        figures = f"{merge.ratio:7.1f}  {merge.cosine:6.3f}  {merge.alpha:5.2f}  {merge.beta:5.2f}"
        yield f"{name:<{width}}  {figures}"
    yield ""
    yield f"cosine with the two words' plane  {result.cosine:.3f} (sd {result.cosine_sd:.3f})"
    yield f"  with two other words' plane     {result.chance_cosine:.3f}"
    yield f"  of one word with its own refit  {result.refit_cosine:.3f}"
    yield f"alpha = {result.alpha:.2f} on average"
    if result.beta_slope is not None:
        yield f"beta = {result.beta_intercept:.2f} {result.beta_slope:+.2f} log10(ratio)"


def paragraphs(report: dict[str, Any]) -> Iterator[Iterable[str]]:
    for word, senses in report.get("senses", {}).items():
        yield sense_lines(word, senses)
    if "list" in report:
        yield (f"atom {atom:<5} {' '.join(words)}" for atom, words in enumerate(report["list"]))
    for topic in report.get("topics", ()):
        yield sense_lines(f"topic {topic.topic}: {' '.join(topic.words)}", topic.atoms)
    if "lineup" in report:
        yield lineup_lines(report["lineup"])
    if "experiment" in report:
        yield pseudoword_lines(report["experiment"])


def run(arguments: Sequence[str]) -> None:
    # Words may follow options.
    options = make_parser().parse_intermixed_args(arguments or ["--help"])
    _prompt.pass_bytes_through()
    check_request(options)
    settings = learning_settings(options)
    test = read_lineup(options.lineup, options.encoding) if options.lineup else None
    vectors = _prompt.load(options.vectors)
    check_words(vectors, options.words, options.vectors)
    if options.pseudowords:
        report = {"experiment": merge_words(vectors, options)}
    else:
        report = report_on(atoms_for(vectors, settings, options), test, options)
    if options.json:
        print(json.dumps(report, indent=2, default=asdict))
    elif text := "\n\n".join(map("\n".join, paragraphs(report))):
        print(text)
